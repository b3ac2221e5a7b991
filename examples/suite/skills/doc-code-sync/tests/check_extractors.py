"""Extractor tests, runnable with nothing but the skill's own dependencies."""

import json
import sys
import textwrap
import traceback
from collections.abc import Callable
from dataclasses import asdict

from docsync.docs import read_page
from docsync.extractors import extract
from docsync.manifests import Manifest
from docsync.model import NatSpec, Source
from docsync.modules import Modules
from docsync.routing import served_routes

TESTS: dict[str, Callable[[], None]] = {}

CONTRACT = """
pragma solidity ^0.8.20;
contract Ballot {
    event Voted(address voter);
    /**
     * @notice Casts a vote.
     * @param choice The option.
     * @return The new total.
     */
    function vote(uint8 choice) external returns (uint256) {}
    // Not NatSpec.
    function tally() private {}
}
"""


def named(name: str) -> Callable[[Callable[[], None]], Callable[[], None]]:
    return lambda test: TESTS.setdefault(name, test)


def expect(actual: object, expected: object) -> None:
    if actual != expected:
        raise AssertionError(f"expected {expected!r}, got {actual!r}")


def sources_of(files: dict[str, str]) -> list[Source]:
    return [extract(path, textwrap.dedent(code)) for path, code in files.items()]


def routes_of(files: dict[str, str]) -> set[str]:
    sources = sources_of(files)
    return set(map(str, served_routes(sources, Modules(sources, []))))


def exported_by(path: str, code: str) -> list[str]:
    return [symbol.signature for symbol in sources_of({path: code})[0].symbols if symbol.exported]


def settings_of(path: str, code: str) -> dict[str, str | None]:
    return {key.name: key.default for key in sources_of({path: code})[0].config_keys}


@named("TypeScript JSON schema")
def typescript_json() -> None:
    source = extract("a.ts", "\nexport function f(x?: number) {}")
    data = json.loads(json.dumps(asdict(source), default=sorted))
    for key in ("symbols", "routes", "config_keys", "bindings"):
        expect(type(data[key]), list)
    (symbol,) = data["symbols"]
    expect(symbol["location"], {"path": "a.ts", "line": 2})
    expect(symbol["parameters"], [{"name": "x", "optional": True, "variadic": False}])


@named("TypeScript symbols")
def typescript_symbols() -> None:
    code = """
        export function add(a: number, b = 1) {}
        export const twice = x => x * 2;
        export class Queue { constructor(private size: number) {} push(...items: string[]) {} }
        function hidden() {}
        // export function old() {}
    """
    expect(exported_by("a.ts", code), ["add(a, b)", "twice(x)", "Queue(size)", "push(items)"])


@named("TypeScript routes")
def typescript_routes() -> None:
    app = """
        import users from "./users.js";
        const app = express();
        app.use("/api/users", auth, users);
        app.get("/ping", ping);
        cache.get("/not-a-route", fallback);
    """
    users = """
        const router = Router();
        router.route("/:id").get(show).delete(remove);
        export default router;
    """
    expected = {"GET /ping", "GET /api/users/:id", "DELETE /api/users/:id"}
    expect(routes_of({"app.ts": app, "users.ts": users}), expected)


@named("TypeScript config keys")
def typescript_config() -> None:
    code = """
        const port = Number(process.env.PORT) || 80;
        const mode = process.env["MODE"] ?? "fast";
        const { TOKEN, ZONE = "a" } = process.env;
        // process.env.OLD
    """
    expect(settings_of("a.ts", code), {"PORT": "80", "MODE": "fast", "TOKEN": None, "ZONE": "a"})


@named("TypeScript barrel exports")
def typescript_barrels() -> None:
    files = {
        "src/index.ts": 'export * from "./a"; export { b as renamed } from "./b";',
        "src/a/index.ts": 'export * from "../index"; function a() {}\nexport { a };',
        "src/b.ts": "export function b() {}\nexport function hidden() {}",
    }
    modules = Modules(sources_of(files), [Manifest("package.json", "pkg", [])])
    public = {name: symbol.location.path for name, symbol in modules.public_symbols()}
    expect(public, {"a": "src/a/index.ts", "renamed": "src/b.ts"})


@named("Solidity contracts")
def solidity_contracts() -> None:
    expect(exported_by("a.sol", CONTRACT), ["Ballot()", "Voted(voter)", "vote(choice)"])
    expect([version.number for version in extract("a.sol", CONTRACT).versions], ["0.8.20"])


@named("Solidity NatSpec")
def solidity_natspec() -> None:
    natspec = {symbol.name: symbol.natspec for symbol in extract("a.sol", CONTRACT).symbols}
    expect(natspec["vote"], NatSpec("Casts a vote.", ("choice",), 1, inherits=False))
    expect(natspec["tally"], None)


@named("Python symbols")
def python_symbols() -> None:
    code = "async def load(path, *, strict=False): ...\ndef _hidden(): ..."
    expect(exported_by("a.py", code), ["load(path, strict)"])


@named("Python routes")
def python_routes() -> None:
    main = """
        from . import users
        app = FastAPI()
        app.include_router(users.router, prefix="/v1")
    """
    users = """
        router = APIRouter(prefix="/users")
        @router.get("/{user_id}")
        def show(user_id): ...
    """
    expect(routes_of({"web/main.py": main, "web/users.py": users}), {"GET /v1/users/{user_id}"})


@named("Python config keys")
def python_config() -> None:
    code = 'token = os.environ["TOKEN"]\nport = int(os.getenv("PORT", 80))'
    expect(settings_of("a.py", code), {"TOKEN": None, "PORT": "80"})


@named("Go symbols")
def go_symbols() -> None:
    code = "package a\nfunc Sum(a, b int) {}\nfunc (q *Queue) Push(v ...int) {}\nfunc low() {}\n"
    expect(exported_by("a.go", code), ["Sum(a, b)", "Push(v)"])


@named("Go routes")
def go_routes() -> None:
    main = """
        package main
        func main() {
            r := gin.Default()
            v1 := r.Group("/v1")
            v1.GET("/ping", ping)
            users.Mount(v1.Group("/users"))
        }
    """
    users = 'package users\nfunc Mount(g *gin.RouterGroup) { g.POST("", create) }\n'
    expect(routes_of({"main.go": main, "users/u.go": users}), {"GET /v1/ping", "POST /v1/users"})


@named("Go config keys")
def go_config() -> None:
    code = 'package a\nvar token = os.Getenv("TOKEN")\nvar port = envOr("PORT", "80")\n'
    expect(settings_of("a.go", code), {"TOKEN": None, "PORT": "80"})


@named("Markdown claims")
def markdown_claims() -> None:
    table = "| Variable | Default |\n|---|---|\n| `PORT` | `80` |\n"
    page = read_page("a.md", f"See\n[this](b.md) and `GET /a`.\n\n{table}\n```py\nrun(1)\n```\n")
    expect([(link.text, link.location.line) for link in page.links], [("b.md", 2)])
    expect(list(map(str, page.routes)), ["GET /a"])
    expect([(key.name, key.default) for key in page.settings], [("PORT", "80")])
    expect([(call.name, call.location.line) for call in page.examples[0].calls], [("run", 9)])


@named("Truncated source is noticed")
def truncated_source() -> None:
    files = {"a.ts": "function f(", "a.sol": "contract A {", "a.py": "def f(", "a.go": "func f("}
    expect([source.error_line for source in sources_of(files)], [1, 1, 1, 1])


def main() -> int:
    failed = False
    for name, test in TESTS.items():
        try:
            test()
        except Exception:
            failed = True
            print(f"FAIL: {name}\n{textwrap.indent(traceback.format_exc(), '    ')}", end="")
        else:
            print(f"PASS: {name}")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
