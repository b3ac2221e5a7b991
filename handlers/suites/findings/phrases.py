"""What reports say, in English and Japanese, when they are not reporting a finding."""

import re
from typing import Literal

Purpose = Literal["summary", "aside"]


def _any(*alternatives: str) -> re.Pattern[str]:
    # In ASCII mode, a word also ends where Japanese begins.
    return re.compile("|".join(alternatives), re.I | re.A)


UPPER_SNAKE = re.compile(r"(?<![\w./])[A-Z][A-Z0-9]++(?:_[A-Z0-9]++)++(?![\w/]|\.\w)", re.A)
SEVERITY = _any(
    r"\b(?:critical|blockers?|fatal|severe|errors?|high|major|medium|moderate|warn|warnings?|low"
    r"|minor|trivial|nits?|info|informational|important|notice|P[0-4]|severity|priority)\b",
    "重大|致命的|緊急|重要度?|警告|注意|軽微|情報|エラー|優先度|(?<![一-鿿])[高中低](?![一-鿿])",
)
LISTING = _any(
    r"\b(?:findings|issues|problems|results|details|detailed|discrepancies|inconsistencies"
    r"|mismatches|violations|items|report|detected|found|other|by (?:file|category))\b",
    "検出(?:された|結果|事項)?|指摘(?:事項)?|問題点?|不整合|結果|詳細|一覧|レポート|その他",
)
COUNT = _any(
    r"(?<![\w.:/#-])\d++ ?(?:件|個|箇所|(?:issue|finding|problem|item|file|occurrence)s?\b)",
    r"[(（\[] ?\d++ ?[)）\]]|(?:[:：] |[—–×-] ?)\d++[\s*]*$|^[\s*:：]*\d++[\s*]*$",
)
SERIAL = _any(
    r"^\W*(?:(?:finding|issue|problem|item|no\.|指摘|問題|検出) ?#?\d++"
    r"|[A-Z]{1,4}-\d++|[A-Z]\d++(?=[:.]))"
)
NUMBERING = re.compile(r"^\W*+(?:\d++(?:[.-]\d++)*+[.):：]?\s|\d++[.)](?!\d)|[①-⑳])")
SAMPLE = _any(r"\b(?:example|sample|format|template|schema)s?\b", "例|サンプル|形式|書式")
PROBLEM = _any(
    r"n't\b|\b(?:not|no|never|nowhere|cannot|but|whereas|while|however|although|except|only|still"
    r"|instead|without|vs|should|missing|absent|gone|removed|deleted|renamed|moved|changed|lacks?"
    r"|omits?|broken|dead|stale|outdated|obsolete|wrong|incorrect|invalid|differs?|different|fails?"
    r"|mismatch\w*|disagrees?|contradicts?|inconsistent|drift\w*|un(?:documented|used|defined|safe)"
    r"|non-?existent|out of (?:date|sync)|hard-?coded|vulnerable|leaks?)\b|[≠❌✗⚠]",
    "ません|ない|なし|無し|未[一-鿿]|不[一足整正]|欠[落如け]|異な|違[ういっ]|古い|誤|削除|変更|切れ"
    "|のみ|だけ|漏れ|乖離|矛盾|ずれ|ズレ|すが|るが|だが",
)

_TROUBLE = (
    r"(?:issues?|problems?|findings?|drifts?|mismatch(?:es)?|discrepanc\w+|inconsistenc\w+"
    r"|errors|warnings|violations?|differences?|concerns?|vulnerabilit\w+|bugs?|action)"
)
_NO = r"(?:\b(?:no|zero|found 0)|(?:^|: )\W{0,4}0|(?:\bnot|n't) (?:find|contain|have|detect) any)"
_BARE_NONE = _any(
    r"(?:none|nothing|n/?a|nil|no|ok|pass(?:ed)?|clean|clear|empty|all (?:good|clear)|0|zero)"
    r"(?: (?:was|were|found|detected|identified|reported|observed|noted|to report|to flag"
    r"|in this \w+|at this time|this run))*|not (?:applicable|detected)",
    "(?:特に|検出|該当|対象)?は?(?:なし|無し|ありません(?:でした)?|されませんでした)(?:です)?",
    "0 ?件(?:です)?|正常|合格",
    "見つかりませんでした|未検出",
)
_NOTHING_FOUND = _any(
    rf"{_NO} (?:[\w-]+ ){{0,3}}{_TROUBLE}(?= ?(?:$|[^\w\s])"
    r"| (?:found|detected"
    r"|identified|were|was|are|in|to|between|with|here|for|of|or|needed|required|remain)\b)",
    rf"{_NO} (?:broken|stale|outdated|missing|undocumented|dead|unused|invalid)\b(?:[ _]\w+)?",
    r"\bnothing (?:to (?:report|flag|fix)|found|detected)|^\W*none(?: found| detected)?\W*[.(—–;-]",
    "(?:該当|問題|指摘|不整合|不一致|差異|差分|乖離|矛盾|異常|漏れ|切れ|検出|ドリフト)"
    "(?:する|された)?(?:項目|事項|箇所|点|もの)?[はも]?(?:特に)?"
    "(?:なし|無し|ない|ありません|見つかりません|見つからな|見られません|検出されません)",
    "(?:壊れた|古い|無効な|不正な|誤った|不足している|未[一-鿿]{2}の)[^ -~、。]{1,12}は"
    "(?:ありません|見つかりません)",
    r"は(?:検出されません|検出されなかった)|(?<!\d)0 ?件",
)
_IN_ORDER = _any(
    r"^\W{0,3}[✅✓✔☑]|[✅✓✔]\W{0,9}$",
    r"(?:^|[:：|—–→(-])\W{0,4}(?:ok|pass(?:ed)?|verified)\W{0,4}(?:$|[:：|])",
    r"\b(?:is|are|looks?|remains?) (?:all |fully |correctly |properly )?(?:up[ -]to[ -]date|in sync"
    r"|consistent|correct|accurate|valid|fine|ok|documented)\W{0,9}$",
    r"\b(?:is|are) (?:all |fully )?(?:up[ -]to[ -]date|in sync|consistent) (?:with\b|\()",
    r"\b(?:correctly|properly|fully) documented|\bmatch(?:es)? the (?:code|doc|implementation)",
    r"^\W*(?:all|every|everything)\b.{0,100}\b(?:match(?:es)?|resolves?|exists?|agrees?|passed"
    r"|documented|covered|valid|present|in sync|up[ -]to[ -]date)\b",
    "一致(?:して(?:い|お)|(?: ?[(（][ -~]{1,30}[)）])?\\W*$)|整合して|同期(?:して|されて)い"
    "|正しく.{0,8}(?:されて|して)い|最新です"
    "|(?:記載|確認)済み|(?:すべて|全て).{0,40}(?:されています|有効|存在します)",
)
_DISMISSED = _any(
    r"(?:^\W*|[,;(—–-] ?|\b(?:so|therefore|thus|intentionally|deliberately) (?:it |they )?"
    r"(?:is |was |are |were )?)(?:not (?:reported|flagged|counted)|skipped|excluded|ignored)"
    r"(?=\W*$|[:).,]| (?:as|because|since)\b)",
    r"\bnot an? (?:real )?(?:issue|finding|problem)\b|\b(?:was|were) (?:skipped|excluded)\b",
    "(?:ため|ので)、?.{0,10}(?:対象外|除外|報告し(?:ない|ません|てい)|問題(?:なし|ありません))"
    "|(?:対象外|除外)(?:です|とし|しました)|[(（]対象外[)）]",
)
_NARRATION = _any(
    r"^\W*(?:(?:i|we) )?(?:scanned|checked|analy[sz]ed|reviewed|compared|inspected|verified)\b",
    "(?:スキャン|確認|検査|解析|比較|チェック)しました",
)
ADVICE = _any(
    r"^\W*(?:consider|please|remember|keep|continue|we recommend|it is recommended|re-?run)\b",
    "(?:ください|推奨します|お勧めします|おすすめします|ましょう)\\W*$",
)

_CLEARED_SECTION = _any(
    r"\b(?:non-?(?:issues?|findings?)|not (?:reported|flagged|issues?|an issue|counted|checked)"
    r"|false positives?|no (?:issues?|problems?|drift|action)|out of scope|ruled out)\b",
    r"^\W*(?:recommend|suggest|proposed|how to fix|next step|remediation)\w*\b(?!.*\bfindings\b)",
    "問題(?:なし|無し|のな|がな|ではな)|誤検[出知]|報告し(?:ない|なかった)|対象外|^\\W*(?:推奨|修正案|修正方法)",
)
_ASIDE_SECTION = _any(
    r"\b(?:recommend\w*|suggest\w*|advice|next steps?|actions?|action (?:items|plan)|fixes|to-?dos?"
    r"|scanned|checked|analy[sz]ed|reviewed|inspected|examined|scope|method|methodology|legend"
    r"|verified|passed|passing|ok|in sync|up[ -]to[ -]date|consistent|correct|correctly|skipped"
    r"|excluded|exclusions|ignored|dismissed|resolved|fixed"
    r"|strengths|looks good|checks (?:performed|run)"
    r"|metadata"
    r"|contents|limitations|(?:output|report) (?:format|example|template)"
    r"|(?:example|sample) (?:output|report))\b",
    r"^\W*(?:(?:source|doc|documentation|input|target) )?(?:files|documents|inputs)\W*$",
    "推奨|提案|アクション|次のステップ|今後|対応方針|対策|凡例|目次|除外|スキップ|確認済|検証済|解決済|正常|良い点"
    "|(?:スキャン|検査|チェック|調査|解析|分析|確認|検証)(?:対象|範囲|方法|した|済)|^\\W*対象|出力(?:例|形式)",
)
_SUMMARY_SECTION = _any(
    r"\b(?:summary|overview|statistics|stats|totals?|conclusions?|verdict|tl;dr|metrics|counts?)\b",
    "サマリ|概要|要約|まとめ|総評|総括|結論|統計|集計|合計|総合",
    r"(?:categories|カテゴリ)\W*$",
)
_NAMES_FINDINGS = _any(
    r"\b(?:findings|issues|problems|not|required|needed)\b", "問題|指摘|不整合|必要"
)


def purpose_of(title: str) -> Purpose | None:
    """What a section is for, when its title shows that it is not for findings."""
    if _CLEARED_SECTION.search(title):
        return "aside"
    if len(title.split()) > 6 or len(title) > 60 or PROBLEM.search(title):
        return None
    if _SUMMARY_SECTION.search(title):
        return "summary"
    return "aside" if _ASIDE_SECTION.search(title) and not _NAMES_FINDINGS.search(title) else None


def is_bare_none(text: str) -> bool:
    return bool(_BARE_NONE.fullmatch(" ".join(re.findall(r"[^\W_]+(?:/a)?", text, re.I))))


def is_all_clear(text: str) -> bool:
    """Whether it says that nothing is wrong, and does not go on to say that something is."""
    if is_bare_none(text) or _DISMISSED.search(text):
        return True
    rest, found = _NOTHING_FOUND.subn(" ", text)
    if found and re.match(r"\W*(?:no|none)\b", text, re.I):
        return not re.search(r"\b(?:but|except|however|although|apart|other than)\b", rest, re.I)
    # "None of them are documented" ends as praise does.
    in_order = _IN_ORDER.search(text) and not re.match(r"\W*(?:none of|neither)\b", text, re.I)
    return bool(found or in_order) and not PROBLEM.search(UPPER_SNAKE.sub("", rest))


def is_narration(text: str) -> bool:
    return bool(_NARRATION.search(text)) and not PROBLEM.search(text)
