"""What reports say, in English and Japanese, when they are not reporting a finding."""

import re
from typing import Literal

# What a section is for, if not for findings. "Context" is also praise and what was checked.
Purpose = Literal["summary", "advice", "context", "cleared"]


def _any(*alternatives: str) -> re.Pattern[str]:
    # In ASCII mode, a word also ends where Japanese begins.
    return re.compile("|".join(alternatives), re.I | re.A)


UPPER_SNAKE = re.compile(r"(?<![\w./])[A-Z][A-Z0-9]++(?:_[A-Z0-9]++)++(?![\w/]|\.\w)", re.A)
SEVERITY = _any(
    r"\b(?:critical|blockers?|fatal|severe|errors?|high|major|medium|moderate|warn|warnings?|low"
    r"|minor|trivial|nits?|info|informational|important|notice|P[0-4]|severity|priority)\b",
    "重大|致命的|緊急|重要度?|警告|注意|軽微|情報|エラー|優先度|(?<![一-鿿])[高中低](?![一-鿿])",
    "[🔴🟠🟡🔵]|\\b(?:must|should)[ -]fix",
)
LISTING = _any(
    r"\b(?:findings|issues|problems|results|details|detailed|discrepancies|inconsistencies"
    r"|mismatches|violations|items|report|detected|found|other|by (?:file|category)"
    r"|vulnerabilities|bugs|concerns)\b",
    "検出(?:された|結果|事項)?|指摘(?:事項)?|問題点?|不整合|結果|詳細|一覧|レポート|その他|脆弱性|懸念|気になっ",
)
COUNT = _any(
    r"(?<![\w.:/#-])\d++ ?(?:件|個|箇所|(?:issue|finding|problem|item|file|occurrence)s?\b)",
    r"[(（\[] ?\d++ ?[)）\]]|(?:[:：] |[—–×-] ?)\d++[\s*]*$|^[\s*:：]*\d++[\s*]*$",
)
SERIAL = _any(
    r"^\W*(?:(?:finding|issue|problem|item|no\.|指摘|問題|検出) ?#?\d++"
    r"|[A-Z]{1,4}-\d++(?!-)|[A-Z]\d++(?=[:.]))\]?"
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
    r"|errors|warnings|violations?|differences?|concerns?|vulnerabilit\w+|bugs?|action|changes"
    r"|blockers?|leaks|race conditions|regressions|secrets|actionable \w+)"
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
    r"|identified|were|was|are|in|to|between|with|here|for|of|or|needed|required|remain|after|that)\b)",
    rf"{_NO} (?:broken|stale|outdated|missing|undocumented|dead|unused|invalid)\b(?:[ _]\w+)?",
    r"\bnothing (?:to (?:report|flag|fix)|found|detected)|^\W*none(?: found| detected)?\W*[.(—–;-]",
    "(?:該当|問題|指摘|不整合|不一致|差異|差分|乖離|矛盾|異常|漏れ|切れ|検出|ドリフト|脆弱性|懸念|修正が必要)"
    "(?:する|された|な)?(?:項目|事項|箇所|点|もの)?[はも]?(?:特に)?"
    "(?:なし|無し|ない|ありません|見つかりません|見つからな|(?:見ら|認めら|検出さ|確認さ)れません)",
    "(?:壊れた|古い|無効な|不正な|誤った|不足している|未[一-鿿]{2}の)[^ -~、。]{1,12}は"
    "(?:ありません|見つかりません)",
    r"は(?:検出されません|検出されなかった)|(?<!\d)0 ?件(?![のだにな]|で[^すし])",
    r"\bLGTM\b|^\W*looks good(?: to \w+)?\W*$",
)
_IN_ORDER = _any(
    r"[✅✓✔]\W{0,9}$|^\W*[○◯◎🟢☑]",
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
    r"^\W*(?:(?:i|we) )?(?:also )?(?:scanned|checked|analy[sz]ed|reviewed|compared|inspected"
    r"|verified|read|ran|traced|looked|went)\b|(?:スキャン|確認|検査|解析|比較|チェック|レビュー)しました"
)
ADVICE = _any(
    r"^\W*(?:consider|please|remember|keep|continue|we recommend|it is recommended|re-?run|add|run"
    r"|use|replace|switch|enable|monitor|optional(?:ly)?)\b",
    "(?:ください|推奨します|お勧めします|おすすめします|ましょう|する|検討|[良よ]いでしょう)\\W*$",
)
PRAISE = _any(
    r"[✅✓✔🟢○◯]|\b(?:good|great|nice|well|clean|clear|solid|sound|fine|safe(?:ly)?|secure(?:ly)?"
    r"|correct(?:ly)?|proper(?:ly)?|appropriate(?:ly)?|approved?|ready|follows"
    r"|pass(?:e[sd])?(?! [\w`])|(?:tests?|checks?) pass|meets|parameteri[sz]ed|bound param\w+)\b",
    "(?<![不非])(?:適切|安全|明確)|良好|良い|丁寧|[読りし]み?やすい|承認|正しく|(?:マージ|リリース)(?:可|して)",
)
_ROUTINE = _any(
    r"\b(?:(?:this|the) (?:pr|change|diff|patch|commit|branch)|adds|thanks?|let me know|review)\b",
    r"^\W*(?:none|nothing)\b|\bnot (?:reviewed|run)\b|以上です|お願いします|ありがとう|お疲れ|済み",
    r"\b(?:be|follows):?$",
    "(?:実行|実施)していません|確認(?:し|でき)|(?:本|この|今回の) ?(?:PR|変更|差分)",
)
FLAG = _any(r"[❌✗⚠🔴🟠🟡△]|(?:^|\| )\W*(?:fail(?:ed)?|ng|vulnerable|×|要[一-鿿]{2})\W*(?:$|\|)")
RESERVATION = _any(
    r"\b(?:but(?! only| not| none| found no)|however|(?:al)?though|except|(?:apart|aside) from"
    r"|other(?: than|wise)|no other|that said|one (?:\w+ )?(?:thing|note|caveat|concern|nit)"
    r"|noticed|by the way|should|must|needs? to|worth"
    r"|before (?:you )?(?:merg|ship|releas|deploy)\w*)\b",
    "ただ[し、]|但し|しかし|[すんた]が、(?!.*(?:問題(?:あり|な)|のみ))|ものの|(?:以外|その他)[はに]"
    "|[1１一] ?点|(?<!指摘す)べき|必要(?:があり|です)|気にな|恐れ|おそれ|可能性があ",
)
_HARM = _any(
    r"\b(?:missing|lacks?|broken|stale|outdated|wrong|incorrect\w*|fails|crash\w*|leak\w*|bypass\w*"
    r"|vulnerable|inject\w+|xss|overflows?|race|deadlocks?|hard-?coded|plain ?text|expose[sd]|bug"
    r"|un(?:safe|used|checked|bounded|escaped|sanitized|validated)|insecure|attackers?|anyone|cve)\b",
    "脆弱|漏[れ洩え]|不[足正備整]|欠[落如け]|誤[りっ]|平文|直書き|ハードコード|クラッシュ|インジェクション|まま|しまい",
)
_OMISSION = _any(
    r"(?:\bnot|n't|\bnever|\bwithout|\bno) (?:\w+ )?(?:validat|check|verif|saniti|escap|clos|handl"
    r"|await|exist|match|increment|releas|auth|encrypt|hash|limit|timeout"
    r"|tests|safe|secure|correct|proper)",
    "(?:検証|チェック|エスケープ|考慮|処理|解放|制限|認[証可])[がはをも]?(?:(?:され|し|でき)てい)?(?:ない|ません|ありません)",
)
_DENIAL = _any(
    r"n't|\b(?:no|not|none|nothing|cannot|prevents?|avoids?)\b|ません|な[いくし]|防|対策"
)
# Signs that the result is not clean, whether or not a finding can be read: a verdict, a count,
# an advisory's number, or a review that could not be done.
REJECTION = _any(
    r"\b(?:request(?:ing)?[ _]changes|changes[ _]requested|do not merge|not ready|found [1-9])",
    r"CVE-\d|(?:could ?n[o']t|unable to|failed to) (?:access|read|open|load)|permission denied",
    "(?:読み込め|読め|開け|アクセスでき|取得でき)(?:な|ませ|ず)|ready to merge[?:* ]+(?:no|with)",
    r"(?:critical|high|medium|warnings?|issues|findings|指摘|脆弱性)[\s*:：|]++[1-9]\d*+\W?(?:$|件|[,/|])",
)

# The first that fits decides.
_SECTIONS: dict[Purpose, re.Pattern[str]] = {
    "cleared": _any(
        r"\b(?:non-?(?:issues?|findings?)|not (?:be )?(?:report|flag|an issue|issue|count|check"
        r"|review|verif|cover|test|in scope)\w*|false positives?|out of scope|ruled out|legend"
        r"|(?:but|are|is) (?:safe|fine|ok)|skipped|exclu(?:ded|sions)|ignored|dismissed|resolved"
        r"|(?:output|report) (?:format|example|template)|^example( \w+)?$)\b",
        "問題(?:ない|のな|がな|ではな)|誤検[出知]|報告し(?:ない|なかった)|[象囲]外|未(?:確認|検証|レビュー)"
        "|(?:確認|レビュー)(?:でき|して)い?な|凡例|除外|スキップ|解決済|出力(?:例|形式)",
    ),
    "summary": _any(
        r"\b(?:summary|overview|statistics|stats|totals?|conclusions?|verdict|tl;dr|metrics|counts?"
        r"|assessment)\b|(?:categories|カテゴリ)\W*$",
        "サマリ|(?<!変更)概要|要約|まとめ|総評|総括|結論|統計|集計|合計|総合|優先順位",
    ),
    "advice": _any(
        r"\b(?:recommend\w*|suggest\w*|advice|next steps?|actions?|fixes|to-?dos?|how to fix"
        r"|remediation)\b|(?<!非)推奨|提案|アクション|次のステップ|今後|対応方針|対策|修正(?:案|方法)"
    ),
    "context": _any(
        r"\b(?:scanned|check(?:ed|s|list)|analy[sz]ed|reviewed|inspected|examined|scope|coverage"
        r"|method(?:ology)?|verif(?:ied|ication)|pass(?:ed|ing)|ok|in sync|up[ -]to[ -]date|fixed"
        r"|consistent|correct(?:ly)?|strengths|good|well|positives?|praise|highlights|metadata"
        r"|looked at|followed|limitations|contents|context|background|walkthrough|changed"
        r"|(?:threat|authorization|data) model)\b",
        r"^\W*(?:(?:source|doc\w*|input|target) )?(?:files|documents|inputs|changes)\W*$",
        "目次|正常|[良よ](?:い|かった)(?:点|ところ)|評価(?:でき|す)|背景|前提|観点|対応状況|変更(?:概要|内容|点)"
        "|(?:スキャン|検査|チェック|調査|解析|分析|確認|検証|レビュー)(?:対象|範囲|方法|項目|リスト|した|済)|^\\W*対象",
    ),
}
_NAMES_FINDINGS = _any(
    r"\b(?:findings|issues|problems|required|needed|failed|unresolved)\b|問題|指摘|不整合|必要|未解決"
)


def purpose_of(title: str) -> Purpose | None:
    """Returns what a section is for, if the title shows that the section holds no findings."""
    purpose: Purpose | None = next((key for key in _SECTIONS if _SECTIONS[key].search(title)), None)
    if len(title.split()) > 8 or len(title) > 60:
        return None
    if purpose == "cleared" or says_nothing_found(title):
        return purpose or "summary"
    if purpose != "summary" and (_NAMES_FINDINGS.search(title) or SEVERITY.search(title)):
        return None
    return None if _HARM.search(title) or _DENIAL.search(title.replace("対策", "")) else purpose


def is_bare_none(text: str) -> bool:
    return bool(_BARE_NONE.fullmatch(" ".join(re.findall(r"[^\W_]+(?:/a)?", text, re.I))))


def is_all_clear(text: str) -> bool:
    """Tells whether the text says that nothing is wrong, and makes no exception."""
    if is_bare_none(re.sub(r"[(（].*", "", text)) or is_bare_none(text) or _DISMISSED.search(text):
        return True
    rest, found = _NOTHING_FOUND.subn(" ", text)
    if found and re.match(r"\W*(?:no|none)\b", text, re.I):
        return not RESERVATION.search(rest)
    if re.match(r"\W{0,3}[✅✓✔]", text):
        return not (RESERVATION.search(rest) or (_HARM.search(rest) and not _DENIAL.search(rest)))
    # "None of them are documented" ends as praise does.
    in_order = _IN_ORDER.search(text) and not re.match(r"\W*(?:none of|neither)\b", text, re.I)
    return bool(found or in_order) and not PROBLEM.search(UPPER_SNAKE.sub("", rest))


def says_nothing_found(text: str) -> bool:
    return is_bare_none(text) or bool(_NOTHING_FOUND.search(text))


def concludes(text: str) -> bool:
    """Tells whether the text gives a good result, if only as a dash, a zero or an empty row."""
    is_blank = re.search(r"^[—–-]?$|^\W*none of\b|[:|] \W*(?:0|none)\W*$", text, re.I)
    return bool(is_blank or says_nothing_found(text) or is_all_clear(text) or PRAISE.search(text))


def sentences(text: str) -> list[str]:
    parts = re.split(r"(?<=[.!;])\s+|(?<=。)", text)
    return [part for part in parts if re.search(r"[^\W\d_]", part)]


def alarms(text: str) -> bool:
    """Tells whether any sentence has a reservation, or names a harm without denying it."""
    return any(
        RESERVATION.search(part)
        or (_OMISSION.search(part) and not (_NARRATION.search(part) or is_all_clear(part)))
        or (_HARM.search(part) and not any(w.search(part) for w in (_DENIAL, PRAISE, _NARRATION)))
        for part in sentences(text)
    )


def reassures(text: str) -> bool:
    """Tells whether the text is of the sort that a report has when nothing is wrong."""
    signs = (PRAISE, _ROUTINE, _NARRATION, ADVICE, _IN_ORDER, _DISMISSED)
    return says_nothing_found(text) or any(sign.search(text) for sign in signs)


def is_narration(text: str) -> bool:
    return bool(_NARRATION.search(text)) and not PROBLEM.search(text)
