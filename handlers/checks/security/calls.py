"""Finds where code uses the network."""

import re
from weakref import WeakKeyDictionary

from .code import Code, Statement
from .document import Document
from .pattern import lazy

# Whatever the patterns below match has one of these, or its file does.
CUES = (
    *("curl", "wget", "http", "fetch", "request", "urlopen", "socket", "axios", "invoke-", "smtp"),
    *("ftp", "scp ", "rsync ", "nc ", "/dev/tcp", "webclient", "net.c", "sendbeacon"),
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
    r"(?im)(?:^|[|;&(`{!=]|\b(?:then|do|if|else|sudo|exec|xargs|nohup|while|until|timeout \d{1,4})"
    rf" |^\$ )[ \t]{{0,40}}+(?:/usr/bin/)?(?P<call>{_PROGRAMS}(?= [^=])|"
    r"rsync(?= [^\n]{0,200}\w:)|"
    r"iwr\b|irm\b|invoke-(?:webrequest|restmethod)|start-bitstransfer|send-mailmessage)|"
    r"/dev/(?:tcp|udp)/|net\.webclient|\.(?:download|upload)(?:string|file|data)\("
)
_SPAWN = lazy(r"\b(?:subprocess\.\w{1,16}|system|[pP]open|(?:exec|spawn)\w{0,8}|run) ?\(")
_SPAWNED = lazy(rf"(?:[\"'`]|[|;&] ?){_PROGRAMS}[\"' ]")
_parsed: WeakKeyDictionary[Document, Code | None] = WeakKeyDictionary()


def networked_code(document: Document) -> Code | None:
    """The code of a script that may use the network. The others are not worth parsing."""
    if document not in _parsed:
        syntax = document.syntax
        is_worth = syntax is not None and document.mentions(CUES)
        _parsed[document] = Code(document.text, syntax) if syntax and is_worth else None
    return _parsed[document]


def network_call(code: Code, statement: Statement) -> tuple[int, int] | None:
    """Where in the statement the network is used."""
    match: re.Match[str] | None = None
    if code.is_shell and (match := _COMMAND().search(statement.bare)):
        return match.span("call") if match["call"] else match.span()
    if "(" not in statement.bare:
        return None
    if match := _LIBRARY().search(statement.bare):
        return match.start(), match.end() - 1
    if (match := _SPAWNED().search(statement.text)) and _SPAWN().search(statement.bare):
        return match.span()
    return None
