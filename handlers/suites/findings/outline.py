"""Turns Markdown into a tree in which every block hangs under the block that introduces it."""

import html
import re
import textwrap
from collections.abc import Iterator
from itertools import takewhile
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.token import Token
from msgspec import Struct

from .fields import role_of

# A label is a bold line or a <summary>; a lead is a sentence that introduces a list.
Kind = Literal["heading", "label", "lead", "item", "paragraph", "row", "code"]

TEXT_LIMIT = 4000
_DETAILS_LEVEL, _LABEL_LEVEL, _DEEPEST = 10, 30, 40
_SUMMARY, _DETAILS_END = "\ue000", "\ue001"

_BOLD_LINE = (
    r"[^\w\n*|>#+-]{0,4}(?:\*\*[^*\n]{1,200}\*\*|【[^】\n]{1,60}】"
    # Plain text has no bold: it marks a title with a square, or with capitals and a count.
    r"|[■◆▼][^\n.。`/:：]{1,40}|(?-i:[A-Z_]{4,40})(?= ?[(（]\d))"
    r"(?: ?[(（][^\n)）]{0,30}[)）])?[:：]?"
)
_REWRITES = [
    (re.compile(pattern, re.M | re.I), replacement)
    for pattern, replacement in [
        (r"\A\s*+---\n(?=[\w-]+:)(?:.*\n){1,100}?(?:---|\.\.\.)$", ""),
        (r"^ *<!--(?:(?!<!--)[\s\S])*?-->", ""),
        (
            r"^( *)(?:<details[^<>]*> *)?<summary>\s*+([^\n]{0,300}?)\s*</summary>",
            rf"\n\1{_SUMMARY}\2\n",
        ),
        (r"^( *)</details>", rf"\n\1{_DETAILS_END}\n"),
        (r"^ *<h([1-6])[^<>]*>", lambda tag: f"\n{'#' * int(tag[1])} "),
        (r"^( *)(?:<[uo]l> *)?(?:<li>|[・•●◦]) *", r"\1- "),
        (r"^(#{2,6})(?=[^#\s])|^(#{1,6}|-)\u3000", r"\1\2 "),
        (r"^([^-*+\d\s].*\n)((?:\n*+ {4}.*\n?)++)", lambda run: run[1] + textwrap.dedent(run[2])),
        (rf"^{_BOLD_LINE} *$", "\n\\g<0>\n"),
    ]
]
_HTML_TABLE = re.compile(r"^ *<table\b(?:(?!<table)[\s\S])*?</table>", re.M)
_TAG = re.compile(r"(?<!`)</?(details|summary|[biup]|em|br|div|span|sub|[uo]l|li|h\d)( [^<>]*|/)?>")
_LINK = re.compile(r"\[([^\[\]]{1,300})\]\(([^()\s]{1,500})\)")
_UNDERSCORED = re.compile(r"(?<!\S)(__?)([^\s_]++ [^_]*[^\s_])\1(?![\w`])")
_SENTENCE_END = re.compile(r"[.。!]\W*$")
_STARTS_STATEMENT = re.compile(r"[^\w\s(\"']|[^\s:：]{1,60}(?: \w+){0,2}[:：]|[A-Z_]{4,}\b")


class Node(Struct):
    kind: Kind
    text: str
    children: list["Node"] = []
    # A row's cells, each with its column's heading.
    cells: list[tuple[str, str]] = []

    def walk(self) -> Iterator["Node"]:
        for child in self.children:
            yield child
            yield from child.walk()


def outline(markdown: str) -> Node:
    fences = list(re.finditer(r"^ *```+[^`\n]*$", markdown, re.M))
    if len(fences) % 2 and markdown[fences[-1].end() :].strip():
        # A fence left open would hide every finding after it.
        markdown = markdown[: fences[-1].start()] + markdown[fences[-1].end() :]
    markdown = _HTML_TABLE.sub(_as_pipe_table, markdown)
    for pattern, replacement in _REWRITES:
        markdown = pattern.sub(replacement, markdown)
    # Not shared: a parser compiles its rules on first use, and another thread would see half.
    # Inline rules eat the backslashes of paths; the others hide indented lists and "[TAG]: file".
    parser = MarkdownIt("js-default").disable(["inline", "code", "reference"])
    return Node("heading", "", _blocks(iter(parser.parse(markdown)), None))


def _as_pipe_table(table: re.Match[str]) -> str:
    rows = [re.split(r"<t[dh]\b[^<>]*>", row)[1:] for row in table[0].split("<tr")[1:]]
    lines = [" | ".join(["", *cells, ""]) for cells in rows]
    lines = [" ".join(re.sub(r"</t\w+>|<tbody>", "", line).split()) for line in lines]
    return "\n".join(["", *lines[:1], "|-" * len(rows[0]) + "|", *lines[1:], ""]) if rows else ""


def _inline(text: str) -> str:
    text = re.sub(r"</?(?:strong|b)>", "**", re.sub("</?code>", "`", text[:TEXT_LIMIT]))
    text = re.sub(r"\\([_*\[\]|#`<>.-])", r"\1", _TAG.sub(" ", text))
    text = re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), text)
    # An underscore is a word character, so emphasis would hide a phrase's first and last words.
    text = _UNDERSCORED.sub(r"\2", text)
    return " ".join(_LINK.sub(r"\1 (\2)", text).split())


class _Builder:
    """Nests a flat run of blocks under their headings, labels and leads."""

    def __init__(self) -> None:
        self.root = Node("heading", "")
        self._open: list[tuple[int, Node]] = [(0, self.root)]
        self._details = 0

    def open(self, level: int, node: Node) -> None:
        self._close(level)
        self._open[-1][1].children.append(node)
        self._open.append((level, node))

    def add(self, nodes: list[Node]) -> None:
        siblings = self._open[-1][1].children
        last = siblings[-1] if siblings and nodes else None
        if last and last.kind == "paragraph" and last.text.rstrip("*").endswith((":", "：")):
            is_list = nodes[0].kind in ("item", "row")
            if is_list or role_of(last.text):
                last.kind, last.children = "lead", nodes
                return
        siblings += nodes

    def paragraph(self, source: str) -> None:
        if source.startswith(_SUMMARY):
            self._details = min(self._details + 1, _LABEL_LEVEL - _DETAILS_LEVEL - 1)
            self.open(_DETAILS_LEVEL + self._details, Node("label", _inline(source[1:])))
        elif source.startswith(_DETAILS_END):
            self._close(_DETAILS_LEVEL + self._details)
            self._details = max(self._details - 1, 0)
        elif re.fullmatch(_BOLD_LINE, source):
            self._bold_line(_inline(source))
        else:
            self.add([Node("paragraph", text) for text in _statements(source) if text])

    def _bold_line(self, text: str) -> None:
        if role_of(text):
            self.add([Node("paragraph", text.rstrip(":：") + ":")])
        elif _SENTENCE_END.search(text):
            self.add([Node("paragraph", text)])
        else:
            # Bold lines have no levels: one nests only when it directly follows another.
            level, above = self._open[-1]
            level = level + (not above.children) if level >= _LABEL_LEVEL else _LABEL_LEVEL
            self.open(min(level, _DEEPEST), Node("label", text))

    def _close(self, level: int) -> None:
        while self._open[-1][0] >= level:
            self._open.pop()


def _statements(source: str) -> list[str]:
    """Returns a paragraph's lines, with wrapped lines joined again."""
    statements: list[list[str]] = []
    for line in source.split("\n"):
        if not statements or _STARTS_STATEMENT.match(line.strip()):
            statements.append([])
        statements[-1].append(line)
    return [_inline(" ".join(lines)) for lines in statements]


def _blocks(tokens: Iterator[Token], closer: str | None) -> list[Node]:
    builder = _Builder()
    for token in tokens:
        if token.type == closer:
            break
        if token.type == "heading_open":
            source = next(tokens).content
            # A rule drawn straight under a paragraph does not make it a heading.
            if token.markup == "-" and ("\n" in source or _SENTENCE_END.search(source)):
                builder.paragraph(source)
            else:
                builder.open(int(token.tag[1]), Node("heading", _inline(source)))
        elif token.type == "paragraph_open":
            builder.paragraph(next(tokens).content)
        elif token.type == "fence":
            builder.add([Node("code", token.content)])
        elif token.type in ("bullet_list_open", "ordered_list_open"):
            builder.add(_items(tokens))
        elif token.type == "table_open":
            builder.add(_rows(tokens))
    return builder.root.children


def _items(tokens: Iterator[Token]) -> list[Node]:
    items = []
    while next(tokens).type == "list_item_open":
        first, *rest = _blocks(tokens, "list_item_close") or [Node("paragraph", "")]
        if first.kind in ("code", "row", "item"):
            items.append(Node("item", "", [first, *rest]))
        else:
            text = re.sub(r"^\[[ xX]?\] *", "", first.text)
            items.append(Node("item", text, first.children + rest))
    return items


def _rows(tokens: Iterator[Token]) -> list[Node]:
    rows: list[list[str]] = []
    for token in takewhile(lambda token: token.type != "table_close", tokens):
        if token.type == "tr_open":
            rows.append([])
        elif token.type == "inline":
            rows[-1].append(_inline(token.content))
    header, *body = rows
    if len(header) == 2 and sum(bool(role_of(row[0])) for row in body) * 2 > len(body):
        # A table on its side holds the fields of one finding.
        body = rows if role_of(header[0]) and not role_of(header[1]) else body
        return [Node("item", f"{key}: {value}") for key, value in body]
    cells = [list(zip(header, row, strict=True)) for row in body]
    return [Node("row", "", cells=row) for row in cells or [[]]]
