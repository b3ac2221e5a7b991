"""A documented route or function signature differs from the code."""

import re
from collections.abc import Iterator

from docsync.docs import Span
from docsync.model import Finding, Symbol
from docsync.project import Project
from docsync.routing import stale_routes

SIGNATURE = re.compile(r"(?:\w+\.)?(\w+)\(([^()]+)\)(?:[ :].*)?")
NESTED = re.compile(r"<[^<>]*>|\[[^\[\]]*\]|\{[^{}]*\}")


def check(project: Project) -> Iterator[Finding]:
    for route, actual in stale_routes(project.served_routes, project.documented_routes).items():
        truth = f"`{actual.location}` serves `{actual}`" if actual else "nothing serves it"
        yield Finding(route.location, f"describes `{route}`, but {truth}")
    for page in project.pages:
        for definition in page.definitions:
            yield from _signature_drift(project, definition)


def _signature_drift(project: Project, definition: Span) -> Iterator[Finding]:
    match = SIGNATURE.fullmatch(definition.text)
    if match is None:
        return
    written = [part.strip() for part in NESTED.sub("", match[2]).split(",")]
    # Literal arguments make it a call, not a signature.
    if not all(re.match(r"[.*]*[A-Za-z_]", part) for part in written):
        return
    symbols = [s for s in project.symbols if s.name == match[1] and s.parameters is not None]
    if symbols and not any(_fits(written, symbol) for symbol in symbols):
        yield Finding(
            definition.location,
            f"describes `{match[1]}({match[2]})`, "
            f"but it is `{symbols[0].signature}` in `{symbols[0].location}`",
        )


def _fits(written: list[str], symbol: Symbol) -> bool:
    parameters = symbol.parameters or ()
    left_out = parameters[len(written) :]
    return (
        len(written) <= len(parameters)
        and all(parameter.optional or parameter.variadic for parameter in left_out)
        and all(
            not parameter.name or parameter.name in re.findall(r"\w+", part)
            for part, parameter in zip(written, parameters, strict=False)
        )
    )
