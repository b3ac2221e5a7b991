"""Turns Markdown into a tree in which every block hangs under its heading or its list item."""

import html
import re
from collections.abc import Iterator
from itertools import takewhile
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.token import Token
from msgspec import Struct

TEXT_LIMIT = 4000
# A bold line is a heading below all the real ones.
_BOLD_LEVEL = 7
_BOLD_LINE = r"\*\*[^*\n.。]{1,200}\*\*(?: ?[(（]\d+ ?件?[)）])?[:：]?"
_LINK = re.compile(r"\[([^\[\]]{1,300})\]\(([^()\s]{1,500})\)")
_STARTS_STATEMENT = re.compile(r"\n(?=[^\w\s(\"']|[^\s:：]{1,60}(?: \w+){0,2}[:：]|[A-Z_]{4,}\b)")


class Node(Struct):
    kind: Literal["heading", "item", "paragraph", "row", "code"]
    text: str
    children: list["Node"] = []
    # A row's cells, each with its column's heading.
    cells: list[tuple[str, str]] = []

    def walk(self) -> Iterator["Node"]:
        for child in self.children:
            yield child
            yield from child.walk()


def outline(markdown: str) -> list[Node]:
    markdown = re.sub(r"(?m)^( *)[・•] *", r"\1- ", markdown)
    markdown = re.sub(rf"(?m)^{_BOLD_LINE} *$", "\n\\g<0>\n", markdown)
    # Not shared: a parser compiles its rules on first use, and another thread would see half.
    # Inline rules eat the backslashes of paths; references would hide "[TAG]: file".
    parser = MarkdownIt("js-default").disable(["inline", "reference"])
    return _blocks(iter(parser.parse(markdown)), None, markdown.split("\n"))


def _inline(text: str) -> str:
    text = re.sub(r"\\([_*\[\]|#`<>.-])", r"\1", text[:TEXT_LIMIT])
    text = re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), text)
    return " ".join(_LINK.sub(r"\1 (\2)", text).split())


def _blocks(tokens: Iterator[Token], closer: str | None, lines: list[str]) -> list[Node]:
    root = Node("heading", "")
    above = [(0, root)]
    for token in takewhile(lambda token: token.type != closer, tokens):
        siblings = above[-1][1].children
        if token.type in ("heading_open", "paragraph_open"):
            source = next(tokens).content
            if token.tag == "p" and (closer or not re.fullmatch(_BOLD_LINE, source)):
                siblings += [Node("paragraph", _inline(s)) for s in _STARTS_STATEMENT.split(source)]
                continue
            level = _BOLD_LEVEL if token.tag == "p" else int(token.tag[1])
            above = [each for each in above if each[0] < level]
            above[-1][1].children.append(heading := Node("heading", _inline(source)))
            above.append((level, heading))
        elif token.type in ("fence", "code_block"):
            siblings.append(Node("code", f"{token.info}\n{token.content}".strip()))
        elif token.type == "list_item_open":
            siblings.append(_item(_blocks(tokens, "list_item_close", lines)))
        elif token.type == "table_open":
            siblings += _rows(tokens, lines)
    return root.children


def _item(blocks: list[Node]) -> Node:
    if not blocks or blocks[0].kind != "paragraph":
        return Node("item", "", blocks)
    return Node("item", re.sub(r"^\[[ xX]?\] *", "", blocks[0].text), blocks[1:])


def _rows(tokens: Iterator[Token], lines: list[str]) -> list[Node]:
    rows: list[list[str]] = []
    sources = []
    for token in takewhile(lambda token: token.type != "table_close", tokens):
        if token.type == "tr_open" and token.map:
            rows.append([])
            sources.append(lines[token.map[0]])
        elif token.type == "inline":
            rows[-1].append(_inline(token.content))
    header, *body = rows
    if not body:
        return [Node("row", "", cells=[(name, "") for name in header])]
    nodes = []
    for row, source in zip(body, sources[1:], strict=True):
        # The parser drops the cells beyond the last column, and no text may go unread.
        surplus = re.split(r"(?<!\\)\|", source.strip("> ").strip("|"))[len(header) :]
        cells = [*zip(header, row, strict=True), *(("detail", _inline(c)) for c in surplus)]
        nodes.append(Node("row", "", cells=cells))
    return nodes
