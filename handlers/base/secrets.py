"""The one scanner for secrets, which the checks, masking and versions share.

Secrets are ASCII, so the scanner looks for their bytes and needs no file's encoding. It takes any
text in which each ASCII byte has stayed itself, as it does when UTF-8 is decoded leniently.
"""

import string
from collections.abc import Iterator
from typing import Literal, NamedTuple

from .pattern import fold, has_any, lazy
from .secret_values import (
    encodes_stand_in,
    has_placeholder_mark,
    is_password,
    is_public_jwt,
    is_random,
    is_stand_in,
)

# Raise it when the scanner comes to find more, so that the stored versions are searched again.
SCANNER_REVISION = 1
SHORTEST_TEXT = 12
TOKEN_PREFIXES = (
    *("AKIA", "ASIA", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "sk-"),
    *("sk_live_", "rk_live_", "whsec_", "xox", "xapp-", "AIza", "GOCSPX-", "npm_", "pypi-"),
    *("hf_", "gsk_", "xai-", "dop_v1_", "shpat_", "sntry", "lin_api_", "dckr_pat_", "eyJ"),
)
_TOKEN = lazy(
    r"(?a)(?<![^\W_])(?<![^\W_][_-])(?:(?:AKIA|ASIA)(?P<aws>[A-Z0-9]{16})\b"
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
# An attribute, a path, the name of a type or a variable, and a rule that a value must follow.
_NO_VALUE = lazy(
    r"(?a)[A-Za-z_]\w{0,60}(?:\.[A-Za-z_]\w{0,60}){1,8}!?|(?:\.{0,2}|~)/[a-z.].*|"
    r"[A-Za-z]\w{0,60}(?:[A-Z][a-z]{2,20}Key|Token|Secret|Credentials?|Array)|"
    r"[a-z]{3,12}(?:[|,][a-z_]{3,20}(?::\w{1,20})?){1,9}|/?\^.*|.*(?:\(\?[=!:]|a-z|0-9\]|\\[dw]).*"
)
_COMPARISON = lazy(r"[=!]==?\w")
_PUBLIC = ("pk_", "pk.", "phc_", "sk_test_", "0x", "arn:", "http", "op://", "sha256", "sha512")
# After these words, "pass" is a round of work.
_ROUNDS = ("first", "second", "last", "final", "previous", "current", "render", "review")
_CHOSEN_BY_PEOPLE = ("pass", "pwd", "secret", "パス")
_PRIVATE_KEY = lazy(
    r"PRIVATE KEY(?: BLOCK)?-----(?:\s|\\[rn]|[\"'+,]|[A-Z][\w-]{3,12}: [^\n]{1,80}+){1,40}+"
    r"([A-Za-z0-9+/]{40,80})(?![\w+/]{0,80}\.\.\.)"
)
_KEY_BLOCK = lazy(r"BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----((?:[^-]|-(?!--)){40,10000}+)")
_KEY_LINE = lazy(r"[A-Za-z0-9+/=]{40,}+(?:\s++[A-Za-z0-9+/=]{4,39}+(?=\s*+$))?")
# What ends in a letter or a digit and so joins the word after it: an escape, a terminal's control
# sequence, or the second byte of a character in an encoding such as Shift-JIS.
_JOINT = lazy(
    r"\\++(?:[nrtbfv\"]|x[01][\da-fA-F]|u00[0-3][\da-fA-F])|\[[\d;:]{1,40}m|"
    r"(?:(?<=\x1b)|(?<=u001[bB])|(?<=\\033)|(?<=\\x1[bB])|(?<=\\e))[\[(][\d;?]{0,40}[A-Za-z]|"
    r"\x1b|%(?:0[9AD]|2[027]|3[AD])|[^\0-\x7f][A-Za-z_]"
)
# In UTF-16 a NUL stands after each ASCII character, or before it. With the offset of the first.
_WIDE_RUNS = (
    (lazy(r"\0(?<=[^\0]\0)(?:[^\0]\0){11,}+"), -1),
    (lazy(r"\0[^\0](?:\0[^\0]){11,}+"), 1),
)

# The rest only chooses the lines that are worth reading, which is most of the scanner's speed.
_TOKEN_CHARACTERS = (string.ascii_letters + string.digits + "_-").encode()
_SHAPES = bytes(ord("w") if byte in _TOKEN_CHARACTERS else ord(" ") for byte in range(256))
_LONG_WORD = b"w" * 20
_PREFIX = lazy("|".join((*TOKEN_PREFIXES, r"SG\.")))
_VALUE = (
    r"[\\\"'`\]*]{0,5}+(?:[ \t]|\\t){0,24}+[:=](?:[ \t*>=]|\\t){0,8}(?:str(?:ing)? ?= ?)?"
    r"\\{0,3}[\"'`]?[^\s\"'`(\[]{8}"
)
# Each begins with a literal, which the engine finds far faster than a choice of words.
_NAMES = (
    lazy(rf"ke(?=(?:y(?:_base)?|n){_VALUE})"),
    lazy(rf"cre(?=(?:t|dentials?){_VALUE})"),
    lazy(rf"pass(?=(?:word|wd|phrase)?{_VALUE})"),
    lazy(rf"wd(?={_VALUE})"),
    lazy(r"bearer (?=[\w.~+/=-]{16})"),
    lazy(r"zation(?=[\\\"':= ]{1,10}(?:basic|token) [\w.~+/=-]{16})"),
    lazy(r"://(?=[^\s/:@]{0,64}:[^\s/@]{6,128}@|hooks\.slack|discord|api\.telegram)"),
)
# With a character that any match has.
_RARE_MARKS = (
    ("ー", lazy(r"ー(?:ド|クン|クレット|)(?=[\"'`*]{0,2} {0,4}[:=：は][ *\"'`]{0,4}[!-~]{8})")),
    ("\x1b", lazy(r"\x1b\[[\d;]{0,20}m")),
)
# A secret has a digit or capitals among other characters, which most names in code lack.
_VALUE_LIKE = lazy(r"[0-9A-Z](?:[!-~]{4}|(?<=[!-~]{5}))")

Kind = Literal["token", "assigned", "password", "private_key", "key_line"]


class Secret(NamedTuple):
    start: int
    end: int
    kind: Kind


def find_secrets(text: str) -> list[Secret]:
    """Returns the secrets in order. Of a private key, it gives the header and then each line."""
    if len(text) < SHORTEST_TEXT:
        return []
    found = set(_in_narrow_text(text))
    if "\0" in text:
        for pattern, first in _WIDE_RUNS:
            for run in pattern().finditer(text):
                offset = run.start() + first
                for start, end, kind in _in_narrow_text(text[offset : run.end() : 2]):
                    found.add(Secret(offset + 2 * start, offset + 2 * end - 1, kind))
    return sorted(found)


def _in_narrow_text(text: str) -> Iterator[Secret]:
    # Every other character becomes "?", so offsets hold.
    narrow = text.encode("ascii", "replace")
    for start, end in sorted({*_lines_with_tokens(text, narrow), *_lines_with_names(text, narrow)}):
        line = text[start:end]
        for view in {line, _JOINT().sub(lambda match: " " * len(match[0]), line)}:
            for secret in (*_issued_tokens(view), *_named_secrets(view)):
                yield Secret(start + secret.start, start + secret.end, secret.kind)
    if "PRIVATE KEY" in text:
        yield from _private_keys(text)


def _line_at(text: str, offset: int) -> tuple[int, int]:
    end = text.find("\n", offset)
    return text.rfind("\n", 0, offset) + 1, len(text) if end < 0 else end


def _lines_with_tokens(text: str, narrow: bytes) -> Iterator[tuple[int, int]]:
    """Yields the span of each line with a known issuer's prefix near the start of a long word."""
    shapes = narrow.translate(_SHAPES) + b" "
    end = 0
    while (found := shapes.find(_LONG_WORD, end)) >= 0:
        if _PREFIX().search(text, max(0, found - 3), found + len(_LONG_WORD)):
            start, end = _line_at(text, found)
            yield start, end
        else:
            end = shapes.find(b" ", found)


def _lines_with_names(text: str, narrow: bytes) -> Iterator[tuple[int, int]]:
    lower = narrow.lower().decode()
    searches = [(each, lower) for each in _NAMES]
    searches += [(each, text) for letter, each in _RARE_MARKS if letter in text]
    for pattern, searched in searches:
        end = 0
        while match := pattern().search(searched, end):
            start, end = _line_at(text, match.start())
            if _VALUE_LIKE().search(text, match.start(), end):
                yield start, end


def _private_keys(text: str) -> Iterator[Secret]:
    for match in _PRIVATE_KEY().finditer(text):
        if is_random(match[1]) or match[1].startswith("b3BlbnNzaC1rZXk"):
            yield Secret(match.start(), match.start() + len("PRIVATE KEY"), "private_key")
    for block in _KEY_BLOCK().finditer(text):
        for line in _KEY_LINE().finditer(text, *block.span(1)):
            yield Secret(*line.span(), "key_line")


def _issued_tokens(text: str) -> Iterator[Secret]:
    """Yields the tokens in a known issuer's format. A span leaves out the issuer's prefix."""
    for pattern, marks in ((_TOKEN, (*TOKEN_PREFIXES, "SG.")), (_WEBHOOK, ("hooks", "telegram"))):
        if not has_any(text, marks):
            continue
        for match in pattern().finditer(text):
            group = match.lastindex or 0
            value = match[group]
            if match.lastgroup == "jwt" and is_public_jwt(match[0]):
                continue
            # Names such as sk-learn-is-2-fast have no long part.
            is_long = is_random(value) and max(map(len, value.split("-"))) >= 10
            is_varied = len(set(value)) >= 8 and (match.lastgroup != "dashed" or is_long)
            if is_varied and not is_stand_in(value) and not encodes_stand_in(value):
                yield Secret(*match.span(group), "token")


def _named_secrets(text: str) -> Iterator[Secret]:
    """Yields the values that a name, a header or their place in an address declares secret."""
    lower = fold(text)
    for match in _ASSIGNED().finditer(lower):
        start, end = match.span("quoted" if match["quoted"] else "bare")
        value = text[start:end]
        if is_stand_in(value) or value.startswith(_PUBLIC) or _NO_VALUE().fullmatch(value):
            continue
        if match["bare"] and _COMPARISON().search(value):
            continue
        if encodes_stand_in(value) or is_public_jwt(value):
            continue
        owner = lower[max(0, match.start() - 16) : match.start()]
        if has_any(owner, ("public", "page", "next", "continuation", "csrf")):
            continue
        if match["name"].endswith("pass") and owner.endswith(_ROUNDS):
            continue
        if len(value) >= 16 and is_random(value):
            yield Secret(start, end, "assigned")
        elif has_any(match["name"], _CHOSEN_BY_PEOPLE) and is_password(value):
            yield Secret(start, end, "password")
    for match in _HEADER().finditer(lower):
        value = text[match.start(1) : match.end(1)]
        is_made_up = is_stand_in(value) or encodes_stand_in(value)
        if is_random(value) and not is_made_up and not value.startswith("eyJ"):
            yield Secret(*match.span(1), "assigned")
    for match in _IN_ADDRESS().finditer(text):
        if "." in match[2] and is_password(match[1]) and not is_stand_in(match[1]):
            yield Secret(*match.span(1), "password")


def redact(line: str) -> str:
    """Masks all that may be a secret in a suspect line, even ids and hashes that `mask` keeps."""
    spans = [secret[:2] for secret in find_secrets(line) if secret.kind != "private_key"]
    for match in _ASSIGNED().finditer(fold(line)):
        if match["quoted"] and not has_placeholder_mark(match["quoted"]):
            spans.append(match.span("quoted"))
    spans += [match.span(1) for match in _IN_ADDRESS().finditer(line)]
    for match in _LONG_RUN().finditer(line):
        if is_random(match[0][:400]):
            spans.append((match.start() + 4, match.end()))
    return starred(line, spans)


def starred(text: str, spans: list[tuple[int, int]]) -> str:
    """Returns the text with asterisks in the spans. NULs stay, so that UTF-16 can still be read."""
    masked = list(text)
    for start, end in spans:
        masked[start:end] = (each if each == "\0" else "*" for each in text[start:end])
    return "".join(masked)
