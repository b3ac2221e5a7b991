"""Gives each route its full path, and pairs served routes with documented ones."""

import re
from collections import defaultdict
from collections.abc import Iterator

from docsync.model import Route, Source
from docsync.modules import Modules

RouterId = tuple[str, str]


def served_routes(sources: list[Source], modules: Modules) -> list[Route]:
    def identify(source: Source, name: str) -> RouterId:
        if source.language == "go":
            return "", name
        home, name = modules.origin(source, name)
        # A TypeScript name that is no router is taken for a factory of its file's only one.
        if home is not source and name not in home.routers and len(home.routers) == 1:
            (name,) = home.routers
        return home.path, name

    own_prefix = {(s.path, name): prefix for s in sources for name, prefix in s.routers.items()}
    parents: dict[RouterId, list[tuple[RouterId, str]]] = defaultdict(list)
    for source in sources:
        for mount in source.mounts:
            parent = identify(source, mount.parent)
            parents[identify(source, mount.child)].append((parent, mount.prefix))

    def prefixes(router: RouterId, below: frozenset[RouterId]) -> Iterator[str]:
        own = own_prefix.get(router, "")
        mounts = [mount for mount in parents[router] if mount[0] not in below]
        if not mounts:
            yield own
        for parent, prefix in mounts:
            yield from (f"{outer}/{prefix}/{own}" for outer in prefixes(parent, below | {router}))

    routes = (
        Route(route.method, "/" + "/".join(_segments(f"{prefix}/{route.path}")), route.location)
        for source in sources
        for route in source.routes
        for prefix in prefixes(identify(source, route.router), frozenset())
    )
    return list(dict.fromkeys(routes))


def describes(documented: Route, served: Route) -> bool:
    return documented.method == served.method and _same_path(documented, served)


def undescribed(served: list[Route], documented: list[Route]) -> list[Route]:
    return [route for route in served if not any(describes(d, route) for d in documented)]


def stale_routes(served: list[Route], documented: list[Route]) -> dict[Route, Route | None]:
    """Documented routes that nothing serves, each with the route that seems to replace it."""
    spare = undescribed(served, documented)
    return {
        route: next((other for other in spare if _resembles(route, other)), None)
        for route in documented
        if served and not any(describes(route, other) for other in served)
    }


def _resembles(documented: Route, served: Route) -> bool:
    if documented.method != served.method:
        return _same_path(documented, served)
    return _unversioned(documented) == _unversioned(served)


def _unversioned(route: Route) -> list[str]:
    return [part for part in _shape(route) if not re.fullmatch(r"api|v\d+", part)]


def _same_path(documented: Route, served: Route) -> bool:
    written, actual = _shape(documented), _shape(served)
    # Docs may fill a parameter with a sample value, as in /users/42.
    return len(written) == len(actual) and all(
        left == right or (right == "*" and not left.isalpha())
        for left, right in zip(written, actual, strict=True)
    )


def _shape(route: Route) -> list[str]:
    return ["*" if part[0] in ":{<*" else part for part in _segments(route.path)]


def _segments(path: str) -> list[str]:
    return [part for part in path.split("/") if part]
