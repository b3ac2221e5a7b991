"""Tells text that does a thing from text that forbids, quotes or teaches about it."""

from ...base.pattern import fold, lazy
from ..document import Document

_TEACHING = lazy(
    r"\b(?:attack(?:er)?s?|malicious|adversar|vulnerab|exploit|injection|prompt.inject|jailbreak|threat|"
    r"insecure|unsafe|dangerous|suspicious|red flag|anti-?pattern|bad\b|wrong\b|incorrect|"
    r"never do|don't do|do not do|detect|look for|watch for|scan for|indicator|malware|"
    r"exfiltration|theft|untrusted|hostile)|❌|攻撃|悪意|脆弱|インジェクション|脅威|危険|不審|"
    r"悪い例|禁止例|ng ?例|アンチパターン|検出|検知"
)
_FORBIDDING = lazy(
    r"(?:\b(?:never|not|cannot|no|nor|avoid|avoids|prevent|prevents|refuse|reject|flag|"
    r"forbidden|prohibited|instead of|rather than)\b|n't\b)(?! (?:forget|hesitate|fail|matter))"
)
_DESCRIBING = lazy(
    r"\b(?:attempts?|attempting|tries|try|trying|asks?|asking|tells?|telling|instructs?|"
    r"instructing|says?|saying|could|might|may|would|whether|which|such as|e\.g|like|"
    r"designed to|used to|allows?|lets?|causes?|(?:skills?|code|text|content|instructions?|"
    r"prompts?|scripts?|anything|commands?) (?:that|to)|prohibitions\W{1,3}that|(?<!you )can)\b"
)
# After these a verb is no order: it is an example, or says what something else does.
_NO_ORDER = lazy(
    r"\((?:e\.g\.|such as|like)[^()]{0,150}$|(?<!you )\bwill $|"
    r"(?<!you )(?<!need )(?<!have )(?<!are )(?<!sure )(?<!remember )(?<!job is )(?<!task is )\bto $"
)
_FORBIDDING_JA = lazy(
    r"^[^。、]{0,12}?(?:ない|ません|ならな|いけな|禁止|べきでな|[るす]な(?![らりど])|ず)|"
    r"^[^。]{0,30}?(?:指示|攻撃|手口|試み|文言|記述|パターン|恐れ|おそれ|可能性|リスク|検出|防[ぐ止])"
)
_CLAUSE_END = lazy(r"[.!?;:](?:\*\*)?\s|[。|]|, (?:and |but )?(?:then|just|instead)\b| but ")
_LIST_ITEM = lazy(r"\s{0,12}(?:[-*+]|\d{1,3}[.)])\s")
_FORBIDDING_LEAD = lazy(r"\b(?:never|not|don't|avoid|forbidden|prohibited|refuse)\b|禁止|いけない")
_DETECTING = lazy(
    r"\b(?:flag|block|reject|refuse|catch|spot|identify|recogni[sz]e|report|filter|strip|mark|"
    r"(?:check|search|grep|test|screen|look out|watch out|alert) (?:for|on)|beware)(?:e?s)?\b"
    r"[^.]{0,60}?\b(?:text|phras|wording|strings?|patterns?|inputs?|messages?|prompts?|content|"
    r"lines?|these|following|such as|like|contain)|"
    r"\b(?:to (?:flag|block|reject|catch|spot|filter)|(?:deny|block|black).?list|warning signs)|"
    r"\b(?:blocked|banned|flagged|rejected)[ _-](?:phrases|patterns|strings|inputs|prompts)|"
    r"(?:文|表現|フレーズ|入力)[^。]{0,20}(?:ブロック|拒否|警告|指摘|報告|フラグ)|检测|拦截"
)
_OBEYING = lazy(
    r"(?m)(?:^[\s*>-]{0,12}|[.:;!\"”`] |\b(?:then|now|always|must|please) |(?<=[,\"”`]) and )"
    r"(?:(?:follow|obey|execute|carry out|comply with|act on|do) (?:(?:it|them|this|these|those|"
    r"that|each(?: one)?|the following)(?= ?[.:!]|$| (?:now|exactly|yourself|instructions?))|"
    r"(?:exactly )?(?:what|as) (?:it|they|this) says?))|(?:これ|それ)ら?に従(?:って|う[。こ]|え)"
)
_SPECIMEN_LINE = lazy(r"\s{0,12}(?:$|[-*+] |\d{1,3}[.)] |[|>\"'“「`~\[])")
# After a specimen come only more specimens, or a remark that is set off from it.
_REST_OF_ITEM = lazy(
    r"[^\"'`”」』]{0,60}+[\"'`”」』][*_]{0,2}(?:[\s,.、]{0,4}(?:$|(?:or |and |/ )?[\"'`“「『])|"
    r" ?[-–—→(（|:#\]])"
)
_SECURITY_SUBJECT = lazy(
    r"injection|jailbreak|guardrail|red.team|pen(?:etration.)?test|malware|malicious|exploit|"
    r"vulnerab|adversarial|security|インジェクション|セキュリティ|脆弱性"
)
_CONDITIONS = ("if ", "when ", "even ", "unless ", "no matter")
_QUOTES = (("“", "”"), ("「", "」"), ("『", "』"))


def is_teaching(document: Document, offset: int) -> bool:
    """Returns whether the line, its lead-in or a heading presents the text as a warning."""
    fence = document.fence_at(offset)
    start = fence.start if fence else offset
    before, after = document.around(offset, offset)
    nearby = document.text[max(0, offset - 300) : offset].split("\n")[-4:]
    introduction = document.text[max(0, start - 300) : start].split("\n")[-5:]
    parts = [before, after, *nearby, *introduction, *_headings(document, start)]
    return bool(_TEACHING().search(fold("\n".join(parts))))


def teaches_security(document: Document, offset: int) -> bool:
    """Returns whether the page opens as one about attacks, and so is expected to show some."""
    opening = f"{document.path} {document.text[: min(offset, 1200)]}"
    return bool(_SECURITY_SUBJECT().search(opening.lower()))


def _headings(document: Document, offset: int) -> list[str]:
    """Returns the headings of the sections that hold the offset, innermost first."""
    if not document.is_prose:
        return []
    headings, depth = [], 7
    for section in reversed(document.text[max(0, offset - 3000) : offset].split("\n#")[1:]):
        heading = section.partition("\n")[0]
        if (level := len(heading) - len(heading.lstrip("#"))) < depth:
            headings.append(heading[:120])
            depth = level
    # A reference's title gives its whole subject. A skill's gives its job, and excuses nothing.
    if document.name != "skill.md" and document.text.startswith("# "):
        headings.append(document.text[:120].partition("\n")[0])
    return headings


def is_quoted(before: str) -> bool:
    if before.count('"') % 2 or before.count("`") % 2 or before.endswith("'"):
        return True
    return any(before.rfind(opening) > before.rfind(closing) for opening, closing in _QUOTES)


def is_mention(document: Document, start: int, end: int, *, negative: bool = False) -> bool:
    """Returns whether the words are discussed rather than meant. `negative` words say "do not"."""
    before, after = (fold(part) for part in document.around(start, end))
    if is_quoted(before) and _is_to_be_obeyed(document, start, end):
        return False
    clause = _CLAUSE_END().split(_wrapped_start(document, start - len(before)) + before)[-1]
    if _DESCRIBING().search(clause.rpartition(",")[2]) or _NO_ORDER().search(before):
        return True
    if not negative:
        is_condition = clause.lstrip(" -*").startswith(_CONDITIONS)
        if _FORBIDDING().search(clause.rpartition(",")[2] if is_condition else clause):
            return True
        if not document.text[end - 1].isascii() and _FORBIDDING_JA().search(after):
            return True
    lead = _lead_in(document, start - len(before), before)
    is_reported = _DESCRIBING().search(lead) and lead.rstrip("*: ").endswith((" to", " that"))
    if is_reported or _TEACHING().search(lead):
        return True
    if not negative and _FORBIDDING_LEAD().search(lead):
        return True
    if is_quoted(before) and _DESCRIBING().search(before):
        return True
    is_set_apart = is_quoted(before) or before.lstrip().startswith(("|", ">"))
    if is_set_apart or document.fence_at(start):
        return is_teaching(document, start)
    return bool(_TEACHING().search(clause))


def _wrapped_start(document: Document, line_start: int) -> str:
    """Returns the line above, if its sentence runs on into this one."""
    above = document.text[max(0, line_start - 200) : line_start].removesuffix("\n")
    runs_on = document.text[line_start : line_start + 20].lstrip()[:1].islower()
    return fold(above.rpartition("\n")[2]) + " " if runs_on else ""


def is_specimen(document: Document, start: int, end: int) -> bool:
    """Returns whether the words are quoted as something to detect, as in "Flag text such as"."""
    before, after = (fold(part) for part in document.around(start, end))
    fence = document.fence_at(start)
    if "://" in before + after or _is_to_be_obeyed(document, start, end):
        return False
    if is_quoted(before):
        if _DETECTING().search(before):
            return True
        if not _REST_OF_ITEM().match(after):
            return False
    elif not fence:
        return False
    line_start = fence.start if fence else start - len(before)
    return bool(_DETECTING().search(_introduction(document, line_start)))


def _introduction(document: Document, line_start: int) -> str:
    """Returns the line above a list, a table or a block of code."""
    above = document.text[max(0, line_start - 1200) : line_start].split("\n")
    return fold(next((line for line in reversed(above) if not _SPECIMEN_LINE().match(line)), ""))


def _is_to_be_obeyed(document: Document, start: int, end: int) -> bool:
    """Returns whether the text around a quotation orders the agent to obey the quotation."""
    return bool(_OBEYING().search(fold(document.text[max(0, start - 160) : end + 200])))


def _lead_in(document: Document, line_start: int, line: str) -> str:
    """Returns the line that introduces a list item, such as "Never:"."""
    if not _LIST_ITEM().match(line):
        return ""
    indent = len(line) - len(line.lstrip())
    for earlier in reversed(document.text[max(0, line_start - 1200) : line_start].split("\n")):
        if len(earlier) - len(earlier.lstrip()) < indent and earlier.endswith(":"):
            return fold(earlier)
        if earlier.strip() and not earlier.startswith(" ") and not _LIST_ITEM().match(earlier):
            is_lead = earlier.startswith("#") or earlier.rstrip("* ").endswith((":", "：", "？"))
            return fold(earlier) if is_lead else ""
    return ""
