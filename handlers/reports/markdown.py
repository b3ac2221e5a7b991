"""Builds Markdown. Cells and items are escaped as plain text, unless they are marked as prose."""

import re
from collections.abc import Iterable, Sequence

from ..base.text import markdown, printable
from ..messages import Message, joined


def prose(text: str | Message) -> Message:
    """Marks the product's own words, in which backticks set code."""
    return joined([text])


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [_row(header), "|" + "---|" * len(header), *map(_row, rows)]
    return "\n".join(lines)


def bullets(items: Iterable[str | Message]) -> str:
    return "\n".join(f"- {markdown(prose(item))}" for item in items)


def code_block(text: str) -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}\n{printable(text)}\n{fence}"


def document(blocks: Iterable[str | None]) -> str:
    return "\n\n".join(filter(None, blocks)) + "\n"


def _row(cells: Sequence[object]) -> str:
    return "| " + " | ".join(map(_cell, cells)) + " |"


def _cell(value: object) -> str:
    if isinstance(value, Message):
        # Even in code, a bar would end the cell.
        return re.sub(r"(?<!\\)\|", r"\\|", markdown(value))
    return "<br>".join(map(markdown, str(value).split("\n")))
