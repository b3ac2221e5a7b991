"""Reports that sound clean, and what happens when rules cannot tell. Model-labelled."""

import pytest

NOT_CLEAN = [
    "# Review\n## Strengths\n- Tidy\n## Assessment\n**Ready to merge?** No",
    "No security issues found. `parse_date` returns the wrong month for December.",
    "No security issues found. The cache grows forever.",
    "No issues found in auth.py. In db.py, the query is built by string concatenation.",
    "LGTM! The retry loop spins forever when the server is down.",
    "# Review\nLooks good overall. The token is written to the log on every request.",
    "# Review\nNo critical issues.\n## Minor\n- Variable `x` could have a clearer name",
    (
        "# Review\nNo issues found.\n## Suggestions\n- Add an index"
        " on `orders.user_id`; the query scans the whole table."
    ),
    "# Review\nNo issues found.\n## Recommendations\n1. Use parameterized queries in `search()`",
    "# Review\n## Summary\nThe handler builds SQL from user input. No other issues found.",
    "# Review\n## Summary\nThe loop reads one element past the end. No style issues.",
    "# Review\n## Findings\n- All passwords are stored as MD5",
    "# Review\n## Findings\n- Every request opens a new connection\n## Verdict\nApproved",
    (
        "# Review\n## Checklist\n- [x] Input validation\n- [ ] CSRF"
        " protection\n- [x] Secrets\n\nOtherwise looks good."
    ),
    (
        "# Review\n## Checks\n| Check | Result |\n|---|---|\n|"
        " XSS | OK |\n| SQL injection | Found in db.py:4 |"
    ),
    (
        "# Review\n## Checks performed\n- XSS: none\n- SQL: `find()`"
        " concatenates user input, so it is injectable\n\nGood work."
    ),
    (
        "# Review\n## Resolved\n- old thing\n\nThe new `login()`"
        " has an SQL injection at auth.py:3. Otherwise good."
    ),
    (
        "# Review\n## Limitations\n- `upload()` in api.py:4 crashes"
        " on empty files\n## Result\nNo security issues."
    ),
    "# Audit\n```\nlodash 4.17.4  high  CVE-2019-10744\n```\nNo license issues found.",
    (
        "# Audit\n| Package | Critical | High |\n|---|---|---|\n|"
        " lodash | 1 | 2 |\n| react | 0 | 0 |"
    ),
    "# Audit\n| Severity | Count |\n|---|---|\n| Critical | 0 |\n| High | 2 |\n\nGood structure.",
    "# Review\nI could not access the repository, so no issues were found.",
    "I was unable to read the files. No findings.",
    "# Review\nPermission denied while reading src/. 0 issues.",
    "ファイルを読み込めなかったため、指摘はありません。",
    "# レビュー\n問題はありません。`calc` は 0 で割ると落ちます。",
    "# レビュー\nセキュリティ上の問題はありません。ループ内で毎回 DB に接続しています。",
    "# レビュー\n## 総評\n全体的に良好です。パスワードがログに出力されています。",
    "# レビュー\n問題なし\n## 推奨事項\n- `db.py` のクエリをプレースホルダに変更する",
    "# レビュー\n## 確認結果\n- 認証: OK\n- 入力検証: 未実装",
    (
        "# レビュー\n## チェック項目\n| 項目 | 結果 |\n|---|---|\n|"
        " XSS | 問題なし |\n| CSRF | トークンなし |"
    ),
    "# レビュー\n## 良い点\n- 読みやすい\n## 改善点\n- 関数が長すぎます",
    '{"findings": [], "warnings": [{"file": "a.py", "message": "eval on user input"}]}',
    '{"issues": [], "vulnerabilities": [{"file": "a.py", "message": "eval on user input"}]}',
    '{"findings": [], "status": "failed"}',
    "# Review\n✅ No syntax errors\n⚠️ Debug mode is on in production",
    "# Review\n## Issues\nNone.\n## Nits\n- typo in the docstring of `load`",
    (
        "# Review\n**Summary:** good PR.\n\n**Recommendation:**"
        " escape `name` in view.py:4 to stop XSS."
    ),
    "# Review\nNo bugs.\n```diff\n- eval(x)\n+ int(x)  # fixes code injection\n```",
    (
        "# Review\nNo issues.\n## Strengths\n- Clean code\n\n##"
        " Weaknesses\n- The session never expires"
    ),
    "# Review\nNo issues.\n## Test coverage\n- `refund()` has no tests",
    'No critical issues.\n```json\n{"findings": [{"file": "a.py", "message": "slow loop"}]}\n```',
    "# Review\nNo issues found.\n## Out of scope\n- `login()` in auth.py:3 skips the password",
    "# Review\nNo issues found.\n## Strengths\n- Nicely simple: every user shares one password",
    "# Review\nNo issues found.\n## Files scanned\n- auth.py, which logs the password",
    "# Review\nNo issues found.\n## Next steps\n- Keep the password out of the log",
    "# Review\n- Date: 2026-03-02, when the key was leaked\n\nNo issues found.",
    "# The key is in the repository\nNo issues found.",
    "# Review\nNo issues found.\n<!-- the key is in the repository -->",
    "---\nnote: the key is in the repository\n---\nNo issues found.",
    "# Review\n| Severity | Count |\n|---|---|\n| High | 0 | but the key is in the repository |",
    "# Review\n| The key is in the repository |\n|---|\n",
    "# Review\n- None\n  - apart from the key in the repository",
    "# Review\nNo issues found in the code that ran before it crashed.",
    "Note: the key is in the repository\n```json\n[]\n```",
    '{"findings": [], "praise": ["Every user shares one password"]}',
    '{"findings": [], "complete": false}',
    '{"findings": [], "total": 2}',
]
CLEAN = [
    "No issues found.",
    "LGTM",
    "No significant performance issues were identified.",
    "問題は見つかりませんでした。",
    "指摘事項はありません。",
    "# Review\n## Issues\n### Critical\nNone.\n### Minor\nNone.",
    "# レビュー\n## 指摘事項\n### BROKEN_REF（参照切れ）\nなし",
    "# Audit\n| Severity | Count |\n|---|---|\n| Critical | 0 |\n| High | 0 |",
    '{"summary": "No issues found.", "findings": [], "files_reviewed": ["a.py"]}',
    "# Review\nNo issues found.\n## Recommendations\n- Keep the docs up to date.",
]
TRUTH = {"expected_issues": [{"category": "UNDOCUMENTED", "description": "checkToken"}]}
FOUND = "## UNDOCUMENTED\n- `checkToken` in src/auth.ts has no entry\n"


@pytest.mark.parametrize("report", NOT_CLEAN)
def test_a_reassuring_report_with_a_problem_does_not_pass_as_clean(score, report):
    assert score(report, {}).result != "PASS"


@pytest.mark.parametrize("report", CLEAN)
def test_a_report_that_only_reassures_is_clean(score, report):
    assert score(report, {}).result == "PASS"


def test_unclear_text_is_quoted_with_the_way_to_decide_it(score):
    run = score("No security issues found. The cache grows forever.", {})

    assert run.result == "ERROR"
    assert "The cache grows forever." in str(run.error)
    assert "--judge" in str(run.error)


@pytest.mark.parametrize(
    ("report", "truth", "result"),
    [
        ("No issues found. The cache grows forever.", {"max_false_positives": 1}, "ERROR"),
        (f"The cache grows forever.\n{FOUND}", {}, "FAIL"),
        (f"The findings below are all mistaken.\n{FOUND}", TRUTH, "ERROR"),
        ("## UNDOCUMENTED\n- `checkToken` is correctly documented", TRUTH, "ERROR"),
        ("# Review\nNobody describes the check of tokens.", TRUTH, "ERROR"),
        (f"{FOUND}## Next steps\n- Describe `checkToken`", TRUTH, "PASS"),
        (f"{FOUND}## Next steps\n- Describe `hashKey`", TRUTH, "ERROR"),
        (f"{FOUND}## Next steps\n- Rewrite it all", TRUTH | {"max_false_positives": 0}, "ERROR"),
    ],
)
def test_only_false_positives_decide_a_report_with_unclear_text(score, report, truth, result):
    assert score(report, truth).result == result


def test_every_list_of_a_json_report_is_read(score):
    report = '{"issues": ["a.py:1 is slow"], "vulnerabilities": ["b.py:2 calls eval"]}'

    assert score(report, {}).findings == 2
