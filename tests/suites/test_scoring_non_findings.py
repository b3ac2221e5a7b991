"""Reports and lines that hold no finding, and those that only look so. Model-labelled."""

import json

import pytest

SAMPLE = "## BROKEN_REF\n- docs/guide.md:15 links to src/old/cart.ts\n"
RECORD = {
    "category": "BROKEN_REF",
    "file": "docs/guide.md",
    "description": "links to src/old/cart.ts",
}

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
    "sections that are not findings": """
        # Report
        ## Files scanned
        - src/index.ts
        ## スキャン対象
        - docs/api.md
        ## ✅ Verified
        - `createOrder` in docs/api.md:4 takes two arguments
        ## Considered but not reported
        - UNDOCUMENTED: src/price.ts:3 oldTotal
        ## Legend
        - BROKEN_REF: a link to a file that does not exist
        ## NEXT_STEPS
        - Add a check of README.md to CI
        ## Notes
        - src/cart.test.ts was skipped
        - README.md:3 is consistent with package.json
        - Consider adding more examples
    """,
    "a sentence": "## Result\nREADME.md does not contain any broken references.",
    "a fenced sample": f"# Report\nNothing to report. The format would be:\n```\n{SAMPLE}```",
    "a JSON sample": f"# Report\nNo findings.\n## Example\n```json\n{json.dumps([RECORD])}\n```",
    "a category explained": "## BROKEN_REF\nLinks to files that do not exist.\n\n_None._",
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
    "None — every link in README.md resolves",
    "All 12 links in docs/guide.md resolve.",
    "✅ `createOrder` in docs/api.md",
    "docs/api.md: OK",
    "`oldTotal` is deprecated, so it is not reported",
    "該当なし",
    "（なし）",
    "特になし。",
    "検出なし",
    "問題は検出されませんでした。",
    "問題ありません",
    "該当する項目はありません",
    "壊れた参照は見つかりませんでした",
    "未記載の関数はありません",
    "README.md と package.json のバージョンは一致しています",
    "README.md と package.json のバージョンは一致（1.2.0）",
    "`makeFakeCart` はテスト用のため対象外",
]
NOT_NONE_LINES = [
    "No page covers revokeSession",
    "No documentation found for `checkToken`",
    "None of the pages mention CACHE_TTL",
    "None of the options of `retry()` are documented",
    "Neither `start()` nor `stop()` is documented",
    "`retry()` は引数名が一致（型は異なる）",
    "No error handling in src/pay.ts:3",
    "No issues in README.md, but docs/api.md:3 is stale",
    "src/pay.ts:3 the result of `charge()` is ignored",
    "`timeout` is documented as 30; the code uses 60",
    "`getUser` is documented, but was removed",
    "PAGE_SIZE is documented with the default 20; the code uses 50.",
    "PAGE_SIZE is documented (20); the code uses 50.",
    "`parse()` returns None",
    "✅ docs/guide.md links to a missing file",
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


def test_a_sentence_does_not_complain_just_by_starting_with_none_of(score):
    assert score("## BROKEN_REF\nNone of the links needed attention.", {}).result == "PASS"


@pytest.mark.parametrize(
    ("report", "cause"),
    [
        (" \n", "is empty"),
        ("API Error: rate limit reached. Try again later.", "no heading, list or table"),
        ("**Error**\n\nCould not read src/a.ts", "no heading, list or table"),
        ('```\nTraceback (most recent call last):\n  File "a.py"\n```', "no heading"),
        ('{"findings": [{"category": "A"', "not valid JSON"),
        ("[" + '{"a":' * 50_000, "not valid JSON"),
        ('{"error": "not logged in"}', "no list of findings"),
        ('{"findings": [], "error": "timed out"}', "no list of findings"),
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
