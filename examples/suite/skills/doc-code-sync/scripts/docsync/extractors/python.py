"""Python: definitions, imports, FastAPI routes and environment keys."""

import ast
from collections.abc import Iterator
from pathlib import PurePosixPath

from docsync.model import (
    HTTP_METHODS,
    Binding,
    Call,
    ConfigKey,
    Location,
    Mount,
    Parameter,
    Route,
    Source,
    Symbol,
)

Function = ast.FunctionDef | ast.AsyncFunctionDef
ENV_READERS = {"os.getenv", "getenv", "os.environ.get", "environ.get"}


def extract(path: str, code: str) -> Source:
    source = Source(path, "python")
    try:
        tree = ast.parse(code)
    except (SyntaxError, ValueError) as error:
        source.error_line = getattr(error, "lineno", None) or 1
        return source
    for node in ast.walk(tree):
        _read_node(source, node)
    listed = _listed_names(tree)
    for node in tree.body:
        if isinstance(node, Function | ast.ClassDef):
            exported = not node.name.startswith("_") if listed is None else node.name in listed
            source.symbols += _symbols(source, node, exported)
    return source


def _read_node(source: Source, node: ast.AST) -> None:
    location = Location(source.path, getattr(node, "lineno", 1))
    for attribute in ("id", "attr", "name", "arg"):
        if isinstance(name := getattr(node, attribute, None), str):
            source.identifiers.add(name)
    match node:
        case ast.Import(names=aliases):
            source.bindings += [Binding(a.asname or a.name, a.name, "*", location) for a in aliases]
        case ast.ImportFrom(names=aliases):
            module = "." * node.level + (node.module or "")
            source.bindings += [
                Binding(a.asname or a.name, module, a.name, location) for a in aliases
            ]
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            _read_assignment(source, node, name, location)
        case ast.Subscript(slice=key) if ast.unparse(node.value) in {"os.environ", "environ"}:
            if name := _literal(key):
                source.config_keys.append(ConfigKey(name, None, location))
        case ast.FunctionDef() | ast.AsyncFunctionDef():
            source.routes += _routes(source, node)
        case ast.Call():
            _read_call(source, node, location)


def _read_assignment(
    source: Source, node: ast.Assign | ast.AnnAssign, name: str, location: Location
) -> None:
    if node.col_offset == 0:
        source.symbols.append(Symbol(name, "value", location))
    value = node.value
    if isinstance(value, ast.Call) and ast.unparse(value.func).endswith(("APIRouter", "FastAPI")):
        source.routers[name] = _argument(value, None, "prefix") or ""


def _read_call(source: Source, call: ast.Call, location: Location) -> None:
    callee = ast.unparse(call.func)
    qualifier, _, name = callee.rpartition(".")
    keywords = tuple(keyword.arg for keyword in call.keywords)
    if None not in keywords and not any(isinstance(a, ast.Starred) for a in call.args):
        count = len(call.args) + len(keywords)
        source.calls.append(Call(name, qualifier, count, location, keywords))
    if callee in ENV_READERS and (key := _argument(call, 0, "key")):
        source.config_keys.append(ConfigKey(key, _argument(call, 1, "default"), location))
    elif name == "include_router" and call.args:
        prefix = _argument(call, None, "prefix") or ""
        source.mounts.append(Mount(qualifier, ast.unparse(call.args[0]), prefix))


def _routes(source: Source, function: Function) -> Iterator[Route]:
    for decorator in function.decorator_list:
        if isinstance(decorator, ast.Call):
            router, _, method = ast.unparse(decorator.func).rpartition(".")
            path = _argument(decorator, 0, "path")
            if method.upper() in HTTP_METHODS and path is not None and path[:1] in {"", "/"}:
                yield Route(method.upper(), path, Location(source.path, decorator.lineno), router)


def _symbols(source: Source, node: Function | ast.ClassDef, exported: bool) -> Iterator[Symbol]:
    location = Location(source.path, node.lineno)
    parts = PurePosixPath(source.path).parts
    private_module = any(part.startswith("_") and part != "__init__.py" for part in parts)
    markers = "".join(map(ast.unparse, node.decorator_list)) + (ast.get_docstring(node) or "")
    needs_docs = not private_module and "deprecated" not in markers.lower()
    if isinstance(node, Function):
        # A handler is documented through its route.
        needs_docs = needs_docs and not any(_routes(source, node))
        yield Symbol(node.name, "function", location, _parameters(node), "", exported, needs_docs)
        return
    methods = [member for member in node.body if isinstance(member, Function)]
    constructor = next((_parameters(m) for m in methods if m.name == "__init__"), None)
    kind = "class" if methods else "type"
    yield Symbol(node.name, kind, location, constructor, "", exported, needs_docs)
    for method in methods:
        location = Location(source.path, method.lineno)
        yield Symbol(method.name, "method", location, _parameters(method), node.name, exported)


def _parameters(function: Function) -> tuple[Parameter, ...]:
    spec = function.args
    positional = spec.posonlyargs + spec.args
    defaults = [None] * (len(positional) - len(spec.defaults)) + spec.defaults + spec.kw_defaults
    named = [
        Parameter(argument.arg, optional=default is not None)
        for argument, default in zip(positional + spec.kwonlyargs, defaults, strict=True)
        if argument.arg not in {"self", "cls"}
    ]
    return (*named, *(Parameter(a.arg, variadic=True) for a in (spec.vararg, spec.kwarg) if a))


def _listed_names(tree: ast.Module) -> set[str | None] | None:
    for node in tree.body:
        match node:
            case ast.Assign([ast.Name("__all__")], ast.List(names) | ast.Tuple(names)):
                return set(map(_literal, names))
    return None


def _argument(call: ast.Call, position: int | None, keyword: str) -> str | None:
    if position is not None and position < len(call.args):
        return _literal(call.args[position])
    return next((_literal(k.value) for k in call.keywords if k.arg == keyword), None)


def _literal(node: ast.expr) -> str | None:
    return str(node.value) if isinstance(node, ast.Constant) and node.value is not None else None
