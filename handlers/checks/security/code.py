"""Separates what a script does from its comments and strings, and finds its network calls."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary

from ...base.pattern import fold, has_any, lazy
from ..document import Document, Syntax

# Every closing mark is optional, so an unclosed string is read once and never retried.
_QUOTED = r"\"(?:[^\"\\\n]++|\\.)*+\"?|'(?:[^'\\\n]++|\\.)*+'?"
# A command substitution may hold quotes of its own, which do not end the string around it.
_SUBSTITUTION = r"\$\((?:[^()\n]++|\([^()\n]*+\))*+\)"
_SHELL_QUOTED = rf"\"(?:[^\"\\\n$]++|{_SUBSTITUTION}|\$|\\.)*+\"?|'[^'\n]*+'?"
_TOKENS = {
    "python": lazy(rf"(?s)#[^\n]*+|\"\"\".*?(?:\"\"\"|\Z)|'''.*?(?:'''|\Z)|{_QUOTED}"),
    "shell": lazy(rf"(?s)#(?<!\S#)[^\n]*+|{_SHELL_QUOTED}"),
    "powershell": lazy(r"(?s)<#.*?(?:#>|\Z)|#(?<!\S#)[^\n]*+|\"[^\"\n]*+\"?|'[^'\n]*+'?"),
    "c": lazy(
        rf"(?s)//(?<![\\:]//)[^\n]*+|/\*(?<!\\/\*).*?(?:\*/|\Z)|`(?:[^`\\]++|\\.)*+`?|{_QUOTED}"
    ),
}
_INTERPOLATION = lazy(r"\{[^{}\n]{1,200}+\}")
_VARIABLE = lazy(r"\$\{?[\w:]{1,80}")
_MOST_LINES = 30
_MOST_CHARACTERS = 2000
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
    r" |^\$ )[ \t]{0,40}+(?:\w{1,60}+=(?:\$\([^)\n]{0,200}+\)|[^\s;&|(]{0,200}+) {1,80}+){0,4}"
    rf"(?:/usr/bin/)?(?P<call>{_PROGRAMS}(?= [^=])|"
    r"rsync(?= [^\n]{0,200}\w:)|"
    r"iwr\b|irm\b|invoke-(?:webrequest|restmethod)|start-bitstransfer|send-mailmessage)|"
    r"/dev/(?:tcp|udp)/|net\.webclient|\.(?:download|upload)(?:string|file|data)\("
)
_SPAWN = lazy(r"\b(?:subprocess\.\w{1,16}|system|[pP]open|(?:exec|spawn)\w{0,8}|run) ?\(")
_SPAWNED = lazy(rf"(?:[\"'`]|[|;&] ?){_PROGRAMS}[\"' ]")

Span = tuple[int, int]


class Statement(NamedTuple):
    start: int
    text: str  # without comments
    bare: str  # without the words in strings too


class Code:
    """A script without comments (`text`) and without strings too (`bare`), at the same offsets."""

    def __init__(self, text: str, syntax: Syntax) -> None:
        self.is_shell = syntax in ("shell", "powershell")
        kept: list[str] = []
        bare: list[str] = []
        position = 0
        for token in _TOKENS[syntax]().finditer(text):
            between, words = text[position : token.start()], token[0]
            position = token.end()
            is_docstring = words[:3] in ('"""', "'''") and _starts_line(between, token.start())
            if words[0] in "#/<" or is_docstring:
                kept += between, " " * len(words)
                bare += between, " " * len(words)
            else:
                kept += between, words
                bare += between, self._without_words(words, between[-2:])
        self.text = "".join(kept) + text[position:]
        self.bare = "".join(bare) + text[position:]

    def _without_words(self, string: str, prefix: str) -> str:
        if self.is_shell and string[0] == '"':
            return string if "$(" in string else _only(_VARIABLE(), string)
        if string[0] == "`" or (not self.is_shell and "f" in prefix and prefix[-1] in "fr"):
            return _only(_INTERPOLATION(), string)
        return '"'.ljust(len(string))

    @cached_property
    def statements(self) -> list[Statement]:
        return [
            Statement(start, self.text[start:end], self.bare[start:end])
            for start, end in self._spans()
            if not self.bare[start:end].isspace()
        ]

    def statements_with(self, words: Iterable[str]) -> list[Statement]:
        """Returns the statements that have any of the lower-case words outside their comments."""
        lower = fold(self.text)
        starts = [statement.start for statement in self.statements]
        indexes: set[int] = set()
        for word in words:
            found = lower.find(word, starts[0]) if starts else -1
            while found >= 0:
                following = bisect_right(starts, found)
                indexes.add(following - 1)
                found = lower.find(word, starts[following]) if following < len(starts) else -1
        return [self.statements[index] for index in sorted(indexes)]

    def _spans(self) -> Iterator[tuple[int, int]]:
        start = end = depth = lines = 0
        for line in self.bare.split("\n"):
            end += len(line) + 1
            tail = line.rstrip()
            if not tail and not lines:
                start = end
                continue
            lines += 1
            depth += line.count("(") + line.count("[") - line.count(")") - line.count("]")
            if depth > 0 or tail.endswith(("= {", "={", "@{")):
                depth += line.count("{") - line.count("}")
            opens_body = tail.endswith(("=> {", ") {"))
            continues = depth > 0 or tail.endswith(("\\", "|", "`", "=", "+"))
            if opens_body or not continues or lines == _MOST_LINES:
                # Minified code is cut into pieces, which bounds the work on any one.
                for piece in range(start, end, _MOST_CHARACTERS):
                    yield piece, min(end, piece + _MOST_CHARACTERS)
                start, depth, lines = end, 0, 0
        if start < end:
            yield start, min(end, start + _MOST_CHARACTERS)


def _starts_line(between: str, offset: int) -> bool:
    head, newline, indent = between.rpartition("\n")
    is_first = bool(newline) or len(between) == offset
    return is_first and not indent.strip(" \tr") and not head.rstrip().endswith(("(", ",", "="))


def _only(pattern: re.Pattern[str], string: str) -> str:
    parts, position = ['"'], 1
    for match in pattern.finditer(string, 1):
        parts += " " * (match.start() - position), match[0]
        position = match.end()
    return "".join(parts).ljust(len(string))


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
