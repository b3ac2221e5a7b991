"""The fixed phrases, in English and Japanese, that a tidy report has beside its findings.

A text is harmless only if the whole of it is such a phrase. No word shows that by itself.
"""

import re
from typing import Literal

# What a heading says that its section holds.
Section = Literal["findings", "neutral", "summary", "advice", "files"]


def _any(*alternatives: str) -> re.Pattern[str]:
    # In ASCII mode, a word also ends where Japanese begins.
    return re.compile("|".join(alternatives), re.I | re.A)


SEVERITY = _any(
    r"\b(?:critical|blockers?|errors?|high|major|medium|moderate|warn|warnings?|low|minor|nits?"
    r"|info|important|P[0-4])\b|重大|致命的|緊急|重要|警告|注意|軽微|情報|(?<![一-鿿])[高中低](?![一-鿿])"
)
COUNT = _any(
    r"(?<![\w.:/#-])\d++ ?(?:件|(?:issue|finding|problem)s?\b)",
    r"[(（\[] ?\d++ ?[)）\]]|(?:[:：] |[—–] ?)\d++[\s*]*$|^[\s*:：]*\d++[\s*]*$",
)
SERIAL = _any(r"^\W*(?:(?:finding|issue|problem|指摘|問題) ?#?\d++|[A-Z]{1,4}-\d++(?!-))\]?")
NUMBERING = re.compile(r"^\W*+(?:\d++(?:\.\d++)*+[.):：]\s|\d++[.)](?!\d))")

_SECTIONS: dict[Section, re.Pattern[str]] = {
    "findings": _any(
        "(?:detailed )?(?:findings|issues|problems|discrepancies|vulnerabilities|observations)"
        "(?: found| by (?:file|category|severity))?|action required",
        "検出(?:された問題|結果|事項)|指摘(?:事項)?|問題点?|不整合(?:一覧)?|気になった点",
    ),
    "neutral": _any(
        "results?|details|結果|詳細",
        r"(?:(?!fail|incomplete|abort|unfinished|no )[a-z]+ ){0,3}(?:report|review|audit|analysis)",
        "(?:[a-z ]{1,20}|[一-鿿ァ-ヶー]{1,16})?"
        "(?:レポート|(?:レビュー|分析|監査|チェック)(?:結果)?)",
    ),
    "summary": _any("summary|overview|statistics|conclusion|サマリー?|概要|まとめ|集計"),
    "advice": _any(
        "recommendations|recommended actions|next steps|suggested fixes",
        "推奨(?:アクション|事項)|次のステップ",
    ),
    "files": _any(
        "(?:files )?(?:scanned|checked|reviewed)(?: files)?",
        "(?:スキャン|検査|レビュー)?対象(?:ファイル)?",
    ),
}
_TROUBLE = (
    "(?:(?:security|performance|significant|known|broken|stale|undocumented|documentation) )*"
    "(?:issues?|problems?|findings?|drift|mismatches|discrepancies|inconsistencies|violations"
    "|vulnerabilities|concerns|bugs|references|links|examples|exports)"
)
_NOTHING_FOUND = _any(
    r"(?:none|nothing|n a|(?:no|0|zero) " + _TROUBLE + ")"
    "(?: (?:was|were))?(?: (?:found|detected|identified|reported|to report|to flag))?",
    f"(?:i )?found (?:no|0) {_TROUBLE}|no (?:action|changes) (?:needed|required)",
    "ok|pass(?:ed)?|clean|all (?:good|clear)|lgtm|looks good(?: to me)?|0(?: ?件)?",
    "(?:特に)?(?:(?:該当(?:する項目)?|問題点?"
    "|指摘(?:事項)?|不整合|差異|脆弱性|検出|壊れた参照|未記載の関数)[はも]?)?(?:特に)?"
    "(?:なし|無し|(?:ありません|見つかりません|(?:検出さ|確認さ|認めら)れません)(?:でした)?)(?:です)?",
)
# "No references found" may well be a complaint.
_LACKS = _any(r"\b(?:no|0|zero) (?:documentation )?(?:references|links|examples|exports)")
_CARRY_ON = _any(
    "(?:keep|continue to keep) (?:the )?(?:docs|documentation) (?:up to date|in sync|updated)",
    "(?:今後も|引き続き) ?(?:定期的に)?ドキュメントを(?:更新|同期|最新に)して(?:いって)?ください",
)
_WARNING_SIGN = re.compile("[❌✗✘×⚠🔴🟠🟡🚨⛔❗△?？]")
# These only ever leave a text to the judge, so a word that is wrongly here costs no false PASS.
SOUNDS_FINE = _any(
    r"[✅✓✔🟢]|\b(?:ok|fine|correctly|properly|false positive|not an? (?:issue|problem)"
    r"|not (?:reported|flagged)|(?:is|are) (?:consistent|up.to.date|in sync|correct|safe))\b",
    rf"\bno {_TROUBLE}|^\W*(?:none\W*[—–(;-]|all\b.*\b(?:resolve|match|exist)\W*$)",
    "(?:問題|指摘|不整合)[はも]?(?:なし|ありません)|一致(?:しています|（)|対象外|誤検[出知]|正しく.{0,8}されています",
)


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text))


def section_of(title: str) -> Section | None:
    return next((key for key, names in _SECTIONS.items() if names.fullmatch(_words(title))), None)


def says_nothing_found(text: str) -> bool:
    if _WARNING_SIGN.search(text) or _LACKS.search(text):
        return False
    return text.strip("*_ ") in ("—", "–", "-", "✅") or bool(
        _NOTHING_FOUND.fullmatch(_words(text))
    )


def says_carry_on(text: str) -> bool:
    return bool(_CARRY_ON.fullmatch(_words(text)))
