"""Parses a script without running it, to find its first syntax error."""

import ast
import re
import subprocess
import symtable
import warnings
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Literal, NamedTuple

from ..document import Document

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

Language = Literal["python", "bash", "javascript", "typescript"]

_LANGUAGES: dict[str, Language] = {
    **dict.fromkeys(("py", "python", "uv"), "python"),
    **dict.fromkeys(("sh", "bash", "dash"), "bash"),
    **dict.fromkeys(("js", "mjs", "cjs", "node"), "javascript"),
    **dict.fromkeys(("ts", "mts", "cts"), "typescript"),
}
_SHEBANG = re.compile(r"#! ?\S*/(?:env +(?:-\S+ +)*)?([a-z]+)(\d?)")
# What only a newer Python than ours may accept: quotes and line breaks in an f-string's field,
# t-strings, type parameters and aliases, lazy imports, `except A, B:` and `[*x for …]`.
_NEWER_PYTHON = re.compile(
    r"""(?i:\b(?:r?f|fr))(["'])(?:(?!\1).)*\{(?:(?!\1)[^}])*(?:\1|$)|\b(?:r?t|tr)["']"""
    r"|^\s*(?:type \w+.*=|(?:async )?def \w+\[|class \w+\[|lazy |except\*? [\w.]+,)|[\[({]\*.* for "
)
# A tagged template may hold any escape, such as TeX's \usepackage, but the grammar refuses these.
_RAW_ESCAPE = re.compile(r"\\(?:u(?![\da-fA-F]{4}|\{[\da-fA-F]+\})|x(?![\da-fA-F]{2}))")
_BASH_ERROR = re.compile(r"line (\d+): ((?:syntax error|unexpected EOF).*)")


class SyntaxFault(NamedTuple):
    line: int
    detail: str


def language_of(script: Document) -> Language | None:
    by_suffix = _LANGUAGES.get(script.name.rpartition(".")[2]) if "." in script.name else None
    if by_suffix == "typescript" or not (shebang := _SHEBANG.match(script.text)):
        return by_suffix
    return None if shebang[0].endswith("python2") else _LANGUAGES.get(shebang[1])


def syntax_fault(script: Document) -> SyntaxFault | None:
    return _fault_in(script.text, language_of(script))


@lru_cache(maxsize=256)  # skills share scripts, and each trial of a fix checks the scripts again
def _fault_in(text: str, language: Language | None) -> SyntaxFault | None:
    match language:
        case "python":
            return _python_fault(text)
        case "bash":
            return _bash_fault(text)
        case "javascript" | "typescript":
            return _tree_fault(text, language)
        case None:
            return None


def python_tree(text: str) -> ast.Module:
    """Returns the parsed module, which is empty if our Python cannot parse the text."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return ast.Module([], [])


def _python_fault(text: str) -> SyntaxFault | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            # This parses as `ast` does, in half the time, since it builds no tree of objects.
            symtable.symtable(text, "", "exec")
    except SyntaxError as error:
        first, last = error.lineno or 1, error.end_lineno or error.lineno or 1
        lines = text.split("\n")[first - 1 : max(first, last)]
        if not ("f-string" in error.msg or any(_NEWER_PYTHON.search(x[:500]) for x in lines)):
            return SyntaxFault(first, error.msg)
    except (ValueError, RecursionError, MemoryError):
        pass
    return None


def _bash_fault(text: str) -> SyntaxFault | None:
    try:
        finished = subprocess.run(
            ["bash", "--norc", "-O", "extglob", "-n"],
            input=text,
            env={"PATH": "/usr/bin:/bin:/usr/local/bin"},
            capture_output=True,
            errors="replace",
            timeout=10,
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    if not (finished.returncode and (error := _BASH_ERROR.search(finished.stderr))):
        return None
    read = text.rstrip("\n").split("\n")[: int(error[1])]
    # A shell never reads what follows its exit, such as an archive or another language.
    has_ended = any(re.match(r"exit\b|exec \w", line) for line in read[:-2])
    return None if has_ended else SyntaxFault(len(read), error[2])


@cache
def _parser(language: Language) -> "Parser":
    # Loaded late, since few skills have such a script.
    import tree_sitter
    import tree_sitter_javascript
    import tree_sitter_typescript

    is_typed = language == "typescript"
    grammar = (
        tree_sitter_typescript.language_typescript if is_typed else tree_sitter_javascript.language
    )
    return tree_sitter.Parser(tree_sitter.Language(grammar()))


def _tree_fault(text: str, language: Language) -> SyntaxFault | None:
    root = _parser(language).parse(_RAW_ESCAPE.sub(r"\\n", text).encode()).root_node
    if not root.has_error:
        return None
    # TypeScript outgrows its grammar, so there only brackets that do not pair up are a fault.
    kinds = [leaf.type[-1:] for leaf in _leaves(root) if not (leaf.is_missing or leaf.is_named)]
    is_paired = all(kinds.count(left) == kinds.count(right) for left, right in ("()", "[]", "{}"))
    if language == "typescript" and is_paired:
        return None
    node = root
    while inner := next((each for each in node.children if each.has_error), None):
        node = inner
    return SyntaxFault(
        node.start_point[0] + 1, f"missing {node.type}" if node.is_missing else "syntax error"
    )


def _leaves(root: "Node") -> Iterator["Node"]:
    pending = [root]
    while pending:
        node = pending.pop()
        pending += node.children
        if not node.child_count:
            yield node
