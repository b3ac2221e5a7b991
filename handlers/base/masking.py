"""Masks secrets in all that is shown, sent to a judge or stored.

It hides what `check` would report as a credential, and leaves ids, hashes and words alone.
"""

import os
from typing import Any

from .pattern import has_any, lazy
from .secrets import SHORTEST_TEXT, TOKEN_PREFIXES, find_secrets, starred

_MARKS = (*TOKEN_PREFIXES, "SG.", "hooks", "telegram", "PRIVATE KEY", "\0", "\x1b", r"\u00")
_NAMED = lazy(
    r"(?:key(?:_base)?|secret|token|credentials?|pass(?:word|wd|phrase)?|pwd|ワード|トークン|レット|キー)"
    r"[\\\"'`\]* \tt]{0,52}+[:=：は]|bearer |authorization|://[^\s/:@]{0,64}+:[^\s/@]{6,128}+@"
)


def mask(text: str) -> str:
    """Replaces secrets with as many asterisks. Call it before cutting or escaping the text."""
    found = find_secrets(text) if may_hold_secret(text) else []
    spans = [(start, end) for start, end, kind in found if kind != "private_key"]
    return starred(text, spans) if spans else text


def mask_bytes(data: bytes) -> bytes:
    """Replaces secrets with asterisks, and keeps every other byte whatever the encoding."""
    return mask(data.decode(errors="surrogateescape")).encode(errors="surrogateescape")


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
    if len(text) < SHORTEST_TEXT:
        return False
    return has_any(text, _MARKS) or bool(_NAMED().search(text.lower()))
