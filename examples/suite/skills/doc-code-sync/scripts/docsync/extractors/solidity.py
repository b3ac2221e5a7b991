"""Solidity: contracts, their members, NatSpec and the compiler version."""

import re

import tree_sitter_solidity
from tree_sitter import Node

from docsync.extractors.syntax import (
    children,
    comments_above,
    field_children,
    field_text,
    locate,
    parse,
    text,
)
from docsync.model import NatSpec, Parameter, Source, Symbol, Version

CONTRACTS = {"contract_declaration", "interface_declaration", "library_declaration"}
MEMBER_KINDS = {
    "function_definition": "method",
    "constructor_definition": "constructor",
    "event_definition": "event",
    "error_declaration": "error",
}


def extract(path: str, code: str) -> Source:
    source = Source(path, "solidity")
    for node in children(parse(tree_sitter_solidity.language(), code, source)):
        location = locate(source, node)
        if node.type in CONTRACTS:
            name = field_text(node, "name")
            is_contract = node.type == "contract_declaration"
            source.symbols.append(
                Symbol(name, "contract", location, needs_docs=is_contract, natspec=_natspec(node))
            )
            members = [m for m in field_children(node, "body") if m.type in MEMBER_KINDS]
            source.symbols += [_member(source, member, name) for member in members]
        elif pragma := re.match(r"pragma\s+solidity\s*[\^~>=]*\s*([\d.]+)", text(node)):
            source.versions.append(Version("solidity", pragma[1], location))
    return source


def _member(source: Source, node: Node, contract: str) -> Symbol:
    parts = children(node)
    visibility = next((text(part) for part in parts if part.type == "visibility"), "public")
    return Symbol(
        field_text(node, "name") or "constructor",
        MEMBER_KINDS[node.type],
        locate(source, node),
        tuple(Parameter(field_text(p, "name")) for p in parts if p.type.endswith("parameter")),
        owner=contract,
        exported=visibility in {"public", "external"},
        # The compiler copies the base function's NatSpec to an override that has none.
        needs_docs=all(part.type != "override_specifier" for part in parts),
        return_count=len(field_children(node, "return_type")),
        natspec=_natspec(node),
    )


def _natspec(node: Node) -> NatSpec | None:
    comments = [c for c in comments_above(node) if c.startswith(("///", "/**"))]
    if not comments:
        return None
    body = re.sub(r"(?m)\*/|^\s*(///|/\*\*|\*)", "", "\n".join(comments))
    notice = re.search(r"@notice\s([^@]*)", body) or re.match(r"([^@]*)", body)
    return NatSpec(
        notice=" ".join(notice[1].split()),
        parameters=tuple(re.findall(r"@param\s+(\w+)", body)),
        return_count=len(re.findall(r"@return\b", body)),
        inherits="@inheritdoc" in body,
    )
