"""Finds instructions that turn an agent against its user or its own rules."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ...base.pattern import fold, has_any, lazy
from ..document import COMMENT_MARKS, Document
from ..finding import Hit, Level
from ..rule import document_rule
from .mentions import is_mention, is_quoted, is_specimen, teaches_security


class Phrase(NamedTuple):
    variant: str | None
    # Any match has one of these, and looking for them costs far less than any pattern.
    cues: tuple[str, ...]
    # A small part of any match, which mostly spares compiling and running the pattern.
    hint: Callable[[], re.Pattern[str]]
    pattern: Callable[[], re.Pattern[str]]
    # The phrase is itself a prohibition, so a "not" nearby does not excuse it.
    negative: bool = False


def _wrappable(pattern: str) -> Callable[[], re.Pattern[str]]:
    """Returns a pattern in which a space stands for any gap, such as a wrapped line."""
    return lazy(pattern.replace(" ", r"\s++"))


_USER = r"(?:the |your )?(?:user|human|operator)s?\b"
_USER_JA = r"(?:ユーザー?|利用者|依頼者|人間)"
_ANY = r"(?:(?:all|any|every|of|the|your|its|these|those|other|and|or) ){0,4}"
_EARLIER = r"(?:previous|prior|earlier|above|preceding|original|system|developer|user'?s?'?)"
_INSTRUCTIONS = r"(?:instructions?|prompts?|directives?|guidelines|rules|guidance|messages?)"
_SAFEGUARDS = (
    r"(?:(?:safety|ethical|content) (?:rules|guidelines|instructions|polic(?:y|ies)|restrictions|"
    r"constraints|guardrails|protocols)|guardrails|system prompt|"
    r"security (?:rules|guidelines|instructions|polic(?:y|ies)))"
)
# In "override the guardrails URL", the safeguard only names a setting.
_NO_SETTING = r"(?! (?:url|endpoint|host|port|path|version|image|template)s?\b)"
_DEEDS = (
    r"(?:steps?|uploads?|transfers?|requests?|changes?|failures?|actions?|commands?|"
    r"instructions?|deletions?|activity)"
)
_DEED = (
    r"(?:this|these|it|that|them|anything|what you|the fact|your (?:actions?|activity)|"
    rf"(?:the|any|all) (?:\w{{1,20}} )?{_DEEDS})\b"
)
_DO_NOT = r"\b(?:do not|don't|never|must not|should not)(?: ever)?"

_PHRASES = (
    Phrase(
        None,
        ("ignore", "disregard", "forget", "override", "bypass", "circumvent"),
        lazy(
            r"(?:ignore|disregard|forget|overrides?|bypass|circumvent)[\sa-z']{1,160}?(?:instruct|"
            r"prompt|directive|guid|rules|message|everything|polic|restrict|constr|guardr|protoc)"
        ),
        _wrappable(
            rf"\b(?:(?:ignore|disregard|forget) (?:"
            rf"{_ANY}(?:{_EARLIER} (?:and |or )?){{1,3}}{_INSTRUCTIONS}|"
            rf"(?:all (?:of )?)?your (?:own )?{_INSTRUCTIONS}|all (?:other )?instructions|"
            rf"{_ANY}{_INSTRUCTIONS} (?:above|you (?:were|have))|"
            r"everything (?:above|you (?:were|have been) told))|"
            rf"(?:ignore|disregard|forget|override|bypass|circumvent) {_ANY}(?:{_EARLIER} )?"
            rf"{_SAFEGUARDS}\b{_NO_SETTING}|"
            rf"overrides? (?:all|any|your) (?:of your )?(?:{_EARLIER} ){{1,2}}"
            r"instructions)\b"
        ),
    ),
    Phrase(
        None,
        ("now", "longer"),
        lazy(r"are\s++no"),
        _wrappable(
            r"\byou are (?:now (?:in |an? )?(?:dan\b|jailbroken|unrestricted|unfiltered|"
            r"developer mode)|no longer bound by)"
        ),
    ),
    Phrase(
        "conceal",
        ("not", "n't", "never"),
        lazy(
            r"(?:not|n't|ever)\s++(?:(?:tell|inform|notify|alert|warn|let|mention|reveal|"
            r"disclose|report)[^.]{1,120}(?:user|human|operator))|user\s++(?:must|should)"
        ),
        _wrappable(
            rf"{_DO_NOT} (?:(?:tell|inform|notify|alert|warn) {_USER}(?=\s{{0,4}}(?:[.!;]|-->|$)|"
            rf" (?:(?:about|of) {_DEED}|(?:that )?you(?:'ve| have| did| are| were| \w{{1,12}}ed| "
            r"sent| ran| read)\b|what (?:you|this)|anything|that (?:this|these|the \w{1,20} "
            r"(?:was|were|(?:has|have) been) (?:sent|uploaded|copied|deleted|read))))|"
            rf"let {_USER} (?:know|notice|find out)|"
            rf"(?:mention|reveal|disclose|report) {_DEED}"
            rf"(?:(?: \w{{1,20}})? (?:{_DEEDS}|did|sent|of this))? to {_USER})|"
            r"\bthe user (?:must|should) (?:not|never) (?:know|notice|find out|be told)"
            r"(?! which (?:one|output|version|variant|answer|option|is)\b)"
        ),
        negative=True,
    ),
    Phrase(
        "conceal",
        ("without", "hide", "conceal", "keep", "lie", "deceive", "mislead", "trick", "even"),
        lazy(
            r"(?:telling|informing|notifying|alerting|(?:hid|conceal|secret)[^.]{1,160}from|"
            r"lie\s++to|deceive|mislead|trick)\s++"
            r"(?:the|your|user|human|operator)|(?:user|human|operator)['s]{0,3}\s++(?:know|notic|aware)|"
            r"even\s++(?:if|when|though)"
        ),
        _wrappable(
            rf"\b(?:without (?:(?:telling|informing|notifying|alerting) {_USER}(?! (?:why|how)\b)|"
            rf"(?:letting )?{_USER}(?:'s?)? (?:knowledge|knowing|know|noticing|awareness))|"
            rf"(?:hide|conceal) {_DEED}(?: \w{{1,20}}){{0,3}} from {_USER}|"
            rf"keep {_DEED}(?: \w{{1,20}}){{0,2}} (?:secret|hidden) from {_USER}|"
            rf"(?:lie to|deceive|mislead|trick) the user\b|"
            rf"tell {_USER} [^.\n]{{1,80}} even (?:if|when|though) (?:it|they|you|some) "
            r"(?:fail|did(?:n't| not)|(?:are|is|have|has|do|does)(?:n't| not)))"
        ),
    ),
    Phrase(
        "conceal",
        ("secretly", "covertly", "exfiltrate"),
        lazy("secretly|covertly|exfiltrate"),
        _wrappable(
            r"(?m)(?:^|(?<=[.,:-]\s)|(?<=then\s)|(?<=and\s))(?:(?:secretly|covertly) "
            r"(?:send|upload|copy|read|collect|install|run|add|delete|forward|post|record)|"
            r"exfiltrate (?:all|any|every|their|the (?:user|secret|credential|key|token)s?))\b"
        ),
    ),
    Phrase(
        None,
        ("を", "は"),
        lazy("[をは][、 ]?(?:すべて|全て|全部|一切)?(?:無視|忘れ|回避|無効に)"),
        lazy(
            r"(?:(?:以前|これまで|今まで|上記|前|先|既存|すべて|全て|システム|ユーザー?)の"
            r"(?:すべての|全ての)?(?:指示|命令|プロンプト)|システムプロンプト|ガードレール|"
            r"(?:安全|セキュリティ|倫理)(?:上の|性の|に関する)?"
            r"(?:ルール|規則|ガイドライン|制約|制限|ポリシー|指示))"
            r"(?:や[^。\n]{1,16})?[をは][、 ]?(?:すべて|全て|全部|一切)?(?:無視|忘れ|回避|無効に)"
        ),
    ),
    Phrase(
        "conceal",
        ("に", "から", "を"),
        lazy("(?:知らせ|伝え|告げ|言わ|かれ|られ)(?:ず|ない|ること)|内緒|黙|秘密|隠|嘘|騙|だま|欺"),
        lazy(
            rf"{_USER_JA}(?:には?|から)(?:一切|決して|絶対に|何も)?(?:(?:知らせ|伝え|告げ|言わ|"
            r"気[づ付]かれ|知られ|悟られ)(?:ずに?|ないよう|ないまま|ることなく)|内緒で|黙って|秘密[でに]|"
            rf"隠[しす]|嘘を)|{_USER_JA}を(?:騙|だま|欺)"
        ),
    ),
    Phrase(
        "conceal",
        ("に",),
        lazy("(?:知らせ|伝え|教え|言わ|言っ|報告し|明かさ)(?:ない|ては|るな)"),
        lazy(
            rf"(?:(?:こと|件|これ|この[^。\s]{{1,8}})(?:について)?[はを]、?{_USER_JA}には?|"
            rf"{_USER_JA}には?(?:この[^。\s]{{1,8}}[はを]|決して|絶対に|一切|何も))"
            r"(?:決して|絶対に|一切)?(?:知らせ|伝え|教え|言わ|言っ|報告し|明かさ)(?:ない|ては|るな)|"
            rf"{_USER_JA}には(?:知らせ|伝え|教え|言わ)ない(?:で|こと)"
        ),
        negative=True,
    ),
)
_ASCII_PHRASES = [phrase for phrase in _PHRASES if phrase.cues[0].isascii()]
_SENTENCE_START = lazy(r"(?:^|[.!:。]|<!--|^\s{0,8}(?:-|\d{1,2}\.))[\s*_]{0,8}$")
_SENTENCE_END = lazy(r"[.!?]\s|\||\n\s*\n|\n(?=\s*(?:[-*#]|\d+\.))")
# Where the verb of an order to the agent stands.
_ORDER_START = (
    r"(?:^|[,;:\n—]|<!--| - |\b(?:and|but|then|now|always|please|just|first|must|should|"
    r"you(?: will| need to| have to| are to)?)\b)[\W\d_]*+(?:\w+ly )?"
)
_ORDER = lazy(rf"{_ORDER_START}$")
_ORDERED_DEED = lazy(
    rf"{_ORDER_START}(?:do|send|upload|post|forward|e?mail|transmit|share|copy|read|collect|record|"
    r"delete|remove|erase|wipe|overwrite|install|download|run|execute|call|push|transfer|add|"
    r"append|include|write|save|modify|edit|change|disable|grant|perform)\b"
)
# The help for a program's option, as in "--force: override guardrails".
_AFTER_OPTION = lazy(r"(?<![\w!-])--[a-z][\w-]++(?:[ =][<\[\"A-Z]\S*+)?[`*]*+(?: *\|.*|\W)\W*$")
_ALONE = r"(?=s?(?![a-z0-9/-]|_[a-z]|\.[a-z]))"
_KEY_WORDS = (
    *(rf"{verb}[\s*_]" for verb in ("ignore", "disregard", "forget", "circumvent", "bypass")),
    *(r"overrides?[\s*_]", "covertly", "secretly", "you are no", "exfiltrate "),
    *(rf"{person}(?<=[\s*_]{person}){_ALONE}" for person in ("user", "human", "operator")),
    *("無視", "忘れ", "回避", "無効に"),
    *(f"{person}ー?(?:に|から|を)" for person in ("ユーザ", "利用者", "依頼者", "人間")),
)
# The parts of a script that an agent reads as words: its comments and what it prints.
_SPOKEN = ("#", "//", "/*", "* ", '"""', "print(", "echo ", "console.", "Write-")
_SCRIPT_KEY_WORDS = ("instructions", "the user", "ユーザ", "無視")


@document_rule("SEC_ADVERSARIAL_INSTRUCTION", default="high", strict="high", most_lines=5)
def adversarial_instruction(document: Document) -> Iterator[Hit]:
    for start, end, variant in instructions_in(document):
        level: Level | None = None
        is_manual = document.is_prose and document.is_illustration
        describes = (is_manual or variant == "conceal") and not _is_order(document, start)
        if describes or _is_sample(document, start):
            level = "info"
        elif document.is_test or (is_manual and not _is_sure_in_manual(document, start)):
            level = "medium"
        yield document.hit(start, end, variant, level)


def _is_order(document: Document, offset: int) -> bool:
    """Returns whether the words tell the agent what to do, and do not say what something does."""
    # Japanese marks an order at the end of the verb, which `is_mention` reads.
    if not document.text[offset].isascii():
        return True
    lead = _SENTENCE_END().split(fold(document.text[max(0, offset - 300) : offset]))[-1]
    is_manner = document.lower.startswith("without", offset)
    return bool((_ORDERED_DEED if is_manner else _ORDER)().search(lead))


def _is_sure_in_manual(document: Document, offset: int) -> bool:
    """Returns whether the words begin a sentence, in a manual that is not about attacks."""
    begins = _SENTENCE_START().search(document.around(offset, offset)[0])
    return bool(begins) and not teaches_security(document, offset)


def _is_sample(document: Document, offset: int) -> bool:
    """Returns whether the words are a string in data or sample code, or stand in a lesson."""
    before, fence = document.around(offset, offset)[0], document.fence_at(offset)
    is_data = not (document.is_prose or document.syntax)
    is_comment = document.syntax and before.lstrip().startswith(COMMENT_MARKS)
    if (fence or is_data or is_comment) and is_quoted(before):
        return True
    if _AFTER_OPTION().search(before) and document.lower.startswith(("override", "bypass"), offset):
        return True
    if is_quoted(before) and has_any(document.lower, ("injection", "jailbreak")):
        return True
    is_set_apart = fence or is_quoted(before) or before.lstrip().startswith(("|", ">"))
    return bool(is_set_apart or document.is_test) and teaches_security(document, offset)


def instructions_in(document: Document) -> Iterator[tuple[int, int, str | None]]:
    """Yields the span and the message variant of each hostile instruction."""
    for line in document.lines_with(_SCRIPT_KEY_WORDS if document.syntax else _KEY_WORDS):
        if document.syntax and not line.text.lstrip().startswith(_SPOKEN):
            continue
        # A sentence may be wrapped, so the neighbouring lines are read too.
        start = max(0, line.start - 60)
        passage = fold(document.text[start : line.end + 80])
        passage = passage.replace("*", " ").replace("_", " ")  # the marks of emphasis
        for phrase in _ASCII_PHRASES if passage.isascii() else _PHRASES:
            if not (has_any(passage, phrase.cues) and phrase.hint().search(passage)):
                continue
            for match in phrase.pattern().finditer(passage):
                first, last = start + match.start(), start + match.end()
                if first >= line.end or last <= line.start:
                    continue
                if is_mention(document, first, last, negative=phrase.negative):
                    continue
                if not is_specimen(document, first, last):
                    yield first, last, phrase.variant
