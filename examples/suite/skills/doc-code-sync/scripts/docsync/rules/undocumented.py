"""A public function, class, contract or route appears nowhere in the docs."""

from collections.abc import Iterator

from docsync.model import Finding
from docsync.project import Project
from docsync.routing import stale_routes, undescribed


def check(project: Project) -> Iterator[Finding]:
    for name, symbol in project.modules.public_symbols():
        is_api = symbol.kind in {"function", "class", "contract"} and symbol.needs_docs
        if is_api and name not in project.documented_words:
            yield Finding(symbol.location, f"the public {symbol.kind} `{name}` is not in the docs")

    served, documented = project.served_routes, project.documented_routes
    # A route that the docs get wrong is drift, and is reported as that.
    misdescribed = stale_routes(served, documented).values()
    for route in undescribed(served, documented):
        if route not in misdescribed:
            yield Finding(route.location, f"the route `{route}` is not in the docs")
