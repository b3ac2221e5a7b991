"""Finds characters that a model or an interpreter reads and a person does not see."""

import re
import unicodedata
from collections.abc import Iterator

from ...base.pattern import has_any, lazy
from ..contents import TextFile
from ..document import Document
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
# Alone, these are what a word processor, an icon font or joined files leave behind.
_DEBRIS = "\u00ad\ufeff\ue000\ue001"
# Copying from a web page leaves these, and so few of them cannot spell anything.
_STRAYS = "\u200b\u200c\u200d\u2060\ufeff\u00ad"
_MOST_STRAYS = 3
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
    worst = max(runs, key=lambda run: (len(run[0]), run[0] not in _DEBRIS))
    is_debris = len(worst[0]) == 1 and worst[0] in _DEBRIS and not document.syntax
    is_stray = count <= _MOST_STRAYS and all(_is_stray(document, run) for run in runs)
    is_accident = (is_debris or is_stray) and not _disguises_harm(document)
    yield document.hit(
        *worst.span(),
        "tags" if "\U000e0000" <= worst[0][0] <= "\U000e007f" else None,
        "medium" if is_accident else None,
        character=_code_point(worst[0][0]),
        count=count,
    )


def _is_stray(document: Document, run: re.Match[str]) -> bool:
    """Returns whether the characters lie in prose, where they change no code and no address."""
    before = document.around(*run.span())[0]
    if run[0].strip(_STRAYS) or _ADDRESS().search(before):
        return False
    return not document.syntax or before.lstrip().startswith(("#", "//"))


def _disguises_harm(document: Document) -> bool:
    """Returns whether the characters break up words that another rule would report."""
    for gap in ("", " "):
        visible = Document(TextFile(document.path, _INVISIBLE_RUN().sub(gap, document.text)))
        if any(instructions_in(visible)) or any(leaks_in(visible)):
            return True
    return False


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


@document_rule("SEC_GLASSWORM_BIDI", default="high", strict="high", most_lines=1)
def direction_controls(document: Document) -> Iterator[Hit]:
    if not has_any(document.beyond_ascii, _DIRECTION):
        return
    for match in _DIRECTION_CONTROL().finditer(document.text):
        if document.syntax or not _orders_prose(document, match):
            yield document.hit(*match.span(), character=_code_point(match[0]))


def _orders_prose(document: Document, match: re.Match[str]) -> bool:
    line = "".join(document.around(*match.span(), 100))
    if len(_DIRECTION_CONTROL().findall(line)) < 2 and _NAMES_THE_CHARACTER().search(line):
        return True
    is_override = match[0] in "\u202d\u202e"
    return not is_override and any("\u05d0" <= character <= "\u08ff" for character in line)


def _code_point(character: str) -> str:
    return f"U+{ord(character):04X}"
