"""Go: declarations, Gin routes and environment keys."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

import tree_sitter_go
from tree_sitter import Node

from docsync.extractors.syntax import (
    children,
    comments_above,
    field_children,
    field_text,
    literal_value,
    locate,
    parse,
    string_value,
    text,
    walk,
)
from docsync.model import HTTP_METHODS, Call, ConfigKey, Mount, Parameter, Route, Source, Symbol

# Covers os.Getenv and the wrappers that most projects write to add a default.
ENV_READER = re.compile(r"(?i:getenv|lookupenv)|^env|Env([A-Z]|$)")


def extract(path: str, code: str) -> Source:
    source = Source(path, "go")
    for node in children(parse(tree_sitter_go.language(), code, source)):
        if node.type == "package_clause":
            source.package = text(children(node)[0])
        source.symbols += _symbols(source, node)
        for call in walk(node):
            if call.type == "call_expression":
                _read_call(source, call, node)
    return source


def _symbols(source: Source, node: Node) -> Iterator[Symbol]:
    importable = source.package != "main" and "internal" not in PurePosixPath(source.path).parts
    deprecated = any("Deprecated:" in comment for comment in comments_above(node))

    def symbol(named: Node, kind: str, parameters: tuple[Parameter, ...] | None = None) -> Symbol:
        name = field_text(named, "name")
        receiver = re.search(r"(\w+)(\[.*\])?\)$", field_text(named, "receiver"))
        # Handlers and router setup are documented through their routes.
        is_wiring = "gin." in field_text(named, "parameters") + field_text(named, "result")
        return Symbol(
            name,
            kind,
            locate(source, named),
            parameters,
            owner=receiver[1] if receiver else "",
            exported=name[:1].isupper(),
            needs_docs=importable and not deprecated and not is_wiring,
        )

    if node.type == "function_declaration":
        yield symbol(node, "function", _parameters(node))
    elif node.type == "method_declaration":
        yield symbol(node, "method", _parameters(node))
    elif node.type == "type_declaration":
        yield from (symbol(spec, "type") for spec in children(node))


def _parameters(function: Node) -> tuple[Parameter, ...]:
    return tuple(
        Parameter(text(name), variadic=group.type.startswith("variadic"))
        for group in field_children(function, "parameters")
        for name in group.children_by_field_name("name") or [None]
    )


def _read_call(source: Source, call: Node, function: Node) -> None:
    receiver, name = _callee(call)
    arguments = field_children(call, "arguments")
    location = locate(source, call)
    if all(argument.type != "variadic_argument" for argument in arguments):
        source.calls.append(Call(name, text(receiver), len(arguments), location))
    first = string_value(arguments[0]) if arguments else None

    if first and first.isupper() and ENV_READER.search(name):
        default = literal_value(arguments[1]) if len(arguments) > 1 else None
        source.config_keys.append(ConfigKey(first, default, location))
    elif first is not None and receiver and name in HTTP_METHODS:
        source.routes.append(Route(name, first, location, _router(source, receiver, function)))
    elif first is not None and receiver and name == "Group":
        parent = _router(source, receiver, function)
        source.mounts.append(Mount(parent, _router(source, call, function), first))
    else:
        # Any argument may be a router. Without types, a method is known by its name alone.
        for package in (text(receiver), "") if receiver else (source.package,):
            for position, argument in enumerate(arguments):
                parent = _router(source, argument, function)
                source.mounts.append(Mount(parent, f"{package}.{name}#{position}", ""))


def _callee(call: Node) -> tuple[Node | None, str]:
    callee = call.child_by_field_name("function")
    return callee.child_by_field_name("operand"), field_text(callee, "field") or text(callee)


def _router(source: Source, expression: Node, function: Node) -> str:
    """A project-wide name for a router: the parameter it came in by, or where it was made."""
    if expression.type == "identifier":
        if value := _last_assigned(expression, function):
            return _router(source, value, function)
        names = [parameter.name for parameter in _parameters(function)]
        if text(expression) in names:
            package = "" if function.type == "method_declaration" else source.package
            return f"{package}.{field_text(function, 'name')}#{names.index(text(expression))}"
    return f"{source.path}@{expression.start_byte}-{expression.end_byte}"


def _last_assigned(variable: Node, function: Node) -> Node | None:
    latest = None
    for node in walk(function):
        if node.start_byte >= variable.start_byte:
            break
        is_assignment = node.type in {"short_var_declaration", "assignment_statement", "var_spec"}
        if is_assignment and node.end_byte <= variable.start_byte:
            name = field_text(node, "left") or field_text(node, "name")
            values = field_children(node, "right") or field_children(node, "value")
            if name == text(variable) and values:
                latest = values[0]
    return latest
