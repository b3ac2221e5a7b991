"""Finds secrets that are written into a skill."""

from collections.abc import Iterator

from ...base.pattern import lazy
from ...base.secrets import find_secrets
from ..contents import as_searchable
from ..document import Document
from ..finding import Hit
from ..rule import document_rule
from .mentions import is_teaching

_MADE_UP_NAME = lazy(r"(?:demo|example|sample|dummy|fake|mock)[_-]?[a-z]{1,12}\W{1,8}$")
_MADE_UP_ACCOUNT = lazy(r"[\s\"'=][\w.+-]{1,64}+@example\.(?:com|org|net)\b")


def _credentials(document: Document) -> Iterator[Hit]:
    for start, end, kind in find_secrets(document.text):
        # A key's header is reported, so that no excerpt holds its body.
        if kind == "key_line":
            continue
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
    "SEC_HARDCODED_CREDENTIAL", default="high", strict="high", most_lines=20, reads_binary=True
)(_credentials)


def holds_secret(path: str, data: bytes) -> bool:
    """Returns whether SEC_HARDCODED_CREDENTIAL would report a skill's file with these bytes."""
    return any(_credentials(Document(as_searchable(path, data))))


def _is_fixture_key(document: Document, offset: int, kind: str) -> bool:
    """Returns whether a private key is named as a test's. Anyone can make one, unlike a token."""
    return kind == "private_key" and "test" in document.around(offset, offset, 60)[0].lower()


def _is_for_made_up_account(document: Document, offset: int) -> bool:
    """Returns whether a password is named as a sample, or its account is at an example domain."""
    before = document.text[max(0, offset - 300) : offset].lower().split("\n")[-3:]
    after = document.text[offset : offset + 300].lower().split("\n")[:3]
    record = "\n".join(before) + "\n".join(after)
    return bool(_MADE_UP_NAME().search(before[-1]) or _MADE_UP_ACCOUNT().search(record))
