"""The names that reports give to the parts of a finding, as labels, columns or JSON keys."""

import re
from typing import Literal, NamedTuple

Role = Literal[
    "category", "file", "line", "severity", "detail", "advice", "status", "count", "serial", "meta"
]

_NAMES: dict[Role, str] = {
    "category": "category|type|kind|rule|rule id|check|issue type|finding type|classification"
    "|カテゴリー?|種別|種類|分類|タイプ|区分",
    "file": "file|path|file ?(?:path|name)|location|where|source|(?:doc|source|code|affected) "
    "(?:file|location)|(?:対象|該当)?ファイル名?|パス|場所|位置|(?:該当|対象)?箇所|対象",
    "line": "line|line (?:number|no)|(?:start|end) line|col|column|行|行番号",
    "severity": "severity|priority|level|confidence|(?:overall )?risk(?: level)?"
    "|リスク|信頼度|重要度|深刻度|重大度|優先度|レベル|確信度",
    "detail": "description|detail|issue|problem|finding|message|title|what|why|reason|evidence"
    "|expected|actual|found|impact|symbol|function|doc|documentation|documented|code|current"
    "|implementation|reference|context|note|explanation|(?:doc|code)s? says?|cause|target"
    "|内容|説明|詳細|問題点?|指摘(?:内容)?|理由|根拠|原因|影響|期待値?|実際|現状|実装|コード"
    "|ドキュメント|参照[先元]|シンボル|関数|備考|補足",
    "advice": "(?:(?:suggested|recommended|proposed|how to) )?(?:fix|action|change)|suggestion"
    "|recommendation|recommended|remediation|remedy|advice|solution|resolution|hint|tip|snippet"
    "|修正|修正(?:案|方法|例|提案)|推奨(?:対応|アクション|修正|事項)?|対応(?:案|方法)?|対策|提案",
    "status": "status|result|verdict|状態|結果|判定|ステータス",
    "count": "count|total|number of \\w+|(?:issue|finding) count|件数|合計|検出数|検出件数|問題数",
    "serial": "|no|id|index|番号",
    "meta": "date|generated(?: at| on| by)?|project|repository|root|scope|tool|author|duration"
    "|(?:target|project|root) (?:dir|directory|folder|root|project)|directory|languages?"
    "|(?:\\w+ )?(?:scanned|checked|analy[sz]ed|reviewed|inspected"
    "|skipped|excluded|ignored)(?: \\w+)?"
    "|(?:生成|実行|作成|評価)日時?|日付|プロジェクト|言語|除外\\w*"
    "|対象(?:ディレクトリ|プロジェクト|言語|外)|(?:スキャン|検査|チェック|確認|解析)\\w{0,8}",
}
_ROLES = re.compile("|".join(f"(?P<{role}>(?:{names})s?)" for role, names in _NAMES.items()))
_FIELD = re.compile(r"([^:：`/]{1,40})[:：]\**\s*(.*)|(\*\*[^*]{1,30}\*\*)\s+(.*)")


class Field(NamedTuple):
    role: Role
    name: str
    value: str


def _plain(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W_]+", spaced.lower()))


def role_of(name: str) -> Role | None:
    match = _ROLES.fullmatch(_plain(name)) if len(name) < 50 else None
    if match is None or not (match[0] or name.strip() == "#"):
        return None
    return next(role for role in _NAMES if role == match.lastgroup)


def field_in(text: str) -> Field | None:
    """Parses a labelled value, such as `**File**: docs/api.md`."""
    match = _FIELD.fullmatch(text)
    name, value = [part for part in match.groups() if part is not None] if match else ("", "")
    role = role_of(name)
    return Field(role, _plain(name), value) if role else None
