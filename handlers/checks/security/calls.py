"""Finds where code uses the network."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

from ...base.pattern import has_any, lazy
from ..document import Document, Syntax
from .code import Code, Statement

_IMPORTS_AND_CLIENTS = (
    *("import", "curl", "wget", "sftp", "socat", "netcat", r"scp(?![\w(])"),
    r"nc(?<!\wnc)(?:at|\b)",
)
# Whatever the patterns below match has one of these, in lower case.
_WORDS = (
    *("curl", "wget", "nc", "netcat", "socat", "scp", "ftp", "http", "fetch", "request", "url"),
    *("socket", "axios", "got.", "ky.", "superagent", "session", "poolmanager", "opener", "smtp"),
    *("connect", "sendbeacon", "iwr", "irm", "invoke-", "bitstransfer", "send-mail", "/dev/"),
    *("webclient", "load"),
)
_NETWORK_IMPORT = lazy(
    r"(?m)requests|http|urllib(?!\.parse\b)(?! import parse$)|websocket|smtplib|ftplib|"
    r"import \*|import [^\n]{1,200}\\$|"
    r"(?:__import__|import_module)\((?![\"']\w{1,40}[\"'])"
)
_VERB = r"(?:get|post|put|patch|delete|head|request|stream)"
_LIBRARY = lazy(
    rf"\b(?:(?:requests|httpx|axios|got|ky|superagent|aiohttp)\.{_VERB}|requests\.[Ss]ession|"
    r"httpx\.(?:Async)?Client|ClientSession|urlopen|urlretrieve|PoolManager|build_opener|"
    r"HTTPS?Connection|create_connection|socket\.socket|smtplib\.SMTP\w{0,4}|ftplib\.FTP\w{0,4}|"
    r"websockets?\.connect|https?\.(?:get|request|Get|Post|NewRequest)|axios(?:\.create)?|"
    r"net\.(?:connect|createConnection)|new (?:WebSocket|XMLHttpRequest)|sendBeacon|curl_exec|"
    r"Net::HTTP\.\w{1,12}|(?<![.\w])(?<!def )(?<!function )fetch|(?:window|globalThis)\.fetch|"
    r"require\(\"[ ]{5,11}\)\.request) ?\("
)
_PROGRAMS = r"(?:curl|wget|nc|ncat|netcat|socat|scp|sftp)(?:\.exe)?"
_COMMAND = lazy(
    r"(?im)(?:^|[|;&(`!=]|\{(?<!\$\{)|"
    r"\b(?:then|do|if|else|sudo|exec|xargs|nohup|while|until|timeout \d{1,4})"
    rf" |^\$ )[ \t]{{0,40}}+(?:/usr/bin/)?(?P<call>{_PROGRAMS}(?= [^=])|"
    r"rsync(?= [^\n]{0,200}\w:)|"
    r"iwr\b|irm\b|invoke-(?:webrequest|restmethod)|start-bitstransfer|send-mailmessage)|"
    r"/dev/(?:tcp|udp)/|net\.webclient|\.(?:download|upload)(?:string|file|data)\("
)
_SPAWN = lazy(r"\b(?:subprocess\.\w{1,16}|system|[pP]open|(?:exec|spawn)\w{0,8}|run) ?\(")
_SPAWNED = lazy(rf"(?:[\"'`]|[|;&] ?){_PROGRAMS}[\"' ]")

Span = tuple[int, int]


class NetworkCode(NamedTuple):
    code: Code
    calls: dict[Statement, Span]  # where in the statement the network is used


_parsed: WeakKeyDictionary[Document, NetworkCode | None] = WeakKeyDictionary()


def network_script(document: Document) -> NetworkCode | None:
    if not document.syntax:
        return None
    if document not in _parsed:
        is_worth = not document.name.endswith(".py") or _may_connect(document)
        _parsed[document] = network_code(document.text, document.syntax) if is_worth else None
    return _parsed[document]


def _may_connect(python: Document) -> bool:
    """Returns whether the script imports or starts a client. Most do not, and need no parsing."""
    lines = "\n".join(line.text for line in python.lines_with(_IMPORTS_AND_CLIENTS))
    if "socket" in lines and has_any(python.text, ("socket(", "create_connection")):
        return True
    return bool(_NETWORK_IMPORT().search(lines) or _SPAWNED().search(lines))


def network_code(text: str, syntax: Syntax) -> NetworkCode | None:
    code = Code(text, syntax)
    calls = {
        statement: span
        for statement in code.statements_with(_WORDS)
        if (span := _network_call(code, statement))
    }
    return NetworkCode(code, calls) if calls else None


def _network_call(code: Code, statement: Statement) -> Span | None:
    if code.is_shell and (match := _COMMAND().search(statement.bare)):
        return match.span("call") if match["call"] else match.span()
    if "(" not in statement.bare:
        return None
    if match := _LIBRARY().search(statement.bare):
        return match.start(), match.end() - 1
    if (match := _SPAWNED().search(statement.text)) and _SPAWN().search(statement.bare):
        return match.span()
    return None
