"""Recognises real-looking secrets in a piece of text, and tells them from placeholders."""

from base64 import b64decode
from collections.abc import Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

from .pattern import fold, has_any, lazy

_STAND_IN = lazy(
    r"example|sample|placeholder|dummy|fake|mock|your|change.?(?:me|this|it)|replace|redacted|"
    r"insert|xxxx|\*\*\*|\.\.\.|…|1234567|abcdefg|abc123|a1b2c3|1a2b3c|0{8}|deadbeef|not.?real|"
    r"base64.?(?:enc|key|sec|str)|"
    r"(?<![a-z])(?:test|demo|here|todo)(?![a-z])|(?<![^\W_])(?:foo|my)(?![^\W_])|"
    r"\$[{(]|\{\{|%\(|^[$%<{\[@]|[<>]"
)
_STOCK_PHRASE = lazy(
    r"(?:[\W_]?(?:p[a@][s$]{2}(?:w[o0]?r?d|phrase)?|pwd|s[e3]cr[e3]t|user(?:name)?|admin|root|"
    r"guest|client|api|access|key|token|value|super|secure|strong|top|my|your|some|the|new|old|"
    r"test(?:ing)?|demo|example|sample|dummy|fake|here|foo|bar|baz|hello|world|open|sesame|hunter|"
    r"temp(?:orary)?|welcome|initial|default|"
    r"qwerty|letmein|change(?:me|it)|postgres|wrong|invalid|attempt|abc|xyz|x{3,40}+|1234?5?6?)"
    r"){1,6}\d{0,4}[\W_]?"
)
# How the secrets printed in standards, manuals and local emulators begin.
_PUBLISHED = (
    *("2YotnFZFEjr1", "tGzv3JOkF0XG", "7Fjfp0ZBr1Kt", "gX1fBat3bV", "mF_9.B5f-4.1"),  # OAuth
    *("JBSWY3DPEHPK", "GEZDGNBVGY3T"),  # one-time passwords
    *("550e8400-e29b", "123e4567-e89b", "f47ac10b-58cc"),  # UUIDs
    *("Eby8vdM02xNO", "C2y6yDjf5/R+"),  # Azure's emulators
    "SflKxwRJSMeK",  # jwt.io
    "16C7e42F292c",  # GitHub
    "4eC39HqLyjWD",  # Stripe
    "AAHdqTcvCH1v",  # Telegram
    "MfKQ9r8GKYqr",  # Svix
    "6LeIxAcTAAAA",  # reCAPTCHA
    "ac0974bec39a",  # Hardhat
)
_TUTORIAL_CLAIM = lazy(r'"sub": ?"1234567890"|"name": ?"J(?:ohn|ane) Doe"|"iss": ?"supabase-demo"')
_PLAIN_WORDS = lazy(r"(?:[A-Za-z][a-z]{0,15}+[ _-]){1,12}+[a-z]{0,16}+\d{0,6}")
_ISSUER_PREFIX = lazy(r"^[a-z]{2,8}_")
_LONGEST_PHRASE = 80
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


def is_stand_in(value: str) -> bool:
    return has_placeholder_mark(value) or _is_well_known(value)


def has_placeholder_mark(value: str) -> bool:
    lower = value.lower()
    if _STAND_IN().search(lower):
        return True
    # Made-up keys often count through the alphabet, with digits in between.
    return "abcdefgh" in "".join(filter(str.isalpha, lower))


def _is_well_known(value: str) -> bool:
    if value.startswith(_PUBLISHED) or _ISSUER_PREFIX().sub("", value).startswith(_PUBLISHED):
        return True
    return len(value) <= _LONGEST_PHRASE and bool(_STOCK_PHRASE().fullmatch(value.lower()))


def encodes_stand_in(value: str) -> bool:
    """Returns whether the value is base64 of a placeholder, or of a Basic login with one."""
    text = (_decoded(value) or _decoded(_ISSUER_PREFIX().sub("", value))).strip()
    if _PLAIN_WORDS().fullmatch(text) and has_placeholder_mark(text):
        return True
    user, _, password = text.rpartition(":")
    # Some services take the key as the user's name, with any password or none.
    if not password:
        return is_stand_in(user)
    may_be_key = len(user) >= 16 and "@" not in user and not is_stand_in(user)
    is_slot = password.startswith(("<", "{", "${")) and password.endswith((">", "}"))
    return not may_be_key and (is_slot or _is_well_known(password))


def is_tutorial_jwt(token: str) -> bool:
    return bool(_TUTORIAL_CLAIM().search(_decoded(token.split(".")[1])))


def _decoded(value: str) -> str:
    try:
        return b64decode(value + "==", altchars=b"-_").decode()
    except ValueError:
        return ""
