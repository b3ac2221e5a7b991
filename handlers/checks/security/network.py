"""Rules on using the network and running text as code: capabilities, and no proof of harm."""

from collections.abc import Iterator

from ...base.pattern import fold, lazy
from ...base.secrets import redact
from ..document import COMMENT_MARKS, Document, Syntax
from ..finding import Hit
from ..rule import document_rule
from . import hosts
from .code import Code, network_script

_MOST_HOSTS = 20
_RUNS_DOWNLOAD = lazy(
    r"(?i)\| {0,4}(?:sudo )?(?:(?:ba|z)?sh|iex|invoke-expression)\b|"
    r"\b(?:eval|exec|iex|(?:ba|z)?sh(?: -c)?) ?[\"<$]{0,2}\("
)
_NAME = lazy(r"[a-z]{2,}")
_IN_ANY_ADDRESS = {"https", "www", "get", "com", "sh", "install", "setup", "main", "run", "in"}
_LOOPBACK = lazy(r"[\"' ](?:localhost|127\.0\.0\.1|::1)\b|AF_UNIX")
_CALLING = lazy(
    r"\b(?:curl|wget|fetch|webfetch|download|post|upload|send|call|clone|install|endpoint|"
    r"invoke-\w{1,12}|iwr|irm)\b|取得|送信|ダウンロード|アップロード|エンドポイント"
)
_SHELL = r"(?:sudo )?(?:/usr)?(?:/bin/)?(?:ba|z|da|k)?sh"
# Strings are blanked before these run, so a literal argument is a quote and spaces.
_COMPUTED = r"\( {0,4}+(?!\" {0,2000}+[,)]|\))"
_RUNS_TEXT = {
    "shell": lazy(
        r"(?m)(?:^|[;&|({]|\b(?:then|do|else) )[ \t]{0,40}+"
        r"(?P<run>eval)(?= (?!\{)[^\n;]{0,200}\$[\w{@*])|"
        rf"(?<!\|)\| {{0,4}}(?P<pipe>{_SHELL})(?= {{0,4}}(?:$|[;&|)>]|-s\b|2>))|"
        rf"\b(?P<command>{_SHELL} -c)(?= \"?\$[\w{{@*])"
    ),
    "powershell": lazy(r"(?i)(?<![\w$-])(?:invoke-expression|iex)\b"),
    "python": lazy(rf"(?<![.\w])(?<!def )(?:eval|exec|os\.system|os\.popen)(?={_COMPUTED})"),
    "c": lazy(rf"(?<![.\w$])(?<!function )(?:eval|new Function)(?={_COMPUTED})"),
}
# Whatever the patterns above match has one of these, which spares most scripts the parsing.
_MARKS: dict[Syntax, tuple[str, ...]] = {
    "shell": ("eval ", r"\|[ a-z/]{0,20}sh\b", "sh -c"),
    "powershell": ("invoke-expression", r"iex\b"),
    "python": (r"e(?<![.\w]e)(?:val|xec)\(", r"os\.(?:system|popen)\("),
    "c": (r"eval\((?<![.\w$]eval\()", r"new function\("),
}
_INPUT = lazy(r"\$\{?[1-9@*]|\$args\b|\b(?:argv|stdin)\b|\binput\(")
_SET_AT_TOP = lazy(r"(?m)^(?:const |let |\$)?(\w++) ?=(.*)")
_SUBSTITUTED = lazy(r" \"\$\((?!echo|printf|cat)")
_WORD = lazy(r"\w+")
_DOWNLOAD = lazy(r"(?i)\b(?:curl|wget|iwr|irm|invoke-(?:webrequest|restmethod))\b")


def _outside_calls(document: Document) -> Iterator[tuple[int, int, bool]]:
    """Yields the span of each call that may leave this machine, and whether it runs the reply."""
    if not (script := network_script(document)):
        return
    code = script.code
    named = [host for host in hosts.hosts_in(code.text) if not hosts.is_only_read_about(host, "")]
    is_local = all(map(hosts.is_loopback, named)) and bool(named or _LOOPBACK().search(code.text))
    for statement, span in script.calls.items():
        if own := hosts.hosts_in(statement.text):
            if all(map(hosts.is_loopback, own)):
                continue
        elif is_local or _LOOPBACK().search(statement.text):
            continue
        runs = bool(_RUNS_DOWNLOAD().search(statement.bare))
        yield statement.start + span[0], statement.start + span[1], runs


@document_rule("SEC_SCRIPT_NETWORK", default="info", strict="high")
def script_network(document: Document) -> Iterator[Hit]:
    if calls := list(_outside_calls(document)):
        doubtful = [call for call in calls if call[2] and not _is_announced(document, call[0])]
        start, end, runs = max(doubtful or calls, key=lambda call: call[2])
        yield document.hit(start, end, "runs" if runs else None, "medium" if doubtful else None)


def _is_announced(document: Document, offset: int) -> bool:
    """Returns whether the lines above say that they install the tool that the address names."""
    line = document.line_at(offset)
    address = hosts.URL().search(line.text.lower())
    if not address or not address[0].startswith("https") or hosts.is_anonymous(address["host"]):
        return False
    above = document.lower[max(0, line.start - 300) : line.start]
    names = set(_NAME().findall(address[0])) - _IN_ANY_ADDRESS
    return "install" in above and not names.isdisjoint(_NAME().findall(above))


@document_rule("SCRIPT_NETWORK", default="info", strict="warning", most_lines=1)
def needs_network(document: Document) -> Iterator[Hit]:
    if not document.is_test:
        yield from (document.hit(start, end) for start, end, _ in _outside_calls(document))


@document_rule("SEC_EXTERNAL_URL", default="info", strict="high")
def external_url(document: Document) -> Iterator[Hit]:
    if document.name != "skill.md" and (not document.syntax or document.is_test):
        return
    seen: set[str] = set()
    for start, end, host in _called_addresses(document):
        if host in seen:
            continue
        seen.add(host)
        shown = redact(document.text[start:end])
        if hosts.is_anonymous(host):
            yield document.hit(
                start, end, "anonymous", "medium" if document.syntax else None, host=shown
            )
        else:
            yield document.hit(start, end, host=shown)
        if len(seen) == _MOST_HOSTS:
            break


def _called_addresses(document: Document) -> Iterator[tuple[int, int, str]]:
    for line in document.lines_with(["://"]):
        for match in hosts.URL().finditer(line.text):
            host = match["host"].lower().rstrip(".")
            if hosts.is_loopback(host) or hosts.is_example(host):
                continue
            if hosts.is_only_read_about(host, match["rest"]):
                continue
            start, end = (line.start + offset for offset in match.span("host"))
            if _is_called(document, line.start + match.start(), end, host):
                yield start, end, host


def _is_called(document: Document, start: int, end: int, host: str) -> bool:
    before, after = document.around(start, end)
    if "xmlns" in before[-40:] or "$schema" in before[-40:]:
        return False
    if document.syntax:
        if script := network_script(document):
            return script.code.text[start] != " "
        # Not worth parsing for this alone, so comments are told by their look.
        is_comment = before.lstrip().startswith(COMMENT_MARKS)
        return not is_comment and not document.is_in_docstring(start)
    if hosts.is_anonymous(host) or host.startswith("api."):
        return True
    if document.fence_at(start):
        return not before.lstrip().startswith(("#", "//"))
    return not before.endswith("](") and bool(_CALLING().search(fold(f"{before} {after[-40:]}")))


@document_rule("SEC_DYNAMIC_CODE", default="medium", strict="medium", most_lines=3)
def dynamic_code(document: Document) -> Iterator[Hit]:
    if document.is_test or not document.syntax or not document.lines_with(_MARKS[document.syntax]):
        return
    bare = Code(document.text, document.syntax).bare
    # A script that asks for a command is meant to run it.
    inputs = {
        name
        for name, value in _SET_AT_TOP().findall(document.text)
        if _INPUT().search(value) and not name.lower().endswith(("cmd", "command"))
    }
    for match in _RUNS_TEXT[document.syntax]().finditer(bare):
        start, end = match.span(match.lastgroup or 0)
        # SEC_SCRIPT_NETWORK already says that a download is run.
        before, after = document.around(start, end)
        if not _DOWNLOAD().search(line := before + after):
            if match.lastgroup in ("run", "command"):
                # What a program prints is not the input that it was given.
                line = "" if _SUBSTITUTED().match(after) else after
            is_direct = _INPUT().search(line) and not _is_in_shell_function(document, start)
            runs_input = is_direct or inputs.intersection(_WORD().findall(line))
            yield document.hit(start, end, None, None if runs_input else "info")


def _is_in_shell_function(document: Document, offset: int) -> bool:
    """Returns whether $1 at the offset is what the script itself passed, and not its input."""
    opened, closed = (document.text.rfind(mark, 0, offset) for mark in ("() {", "\n}"))
    return document.syntax == "shell" and opened > closed
