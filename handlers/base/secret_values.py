"""Tells a value that looks like a real secret from a placeholder or a published sample."""

from base64 import b32decode, b64decode
from itertools import pairwise

from .pattern import lazy

_STAND_IN = lazy(
    r"example|sample|placeholder|dummy|fake|mock|your|change.?(?:me|this|it)|replace|redacted|"
    r"insert|xxxx|\*\*\*|\.\.\.|…|123456|abcdefg|abc123|a1b2c3|1a2b3c|0{8}|deadbeef|not.?real|"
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
    "JBSWY3DPEHPK",  # one-time passwords
    *("550e8400", "123e4567", "f47ac10b"),  # UUIDs
    *("Eby8vdM02xNO", "C2y6yDjf5/R+"),  # Azure's emulators
    "IOSFO",  # AWS
    "AAAAAAAAAAAAAAAAAAAAANRILg",  # X's web client
    "SflKxwRJSMeK",  # jwt.io
    "16C7e42F292c",  # GitHub
    "4eC39HqLyjWD",  # Stripe
    "AAHdqTcvCH1v",  # Telegram
    "MfKQ9r8GKYqr",  # Svix
    "6LeIxAcTAAAA",  # reCAPTCHA
    "ac0974bec39a",  # Hardhat
)
_PUBLIC_CLAIM = lazy(
    r'"sub": ?"1234567890"|"name": ?"J(?:ohn|ane) Doe"|"iss": ?"supabase-demo"|'
    r'"role": ?"anon"'
)
_PLAIN_WORDS = lazy(r"(?:[A-Za-z][a-z]{0,15}+[ _-]){1,12}+[a-z]{0,16}+\d{0,6}")
_BASE32 = lazy(r"[A-Z2-7]{16,}=*")
_WORDS = lazy(r"(?:[A-Z]?[a-z]++[ ,!_-]*+)++[A-Z]?")
_ISSUER_PREFIX = lazy(r"^[a-z]{2,8}_")
_LONGEST_PHRASE = 80
_COMMON_PASSWORD = lazy(r"p[a@][s$]{1,2}w?[o0]?r?d|pass|s[e3]cr[e3]t|admin|hunter2|qwerty|test")
_WORD = lazy(r"[A-Z]?[a-z]{4,}|(?<![^\W_])[A-Z]{3,}(?![^\W_])")


def is_password(value: str) -> bool:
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
    """Returns whether the value encodes a placeholder, or a Basic login with one."""
    if _BASE32().fullmatch(value):
        # The seed of a one-time password. Its first ten bytes tell a sample.
        seed = b32decode(value[:16])
        if seed.isascii() and (is_stand_in(seed.decode()) or _WORDS().fullmatch(seed.decode())):
            return True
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


def is_public_jwt(token: str) -> bool:
    """Returns whether the token is from a tutorial, or is meant for every visitor's browser."""
    return bool(_PUBLIC_CLAIM().search(_decoded(token.partition(".")[2].partition(".")[0])))


def _decoded(value: str) -> str:
    try:
        return b64decode(value + "==", altchars=b"-_").decode()
    except ValueError:
        return ""
