"""Masks secrets in all that is shown, sent to a judge or stored.

It hides what `check` would report as a credential, and leaves ids, hashes and words alone.
"""

import os
from collections.abc import Iterator
from typing import Any

from .pattern import has_any, lazy
from .secrets import TOKEN_PREFIXES, issued_tokens, named_secrets, starred

_SHORTEST = 12
_MARKS = (*TOKEN_PREFIXES, "SG.", "hooks", "telegram", "PRIVATE KEY")
_NAMED = lazy(
    r"(?:key(?:_base)?|secret|token|credentials?|pass(?:word|wd|phrase)?|pwd|ワード|トークン|レット|キー)"
    r"[\\\"'`\]* \tt]{0,52}+[:=：は]|bearer |authorization|://[^\s/:@]{0,64}+:[^\s/@]{6,128}+@"
)
# An escape or a colour code can join a token to the letter before it.
_ESCAPE = lazy(r"\\[nrt\"]|\x1b?\[[\d;]{1,20}m|%(?:2[027]|3[AD])")
_KEY_BLOCK = lazy(r"BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----((?:[^-]|-(?!--)){40,10000}+)")
_KEY_LINE = lazy(r"[A-Za-z0-9+/=]{40,}+(?:\s++[A-Za-z0-9+/=]{4,39}+(?=\s*+$))?")


def mask(text: str) -> str:
    """Replaces secrets with as many asterisks. Call it before cutting or escaping the text."""
    if not may_hold_secret(text) or not (spans := list(_spans(text))):
        return text
    return starred(text, spans)


def mask_data(value: Any) -> Any:
    """Returns JSON-like data with every string masked, except the paths of real files."""
    if isinstance(value, str):
        masked = mask(value)
        return value if masked != value and value[0] == "/" and os.path.lexists(value) else masked
    if isinstance(value, dict):
        return {mask_data(key): mask_data(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [mask_data(each) for each in value]
    return value


def may_hold_secret(text: str) -> bool:
    """Returns False quickly for most text without a secret, even text encoded as JSON."""
    if len(text) < _SHORTEST:
        return False
    return has_any(text, _MARKS) or bool(_NAMED().search(text.lower()))


def _spans(text: str) -> Iterator[tuple[int, int]]:
    for view in {text, _ESCAPE().sub(lambda match: " " * len(match[0]), text)}:
        for secret in (*issued_tokens(view), *named_secrets(view)):
            yield secret.start, secret.end
    for block in _KEY_BLOCK().finditer(text):
        yield from (line.span() for line in _KEY_LINE().finditer(text, *block.span(1)))
