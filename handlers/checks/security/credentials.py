"""Finds secrets that are written into a skill."""

import string
from collections.abc import Iterator

from ...base.pattern import lazy
from ...base.secrets import TOKEN_PREFIXES, Secret, is_random, issued_tokens, named_secrets
from ..contents import as_text_file
from ..document import Document, Line
from ..finding import Hit
from ..rule import document_rule
from .mentions import is_teaching

_TOKEN_CHARACTERS = (string.ascii_letters + string.digits + "_-").encode()
_SHAPES = bytes(ord("w") if byte in _TOKEN_CHARACTERS else ord(" ") for byte in range(256))
_LONG_WORD = b"w" * 20
# Each begins with a literal, which the engine finds far faster than a choice of words.
_VALUE = r"[\"'`\]*]{0,2}[ \t]{0,24}[:=][ \t*>=]{0,8}(?:str(?:ing)? ?= ?)?[\"'`]?[^\s\"'`(\[]{8}"
_VALUE_JA = r"(?=[\"'`*]{0,2} {0,4}[:=：は][ *\"'`]{0,4}[!-~]{8})"
_NAMED = (
    rf"ke(?=(?:y(?:_base)?|n){_VALUE}|n [\w-]{{20}}|y(?: block)?-----)",
    rf"cre(?=(?:t|dentials?){_VALUE})",
    rf"p(?=(?:ass(?:word|wd|phrase)?|wd){_VALUE})",
    r"b(?=(?:earer|asic) [\w.~+/=-]{16})",
    r"://(?=[^\s/:@]{0,64}:[^\s/@]{6,128}@|hooks\.slack|discord|api\.telegram)",
    *(name + _VALUE_JA for name in ("パスワード", "トークン", "シークレット", "キー")),
)
# A secret has a digit or capitals among other characters, which most names in code lack.
_VALUE_LIKE = lazy(r"[0-9A-Z](?:[!-~]{4}|(?<=[!-~]{5}))")
_MADE_UP_NAME = lazy(r"(?:demo|example|sample|dummy|fake|mock)[_-]?[a-z]{1,12}\W{1,8}$")
_MADE_UP_ACCOUNT = lazy(r"[\s\"'=][\w.+-]{1,64}+@example\.(?:com|org|net)\b")
_PRIVATE_KEY = lazy(
    r"PRIVATE KEY(?: BLOCK)?-----(?:\s|\\[rn]|[\"'+,]|[A-Z][\w-]{3,12}: [^\n]{1,80}+){1,40}+"
    r"([A-Za-z0-9+/]{40,80})(?![\w+/]{0,80}\.\.\.)"
)


def _credentials(document: Document) -> Iterator[Hit]:
    for start, end, kind in _secrets(document):
        # An issuer's format speaks for itself; any other value may be made up for a lesson.
        is_certain = kind in ("token", "private_key")
        if not is_certain and document.is_prose and is_teaching(document, start):
            continue
        if kind == "password" and _is_for_made_up_account(document, start):
            continue
        is_weak = document.is_test and (not is_certain or _is_fixture_key(document, start, kind))
        variant = None if kind == "assigned" else kind
        yield document.hit(start, end, variant, "medium" if is_weak else None)


hardcoded_credential = document_rule(
    "SEC_HARDCODED_CREDENTIAL", default="high", strict="high", most_lines=20
)(_credentials)


def holds_secret(path: str, data: bytes) -> bool:
    """Returns whether SEC_HARDCODED_CREDENTIAL would report a skill's file with these bytes."""
    file = as_text_file(path, data)
    return file is not None and any(_credentials(Document(file)))


def _is_fixture_key(document: Document, offset: int, kind: str) -> bool:
    """Returns whether a private key is named as a test's. Anyone can make one, unlike a token."""
    return kind == "private_key" and "test" in document.around(offset, offset, 60)[0].lower()


def _is_for_made_up_account(document: Document, offset: int) -> bool:
    """Returns whether a password is named as a sample, or its account is at an example domain."""
    before = document.text[max(0, offset - 300) : offset].lower().split("\n")[-3:]
    after = document.text[offset : offset + 300].lower().split("\n")[:3]
    record = "\n".join(before) + "\n".join(after)
    return bool(_MADE_UP_NAME().search(before[-1]) or _MADE_UP_ACCOUNT().search(record))


def _secrets(document: Document) -> Iterator[Secret]:
    named = document.lines_with(_NAMED)
    if any("PRIVATE KEY" in line.text for line in named):
        for match in _PRIVATE_KEY().finditer(document.text):
            if is_random(match[1]) or match[1].startswith("b3BlbnNzaC1rZXk"):
                # The header is reported, so that no excerpt holds the key's body.
                yield Secret(match.start(), match.start() + len("PRIVATE KEY"), "private_key")
    lines = {*_token_lines(document), *(line for line in named if _VALUE_LIKE().search(line.text))}
    for start, _, text in sorted(lines):
        for secret in (*issued_tokens(text), *named_secrets(text)):
            yield Secret(start + secret.start, start + secret.end, secret.kind)


def _token_lines(document: Document) -> Iterator[Line]:
    """Yields the lines in which a long word begins with a known issuer's prefix."""
    text, shapes = document.text, document.lower.encode().translate(_SHAPES)
    found = shapes.find(_LONG_WORD)
    while found >= 0:
        if text.startswith(TOKEN_PREFIXES, found) or text.endswith("SG.", 0, found):
            line = document.line_at(found)
            yield line
            end = line.end
        elif (end := shapes.find(b" ", found)) < 0:
            return
        found = shapes.find(_LONG_WORD, end)
