"""TypeScript: declarations, imports, re-exports, Express routes and process.env keys."""

import re
from collections.abc import Iterator

import tree_sitter_typescript as grammars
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
from docsync.model import (
    HTTP_METHODS,
    Binding,
    Call,
    ConfigKey,
    Mount,
    Parameter,
    Route,
    Source,
    Symbol,
)

KINDS = {
    "function_declaration": "function",
    "function_signature": "function",
    "generator_function_declaration": "function",
    "class_declaration": "class",
    "abstract_class_declaration": "class",
    "interface_declaration": "type",
    "type_alias_declaration": "type",
    "enum_declaration": "type",
}
ROUTER_FACTORY = re.compile(r"(express|(express\.)?Router)\(")
ROUTER_TYPE = re.compile(r":\s*(express\.)?(Router|Express|Application)$")


def extract(path: str, code: str) -> Source:
    source = Source(path, "typescript")
    grammar = grammars.language_tsx if path.endswith(".tsx") else grammars.language_typescript
    root = parse(grammar(), code, source)
    for statement in children(root):
        source.symbols += _symbols(source, statement)
        source.bindings += _bindings(source, statement)
    source.routers = dict.fromkeys(_router_names(root), "")
    for node in walk(root):
        if node.type in {"call_expression", "new_expression"}:
            _read_call(source, node)
        elif node.type == "member_expression" and text(node) == "process.env":
            source.config_keys += _config_keys(source, node.parent)
    return source


def _symbols(source: Source, statement: Node) -> Iterator[Symbol]:
    exported = statement.type == "export_statement"
    declaration = statement.child_by_field_name("declaration") or statement
    needs_docs = not re.search(r"@(deprecated|internal)\b", "".join(comments_above(statement)))

    def symbol(node: Node, kind: str, function: Node | None, owner: str = "") -> Symbol:
        name, location = field_text(node, "name"), locate(source, node)
        return Symbol(name, kind, location, _parameters(function), owner, exported, needs_docs)

    kind = KINDS.get(declaration.type)
    if kind == "class":
        members = field_children(declaration, "body")
        methods = {field_text(m, "name"): m for m in members if m.type == "method_definition"}
        yield symbol(declaration, kind, methods.pop("constructor", None))
        for method in methods.values():
            yield symbol(method, "method", method, field_text(declaration, "name"))
    elif kind:
        yield symbol(declaration, kind, declaration)
    elif declaration.type in {"lexical_declaration", "variable_declaration"}:
        for variable in children(declaration):
            value = variable.child_by_field_name("value")
            is_function = value and value.type in {"arrow_function", "function_expression"}
            yield symbol(variable, "function" if is_function else "value", value)


def _parameters(function: Node | None) -> tuple[Parameter, ...] | None:
    if function is None:
        return None
    if only := field_text(function, "parameter"):
        return (Parameter(only),)
    if function.child_by_field_name("parameters") is None:
        return None
    parameters = []
    for node in field_children(function, "parameters"):
        pattern = field_text(node, "pattern")
        name = pattern.removeprefix("...")
        optional = node.type == "optional_parameter" or bool(field_text(node, "value"))
        if name != "this":
            parameters.append(Parameter(name * name.isidentifier(), optional, name != pattern))
    return tuple(parameters)


def _bindings(source: Source, statement: Node) -> Iterator[Binding]:
    if statement.type not in {"import_statement", "export_statement"}:
        return
    exported = statement.type == "export_statement"
    module = string_value(statement.child_by_field_name("source")) or ""
    location = locate(source, statement)
    tokens = {child.type for child in statement.children}
    if "default" in tokens:
        declaration = statement.child_by_field_name("declaration")
        name = field_text(declaration, "name") if declaration else field_text(statement, "value")
        yield Binding("default", "", name, location, exported)
    elif "*" in tokens:
        yield Binding("*", module, "*", location, exported)
    elif not statement.child_by_field_name("declaration"):
        for node in walk(statement):
            if node.type in {"import_specifier", "export_specifier"}:
                name = field_text(node, "name")
                yield Binding(field_text(node, "alias") or name, module, name, location, exported)
            elif node.type in {"namespace_import", "namespace_export"}:
                yield Binding(text(children(node)[0]), module, "*", location, exported)
            elif node.type == "identifier" and node.parent.type == "import_clause":
                yield Binding(text(node), module, "default", location)


def _router_names(root: Node) -> Iterator[str]:
    for node in walk(root):
        if node.type == "variable_declarator" and ROUTER_FACTORY.match(field_text(node, "value")):
            yield field_text(node, "name")
        elif node.type == "required_parameter" and ROUTER_TYPE.match(field_text(node, "type")):
            yield field_text(node, "pattern")


def _read_call(source: Source, call: Node) -> None:
    callee = call.child_by_field_name("function") or call.child_by_field_name("constructor")
    arguments = field_children(call, "arguments")
    receiver = callee.child_by_field_name("object")
    name = field_text(callee, "property") or text(callee)
    location = locate(source, call)
    if all(argument.type != "spread_element" for argument in arguments):
        source.calls.append(Call(name, text(receiver), len(arguments), location))
    if receiver is None or not arguments:
        return

    router, chained_path = _unchain(receiver)
    if router not in source.routers:
        return
    path = string_value(arguments[0]) if chained_path is None else chained_path
    if name == "use":
        for child in arguments:
            mounted = child.child_by_field_name("function") or child
            if mounted.type in {"identifier", "member_expression"}:
                source.mounts.append(Mount(router, text(mounted), path or ""))
    elif name.upper() in HTTP_METHODS and path and path.startswith("/"):
        source.routes.append(Route(name.upper(), path, location, router))


def _unchain(receiver: Node) -> tuple[str, str | None]:
    """The router and path of a chain such as `router.route("/a").get(show)`."""
    path = None
    while receiver.type == "call_expression":
        callee = receiver.child_by_field_name("function")
        arguments = field_children(receiver, "arguments")
        if field_text(callee, "property") == "route" and arguments:
            path = string_value(arguments[0])
        receiver = callee.child_by_field_name("object") or callee
    return text(receiver), path


def _config_keys(source: Source, use: Node) -> Iterator[ConfigKey]:
    if use.type == "variable_declarator":
        for entry in field_children(use, "name"):
            name = field_text(entry, "key") or field_text(entry, "left") or text(entry)
            default = literal_value(entry.child_by_field_name("right"))
            if entry.type != "rest_pattern":
                yield ConfigKey(name, default, locate(source, entry))
    elif name := field_text(use, "property") or string_value(use.child_by_field_name("index")):
        yield ConfigKey(name, _fallback(use), locate(source, use))


def _fallback(use: Node) -> str | None:
    # `Number(process.env.PORT) || 80` has its default one call further out.
    outer = use.parent.parent.parent if use.parent.type == "arguments" else use.parent
    if field_text(outer, "operator") in {"??", "||"}:
        return literal_value(outer.child_by_field_name("right"))
    return None
