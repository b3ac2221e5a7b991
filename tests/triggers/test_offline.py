import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillwarden.handlers.triggers.offline import Matcher
from skillwarden.handlers.triggers.results import OVERLAP_THRESHOLD
from skillwarden.handlers.triggers.roster import ListedSkill

PDF = ListedSkill("pdf", "Merge, split and watermark PDF documents. Do not use for scanned photos.")
RECIPES = ListedSkill(
    "meal-planner", "Plan weekly meals, suggest recipes and write a grocery list."
)
BACKUP = ListedSkill("pg-backup", "Back up and restore a Postgres database, and verify the dumps.")
EXPENSES = ListedSkill(
    "keihi",
    "領収書から経費精算の申請書を作る。「交通費を精算して」などで発動する。給与計算には使わない。",
)
TRIPS = ListedSkill("xingcheng", "规划旅游行程，预订酒店和火车票。不适用于签证办理。")
SKILLS = [PDF, RECIPES, BACKUP, EXPENSES, TRIPS]


def triggered(query, skills=SKILLS):
    return [match.name for match in Matcher(skills).rank(query) if match.would_trigger]


@pytest.mark.parametrize("alone", [False, True])
@pytest.mark.parametrize(
    ("query", "skill"),
    [
        ("Could you try merging these two PDFs?", PDF),
        ("ＭＥＲＧＥ ｔｈｅ ＰＤＦ", PDF),
        ("I need recipes and groceries for next week", RECIPES),
        ("先月の領収書で経費を精算したい", EXPENSES),
        ("帮我安排去成都的行程，顺便订酒店", TRIPS),
        ("把数据库备份恢复一下", BACKUP),
        ("ﾃﾞｰﾀﾍﾞｰｽをﾊﾞｯｸｱｯﾌﾟから復元して", BACKUP),
    ],
)
def test_a_request_triggers_its_skill_with_or_without_siblings(query, skill, alone):
    assert triggered(query, [skill] if alone else SKILLS) == [skill.name]


@pytest.mark.parametrize(
    "query",
    ["", " ?! ", "Can you write a poem for me?", "明日の天気を教えてください", "帮我写一首诗"],
)
def test_an_unrelated_request_triggers_nothing_even_with_no_siblings(query):
    assert triggered(query) == []
    assert [triggered(query, [skill]) for skill in SKILLS] == [[]] * len(SKILLS)


def test_a_miss_names_the_winner_and_the_words_that_are_lacking():
    estimate = Matcher(SKILLS).estimate("Restore the Postgres documents", "pdf")

    assert not estimate.match.would_trigger
    assert estimate.match.shared == ["documents"]
    assert estimate.winner == "pg-backup"
    assert set(estimate.missing) == {"Restore", "Postgres"}


def test_a_sibling_that_would_not_trigger_is_no_winner():
    assert Matcher(SKILLS).estimate("write a poem about autumn", "pdf").winner is None


@pytest.mark.parametrize(
    ("description", "query", "excluded"),
    [
        ("Edit videos. Do NOT use for subtitles.", "edit subtitles", ["subtitles"]),
        ("Edit videos — not for subtitles.", "edit subtitles", ["subtitles"]),
        ("Edit videos. For subtitles, use captioner.", "edit subtitles", ["subtitles"]),
        ("Edit videos. Not for live videos.", "edit live videos", ["live"]),
        ("動画を編集する。字幕には使わない。", "字幕を編集して", ["字幕"]),
        ("動画を編集する。字幕は caption-maker を使う。", "字幕を編集して", ["字幕"]),
        ("剪辑视频。不适用于字幕。", "剪辑字幕", ["字幕"]),
        ('Edit videos. Use on "do not use subtitles".', "edit subtitles", []),
        ("Edit videos. Do not use unless subtitles are wanted.", "edit subtitles", []),
        ("端末が起動しないときに使う。", "端末が起動しない", []),
    ],
)
def test_only_what_a_description_rules_out_counts_against_it(description, query, excluded):
    assert Matcher([ListedSkill("a", description)]).estimate(query, "a").excluded == excluded


def test_an_excluded_subject_stops_a_trigger():
    assert triggered("split these documents") == ["pdf"]
    assert triggered("split these scanned photos of documents") == []


@pytest.mark.parametrize(
    "query",
    [
        "/meal-planner",
        "／Ｍｅａｌ－Ｐｌａｎｎｅｒ",
        "/kitchen:meal-planner merge, split and watermark PDF documents",
        "$meal-planner for Tuesday",
        "/meal-plannerで火曜日の分",
        "Run Meal-Planner for Tuesday.",
    ],
)
def test_calling_a_skill_by_name_triggers_it_alone(query):
    assert triggered(query) == ["meal-planner"]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("use the keihi skill on the papers lying in my downloads folder", ["keihi"]),
        ("keihiスキルでお願い", ["keihi"]),
        ("list the large files under /srv/keihi/archive", []),
        ("don't use the keihi skill", []),
        ("keihi スキルは使わないで", []),
    ],
)
def test_a_one_word_name_counts_when_it_is_asked_for(query, expected):
    assert triggered(query) == expected


def test_asking_for_an_explanation_scores_less_than_asking_for_work():
    matcher = Matcher(SKILLS)

    assert matcher.rank("What is a watermark?")[0].score < matcher.rank("a watermark")[0].score


def test_cjk_words_are_shown_as_phrases():
    matcher = Matcher(SKILLS)

    japanese = matcher.estimate("出張の経費精算をしてください", "keihi")
    chinese = matcher.estimate("请帮我买火车票和保险", "xingcheng")

    assert (japanese.match.shared, japanese.missing) == (["経費精算"], ["出張"])
    assert (chinese.match.shared, chinese.missing) == (["火车票"], ["保险"])


def test_a_katakana_compound_matches_its_parts_but_not_any_substring():
    matcher = Matcher([ListedSkill("a", "ログのレビュー")])

    assert matcher.estimate("コードレビュー", "a").match.shared == ["レビュー"]
    assert matcher.rank("カタログ") == []


def test_a_word_is_listed_once_in_a_long_request():
    match = Matcher(SKILLS).rank("Merging merge PDFs " * 1000)[0]

    assert sorted(match.shared) == ["Merging", "PDFs"]


def test_an_unrelated_skill_changes_no_score():
    query = "merge the PDF recipes"
    added = ListedSkill("tuner", "Tune a guitar by ear.")

    assert Matcher([*SKILLS, added]).rank(query) == Matcher(SKILLS).rank(query)


def test_ties_go_by_name_whatever_the_order_of_the_skills():
    twins = [ListedSkill(name, "Prune roses") for name in ("gamma", "alpha", "delta")]

    for order in itertools.permutations(twins):
        assert triggered("prune my roses", order) == ["alpha", "delta", "gamma"]
        assert Matcher(order).overlaps(0.1) == Matcher(twins).overlaps(0.1)


def test_overlaps_list_confusable_pairs_with_their_words():
    rival = ListedSkill("pdf-joiner", "Merge and split PDF documents.")

    (overlap,) = Matcher([*SKILLS, rival]).overlaps(OVERLAP_THRESHOLD)

    assert (overlap.first, overlap.second) == ("pdf", "pdf-joiner")
    assert set(overlap.shared) == {"PDF", "Merge", "split", "documents"}


def test_what_a_description_rules_out_is_no_overlap():
    assert Matcher([PDF, ListedSkill("ocr", "Read scanned photos.")]).overlaps(0.01) == []


def test_copies_overlap_however_many_there_are():
    copies = [ListedSkill(str(number), RECIPES.description) for number in range(60)]

    assert len(Matcher(copies).overlaps(0.99)) == 60 * 59 // 2


def test_an_empty_library_matches_nothing():
    assert (Matcher([]).rank("merge"), Matcher([]).overlaps(0)) == ([], [])


TEXT = st.text() | st.text("pdf /-.。「」ーアログ経費精算的不用于してNot")


@given(description=TEXT, query=TEXT)
def test_an_estimate_agrees_with_the_ranking_for_any_text(description, query):
    matcher = Matcher([*SKILLS, ListedSkill("", description)])

    for match in matcher.rank(query):
        assert 0 < match.score <= 1
        assert len(match.shared) <= 6
        assert matcher.estimate(query, match.name).match == match
    assert all(0 < pair.similarity <= 1 for pair in matcher.overlaps(0))


@pytest.mark.parametrize("per_skill", [1, 3])
def test_a_limit_per_skill_keeps_exactly_the_closest_pairs_of_every_skill(per_skill):
    topics = ("chart", "invoice", "deploy", "schema", "audit", "cache", "ledger")
    skills = [
        ListedSkill(f"s{number}", f"Handles {' '.join(words)}.")
        for number, words in enumerate(itertools.combinations(topics, 3))
    ]
    every_pair = Matcher(skills).overlaps(0.2)
    closest = [
        pair
        for skill in skills
        for pair in [p for p in every_pair if skill.name in (p.first, p.second)][:per_skill]
    ]

    kept = Matcher(skills).overlaps(0.2, per_skill=per_skill)

    assert kept == [pair for pair in every_pair if pair in closest]
    assert 0 < len(kept) < len(every_pair)
