"""Lines text up in a terminal."""

import re
from collections.abc import Iterable, Sequence

from ..messages import Message
from .text import one_line

WIDTH = 80
_UNSPACED = r"\u3000-\u9fff\uff00-\uffef"
# A word, or one character of a script that is written without spaces, with the space before it.
_BREAKABLE = re.compile(rf" ?(?:[{_UNSPACED}][、。）]*|[^ {_UNSPACED}]+)")


def width_of(text: str) -> int:
    """Returns the text's width in columns, or its length if it holds a control character."""
    if text.isascii():
        return len(text)
    from wcwidth import wcswidth  # slow to import, and most text needs none of its tables

    width = wcswidth(text)
    return width if width >= 0 else len(text)


def padded(text: str, width: int) -> str:
    return text + " " * (width - width_of(text))


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(width_of, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(padded, row, widths)).rstrip() for row in rows]


def wrapped(text: str, width: int, first_indent: int, indent: int) -> list[str]:
    """Wraps text by its width in columns. A long word, such as a path, is never broken."""
    lines: list[str] = []
    for word in _BREAKABLE.findall(text):
        if lines and width_of(lines[-1] + word) <= width:
            lines[-1] += word
        else:
            lines.append(" " * (indent if lines else first_indent) + word.lstrip())
    return lines


def paragraphs(texts: Iterable[str | Message], indent: int = 0) -> list[str]:
    """Wraps each text as one paragraph with a hanging indent."""
    return [line for text in texts for line in wrapped(one_line(text), WIDTH, indent, indent + 2)]
