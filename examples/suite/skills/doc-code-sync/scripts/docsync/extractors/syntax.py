"""Helpers for tree-sitter syntax trees."""

import warnings
from collections.abc import Iterator

from tree_sitter import Language, Node, Parser

from docsync.model import Location, Source

STRINGS = {"string", "template_string", "interpreted_string_literal", "raw_string_literal"}


def parse(grammar: object, code: str, source: Source) -> Node:
    """Parse `code`, noting in `source` its identifiers and its first syntax error."""
    with warnings.catch_warnings():
        # The Solidity wheel still hands over its grammar as an int.
        warnings.simplefilter("ignore", DeprecationWarning)
        root = Parser(Language(grammar)).parse(code.encode()).root_node
    source.identifiers = {text(node) for node in walk(root) if "identifier" in node.type}
    if root.has_error:
        broken = next((node for node in walk(root) if node.is_error or node.is_missing), root)
        source.error_line = locate(source, broken).line
    return root


def walk(root: Node) -> Iterator[Node]:
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        pending.extend(reversed(node.children))


def text(node: Node | None) -> str:
    return node.text.decode() if node and node.text else ""


def field_text(node: Node, name: str) -> str:
    return text(node.child_by_field_name(name))


def children(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"] if node else []


def field_children(node: Node, name: str) -> list[Node]:
    return children(node.child_by_field_name(name))


def string_value(node: Node | None) -> str | None:
    if node is None or node.type not in STRINGS or "${" in text(node):
        return None
    return text(node)[1:-1]


def literal_value(node: Node | None) -> str | None:
    if node and node.type in {"number", "int_literal", "float_literal", "true", "false"}:
        return text(node)
    return string_value(node)


def comments_above(node: Node) -> list[str]:
    comments: list[str] = []
    previous = node.prev_named_sibling
    while previous and previous.type == "comment":
        comments.insert(0, text(previous))
        previous = previous.prev_named_sibling
    return comments


def locate(source: Source, node: Node) -> Location:
    return Location(source.path, node.start_point[0] + 1)
