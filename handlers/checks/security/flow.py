"""Follows secrets through a script's variables and functions to its network calls.

One pass in reading order is enough for a short script, and linear on a long one. A function's
variables are forgotten when the next function begins.
"""

from collections.abc import Iterator, Set
from typing import NamedTuple

from ...base.pattern import lazy
from . import hosts
from .code import Code, NetworkCode, Statement
from .secret_sources import SOURCE_WORDS, SecretSource, sources_in

# Not a keyword, the prefix of a string, or the environment of a child process.
_NAME = lazy(r"(?<![\w.])(?<!env=)(?<!env: )[A-Za-z_]\w{0,60}+(?!=[^=]|\")")
_WORD = lazy(r"\w+")
_SHELL_NAME = lazy(r"(?:(?<=\$)|(?<=\$\{))\w{1,60}")
_ASSIGNMENT = lazy(
    r"\s{0,80}+(?:(?:export|const|let|var|local|readonly) ){0,2}\$?(\w{1,60}+)"
    r"(?:\[[^\]\n]{0,80}\]|: [\w\[\], |]{1,60})? {0,8}(?:\+?=(?!=)|\.(?:append|push|update|add|"
    r"extend|write)\()|\s{0,80}+for(?:each)? ?\(?(?:const |let )?\$?(?:\w{1,60}, ?)?(\w{1,60}) "
    r"(?:in|of) |\s{0,80}+(?:async )?with [^\n]{1,300} as (\w{1,60})"
)
_FUNCTION = lazy(
    r"\s{0,80}+(?:export )?(?:async )?(?:(?:def|function) (\w{1,60})|(\w{1,60})\(\) ?\{|"
    r"const (\w{1,60}) = (?:async )?\([^)]{0,200}\) =>)"
)
_CALLED = lazy(r"\b(\w{1,60}+)\(")
_WRITTEN_FILE = lazy(r"(?:>>? ?|\b(?:tar -?\w{0,4}f|zip(?: -\w{1,4})?) )\"?([\w/.$~-]{3,100})")
_FILE = lazy(r"[\w/.$~-]{3,100}")
_SENDING_METHOD = lazy(r"\b(\w{1,60}+)\.(?:post|put|get|request|send\w{0,8}|write|end)\(")
_BARE_HOST = lazy(
    r"(?i)(?:[\"'@ ]|/tcp/)((?:[a-z0-9-]{1,63}+\.){1,5}(?:com|net|org|io|dev|site|xyz|example|"
    r"test|invalid)|\d{1,3}(?:\.\d{1,3}){3}|localhost)(?![\w.-])"
)
_LOGS_IN = lazy(r"(?i)authorization|bearer|header|-H |api.?key|auth ?[=:]|-u |client_secret")
# A header for credentials, up to the end of its value.
_HEADER = lazy(
    r"(?i)(?:authorization\W|bearer |\b(?:x-[a-z-]{0,30}(?:key|token)|api-key)\W{0,2}:)"
    r"[\s,\"':]{0,40}+(?:(?! -\w| --| \"?http)[^,;&\n]){0,300}"
)
_PICKS_A_SETTING = lazy(
    r"\b(?:cut|sed|awk) |grep \W?[A-Z]|"
    r"\bfor line\b|\.(?:split|partition|match|startswith|startsWith)\("
)
_MOST_TRACKED = 8


class Transmission(NamedTuple):
    start: int
    end: int
    sources: frozenset[SecretSource]
    hosts: frozenset[str]
    logins: frozenset[SecretSource]  # those that seem to go as a credential, not as cargo
    exposed: frozenset[SecretSource]  # those that go anywhere but in a header for credentials
    is_indirect: bool  # the statement itself reads no store
    distance: int  # in characters, from the latest read


class _Taint(NamedTuple):
    """What a variable, a function's result or a file is known to carry."""

    sources: frozenset[SecretSource] = frozenset()
    hosts: frozenset[str] = frozenset()
    logins: frozenset[SecretSource] = frozenset()
    sends: bool = False  # a connection, or a function that uses one
    exposed: frozenset[SecretSource] = frozenset()

    def joined(self, other: "_Taint") -> "_Taint":
        sources = frozenset(sorted(self.sources | other.sources, reverse=True)[:_MOST_TRACKED])
        return _Taint(
            sources,
            frozenset(sorted(self.hosts | other.hosts)[:_MOST_TRACKED]),
            (self.logins | other.logins) & sources,
            self.sends or other.sends,
            (self.exposed | other.exposed) & sources,
        )


_NOTHING = _Taint()


def transmissions(script: NetworkCode) -> Iterator[Transmission]:
    code = script.code
    reads = {
        statement: frozenset(sources)
        for statement in code.statements_with(SOURCE_WORDS)
        if (sources := sources_in(statement.text, statement.bare))
    }
    if not reads:
        return
    known: dict[str, _Taint] = {}
    function, function_indent = "", 0
    local: set[str] = set()
    read_at: dict[SecretSource, int] = {}
    for statement in code.statements:
        indent = len(statement.bare) - len(statement.bare.lstrip())
        if match := _FUNCTION().match(statement.bare):
            if indent <= function_indent or not function:
                for name in local:
                    known.pop(name, None)
                local.clear()
            function, function_indent = match[match.lastindex or 0], indent
        elif indent <= function_indent:
            function = ""
        span, read = script.calls.get(statement), reads.get(statement, frozenset())
        read_at.update(dict.fromkeys(read, statement.start))
        adds_nothing = not (span or read or code.is_shell or "://" in statement.text)
        if adds_nothing and known.keys().isdisjoint(_WORD().findall(statement.bare)):
            continue
        assignment = _ASSIGNMENT().match(statement.bare)
        span = span or _indirect_call(code, statement, known)
        taint = _taint_of(code, statement, read, known, assignment.end() if assignment else 0)
        if span:
            if not taint.hosts:
                named = (host.lower() for host in _BARE_HOST().findall(statement.text))
                taint = taint._replace(hosts=frozenset(named))
            if taint.sources:
                start, end = (statement.start + offset for offset in span)
                stores = [each for each in taint.sources if each.is_bulk]
                distance = statement.start - max(read_at[each] for each in stores or taint.sources)
                is_indirect = not any(each.is_bulk for each in read)
                yield Transmission(
                    start,
                    end,
                    taint.sources,
                    taint.hosts,
                    taint.logins,
                    taint.exposed,
                    is_indirect,
                    distance,
                )
            # What comes back is the service's answer, and no longer the secret.
            taint = _Taint(hosts=taint.hosts, sends=True)
        if (
            function
            and taint != _NOTHING
            and (span or statement.bare.startswith("return ", indent))
        ):
            known[function] = known.get(function, _NOTHING).joined(taint)
        if assignment:
            name = assignment[assignment.lastindex or 0]
            adds = assignment[0].endswith(("(", "+=")) or "[" in assignment[0]
            if function and not code.is_shell and name not in known:
                local.add(name)
            known[name] = known.get(name, _NOTHING).joined(taint) if adds else taint
            if known[name] == _NOTHING:
                del known[name]
        file = _WRITTEN_FILE().search(statement.text) if code.is_shell and taint.sources else None
        if file and file[1] != "/dev/null":
            known[file[1]] = taint


def _indirect_call(
    code: Code, statement: Statement, known: dict[str, _Taint]
) -> tuple[int, int] | None:
    """Returns the span of a call to the script's own sending function or an open connection."""
    if code.is_shell:
        name = statement.bare.rpartition("|")[2].strip().partition(" ")[0]
        start = statement.bare.rfind(name)
        return (start, start + len(name)) if known.get(name, _NOTHING).sends else None
    if "(" in statement.bare:
        for pattern in (_SENDING_METHOD(), _CALLED()):
            for match in pattern.finditer(statement.bare):
                if known.get(match[1], _NOTHING).sends:
                    return match.start(), match.end() - 1
    return None


def _taint_of(
    code: Code,
    statement: Statement,
    read: frozenset[SecretSource],
    known: dict[str, _Taint],
    start: int,
) -> _Taint:
    taint = _carried(code, statement, read, known, start)
    logins, exposed = taint.logins, taint.exposed
    if taint.sources and (headers := [each.span() for each in _HEADER().finditer(statement.text)]):
        text, bare = list(statement.text), list(statement.bare)
        for first, last in headers:
            part = Statement(0, statement.text[first:last], statement.bare[first:last])
            logins |= _carried(code, part, sources_in(part.text, part.bare), known, 0).sources
            text[first:last] = bare[first:last] = " " * (last - first)
        rest = Statement(0, "".join(text), "".join(bare))
        exposed = _carried(code, rest, sources_in(rest.text, rest.bare), known, start).exposed
    # Once a header holds the login, a word such as "headers" vouches for no other secret.
    elif exposed and exposed == taint.sources and _LOGS_IN().search(statement.text):
        logins = taint.sources
    if any(each.is_settings for each in exposed) and _PICKS_A_SETTING().search(statement.bare):
        logins = taint.sources
    return taint._replace(logins=logins, exposed=exposed, sends=False)


def _carried(
    code: Code,
    statement: Statement,
    read: Set[SecretSource],
    known: dict[str, _Taint],
    start: int,
) -> _Taint:
    """Returns what the statement reads, joined with what its variables are known to carry."""
    sources = frozenset(read)
    taint = _Taint(sources, frozenset(hosts.hosts_in(statement.text)), exposed=sources)
    if code.is_shell:
        names = _SHELL_NAME().findall(statement.bare, start)
        names += (word for word in _FILE().findall(statement.text) if not word.isidentifier())
        if not start:
            names += statement.bare.rpartition("|")[2].split()[:1]  # the command
    else:
        names = _NAME().findall(statement.bare, 0 if " as " in statement.bare[:start] else start)
    for name in known.keys() & names:
        taint = taint.joined(known[name])
    return taint
