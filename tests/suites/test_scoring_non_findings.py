"""Reports and lines that hold no finding, and those that only look so. Model-labelled."""

import pytest

NO_FINDINGS = {
    "a title and a sentence": "# Report\nNo issues were found in README.md or src/index.ts.",
    "only a title": "# No issues found",
    "counts": """
        # Report
        - **Target**: src/index.ts
        - Files scanned: 12
        - BROKEN_REF: 0
        - API_DRIFT: none
        - CONFIG_DRIFT — 0件
        - STALE_EXAMPLE: ✅

        | Category | Result |
        |---|---|
        | BROKEN_REF | ✅ OK |
        | UNDOCUMENTED | 0 |

        | File | Issues |
        |---|---|
        | README.md | 0 |
        | docs/api.md | none |
    """,
    "a list of files": "# Report\n## Files scanned\n- src/index.ts\n## Findings\nNone.",
    "an empty table": "| Category | File |\n|---|---|\n",
    "an empty list": "[]",
    "an empty list under a key": '{"findings": [], "scanned": ["src/a.ts"]}',
}

NONE_LINES = [
    "None",
    "(none)",
    "*None detected.*",
    "_No broken references found._",
    "N/A",
    "—",
    "0 issues",
    "No issues found.",
    "No broken references were found in docs/guide.md.",
    "No drift between README.md and package.json",
    "No undocumented exports",
    "No stale examples detected",
    "docs/api.md: OK",
    "該当なし",
    "（なし）",
    "特になし。",
    "検出なし",
    "問題は検出されませんでした。",
    "問題ありません",
    "該当する項目はありません",
    "壊れた参照は見つかりませんでした",
    "未記載の関数はありません",
]
UNCLEAR_LINES = [
    "None — every link in README.md resolves",
    "All 12 links in docs/guide.md resolve.",
    "✅ `createOrder` in docs/api.md",
    "✅ docs/guide.md links to a missing file",
    "`oldTotal` is deprecated, so it is not reported",
    "No issues in README.md, but docs/api.md:3 is stale",
    "README.md と package.json のバージョンは一致しています",
    "`retry()` は引数名が一致（型は異なる）",
    "`makeFakeCart` はテスト用のため対象外",
]
NOT_NONE_LINES = [
    "No page covers revokeSession",
    "No documentation found for `checkToken`",
    "None of the pages mention CACHE_TTL",
    "None of the options of `retry()` are documented",
    "Neither `start()` nor `stop()` is documented",
    "No error handling in src/pay.ts:3",
    "src/pay.ts:3 the result of `charge()` is ignored",
    "`timeout` is documented as 30; the code uses 60",
    "`getUser` is documented, but was removed",
    "PAGE_SIZE is documented with the default 20; the code uses 50.",
    "PAGE_SIZE is documented (20); the code uses 50.",
    "`parse()` returns None",
    "`withdraw` に NatSpec なし",
    "`DELETE /orders/:id` に該当するルートがありません",
    "`src/old/cart.ts` は見つかりませんでした",
    "README.md と package.json のバージョンが一致していません",
    "README.md と package.json のバージョンが不一致",
    "docs/api.md:3 は 0 件のとき null を返すと書いているが、実装は空配列",
    "src/old/cart.ts",
    "The password is stored in plain text",
]


@pytest.mark.parametrize("categories", [(), ("BROKEN_REF", "UNDOCUMENTED", "API_DRIFT")])
@pytest.mark.parametrize("layout", NO_FINDINGS)
def test_a_report_of_nothing_is_clean(score, layout, categories):
    run = score(NO_FINDINGS[layout], {}, categories)

    assert (run.result, run.false_positives) == ("PASS", [])


@pytest.mark.parametrize("marker", ["- ", ""])
@pytest.mark.parametrize("line", NONE_LINES)
def test_a_none_line_is_no_finding(score, line, marker):
    assert score(f"## BROKEN_REF\n{marker}{line}", {}).result == "PASS"


@pytest.mark.parametrize("line", NOT_NONE_LINES)
def test_a_finding_is_not_mistaken_for_a_none_line(score, line):
    assert score(f"## BROKEN_REF\n- {line}", {}).findings == 1


@pytest.mark.parametrize("line", UNCLEAR_LINES)
def test_a_line_that_may_be_either_is_left_to_the_judge(score, line):
    assert "--judge" in str(score(f"## BROKEN_REF\n- {line}", {}).error)


@pytest.mark.parametrize(
    ("report", "cause"),
    [
        (" \n", "is empty"),
        ("# Report\n## Findings\n", "stopped half way"),
        ("API Error: rate limit reached. Try again later.", "cannot tell"),
        ("**Error**\n\nCould not read src/a.ts", "cannot tell"),
        ('```\nTraceback (most recent call last):\n  File "a.py"\n```', "cannot tell"),
        ('{"findings": [{"category": "A"', "not valid JSON"),
        ("[" + '{"a":' * 50_000, "not valid JSON"),
        ('{"error": "not logged in"}', "no list of findings"),
        ('{"findings": [], "error": "timed out"}', "timed out"),
        ('{"findings": [1]}', "no list of findings"),
        ("{}", "no list of findings"),
    ],
    ids=lambda value: value[:20],
)
def test_what_a_crashed_run_leaves_is_an_error(score, report, cause):
    run = score(report, {})

    assert run.result == "ERROR"
    assert cause in str(run.error)
    assert "report.md" in str(run.error)
