"""The NatSpec tags of a Solidity declaration do not fit its signature."""

from collections.abc import Iterator

from docsync.model import Finding, NatSpec, Symbol
from docsync.project import Project


def check(project: Project) -> Iterator[Finding]:
    for symbol in project.symbols:
        if symbol.natspec and (faults := list(_faults(symbol, symbol.natspec))):
            message = f"the NatSpec of `{symbol.signature}` {' and '.join(faults)}"
            yield Finding(symbol.location, message)


def _faults(symbol: Symbol, natspec: NatSpec) -> Iterator[str]:
    actual = [parameter.name for parameter in symbol.parameters or () if parameter.name]
    yield from (f"describes a missing `{n}`" for n in natspec.parameters if n not in actual)
    # A comment with no tags for parameters is brief rather than out of date.
    if natspec.parameters and not natspec.inherits:
        yield from (f"leaves out `{name}`" for name in actual if name not in natspec.parameters)
    if natspec.return_count > symbol.return_count:
        yield "has a `@return` for a value that is not returned"
