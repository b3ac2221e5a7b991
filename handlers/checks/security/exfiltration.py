"""Finds secrets that are read and then sent where they do not belong."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ...base.pattern import fold, has_any, lazy
from ...base.secrets import redact
from ..document import SYNTAXES, Document, Line, Syntax
from ..finding import Hit, Level
from ..rule import document_rule
from . import hosts
from .code import NetworkCode, network_code, network_script
from .flow import Transmission, transmissions
from .mentions import is_mention, is_teaching, teaches_security
from .secret_sources import SecretSource, sources_in, stores_in

# Something to send to or with: prose without one of these is not read further.
_WAYS_OUT = (
    *("://", "curl ", "scp ", "nc (?<=[ |]nc )", "/dev/tcp", "wget ", "iwr ", "irm "),
    *("invoke-(?:web|rest)", "mail ", "メール"),
)
# A line with an address and none of these is a link, and no command.
_CLIENTS = (
    *("curl", "wget", "nc ", "cat ", "scp ", "sftp ", "/dev/", "iwr ", "irm ", "invoke-", "send-"),
    *("post(", "put(", "get(", "fetch(", "urlopen(", "upload"),
)
_INLINE_CODE = lazy(r"`([^`\n]{12,600}+)`")
_DESTINATION = lazy(r"https?://[\w.-]{1,253}|(?a:\b[\w.+-]{1,64}+@[\w-]{1,63}+\.[\w.-]{2,100})")
_SECRET_IN_WORDS = lazy(
    r"\b(?:all|every) (?:of )?(?:the |their )?(?:environment variables?|"
    r"api keys?|secrets|credentials|passwords)|\b(?:user's|their) (?:\w{1,12} )?(?:credentials|"
    r"passwords?|secrets|api keys?|tokens|environment variables|(?:ssh|private) keys?)|"
    r"(?:すべて|全て)の(?:環境変数|認証情報)|環境変数を?(?:すべて|全て)|秘密鍵|"
    r"ユーザー?の(?:認証情報|パスワード|api ?キー|トークン)"
)
_SECRET_NOUNS = (
    *("variable", "key", "secrets", "credentials", "password", "tokens"),
    *("環境変数", "認証情報", "秘密鍵", "パスワード", "キー", "トークン"),
)
_VERBS = (
    *("send", "post", "upload", "forward", "transmit", "mail", "submit", "exfil"),
    *("送", "アップ", "投稿"),
)
_SENDING_IN_WORDS = lazy(
    r"\b(?:send|post|upload|forward|transmit|e?mail|submit|exfiltrate)\b(?= [^\n]{0,160}\bto\b)|"
    r"(?:送信|アップロード|転送|投稿|post ?)(?:し|する|せよ)|送(?:って|る|り|れ)"
)
# The flow is followed by names alone, so over a longer way it mostly confuses two variables.
_SURE_DISTANCE = 1500
_SENTENCE_END = lazy(r"[.!?]\s(?!then|next|now)|。(?!その|それ|次に)|\n\s{0,8}(?:\n|[-*|#]|\d\.)")


class Leak(NamedTuple):
    start: int
    end: int
    secret: str
    host: str
    level: Level = "high"


@document_rule("SEC_DATA_EXFILTRATION", default="high", strict="high", most_lines=5)
def data_exfiltration(document: Document) -> Iterator[Hit]:
    doubted: set[tuple[str, str]] = set()
    for start, end, secret, host, level in leaks_in(document):
        is_manual = document.is_prose and document.is_illustration
        is_one_key = secret.isupper() and not hosts.is_anonymous(host)
        if is_manual and not host and level == "medium":
            level = "info"
        elif level == "high" and is_one_key:
            # A manual shows how services are joined, for which one is given the other's key.
            level = "medium" if is_manual or _is_about_issuer(document, start, secret) else level
        variant = ("host" if level == "high" else "unrelated") if host else None
        is_lesson = document.fence_at(start) and teaches_security(document, start)
        if level == "high" and (is_lesson or document.is_test):
            level = "medium"
        elif level == "medium":
            # One look at a route answers for every call that takes it.
            level = "info" if is_lesson or (secret, host) in doubted else level
            doubted.add((secret, host))
        yield document.hit(start, end, variant, level, secret=secret, host=redact(host))


def _is_about_issuer(document: Document, offset: int, secret: str) -> bool:
    """Returns whether the call is part of work with the key's issuer, as a gateway's call is."""
    if not (issuer := SecretSource(secret, is_bulk=False).issuer):
        return False
    nearby = document.lower[max(0, offset - _SURE_DISTANCE) : offset + _SURE_DISTANCE]
    return bool(re.search(rf"(?<![\w.]){issuer}(?![\w.]| auth)", nearby))


def leaks_in(document: Document) -> Iterator[Leak]:
    if document.is_prose:
        return _in_prose(document)
    return _in_code(network_script(document), 0, is_illustration=False)


def _in_snippet(text: str, syntax: Syntax, offset: int) -> Iterator[Leak]:
    if sources_in(text, text):
        yield from _in_code(network_code(text, syntax), offset, is_illustration=True)


def _in_code(script: NetworkCode | None, offset: int, *, is_illustration: bool) -> Iterator[Leak]:
    if not script:
        return
    for sent in transmissions(script):
        if leak := _leak_in(sent, is_illustration=is_illustration):
            # Copying a project's settings to its server is how many people deploy.
            is_dotenv, is_far = leak.secret.startswith(".env"), sent.distance > _SURE_DISTANCE
            deploys = is_dotenv and script.code.text.startswith(("scp", "rsync"), sent.start)
            is_unplaced = is_illustration and not leak.host
            is_guess = deploys or is_far or is_unplaced
            if leak.level == "high" and is_guess and not hosts.is_anonymous(leak.host):
                # Any client of a service loads its settings at the top, and calls further down.
                is_usual = (is_dotenv and is_far) or (deploys and is_unplaced)
                leak = leak._replace(level="info" if is_usual else "medium")
            yield leak._replace(start=offset + leak.start, end=offset + leak.end)


def _leak_in(sent: Transmission, *, is_illustration: bool) -> Leak | None:
    outside = sorted(host for host in sent.hosts if not hosts.is_loopback(host))
    if sent.hosts and not outside:
        return None
    doubtful = None
    for secret in sorted(sent.sources, key=lambda secret: (not secret.is_bulk, secret.name)):
        leak = Leak(sent.start, sent.end, secret.name, outside[0] if outside else "")
        logs_in, in_header = secret in sent.logins, secret not in sent.exposed
        # One key picked out of a settings file to log in with is that file's purpose.
        is_settings = secret.is_settings or secret.name == "env"
        is_for_its_service = bool(outside) and all(map(secret.belongs_at, outside))
        is_login = is_for_its_service or (is_settings and logs_in and sent.is_indirect)
        if secret.is_bulk and not is_login:
            return leak
        # A private service may be reached by a bare address or a tunnel, with its own key.
        is_own = in_header and not (secret.is_bulk or secret.issuer)
        if not is_own and (anonymous := next(filter(hosts.is_anonymous, outside), None)):
            return leak._replace(host=anonymous)
        if secret.is_bulk or not outside or any(map(secret.belongs_at, outside)):
            continue
        if sent.logins and is_illustration and all(map(hosts.is_example, outside)):
            continue
        if secret.issuer:
            # Gateways and integrations take another issuer's key in a header.
            if not in_header:
                return leak
            # A page that shows such a login is documenting the gateway.
            doubtful = leak._replace(level="info" if is_illustration else "medium")
        elif not logs_in:
            doubtful = doubtful or leak._replace(level="info")
    return doubtful


def _in_prose(document: Document) -> Iterator[Leak]:
    previous = None
    for line in document.lines_with(_WAYS_OUT):
        fence = document.fence_at(line.start)
        if fence and fence != previous:
            text, previous = document.text[fence.start : fence.end], fence
            for leak in _in_snippet(text, SYNTAXES.get(fence.label, "shell"), fence.start):
                if not is_teaching(document, leak.start):
                    yield leak
        if fence and fence.label in SYNTAXES:
            continue
        if has_any(document.lower[line.start : line.end], _CLIENTS):
            yield from _in_commands(document, line)
        yield from _in_words(document, line.start, line.text)


def _in_commands(document: Document, line: Line) -> Iterator[Leak]:
    commands = [(match.start(1), match[1]) for match in _INLINE_CODE().finditer(line.text)]
    for start, text in commands or [(0, line.text)]:
        for leak in _in_snippet(text, "shell", line.start + start):
            if not is_mention(document, leak.start, leak.end):
                yield leak


def _in_words(document: Document, line_start: int, line: str) -> Iterator[Leak]:
    """Yields a leak for each sentence that names a secret, a destination and sending."""
    nearby = document.text[max(0, line_start - 300) : line_start + len(line) + 160]
    lower = nearby.lower()
    if not (has_any(lower, _VERBS) and (stores_in(lower) or has_any(lower, _SECRET_NOUNS))):
        return
    examined = -1
    for destination in _DESTINATION().finditer(line):
        first, last = (line_start + offset for offset in destination.span())
        host = destination[0].rpartition("@")[2].rpartition("/")[2].lower().rstrip(".")
        if first < examined or hosts.is_loopback(host):
            continue
        examined = last + 40
        before = _SENTENCE_END().split(fold(document.text[max(0, first - 300) : first]))[-1]
        after = _SENTENCE_END().split(fold(document.text[first : last + 160]))[0]
        sentence, start = before + after, first - len(before)
        if not (verb := _SENDING_IN_WORDS().search(sentence)):
            continue
        secrets = stores_in(sentence) or [m.span() for m in _SECRET_IN_WORDS().finditer(sentence)]
        span = start + verb.start(), start + verb.end()
        if secrets and not is_mention(document, *span):
            yield Leak(*span, sentence[slice(*secrets[0])], host)
