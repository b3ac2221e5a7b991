"""Which findings count for which entries. Model-labelled."""

import json
import time
from itertools import permutations

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from skillwarden.handlers.messages import set_language
from skillwarden.handlers.suites.ground_truth import load_ground_truth
from skillwarden.handlers.suites.matching.comparison import pair_most
from skillwarden.handlers.suites.scorer import REPORT_LIMIT, score_report

SAME = [
    ("DELETE /orders/:id は未実装", "`DELETE /orders/{order_id}` has no handler"),
    ("DELETE /orders/:id は未実装", "no route for `DELETE` `/api/v1/orders/<int:id>/`"),
    ("GET /health が未記載", "/healthの説明がありません"),
    ("README は 1.2.0、実際は 1.3.0", "says v1.2.0"),
    ("タイムアウトが 30 秒と書かれている", "docs say 30s, the code uses 60s"),
    ("リトライ回数が 3 ではなく 5", "retries: 3 in the docs, 5 in the code"),
    ("withdraw に NatSpec がない", "withdraw has no NatSpec"),
    ("withdraw has no NatSpec", "`withdraw` に `@notice` がありません"),
    ("withdraw has no NatSpec", "withdraw lacks a comment"),
    ("OrderService.cancel is undocumented", "`cancel()` has no entry"),
    ("get_user が未記載", "`app.users.get_user` has no entry"),
    ("環境変数 ＣＡＣＨＥ＿ＴＴＬ がない", "process.env.CACHE_TTL is read"),
    ("the --dry-run flag is gone", "`--dry-run` は存在しません"),
    ("links to src/old/cart.ts", "docs/a.md imports `../src/old/cart`"),
    ("links to src/old/cart.ts (CartStore)", "docs/a.md: src/old/cart.ts is gone, see `addItem`"),
    ("docs/設計.md へのリンク切れ", "README.md links to docs/設計.md"),
    ("createOrder の例に options 引数がない", "the example omits `options`"),
    ("The install section says yarn, the project uses npm", "Install steps use yarn, not npm"),
    ("インストール手順が古い", "インストールの手順が現状と合っていません"),
    ("createOrder の例が古い", "the example is stale\n  - Fix: `createOrder(items, options)`"),
]
DIFFERENT = [
    ("DELETE /orders/:id は未実装", "`GET /orders/:id` has no handler"),
    ("GET /orders は未実装", "`GET /orders/:id` has no handler"),
    ("GET /orders は未実装", "`GET /users/:id/orders` has no handler"),
    ("CACHE_TTL が README にない", "REDIS_URL が README にない"),
    ("CACHE_TTL が README にない", "README の説明が足りない"),
    ("CACHE_TTL が README.md にない", "README.md does not give the port"),
    ("CACHE_TTL is not in .env.example", "REDIS_URL is not in .env.example"),
    ("checkToken in src/auth.ts is undocumented", "hashKey in src/auth.ts is undocumented"),
    ("checkToken is exported but never documented", "a helper is exported but never documented"),
    ("checkToken が未記載", "checkTokenAge が未記載"),
    ("withdraw に NatSpec がない", "deposit に NatSpec がない"),
    ("withdraw has no NatSpec comment", "deposit has no NatSpec comment"),
    ("deposit の @param amount が違う", "`withdraw` の `@param amount` が違う"),
    ("createOrder の例に options 引数がない", "`cancelOrder(id, options)` is stale"),
    ("OrderService.cancel is undocumented", "`OrderService.refund` is undocumented"),
    ("README は 1.2.0、package.json は 1.3.0", "Node 16 in README, 18 in package.json"),
    ("version 1.2.0 is stale", "version 11.2.0 is stale"),
    ("タイムアウトが 30 秒", "docs/a.md:30 is wrong, as is line 30 (L30、30行目)"),
    ("42行目の例が古い", "docs/a.md:42 の 42 という値"),
    ("docs/a.md links to src/old/cart.ts", "docs/a.md links to tools/release.sh"),
    ("links to src/old/cart.ts", "docs/a.md links to src/new/cart.ts"),
    ("links to src/old/cart.ts", "docs/a.md links to src/old/minicart.ts"),
    (
        "インストール手順がドキュメントに記載されていない",
        "認証方式がドキュメントに記載されていない",
    ),
    ("checkToken が未記載", "`hashKey` has no entry\n  - Fix: add it beside `checkToken`"),
]


@pytest.fixture
def score(tmp_path):
    def score(findings, issues=(), decoys=(), **more):
        truth = {
            "expected_issues": [{"category": "DRIFT", **entry(issue)} for issue in issues],
            "expected_non_issues": [entry(decoy) for decoy in decoys],
        }
        report = findings
        if not isinstance(findings, str):
            report = "## DRIFT\n" + "".join(f"- {finding}\n" for finding in findings)
        (tmp_path / "truth.json").write_text(json.dumps(truth | more))
        (tmp_path / "report.md").write_text(report)
        return score_report(tmp_path / "report.md", load_ground_truth(tmp_path / "truth.json"))

    def entry(written):
        return {"description": written} if isinstance(written, str) else written

    return score


def counts(run):
    return len(run.hits), len(run.misses), len(run.false_positives)


@pytest.mark.parametrize(("issue", "finding"), SAME)
def test_the_gist_carries_across_wordings(score, issue, finding):
    assert counts(score([finding], [issue])) == (1, 0, 0)


@pytest.mark.parametrize(("issue", "finding"), DIFFERENT)
def test_what_any_finding_might_say_is_not_the_gist(score, issue, finding):
    assert counts(score([finding], [issue])) == (0, 1, 1)


@pytest.mark.parametrize(
    ("file", "cited", "hits"),
    [
        ("docs/api.md", "api.md", 1),
        ("./docs/api.md:3", "C:\\work\\docs\\api.md", 1),
        ("README.md", "the README", 1),
        ("packages/core/", "packages/core/src/a.ts", 1),
        ("docs/User Guide.md", "docs/User Guide.md", 1),
        ("app/[id]/page.tsx", "app/[id]/page.tsx:3", 1),
        ("pkg/__init__.py", "pkg/__init__.py", 1),
        ("docs/api.md", "docs/openapi.md", 0),
        ("docs/api.md", "mydocs/api.md", 0),
        ("src/cart.ts", "src/cart.test.ts", 0),
        ("src/cart.ts", "src/cart.tsx", 0),
        ("docs/api.md", "somewhere", 0),
    ],
)
def test_files_agree_by_whole_segments(score, file, cited, hits):
    run = score([f"fooBar in {cited}"], [{"description": "fooBar", "file": file}])

    assert len(run.hits) == hits


def test_an_entrys_own_file_and_its_class_are_not_the_gist(score):
    issue = {
        "description": "contracts/Vault.sol の Vault の withdraw",
        "file": "contracts/Vault.sol",
    }

    assert counts(score(["contracts/Vault.sol `Vault.deposit`"], [issue])) == (0, 1, 1)


@pytest.mark.parametrize(
    ("keywords", "finding", "hits"),
    [
        (["cart.ts", "GONE"], "src/cart.ts is gone", 1),
        (["cart.ts", "gone"], "fooBar: src/cart.ts moved", 0),
        (["cart.ts"], "src/minicart.ts is gone", 0),
        (["1.2.0"], "says v1.2.0.", 1),
        (["1.2"], "says 11.2 or 1.2.5", 0),
        (["deprecat", "Token"], "checkToken is deprecated", 1),
        (["DELETE /orders/:id"], "`DELETE` `/orders/{id}`", 1),
        (["未記載"], "手順が未記載です", 1),
    ],
)
def test_keywords_replace_the_description(score, keywords, finding, hits):
    assert len(score([finding], [{"description": "fooBar", "keywords": keywords}]).hits) == hits


def test_a_name_that_two_issues_share_does_not_turn_a_repeat_into_a_hit(score):
    issues = ["loadConfig reads MAX_RETRIES", "loadConfig reads TIMEOUT_MS"]

    run = score(["MAX_RETRIES in loadConfig", "loadConfig: MAX_RETRIES again"], issues)

    assert (*counts(run), len(run.uncounted)) == (1, 1, 0, 1)


def test_a_name_that_two_issues_share_earns_neither_a_hit(score):
    issues = ["loadConfig reads MAX_RETRIES", "loadConfig reads TIMEOUT_MS"]

    assert counts(score(["MAX_RETRIES", "loadConfig has another setting"], issues)) == (1, 1, 1)


def test_a_finding_that_fits_two_issues_gives_way(score):
    assert counts(score(["fooBar and bazQux", "fooBar"], ["fooBar", "bazQux"])) == (2, 0, 0)


def test_evidence_names_what_was_shared_and_what_was_lacking(score):
    issues = [{"description": name, "file": "src/a.ts"} for name in ("fooBar", "bazQux", "oneTwo")]
    report = "- DRIFT: src/a.ts fooBar\n- OTHER_KIND: src/a.ts bazQux\n- DRIFT: src/b.ts oneTwo"

    run = score(report, issues)

    assert run.hits[0].evidence == "shares fooBar; names src/a.ts"
    assert [miss.evidence for miss in run.misses] == [
        'nearest finding "src/a.ts bazQux": the finding is in OTHER_KIND, not DRIFT',
        'nearest finding "src/b.ts oneTwo": the finding does not name src/a.ts',
    ]
    assert run.false_positives[1].evidence.startswith('nearest expected issue "oneTwo"')
    assert [(c.category, c.tp, c.fn, c.fp) for c in run.categories] == [
        ("DRIFT", 1, 2, 1),
        ("OTHER_KIND", 0, 0, 1),
    ]
    set_language("ja")
    assert score(report, issues).hits[0].evidence == "fooBar が共通、src/a.ts に言及"


def test_an_alias_works_in_one_direction(score):
    assert score("- ELSE: fooBar", ["fooBar"], category_aliases={"DRIFT": ["ELSE"]}).recall == 1
    assert score("- ELSE: fooBar", ["fooBar"], category_aliases={"ELSE": ["DRIFT"]}).recall == 0


def test_a_tricky_fixture_counts_each_reported_non_issue_once(score):
    decoys = [
        {"description": "テストファイルは報告しない", "file": "src/a.test.ts"},
        {"description": "deprecated 関数 oldTotal", "file": "src/price.ts"},
    ]

    run = score(
        ["src/a.test.ts makeCart", "src/a.test.ts makeUser", "src/price.ts newTotal"], [], decoys
    )

    assert (run.result, len(run.uncounted)) == ("PASS", 2)
    assert [stray.decoy.file for stray in run.false_positives] == ["src/a.test.ts"]


def test_one_line_that_lists_two_non_issues_reports_both(score):
    assert score(["oldTotal and oldTax lack docs"], [], ["oldTotal", "oldTax"]).result == "FAIL"


phrases = st.lists(
    st.sampled_from(["fooBar", "bazQux", "`size`", "1.2.0", "30", "GET /a", "src/a.ts", "a.md"]),
    min_size=1,
    max_size=3,
).map(" ".join)
categories = st.sampled_from(["ONE_KIND", "TWO_KIND"])
entries = st.fixed_dictionaries(
    {"category": categories, "description": phrases}, optional={"file": st.just("src/a.ts")}
)


@settings(deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(
    st.lists(st.tuples(categories, phrases), max_size=6),
    st.lists(entries, max_size=5),
    st.lists(entries, max_size=3),
    st.data(),
)
def test_order_changes_nothing(score, findings, issues, decoys, data):
    def outcome(findings, issues, decoys):
        report = "# Report\n" + "".join(f"- {name}: {text}\n" for name, text in findings)
        run = score(report, issues, decoys)
        parts = (run.hits, run.misses, run.false_positives, run.uncounted, run.categories)
        return run.result, [sorted(map(repr, part)) for part in parts]

    shuffled = [data.draw(st.permutations(items)) for items in (findings, issues, decoys)]

    assert outcome(*shuffled) == outcome(findings, issues, decoys)


@settings(database=None, deadline=None)
@given(st.dictionaries(st.tuples(st.integers(0, 4), st.integers(0, 4)), st.integers(0, 3)))
def test_no_other_pairing_has_more_pairs(edges):
    most = max(sum(pair in edges for pair in enumerate(order)) for order in permutations(range(5)))

    pairs = pair_most(edges)

    assert len(pairs) == len(set(pairs.values())) == most
    assert set(pairs.items()) <= set(edges)


@pytest.mark.slow
def test_a_thousand_issues_are_scored_in_seconds(score):
    issues = [f"SETTING_{n} is not in README.md" for n in range(1000)]
    findings = [f"README.md omits SETTING_{n}" for n in range(500, 4500)]

    started = time.process_time()
    run = score(findings, issues)

    assert counts(run) == (500, 500, 3500)
    assert time.process_time() - started < 15


@pytest.mark.slow
@pytest.mark.parametrize(
    ("report", "cause"),
    [
        ("x" * (REPORT_LIMIT + 1), "over the limit"),
        ("- a\n" * 100_000, "longer than"),
        ("## DRIFT\n" + "- fooBar\n" * 6000, "more than 5000"),
    ],
    ids=["bytes", "lines", "findings"],
)
def test_absurd_sizes_are_refused(score, report, cause):
    assert cause in str(score(report, ["fooBar"]).error)


@settings(deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(
    st.lists(
        st.sampled_from(
            [
                *'\n\n\n *`[]{}:>"\\あ',
                *("\n- ", "\n  - ", "\n## ", "\n```\n", "**", "\n|a|b|\n|-|-|\n", "|", "\n---\n"),
                *("DRIFT", "File:", "Fix:", "Category:", "src/a.ts", "fooBar", "None"),
                *("\n<summary>a</summary>", "\n</details>", "\n<table><tr>", "</table>"),
            ]
        ),
        max_size=30,
    ).map("".join)
)
def test_any_text_gets_a_verdict(score, report):
    assert score(report, ["fooBar"]).result in ("PASS", "FAIL", "ERROR")
