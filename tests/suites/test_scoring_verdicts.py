"""Ground truth files, and verdicts over several runs."""

import json

import pytest

from skillwarden.handlers.base.errors import WardenError
from skillwarden.handlers.messages import joined
from skillwarden.handlers.suites.ground_truth import load_ground_truth
from skillwarden.handlers.suites.results import RunScore
from skillwarden.handlers.suites.scorer import score_fixture, score_report, score_summary

ISSUE = {"category": "DRIFT", "description": "fooBar"}


@pytest.fixture
def load(tmp_path):
    def load(document):
        text = document if isinstance(document, str) else json.dumps(document)
        (tmp_path / "truth.json").write_text(text)
        return load_ground_truth(tmp_path / "truth.json")

    return load


@pytest.fixture
def score(tmp_path, load):
    def score(document, *findings):
        (tmp_path / "report.md").write_text("## DRIFT\n" + "".join(f"- {f}\n" for f in findings))
        return score_report(tmp_path / "report.md", load(document))

    return score


@pytest.mark.parametrize(
    ("document", "kind", "allowance"),
    [
        ({"expected_issues": [ISSUE | {"id": 1}], "expected_issue_count": 1}, "standard", None),
        ('\ufeff{\r\n"expected_issues": null}', "clean", 0),
        ({"expected_non_issues": ["oldTotal"]}, "tricky", 1),
        ({"expected_non_issues": ["oldTotal"], "max_false_positives": 0}, "tricky", 0),
    ],
)
def test_the_lists_decide_the_kind(load, document, kind, allowance):
    truth = load(document)

    assert (truth.kind, truth.max_false_positives) == (kind, allowance)


@pytest.mark.parametrize(
    ("document", "words"),
    [
        ('{"expected_issues": [,]}', ["line 1"]),
        ([ISSUE], ["Write it as"]),
        ({"expected_isues": [ISSUE]}, ["expected_isues", "Write expected_issues"]),
        ({"expectedNonIssues": ["a"]}, ["Write expected_non_issues"]),
        ({"issues": [ISSUE]}, ["Write expected_issues"]),
        ({"expected_issues": [ISSUE], "min_recal": 1}, ["Write min_recall"]),
        ({"expected_issues": [ISSUE | {"keyword": "a"}]}, ["expected_issues[0].keywords"]),
        ({"expected_issues": [ISSUE | {"keywords": "a"}]}, ["[0].keywords", "Write a list"]),
        ({"expected_issues": [ISSUE | {"keywords": [" "]}]}, ["keywords[0]", "not blank"]),
        ({"expected_issues": [{"category": "A"}]}, ["no description"]),
        ({"min_recall": 75}, ["min_recall", "0.75"]),
        ({"max_false_positives": True}, ["max_false_positives", "whole number"]),
        ({"category_aliases": {"A": "B"}}, ["category_aliases", "Give each category a list"]),
        ('{"expected_issues": [], "expected_issues": []}', ["twice"]),
        ({"expected_issues": [ISSUE] * 1001}, ["more than 1000"]),
    ],
)
def test_a_bad_ground_truth_names_the_file_the_field_and_the_fix(load, document, words):
    with pytest.raises(WardenError) as raised:
        load(document)

    assert [word for word in ["truth.json", *words] if word not in str(raised.value)] == []


def test_a_non_issue_that_cannot_be_hit_needs_keywords_or_a_judge(score):
    truth = {"expected_non_issues": [{"description": "同名関数の誤検出"}], "max_false_positives": 0}

    assert "Add keywords" in str(score(truth, "None").error)


def test_an_unreadable_report_is_an_error_with_nothing_measured(tmp_path, load):
    truth = load({})
    (tmp_path / "bytes.md").write_bytes(b"# \xff")

    for name in ("bytes.md", "absent.md"):
        summary = score_summary(score_fixture(truth, [score_report(tmp_path / name, truth)]))

        assert name in str(summary.pop("error"))
        assert summary == dict.fromkeys(["tp", "fn", "fp", "recall", "precision"]) | {
            "verdict": "ERROR"
        }


@pytest.mark.parametrize(
    ("recalls", "min_recall", "verdict"),
    [
        ([0.7, 0.8], 0.75, "PASS"),
        ([0.6, 0.75, 0.9], 0.75, "PASS"),
        ([1, 1, 0.5], 0.75, "FAIL"),
        ([0, 0], 0, "FAIL"),
        ([1, 1, None], 0.75, "ERROR"),
        ([0.5, None], 0.75, "FAIL"),
        ([None, None], 0.75, "ERROR"),
        ([], 0.75, "ERROR"),
    ],
)
def test_several_runs_need_both_recall_and_stability(load, recalls, min_recall, verdict):
    truth = load({"expected_issues": [ISSUE], "min_recall": min_recall})
    runs = [
        RunScore(result="ERROR", error=joined(["timed out"]))
        if recall is None
        else RunScore(result="PASS" if recall >= min_recall else "FAIL", recall=recall)
        for recall in recalls
    ]

    summary = score_summary(score_fixture(truth, runs))

    assert (summary["verdict"], summary["runs"]) == (verdict, len(recalls) - recalls.count(None))


@pytest.mark.parametrize("issues", [[], [ISSUE]])
def test_every_run_has_to_keep_within_the_allowance(load, score, issues):
    document = {"expected_issues": issues, "max_false_positives": 1}
    runs = [score(document, "fooBar"), score(document, "fooBar", "bazQux", "oneTwo")]

    assert [run.result for run in runs] == ["PASS", "FAIL"]
    assert score_fixture(load(document), runs).result == "FAIL"
