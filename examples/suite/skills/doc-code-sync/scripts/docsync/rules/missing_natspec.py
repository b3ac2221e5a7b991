"""A public or external Solidity function has no NatSpec."""

from collections.abc import Iterator

from docsync.model import Finding
from docsync.project import Project


def check(project: Project) -> Iterator[Finding]:
    for source in project.sources:
        if source.language != "solidity":
            continue
        for symbol in source.symbols:
            is_public_function = symbol.kind == "method" and symbol.exported
            if is_public_function and symbol.needs_docs and symbol.natspec is None:
                yield Finding(symbol.location, f"`{symbol.signature}` has no NatSpec")
