"""Scripts that run text as code: a capability, and no proof of harm."""

from collections.abc import Iterator

from ...base.pattern import lazy
from ..document import Document, Syntax, documents, first_on_each_line
from ..finding import Hit
from ..rule import rule
from ..source import SkillSource
from .code import Code

_MOST_IN_A_FILE = 3
_SHELL = r"(?:sudo )?(?:/usr)?(?:/bin/)?(?:ba|z|da|k)?sh"
# Strings are blanked before these run, so a literal argument is a quote and spaces.
_COMPUTED = r"\( {0,4}+(?!\" {0,2000}+[,)]|\))"
_RUNS_TEXT = {
    "shell": lazy(
        r"(?m)(?:^|[;&|({]|\b(?:then|do|else) )[ \t]{0,40}+"
        r"(?P<run>eval)(?= [^\n;]{0,200}\$[\w{@*])|"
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
_DOWNLOAD = lazy(r"(?i)\b(?:curl|wget|iwr|irm|invoke-(?:webrequest|restmethod))\b")


@rule("SEC_DYNAMIC_CODE", default="medium", strict="medium")
def dynamic_code(skill: SkillSource) -> Iterator[Hit]:
    for document in documents(skill):
        if not document.is_test:
            yield from first_on_each_line(_runs_of_text(document), _MOST_IN_A_FILE)


def _runs_of_text(document: Document) -> Iterator[Hit]:
    if not document.syntax or not document.lines_with(_MARKS[document.syntax]):
        return
    bare = Code(document.text, document.syntax).bare
    for match in _RUNS_TEXT[document.syntax]().finditer(bare):
        start, end = match.span(match.lastgroup or 0)
        # SEC_SCRIPT_NETWORK already says that a download is run.
        if not _DOWNLOAD().search("".join(document.around(start, end))):
            yield document.hit(start, end)
