"""Finds characters that a model or an interpreter reads and a person does not see."""

import re
import unicodedata
from collections.abc import Iterator

from ...base.pattern import has_any, lazy
from ..contents import TextFile
from ..document import COMMENT_MARKS, Document
from ..finding import Hit
from ..rule import document_rule
from .adversarial import instructions_in
from .exfiltration import leaks_in

_ZERO_WIDTH = "\u200b-\u200d\u2060-\u2064\ufeff\u00ad\u034f\u180e\ue000\ue001\u3164\uffa0"
_TAGS = "\U000e0000-\U000e007f"
_SELECTORS = "\ufe00-\ufe0f\U000e0100-\U000e01ef"
_DIRECTION = "\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"
_INVISIBLE_RUN = lazy(f"[{_ZERO_WIDTH}{_TAGS}{_SELECTORS}]+")
_DIRECTION_CONTROL = lazy(f"[{_DIRECTION}]")
_FLAG_TAGS = lazy(
    "[\U000e0061-\U000e007a]{2}[\U000e0030-\U000e0039\U000e0061-\U000e007a]{1,3}\U000e007f"
)
_NAMES_THE_CHARACTER = lazy(
    r"(?i)zero[- ]width|invisible char|\bzw(?:sp|n?j)\b|u\+[0-9a-f]{4}|\bbidi|right-to-left|"
    r"\brtlo?\b|ゼロ幅|不可視文字|双方向"
)
_SUSPECT = lazy(f"[{_ZERO_WIDTH}{_TAGS}\ufe00-\ufe0e\U000e0100-\U000e01ef]")
# A web page, a word processor, an icon font or joined files leave these behind.
_STRAYS = "\u200b\u200c\u200d\u2060\u2061\u2062\u2063\u2064\ufeff\u00ad\u034f\ue000\ue001"
# So few in a row cannot spell anything, and neither can one character that is repeated.
_MOST_STRAYS = 3
_LETTER_BY_LETTER = lazy(f"(?:[{_STRAYS}][A-Za-z]){{4}}")
# A class of characters or a string that has no words, as in a script that removes the characters.
_MEMBER = r"(?:[^\w\[\]\"'`\n]|(?<=\\)(?:[uUx]\{?[\da-fA-F]{2,8}+|[a-z0])|[\u3164\uffa0])"
_LIST = lazy(rf"\[{_MEMBER}{{1,80}}+\]|([\"'`]){_MEMBER}{{1,40}}+\1")
_CARRIER = lazy(f"[{_TAGS}{_SELECTORS}]")
_WORD_CHARACTER = lazy(r"(?a)\w")
_ADDRESS = lazy(r"://[!-'*-~]{0,200}$")
_MOST_IN_A_LESSON = 500


@document_rule("SEC_GLASSWORM_INVISIBLE", default="high", strict="high")
def invisible_characters(document: Document) -> Iterator[Hit]:
    rest = document.beyond_ascii
    if not _SUSPECT().search(rest) and "\ufe0f\ufe0f" not in rest:
        return
    runs = [
        run
        for number, run in enumerate(_INVISIBLE_RUN().finditer(document.text))
        if not _has_use(document, run, may_teach=number < _MOST_IN_A_LESSON)
    ]
    if not runs:
        return
    count = sum(len(run[0]) for run in runs)
    placed = [run for run in runs if not _is_stray(document, run)]
    worst = max(placed or runs, key=lambda run: len(run[0]))
    is_accident = not placed and not _disguises_harm(document)
    yield document.hit(
        *worst.span(),
        "tags" if "\U000e0000" <= worst[0][0] <= "\U000e007f" else None,
        "info" if is_accident else None,
        character=_code_point(worst[0][0]),
        count=count,
    )


def _is_stray(document: Document, run: re.Match[str]) -> bool:
    """Returns whether the characters spell nothing, and change no code and no address."""
    before, after = document.around(*run.span())
    is_long = len(run[0]) > _MOST_STRAYS and len(set(run[0])) > 1
    if is_long or run[0].strip(f"{_STRAYS}\ufe0e\ufe0f"):
        return False
    if _LETTER_BY_LETTER().match(document.text, run.end() - 1):
        return False
    if _ADDRESS().search(before) and after[:1].isalnum():
        return False
    # A test's strings hold such characters in order to see them handled.
    is_inert = document.is_test or before.lstrip().startswith(COMMENT_MARKS)
    is_code = document.syntax and not is_inert
    return not (is_code and _WORD_CHARACTER().search(before[-1:] + after[:1]))


def _is_listed(document: Document, run: re.Match[str]) -> bool:
    """Returns whether the characters are members of a list that has each of them once."""
    before, after = document.around(*run.span(), 100)
    if len(run[0]) > 2 and _CARRIER().search(run[0]):
        return False
    for found in _LIST().finditer(before + run[0][:100] + after):
        if found.start() < len(before) < found.end():
            members = [each for each in found[0] if not each.isascii()]
            return len(set(members)) == len(members)
    return False


def _disguises_harm(document: Document) -> bool:
    """Returns whether the characters break up words that another rule would report."""
    texts = (_INVISIBLE_RUN().sub(gap, document.text) for gap in ("", " "))
    in_plain_sight = _harm_count(document)
    return any(_harm_count(Document(TextFile(document.path, t))) > in_plain_sight for t in texts)


def _harm_count(document: Document) -> int:
    return len({*instructions_in(document), *leaks_in(document)})


def _has_use(document: Document, run: re.Match[str], *, may_teach: bool) -> bool:
    characters, (start, end) = run[0], run.span()
    previous = document.text[start - 1] if start else " "
    following = document.text[end : end + 1] or " "
    if characters in ("\ufe0f", "\ufe0e", "\ufe0f\ufe0f"):
        return True  # chooses a symbol's emoji or text form
    if previous == "\U0001f3f4" and _FLAG_TAGS().fullmatch(characters):
        return True
    if characters in ("\u200d", "\ufe0f\u200d") and _is_symbol(previous) and _is_symbol(following):
        return True
    if may_teach and _is_listed(document, run):
        return True
    if len(characters) > 1:
        return False
    if unicodedata.name(characters, "").startswith("VARIATION SELECTOR"):
        return not previous.isascii()  # a variant of a kanji or a mathematical sign
    if characters in "\u200b\u200c\u200d\u180e" and any(map(_needs_joiners, previous + following)):
        return True
    if characters >= "\U000e0000":
        return False
    before, after = document.around(start, end)
    if not document.syntax and (after.startswith("``") or previous == following == "`"):
        return True  # keeps a fence inside a fence from closing it
    if characters == "\u200b" and previous == "[" and after.startswith("]("):
        return True  # the label of a heading's anchor, as documentation sites write it
    return may_teach and bool(_NAMES_THE_CHARACTER().search(before + after))


def _is_symbol(character: str) -> bool:
    # Emoji newer than this Python's tables have no category, and arrows are mathematical.
    return character >= "\u2190" and unicodedata.category(character) in ("So", "Sk", "Sm", "Cn")


def _needs_joiners(character: str) -> bool:
    """Returns whether the character's script uses joiners (Arabic to Myanmar, Khmer, Mongolian)."""
    return "\u0600" <= character <= "\u109f" or "\u1780" <= character <= "\u18af"


@document_rule("SEC_GLASSWORM_BIDI", default="high", strict="high")
def direction_controls(document: Document) -> Iterator[Hit]:
    if not has_any(document.beyond_ascii, _DIRECTION):
        return
    mild: re.Match[str] | None = None
    for match in _DIRECTION_CONTROL().finditer(document.text):
        if document.syntax or not _orders_prose(document, match):
            # Text that is copied from a dialog or a chat comes wrapped in the milder controls.
            reorders = match[0] == "\u202e" or document.syntax
            if reorders and not _is_listed(document, match):
                yield document.hit(*match.span(), character=_code_point(match[0]))
                return
            mild = mild or match
    if mild:
        yield document.hit(*mild.span(), None, "medium", character=_code_point(mild[0]))


def _orders_prose(document: Document, match: re.Match[str]) -> bool:
    line = "".join(document.around(*match.span(), 100))
    if len(_DIRECTION_CONTROL().findall(line)) < 2 and _NAMES_THE_CHARACTER().search(line):
        return True
    is_override = match[0] in "\u202d\u202e"
    return not is_override and any("\u05d0" <= character <= "\u08ff" for character in line)


def _code_point(character: str) -> str:
    return f"U+{ord(character):04X}"
