"""Secrets written into a skill."""

import re
import string
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ..rule import Hit, rule
from .context import is_teaching
from .document import Document, documents, lowered
from .pattern import lazy
from .secrets import TOKEN_PREFIXES, Secret, is_random, issued_tokens, named_secrets

if TYPE_CHECKING:
    from ..source import SkillSource

_MOST_IN_A_FILE = 20
_TOKEN_CHARACTERS = (string.ascii_letters + string.digits + "_-").encode()
_SHAPES = bytes(ord("w") if byte in _TOKEN_CHARACTERS else ord(" ") for byte in range(256))
_LONG_WORD = b" " + b"w" * 20
_PREFIXES = tuple(prefix.encode() for prefix in TOKEN_PREFIXES)
# Each begins with a literal, which the engine finds far faster than a choice of words.
_VALUE = rb"[\"'`\]*]{0,2}[ \t]{0,24}[:=][ \t*>=]{0,8}(?:str(?:ing)? ?= ?)?[\"'`]?[^\s\"'`(\[]{8}"
_NAMED = [
    re.compile(pattern)
    for pattern in (
        rb"key(?:_base)?" + _VALUE,
        rb"ken" + _VALUE,
        rb"cre(?:t|dentials?)" + _VALUE,
        rb"p(?:ass(?:word|wd|phrase)?|wd)" + _VALUE,
        rb"b(?:earer|asic) [\w.~+/=-]{16}",
        rb"ken [\w-]{20}",
        rb"://(?:[^\s/:@]{0,64}:[^\s/@]{6,128}@|hooks\.slack|discord|api\.telegram)",
    )
]
_NAMED_JA = ("パスワード", "トークン", "シークレット", "キー")
_VALUE_JA = lazy(r"(?:ード|クン|ット|キー)[\"'`*]{0,2} {0,4}[:=：は][ *\"'`]{0,4}[!-~]{8}")
_PRIVATE_KEY = lazy(
    r"PRIVATE KEY(?: BLOCK)?-----(?:\s|\\[rn]|[\"'+,]|[A-Z][\w-]{3,12}: [^\n]{1,80}+){1,40}+"
    r"([A-Za-z0-9+/]{40,80})(?![\w+/]{0,80}\.\.\.)"
)


@rule("SEC_HARDCODED_CREDENTIAL", default="high", strict="high")
def hardcoded_credential(source: "SkillSource") -> Iterator[Hit]:
    for document in documents(source):
        hits: dict[int, Hit] = {}
        for start, end, kind in _secrets(document):
            # An issuer's format speaks for itself; any other value may be made up for a lesson.
            is_certain = kind in ("token", "private_key")
            if not is_certain and document.is_prose and is_teaching(document, start):
                continue
            is_weak = document.is_test and not is_certain
            variant = None if kind == "assigned" else kind
            hit = document.hit(start, end, variant, lowered(source, "medium") if is_weak else None)
            hits.setdefault(hit.line, hit)
            if len(hits) == _MOST_IN_A_FILE:
                break
        yield from hits.values()


def _secrets(document: Document) -> Iterator[Secret]:
    if b"PRIVATE KEY" in document.ascii:
        for match in _PRIVATE_KEY().finditer(document.text):
            if is_random(match[1]) or match[1].startswith("b3BlbnNzaC1rZXk"):
                # The header is reported, so that no excerpt holds the key's body.
                yield Secret(match.start(), match.start() + len("PRIVATE KEY"), "private_key")
    for start, end in _stretches(document, [*_token_starts(document), *_name_ends(document)]):
        text = document.text[start:end]
        for secret in (*issued_tokens(text), *named_secrets(text)):
            yield Secret(start + secret.start, start + secret.end, secret.kind)


def _token_starts(document: Document) -> Iterator[int]:
    """One scan for long words serves every issuer's prefix."""
    data = document.ascii
    shapes = b" " + data.translate(_SHAPES)
    found = shapes.find(_LONG_WORD)
    while found >= 0:
        if data.startswith(_PREFIXES, found) or data.endswith(b"SG.", 0, found):
            yield found
        found = shapes.find(_LONG_WORD, found + len(_LONG_WORD))


def _name_ends(document: Document) -> Iterator[int]:
    for pattern in _NAMED:
        yield from (match.start() for match in pattern.finditer(document.folded))
    if any(name in document.beyond_ascii for name in _NAMED_JA):
        yield from (match.start() for match in _VALUE_JA().finditer(document.text))


def _stretches(document: Document, offsets: list[int]) -> Iterator[tuple[int, int]]:
    """The rest of each offset's line with a little before it, none read twice."""
    end = -1
    for offset in sorted(offsets):
        if offset > end:
            start = offset - len(document.around(offset, offset, 60)[0])
            end = document.ascii.find(b"\n", offset)
            end = len(document.ascii) if end < 0 else end
            yield start, end
