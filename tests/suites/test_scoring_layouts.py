"""The same three findings in the layouts that agents write. Model-labelled."""

import json
from textwrap import indent

import pytest

TRUTH = {
    "expected_issues": [
        {
            "category": "BROKEN_REF",
            "description": "ガイドが存在しない src/old/cart.ts を参照している",
            "file": "docs/guide.md",
        },
        {"category": "UNDOCUMENTED", "description": "checkToken が未記載", "file": "src/auth.ts"},
        {
            "category": "UNDOCUMENTED",
            "description": "logout is not described",
            "file": "src/auth.ts",
        },
    ]
}
PLAIN = """\
## BROKEN_REF
- docs/guide.md:15 links to src/old/cart.ts
## UNDOCUMENTED
- src/auth.ts:3 `checkToken`
- src/auth.ts:9 `logout`
"""
RECORDS = [
    {"category": "BROKEN_REF", "file": "docs/guide.md", "description": "links to src/old/cart.ts"},
    {"category": "UNDOCUMENTED", "file": "src/auth.ts", "description": "checkToken has no docs"},
    {"category": "UNDOCUMENTED", "file": "src/auth.ts", "description": "logout has no docs"},
]

THREE_FINDINGS = {
    "a heading and a paragraph each": """
        # Sync report for `shop-api`
        I compared README.md and docs/guide.md with the code.
        ## 1. [BROKEN_REF] The guide links to a deleted file
        Line 15 of docs/guide.md points at `src/old/cart.ts`.

        `src/cart.ts` seems to have replaced it.
        ## 2. UNDOCUMENTED: `checkToken`
        It is exported from src/auth.ts.
        ```ts
        export function checkToken() {}
        ```
        ## 3. Missing docs for logout (UNDOCUMENTED)
        See src/auth.ts#L9.
    """,
    "a heading and fields each": """
        # Report
        ## Findings
        ### Finding 1
        - **Category**: BROKEN_REF
        - **File**: docs/guide.md
        - **Line**: 15
        - **Description**: Links to src/old/cart.ts
        - **Suggested fix**: Link to src/cart.ts
        ### Finding 2: an export without docs
        **Category:** UNDOCUMENTED
        **Location:** `src/auth.ts:3`
        **Issue:** `checkToken` appears nowhere
        ### Sign-out is not covered
        | Field | Value |
        |---|---|
        | Type | Undocumented |
        | File | src/auth.ts |
        | Symbol | `logout` |
    """,
    "Japanese fields": """
        # 整合性レポート
        - 対象: src/, docs/
        - 生成日: 2026-03-02
        ## 検出結果
        ### 指摘1：リンク切れ
        ・種別：BROKEN_REF
        ・ファイル：docs/guide.md（15行目）
        ・内容：src/old/cart.tsが存在しません
        ・修正案：src/cart.tsに変更してください
        ### 指摘2：記載漏れ
        ・種別：UNDOCUMENTED
        ・ファイル：src/auth.ts
        ・内容：checkTokenの説明がありません
        ### 指摘3：記載漏れ
        ・種別：UNDOCUMENTED
        ・ファイル：src/auth.ts
        ・内容：logoutの説明なし
        ## 推奨アクション
        1. docs/guide.md:15 を修正する
    """,
    "titled findings under a category": """
        ## 🔗 Broken references (1)
        ### The guide links to a deleted file
        - File: docs/guide.md:15
        - Target: src/old/cart.ts
        ## 📝 Undocumented exports — 2 issues
        ### `checkToken`
        - Exported at src/auth.ts:3
        - Not in docs/api.md
        ### logout()
        Defined in src/auth.ts.
        #### Recommendation
        Describe it in docs/api.md.
    """,
    "records with no headings": """
        # Report
        Category: BROKEN_REF
        File: docs/guide.md
        Issue: links to src/old/cart.ts

        ---

        Category: UNDOCUMENTED
        File: src/auth.ts
        Issue: checkToken

        Category: UNDOCUMENTED
        File: src/auth.ts
        Issue: `logout`
    """,
    "grouped by file": """
        # Findings
        ## `docs/guide.md`
        - [BROKEN_REF] L15: src/old/cart.ts is gone
        ## File: src/auth.ts (2 issues)
        - **Undocumented** — `checkToken`
        - `logout` has no entry (UNDOCUMENTED)
    """,
    "grouped by severity": """
        # SYNC REPORT
        ## 🔴 CRITICAL
        - ❌ `BROKEN_REF` ./docs/guide.md#L15 → ./src/old/cart.ts
        ## WARNING
        1) [WARN] [UNDOCUMENTED] src\\auth.ts(3,1): checkToken
        2) UNDOCUMENTED /tmp/run-1/fixture/src/auth.ts:9:1 logout()
        ## INFO
        None.
    """,
    "nested lists": """
        - **Critical**
          - BROKEN_REF
            - [x] docs/guide.md:15
              - refers to `src/old/cart.ts`
              - `src/cart.ts` replaced it
        - **Warnings**
          - UNDOCUMENTED (記載漏れ)
            - `src/auth.ts`
              - `checkToken`
              - `logout`
    """,
    "items with fields": """
        1. **Dead link**
           - Category: BROKEN_REF
           - File: docs/guide.md
           - Details: src/old/cart.ts is gone
        2. Category: UNDOCUMENTED
           File: src/auth.ts
           Description: checkToken
        3. File: src/auth.ts
           - Category: UNDOCUMENTED
           - Description: `logout`
    """,
    "setext headings and a lead-in": """
        Report
        ======
        Broken refs
        -----------
        Links in README.md and docs/ were followed.

        * [docs/guide.md:15](docs/guide.md#L15) links to [the cart](../src/old/cart.ts)

        Undocumented
        ------------
        These exports of src/auth.ts have no entry:
        * `checkToken`
        * `logout`
    """,
    "bold lines": """
        **Summary**
        - BROKEN_REF: 1
        - UNDOCUMENTED: 2
        **BROKEN_REF** (1)
        - docs/guide.md links to src/old/cart.ts
        **UNDOCUMENTED:**
        - checkToken in src/auth.ts
        - `logout` in src/auth.ts
        **Next steps**
        - Edit docs/guide.md:15
    """,
    "bold titles with fields": """
        ## Issues
        **1. BROKEN_REF — dead link**
        - File: docs/guide.md
        - Problem: src/old/cart.ts is gone

        **Fix:**
        - Link to src/cart.ts

        **2. UNDOCUMENTED — checkToken**
        Exported from src/auth.ts.

        **3. UNDOCUMENTED — `logout`**
        Exported from src/auth.ts.
    """,
    "details": """
        # Report
        <details open>
        <summary><b>BROKEN_REF</b> (1)</summary>
        - <code>docs/guide.md</code> links to <code>src/old/cart.ts</code>
        </details>
        <details><summary>Files scanned</summary>

        - src/auth.ts

        </details>

        - UNDOCUMENTED: src/auth.ts checkToken
        - UNDOCUMENTED: src/auth.ts `logout`
    """,
    "paragraphs under categories": """
        ### BROKEN_REF（参照切れ）
        `docs/guide.md:15` は `src/old/cart.ts` を参照しています。

        このファイルは削除されています。
        ### UNDOCUMENTED: 2件
        `src/auth.ts` の `checkToken` は記載がありません。
        `src/auth.ts` の `logout` は記載がありません。
    """,
    "tagged lines": """
        # Report
        [BROKEN_REF] docs/guide.md:15 links to
        src/old/cart.ts
        [UNDOCUMENTED]: src/auth.ts checkToken
        UNDOCUMENTED: src/auth.ts `logout`
    """,
    "one table": """
        | カテゴリ | 件数 |
        |---|---|
        | BROKEN_REF | 1 |
        | UNDOCUMENTED | 2 |

        | # | 重要度 | カテゴリ | ファイル | 行 | 内容 | 修正案 |
        |---|---|---|---|---|---|---|
        | 1 | 高 | **BROKEN\\_REF** | docs/guide.md | 15 | src/old/cart.ts を参照 | 直す |
        | 2 | 中 | `UNDOCUMENTED` | src/auth.ts | 3 | checkToken | logout と同様に |
        | 3 | 中 | | src/auth.ts | 9 | logout | - |
    """,
    "a table for each category": """
        ## BROKEN_REF
        | Doc | Reference | Status |
        |---|---|---|
        | docs/guide.md:15 | src/old/cart.ts | ❌ |
        | docs/guide.md:16 | src/auth.ts | ✅ |
        ## UNDOCUMENTED
        | Symbol | Type | File |
        |---|---|---|
        | checkToken | function | src/auth.ts |
        | logout | function | src/auth.ts |
        ## API_DRIFT
        | File | Problem |
        |---|---|
        | – | none |
    """,
    "HTML": """
        <h1>Report</h1>
        <table>
          <tr><th>Category</th><th>Finding</th></tr>
          <tr><td>BROKEN_REF</td><td>docs/guide.md -&gt; src/old/cart.ts</td></tr>
        </table>
        <h2>UNDOCUMENTED</h2>
        <ul>
          <li>src/auth.ts: checkToken</li>
          <li>src/auth.ts: <code>logout</code></li>
        </ul>
    """,
    "a file named above its list": """
        ## BROKEN_REF
        - docs/guide.md links to src/old/cart.ts
        - Fix: link to src/cart.ts
        ## UNDOCUMENTED
        **File:** src/auth.ts
        - `checkToken`
        - `logout`
    """,
    "all in the summary": """
        # Summary
        - Scanned src/auth.ts and docs/guide.md
        - BROKEN_REF: docs/guide.md links to src/old/cart.ts
        - UNDOCUMENTED: src/auth.ts checkToken
        - UNDOCUMENTED: src/auth.ts `logout`
    """,
    "a summary that repeats them": "## Overview\n- docs/guide.md has a broken link\n" + PLAIN,
    "a title that reads like a section": "# Docs checked against code\n" + PLAIN,
    "findings and recommendations": "## Findings and recommendations\n"
    + PLAIN.replace("##", "###"),
    "advice by category": PLAIN + "## Suggested fixes\n### BROKEN_REF\n- Edit docs/api.md:3\n",
    "front matter": "---\ntitle: Sync\nfiles:\n  - src/a.ts\n---\n" + PLAIN,
    "a comment": "<!--\n- BROKEN_REF: docs/x.md:1 template\n-->\n" + PLAIN,
    "terminal colours": PLAIN.replace("BROKEN_REF", "\x1b[31mBROKEN_REF\x1b[0m"),
    "a fence left open": PLAIN.replace("## UNDOC", "```\n## UNDOC"),
    "an opening remark": "# Report\nThe link in docs/guide.md is wrong, but easy to fix.\n" + PLAIN,
    "a quotation": indent(PLAIN, "> "),
    "indented": "# Report\n\n" + indent(PLAIN, "    "),
    "Windows line ends": "\ufeff" + PLAIN.replace("\n", "\r\n"),
    "in a fence": f"Here is the report:\n\n```markdown\n{PLAIN}```ts\nlet a\n```\n```\nDone.",
    "JSON": json.dumps(RECORDS),
    "JSON with more keys": json.dumps(
        {"total": 3, "findings": [{"id": 7, "line": 3, "severity": "low", **r} for r in RECORDS]}
    ),
    "JSON lines": "\n".join(map(json.dumps, RECORDS)),
    "JSON by category": json.dumps(
        {
            "issues": {
                "BROKEN_REF": ["docs/guide.md links to src/old/cart.ts"],
                "UNDOCUMENTED": [
                    {"location": {"path": "src/auth.ts", "line": 3}, "symbol": name}
                    for name in ("checkToken", "logout")
                ],
            }
        }
    ),
    "titles in plain text": """
        ■ BROKEN_REF（1件）
        ・docs/guide.md:15 src/old/cart.ts がありません
        UNDOCUMENTED (2)
        ・src/auth.ts:3 `checkToken`
        ・src/auth.ts:9 `logout`
    """,
    "JSON in a fence": f"```json\n{json.dumps(RECORDS)}\n```",
    "JSON under a title": f"# Report\n```json\n{json.dumps({'findings': RECORDS})}\n```",
}


TIDY = [
    *("grouped by file", "grouped by severity", "items with fields", "bold lines", "tagged lines"),
    *("one table", "a summary that repeats them", "terminal colours", "Windows line ends"),
    *("JSON", "JSON with more keys", "JSON in a fence"),
]


@pytest.mark.parametrize("layout", THREE_FINDINGS)
def test_a_layout_gives_the_same_three_hits_or_is_left_to_the_judge(score, layout):
    run = score(THREE_FINDINGS[layout], TRUTH)

    if layout in TIDY or run.result != "ERROR":
        assert (run.error, run.misses, run.false_positives, run.findings) == (None, [], [], 3)


@pytest.mark.parametrize("layout", THREE_FINDINGS)
def test_no_layout_passes_as_clean_though_its_categories_are_unknown(score, layout):
    run = score(THREE_FINDINGS[layout], {})

    if layout in TIDY or run.result != "ERROR":
        assert run.result == "FAIL"


@pytest.mark.parametrize(
    "report",
    [
        "## Observations\n- docs/guide.md:15 points at an old cart",
        "## 気になった点\n- `src/auth.ts` の checkToken",
        "## Issues\n- `checkToken` is not described anywhere",
        "| Where | What |\n|---|---|\n| src/a.c:3 | off by one |",
        "## Action required\n- docs/a.md:3 dead link",
        "## CRITICAL\n- src/a.zig:3 overflows",
    ],
)
def test_an_unfamiliar_layout_gives_a_finding_with_no_category(score, report):
    assert [stray.finding.category for stray in score(report, {}).false_positives] == [None]


def test_a_variable_in_capitals_is_not_taken_for_a_category(score):
    truth = {"expected_issues": [{"category": "CONFIG_DRIFT", "description": "CACHE_TTL がない"}]}

    assert score("## Config drift\n- **CACHE_TTL**: not in the README", truth).recall == 1
