"""Tells links and prose from examples.

Parsing costs more than all the rules together. So patterns find what may be a link, and the parser
is asked only about one that is about to be reported.
"""

import re
from bisect import bisect_right
from collections import Counter
from functools import cache, cached_property
from itertools import accumulate, islice
from typing import TYPE_CHECKING
from urllib.parse import unquote

from msgspec import Struct

from .finding import Hit, Level

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_LINK_LIMIT = 2000
_LOOKAHEAD_LINES = 10
_PIECE_LIMIT = 1000  # inline parsing is worse than linear, so it gets short pieces
_INLINE_TARGET = re.compile(
    r"\]\([ \t]{0,8}+(?:<([^<>\n]{1,300}+)>|((?:[^\s()]|\([^\s()]{0,60}+\)){1,300}+))"
)
_DEFINED_TARGET = re.compile(
    r"\]:[ \t]{0,8}+(?:<([^<>\n]{1,300}+)>|(\S{1,300}+))(?=[ \t]{0,8}+(?:[\"'(]|$))", re.MULTILINE
)
_LABEL = re.compile(r" {0,3}\[([^\]^][^\]]*+)\]:")
_QUOTE_MARKS = re.compile(r"^(?: {0,3}> ?)++", re.MULTILINE)


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt  # slow to import, and most skills never need it

    parser = MarkdownIt("commonmark", {"maxNesting": 12})
    # Quotes and definitions can take quadratic time, and the patterns above handle them. An HTML
    # block would swallow the fence that follows a tag such as <example>.
    return parser.disable(["blockquote", "reference", "html_block", "lheading", "emphasis"])


class Link(Struct, frozen=True):
    target: str
    start: int
    is_definition: bool


class ParsingAllowance(Struct):
    """The amount of Markdown that may still be parsed for one skill."""

    lines: int = 30_000
    inline_characters: int = 40_000


class MarkdownFile:
    def __init__(self, path: str, text: str, first_line: int, allowance: ParsingAllowance) -> None:
        self.path = path
        self.text = text
        self.first_line = first_line
        self._allowance = allowance
        self._targets_by_piece: dict[str, set[str]] = {}
        self._blocks: dict[int, str] = {}
        self._parsed_lines = 0

    @cached_property
    def line_count(self) -> int:
        text = self.text.strip("\n")
        return text.count("\n") + 1 if text else 0

    @cached_property
    def possible_links(self) -> list[Link]:
        links = []
        for pattern in (_INLINE_TARGET, _DEFINED_TARGET):
            for found in islice(pattern.finditer(self.text), _LINK_LIMIT):
                group = 1 if found[1] else 2  # in angle brackets, or bare
                links.append(Link(found[group], found.start(group), pattern is _DEFINED_TARGET))
        return links

    def is_real(self, link: Link) -> bool:
        """Returns whether the Markdown parser takes the candidate for a link, and not for code."""
        index = self._index(link.start)
        if (block := self._block_at(index)) is None:
            return False
        line = self._lines[index]
        if link.is_definition:
            label = _LABEL.match(line[:_PIECE_LIMIT])
            return label is not None and self._labels[label[1].lower()] > 1
        # A code span may run over a line end, but not over the rows of a table.
        if len(block) <= _PIECE_LIMIT and not line.startswith("|"):
            piece = block
        elif len(line) <= _PIECE_LIMIT:
            piece = line
        else:
            column = link.start - self._starts[index]
            piece = line[max(column - 300, 0) : column + 400]
        return unquote(link.target) in self._targets_in(piece)

    def around(self, offset: int) -> str:
        """Returns the line at the offset, or the nearest part of a long line."""
        return self.before(offset) + self.text[offset : offset + 200].partition("\n")[0]

    def before(self, offset: int) -> str:
        return self.text[max(offset - 200, 0) : offset].rpartition("\n")[2]

    def hit(
        self,
        start: int,
        text: str,
        variant: str | None = None,
        severity: Level | None = None,
        **values: object,
    ) -> Hit:
        """Returns a hit on `text`, which stands at the offset `start`."""
        index = self._index(start)
        column = start - self._starts[index]
        span = (column, column + len(text))
        return Hit(
            self.path, self.first_line + index, values, span, variant, severity, subject=text
        )

    def _index(self, offset: int) -> int:
        return bisect_right(self._starts, offset) - 1

    @cached_property
    def _lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def _starts(self) -> list[int]:
        return list(accumulate((len(line) + 1 for line in self._lines), initial=0))

    @cached_property
    def _labels(self) -> Counter[str]:
        return Counter(re.findall(r"\[([^\[\]]++)\]", self.text.lower()))

    def _block_at(self, index: int) -> str | None:
        """Returns the text of the paragraph or heading that holds the line."""
        needed = min(index + _LOOKAHEAD_LINES, len(self._lines))
        if self._parsed_lines < needed <= self._allowance.lines:
            # Only as far as is asked, and growing fast enough that the total stays linear.
            lines = self._lines[: max(needed, min(4 * self._parsed_lines, self._allowance.lines))]
            self._parsed_lines = len(lines)
            self._allowance.lines -= len(lines)
            tokens = []
            _parser().block.parse(_QUOTE_MARKS.sub("", "\n".join(lines)), _parser(), {}, tokens)
            self._blocks = {
                line: token.content
                for token in tokens
                if token.type == "inline" and token.map
                for line in range(*token.map)
            }
        return self._blocks.get(index)

    def _targets_in(self, piece: str) -> set[str]:
        if piece not in self._targets_by_piece:
            if len(piece) > self._allowance.inline_characters:
                return set()
            self._allowance.inline_characters -= len(piece)
            tokens = []
            _parser().inline.parse(piece, _parser(), {}, tokens)
            self._targets_by_piece[piece] = {
                unquote(str(token.attrs.get("href") or token.attrs.get("src")))
                for token in tokens
                if token.type in ("link_open", "image")
            }
        return self._targets_by_piece[piece]
