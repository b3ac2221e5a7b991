"""Reads what a Markdown page claims: links, code, routes and settings."""

import re
from dataclasses import dataclass, field

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode

from docsync.extractors import extract
from docsync.model import HTTP_METHODS, ConfigKey, Location, Route, Source

FENCE_SUFFIXES = {
    **dict.fromkeys(("ts", "typescript", "js", "javascript"), ".ts"),
    **dict.fromkeys(("tsx", "jsx"), ".tsx"),
    **dict.fromkeys(("py", "python"), ".py"),
    **dict.fromkeys(("go", "golang"), ".go"),
}
ROUTE = re.compile(rf"\b({'|'.join(HTTP_METHODS)})[ |]+(/[\w/:{{}}<>*.-]*)")
SETTING_NAME = re.compile(r"[A-Z][A-Z0-9_]+")
SETTINGS_TITLE = re.compile(r"(?i)variable|\benv|setting|config|環境変数|設定")
DEFAULT_TITLE = re.compile(r"(?i)default|デフォルト|既定")


@dataclass(frozen=True)
class Span:
    text: str
    location: Location


@dataclass
class Page:
    path: str
    prose: list[Span] = field(default_factory=list)
    links: list[Span] = field(default_factory=list)
    code_spans: list[Span] = field(default_factory=list)
    # Code that opens a heading, list item or table row defines a thing; elsewhere it uses one.
    definitions: list[Span] = field(default_factory=list)
    examples: list[Source] = field(default_factory=list)
    routes: list[Route] = field(default_factory=list)
    settings: list[ConfigKey] = field(default_factory=list)
    words: set[str] = field(default_factory=set)


def read_page(path: str, markdown: str) -> Page:
    page = Page(path)
    heading = ""
    for node in SyntaxTreeNode(MarkdownIt("commonmark").enable("table").parse(markdown)).walk():
        if node.type == "heading":
            heading = node.children[0].content
        elif node.type == "inline":
            _read_inline(page, node, heading)
        elif node.type == "table":
            _read_table(page, node, heading)
        elif node.type in {"fence", "code_block"}:
            _read_code_block(page, node.token)
    for span in page.prose:
        _read_text(page, span)
    return page


def _read_text(page: Page, span: Span) -> None:
    page.words.update(re.findall(r"\w+", span.text, re.ASCII))
    for method, path in ROUTE.findall(span.text):
        page.routes.append(Route(method, path.rstrip(".:"), span.location))


def _read_inline(page: Page, inline: SyntaxTreeNode, heading: str) -> None:
    line = inline.map[0] + 1
    lines = {line: ""}
    block = inline.parent
    in_cell = block.type in {"td", "th"}
    opens_entry = block.previous_sibling is None and (in_cell or block.parent.type == "list_item")
    for token in inline.token.children:
        location = Location(page.path, line)
        if token.type in {"softbreak", "hardbreak"}:
            line += 1
            lines[line] = ""
        elif token.type in {"link_open", "image"}:
            page.links.append(Span(str(token.attrGet("href") or token.attrGet("src")), location))
        elif token.type == "code_inline":
            span = Span(token.content, location)
            page.code_spans.append(span)
            if (opens_entry or block.type == "heading") and not any(lines.values()):
                page.definitions.append(span)
                if not in_cell and _is_setting(span.text, heading):
                    page.settings.append(ConfigKey(span.text, None, location))
        if token.type in {"text", "code_inline"}:
            lines[line] += token.content
    if not in_cell:
        page.prose += [Span(text, Location(page.path, n)) for n, text in lines.items()]


def _read_table(page: Page, table: SyntaxTreeNode, heading: str) -> None:
    header, *rows = (node for node in table.walk() if node.type == "tr")
    titles = _cells(header)
    default_column = next((n for n, title in enumerate(titles) if DEFAULT_TITLE.match(title)), 0)
    for row in rows:
        cells, location = _cells(row), Location(page.path, row.map[0] + 1)
        page.prose.append(Span(" | ".join(cells), location))
        if _is_setting(cells[0], f"{heading} {titles[0]}"):
            default = cells[default_column].strip("\"'") if default_column else ""
            # "none", a dash or a sentence states no value that could be compared.
            is_value = re.fullmatch(r"(?i)(?!none$|required$|unset$)\S*\w\S*", default)
            page.settings.append(ConfigKey(cells[0], default if is_value else None, location))


def _is_setting(name: str, context: str) -> bool:
    return bool(SETTING_NAME.fullmatch(name) and SETTINGS_TITLE.search(context))


def _cells(row: SyntaxTreeNode) -> list[str]:
    return [
        "".join(node.content for node in cell.walk() if node.type in {"text", "code_inline"})
        for cell in row.children
    ]


def _read_code_block(page: Page, block: Token) -> None:
    lines_above = block.map[0] + (block.type == "fence")
    for number, line in enumerate(block.content.splitlines(), lines_above + 1):
        _read_text(page, Span(line, Location(page.path, number)))
    if suffix := FENCE_SUFFIXES.get(block.info.partition(" ")[0].lower()):
        # Padding makes the extractor's line numbers those of the page.
        page.examples.append(extract(f"example{suffix}", "\n" * lines_above + block.content))
