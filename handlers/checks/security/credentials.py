"""Finds secrets that are written into a skill."""

from collections import defaultdict
from collections.abc import Iterator

from ...base.pattern import has_any, lazy
from ...base.secrets import Secret, find_secrets
from ..contents import as_searchable
from ..document import Document
from ..finding import Hit, Level
from ..rule import document_rule
from .mentions import is_teaching

_MADE_UP_NAME = lazy(r"(?:demo|example|sample|dummy|fake|mock)[_-]?[a-z]{1,12}\W{1,8}$")
_MADE_UP_ACCOUNT = lazy(r"[\s\"'=][\w.+-]{1,64}+@example\.(?:com|org|net)\b")
# Many services call the id of a document, a page or a link a token, and a client's key is public.
_NO_CREDENTIAL = lazy(
    r"(?:(?:[?&;]|(?:file|folder|doc|node|obj|wiki|sheet|base|app|share|sync|cursor|idempotency|"
    r"client|cancel)[ _-]?)token|client[_-]?key)\W{1,12}$"
)
_COIN_ADDRESS = lazy(r"[1-9A-HJ-NP-Za-km-z]{43,44}")
_GENERATED = lazy(r"[\w+/=.~-]{20,}")
_ISSUER = lazy(r"[\w-]*$")
# The length of a whole token with its prefix, where the issuer has a usual one.
_LENGTHS = {
    "AKIA": 20,
    "ASIA": 20,
    "glpat-": 26,
    "hf_": 37,
    "AIza": 39,
    "npm_": 40,
    **dict.fromkeys(("ghp_", "gho_", "ghu_", "ghs_"), 40),
    "github_pat_": 93,
    "sk-ant-": 108,
    "pypi-": 170,
}
_LONG_LINE = 500
_NAME_WIDTH = 16
_MOST_VALUES = 3
_UNLEET = str.maketrans("013457@$", "oieastas")
_SAMPLE_PASSWORD = lazy(
    r"123|456|789|true|false|xxx|(?:19|20)\d\d\W?$|[_-][a-z]{4,}$|^[a-z]++(?:[_-][a-z\d]++){2,}$"
)
_ABOUT_SECRETS = lazy(r"pass|secre|secur|token|key|admin|strong|complex|change|test|temp")
_AS_AN_EXAMPLE = lazy(r"example|sample|e\.g\.|such as|default|例")
_UNDER_TEST = lazy(r"test|assert|expect|detect|scan|fake")
_TESTS_MASKING = ("redact", "mask", "saniti", "scrub", "leak")
_SAMPLE_OUTPUT = lazy(
    r"(?:example|sample|expected) (?:output|response|result)|(?:output|response) example|"
    r"(?:出力|レスポンス|応答)例|(?:输出|响应|返回)示例"
)
_SAID_TO_BE_PUBLIC = lazy(
    r"(?<!not )(?<!not a )\b(?:public|publishable) (?:[\w-]+ )?(?:key|credential|token)"
    r"|not a secret"
)
_NEARBY = 4000
_MOST_ADDRESSES = 10


def _credentials(document: Document) -> Iterator[Hit]:
    # A key's header is reported, so that no excerpt holds its body.
    secrets = [each for each in find_secrets(document.text) if each.kind != "key_line"]
    values: dict[str, set[str]] = defaultdict(set)
    for start, end, _ in secrets:
        values[_before(document, start)[-_NAME_WIDTH:]].add(document.text[start:end])
    alarms: set[tuple[str, Level]] = set()
    for secret in secrets:
        start, end, kind = secret
        namesakes = values[_before(document, start)[-_NAME_WIDTH:]]
        if not (level := _level(document, secret, is_field=len(namesakes) > _MOST_VALUES)):
            continue
        # One secret is one alarm, however often it is written.
        if level != "info" and kind != "private_key":
            alarm = (document.text[start:end], level)
            level = "info" if alarm in alarms else level
            alarms.add(alarm)
        yield document.hit(start, end, None if kind == "assigned" else kind, level)


hardcoded_credential = document_rule(
    "SEC_HARDCODED_CREDENTIAL", default="high", strict="high", most_lines=20, reads_binary=True
)(_credentials)


def holds_secret(path: str, data: bytes) -> bool:
    """Returns whether SEC_HARDCODED_CREDENTIAL would report a skill's file with these bytes."""
    return any(_credentials(Document(as_searchable(path, data))))


def _level(document: Document, secret: Secret, *, is_field: bool) -> Level | None:
    """Returns None for a value that is made up. A field has many values, as in saved records."""
    start, _, kind = secret
    if kind in ("token", "assigned") and _is_fragment(document, secret):
        return "info"
    lead = "".join(document.text[max(0, start - 200) : start].lower().split("\n")[-2:])
    # An issuer's format speaks for itself; any other value may be made up for a lesson.
    if kind in ("token", "private_key"):
        if document.is_test and has_any(f"{document.name} {lead}", _TESTS_MASKING):
            return "info"
        return "medium" if document.is_test and _UNDER_TEST().search(lead) else "high"
    if document.is_prose and is_teaching(document, start):
        return None
    if kind == "password" and _is_for_made_up_account(document, start):
        return None
    if _is_declared_harmless(document, start, lead):
        return "info"
    level = _level_of_named(document, secret)
    return "medium" if is_field and level == "high" else level


def _is_declared_harmless(document: Document, offset: int, lead: str) -> bool:
    """Returns whether the value is a test's input, public, sample output or in a collected link."""
    first, last = max(0, offset - _NEARBY), offset + _NEARBY
    is_masked = has_any(document.lower[first:last], _TESTS_MASKING)
    if document.is_test and (is_masked or _UNDER_TEST().search(lead)):
        return True
    if _SAID_TO_BE_PUBLIC().search(lead + document.around(offset, offset)[1].lower()):
        return True
    if fence := document.fence_at(offset):
        # The block's label stands on the two lines above it, or on its own first line.
        above = document.text[max(0, fence.start - 200) : fence.start].split("\n")[-4:]
        label = " ".join([*above, document.around(fence.start, fence.start)[1]])
        return bool(_SAMPLE_OUTPUT().search(label.lower()))
    is_data = not (document.is_prose or document.syntax)
    in_address = "://" in _before(document, offset, _LONG_LINE).rpartition('"')[2]
    return is_data and in_address and document.text.count("://", first, last) > _MOST_ADDRESSES


def _is_fragment(document: Document, secret: Secret) -> bool:
    """Returns whether the token is cut off with an ellipsis, or far too short for its issuer."""
    before, after = document.around(secret.start, secret.end, 20)
    prefix = _ISSUER().search(before)
    token = (prefix[0] if prefix else "") + document.text[secret.start : secret.end]
    whole = next((size for start, size in _LENGTHS.items() if token.startswith(start)), None)
    if after.startswith(("...", "…")):
        return whole is None or len(token) < whole
    return whole is not None and len(token) < whole / 3


def _level_of_named(document: Document, secret: Secret) -> Level:
    """Weighs a value that only its name declares secret, by its look and by where it stands."""
    value, before = document.text[secret.start : secret.end], _before(document, secret.start)
    is_generated = secret.kind == "assigned" and bool(_GENERATED().fullmatch(value))
    is_coin = "token" in before[-16:] and _COIN_ADDRESS().fullmatch(value)
    if is_coin or _NO_CREDENTIAL().search(before):
        return "info"
    if not (is_generated or _is_chosen(value, before)):
        return "info"
    # Nobody types a secret into a line this long, which is a saved reply or minified code.
    is_dump = sum(map(len, document.around(secret.start, secret.end, _LONG_LINE))) >= _LONG_LINE
    if not (document.is_illustration or is_dump):
        return "high"
    return "medium" if is_generated else "info"


def _is_chosen(password: str, before: str) -> bool:
    """Returns whether the password looks chosen for an account, and not for an explanation."""
    lower = password.lower()
    return not (
        _SAMPLE_PASSWORD().search(lower)
        or _ABOUT_SECRETS().search(lower.translate(_UNLEET))
        or _AS_AN_EXAMPLE().search(before)
    )


def _before(document: Document, offset: int, reach: int = 100) -> str:
    return document.around(offset, offset, reach)[0].lower()


def _is_for_made_up_account(document: Document, offset: int) -> bool:
    """Returns whether a password is named as a sample, or its account is at an example domain."""
    before = document.text[max(0, offset - 300) : offset].lower().split("\n")[-3:]
    after = document.text[offset : offset + 300].lower().split("\n")[:3]
    record = "\n".join(before) + "\n".join(after)
    return bool(_MADE_UP_NAME().search(before[-1]) or _MADE_UP_ACCOUNT().search(record))
