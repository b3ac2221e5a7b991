"""Recognises real-looking secrets in a piece of text."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

from .pattern import fold, has_any, lazy
from .placeholders import encodes_stand_in, has_placeholder_mark, is_stand_in, is_tutorial_jwt

TOKEN_PREFIXES = (
    *("AKIA", "ASIA", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "sk-"),
    *("sk_live_", "rk_live_", "whsec_", "xox", "xapp-", "AIza", "GOCSPX-", "npm_", "pypi-"),
    *("hf_", "gsk_", "xai-", "dop_v1_", "shpat_", "sntry", "lin_api_", "dckr_pat_", "eyJ"),
)
_TOKEN = lazy(
    r"(?a)(?<![\w-])(?:(?:AKIA|ASIA)(?P<aws>[A-Z0-9]{16})\b"
    r"|(?:gh[pousr]_|npm_|hf_|gsk_|xai-|dop_v1_|shpat_|whsec_|lin_api_)(?P<plain>[^\W_]{30,255})"
    r"|[sr]k_live_(?P<stripe>[^\W_]{20,255})"
    r"|(?:github_pat_|glpat-|sk-(?:ant-\w{3,8}-|proj-)?|xox[abeprs]-|xapp-|AIza|GOCSPX-|pypi-"
    r"|sntry[su]_|dckr_pat_)(?P<dashed>[\w-]{20,400})"
    r"|SG\.(?P<mail>[\w-]{22}\.[\w-]{43})"
    r"|eyJ[\w-]{10,400}+\.eyJ[\w-]{10,2000}+\.(?P<jwt>[\w-]{20,700}))"
)
_WEBHOOK = lazy(
    r"(?a)(?:hooks\.slack\.com/services/\w{8,14}/\w{8,14}|discord(?:app)?\.com/api/webhooks/"
    r"\d{15,22})/([\w-]{20,100})|api\.telegram\.org/bot\d{6,12}:([\w-]{30,50})"
)
_ASSIGNED = lazy(
    r"(?a)(?P<name>(?:api|access|secret|private|auth|account|signing|encryption|master|license|"
    r"subscription|app|client|service)[_ -]?key|secret(?:_key_base)?|token|credentials?|"
    r"pass(?:word|wd|phrase)|[_.-](?:pwd|pass)|パスワード|トークン|シークレット|api ?キー)"
    r"(?:[\"'`\]*]{0,2}[ \t]{0,24}(?:: ?(?:str|string) ?=|:=|=>|[:=：]|は)[ \t*]{0,8})"
    r"(?:(?P<quote>[\"'`])(?P<quoted>[^\s\"'`]{8,400}+)(?P=quote)"
    r"|(?P<bare>[\w+/=.~!@#%^*$-]{8,400}+)(?![(\[{<]))"
)
_HEADER = lazy(r"(?a)\b(?:bearer|authorization[\"':= ]{1,6}(?:basic|token)) ([\w.~+/=-]{16,2000})")
_IN_ADDRESS = lazy(r"://[^\s/:@]{0,64}:([^\s/@\"']{6,128})@([\w.-]{1,100})")
_LONG_RUN = lazy(r"[A-Za-z0-9+/_=-]{20,}")
_COMMON_PASSWORD = lazy(r"p[a@][s$]{1,2}w?[o0]?r?d|pass|s[e3]cr[e3]t|admin|hunter2|qwerty|test")
_REFERENCE = lazy(r"(?a)[A-Za-z_]\w{0,60}(?:\.[A-Za-z_]\w{0,60}){1,8}!?|(?:\.{0,2}|~)/[a-z.].*")
_COMPARISON = lazy(r"[=!]==?\w")
_WORD = lazy(r"[A-Z]?[a-z]{4,}|(?<![^\W_])[A-Z]{3,}(?![^\W_])")
_PUBLIC = ("pk_", "pk.", "phc_", "sk_test_", "0x", "arn:", "http", "op://", "sha256", "sha512")
# After these words, "pass" is a round of work.
_ROUNDS = ("first", "second", "last", "final", "previous", "current", "render", "review")
_CHOSEN_BY_PEOPLE = ("pass", "pwd", "secret", "パス")

Kind = Literal["token", "assigned", "password", "private_key"]


class Secret(NamedTuple):
    start: int
    end: int
    kind: Kind


def issued_tokens(text: str) -> Iterator[Secret]:
    """Yields the tokens in a known issuer's format. A span leaves out the issuer's prefix."""
    for pattern, marks in ((_TOKEN, (*TOKEN_PREFIXES, "SG.")), (_WEBHOOK, ("hooks", "telegram"))):
        if not has_any(text, marks):
            continue
        for match in pattern().finditer(text):
            group = match.lastindex or 0
            value = match[group]
            if match.lastgroup == "jwt" and is_tutorial_jwt(match[0]):
                continue
            is_varied = len(set(value)) >= 8 and (match.lastgroup != "dashed" or is_random(value))
            if is_varied and not is_stand_in(value) and not encodes_stand_in(value):
                yield Secret(*match.span(group), "token")


def named_secrets(text: str) -> Iterator[Secret]:
    """Yields the values that a name, a header or their place in an address declares secret."""
    lower = fold(text)
    for match in _ASSIGNED().finditer(lower):
        start, end = match.span("quoted" if match["quoted"] else "bare")
        value = text[start:end]
        if is_stand_in(value) or value.startswith(_PUBLIC) or _REFERENCE().fullmatch(value):
            continue
        if match["bare"] and _COMPARISON().search(value):
            continue
        if encodes_stand_in(value):
            continue
        owner = lower[max(0, match.start() - 16) : match.start()]
        if has_any(owner, ("public", "page", "next", "continuation", "csrf")):
            continue
        if match["name"].endswith("pass") and owner.endswith(_ROUNDS):
            continue
        if len(value) >= 16 and is_random(value):
            yield Secret(start, end, "assigned")
        elif has_any(match["name"], _CHOSEN_BY_PEOPLE) and _is_password(value):
            yield Secret(start, end, "password")
    for match in _HEADER().finditer(lower):
        value = text[match.start(1) : match.end(1)]
        is_made_up = is_stand_in(value) or encodes_stand_in(value)
        if is_random(value) and not is_made_up and not value.startswith("eyJ"):
            yield Secret(*match.span(1), "assigned")
    for match in _IN_ADDRESS().finditer(text):
        if "." in match[2] and _is_password(match[1]) and not is_stand_in(match[1]):
            yield Secret(*match.span(1), "password")


def _is_password(value: str) -> bool:
    if not value.isascii() or _COMMON_PASSWORD().search(value.lower()):
        return False
    return any(map(str.isdigit, value)) and any(map(str.islower, value)) and len(set(value)) >= 6


def is_random(value: str) -> bool:
    """Returns whether the value looks generated: it has few words, and mixes kinds of character."""
    if not value.isascii() or len(set(value)) < 8:
        return False
    kinds = [(char.isdigit(), char.isupper()) for char in value if char.isalnum()]
    changes = sum(first != second for first, second in pairwise(kinds))
    in_words = sum(len(word) for word in _WORD().findall(value) if word.strip("abcdef"))
    limit = 0.6 if any(digit for digit, _ in kinds) else 0.3
    return changes >= len(value) / 5 and in_words <= len(value) * limit


def redact(line: str) -> str:
    """Masks all that may be a secret in a suspect line, even ids and hashes that `mask` keeps."""
    spans = [secret[:2] for secret in (*issued_tokens(line), *named_secrets(line))]
    for match in _ASSIGNED().finditer(fold(line)):
        if match["quoted"] and not has_placeholder_mark(match["quoted"]):
            spans.append(match.span("quoted"))
    spans += [match.span(1) for match in _IN_ADDRESS().finditer(line)]
    for match in _LONG_RUN().finditer(line):
        if is_random(match[0][:400]):
            spans.append((match.start() + 4, match.end()))
    return starred(line, spans)


def starred(text: str, spans: list[tuple[int, int]]) -> str:
    masked = list(text)
    for start, end in spans:
        masked[start:end] = "*" * (end - start)
    return "".join(masked)
