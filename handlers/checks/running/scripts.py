"""Rules on the bundled scripts that the instructions lead to."""

import ast
import posixpath
import re
import sys
from collections.abc import Iterator
from itertools import islice

from ..document import Document
from ..finding import Hit
from ..rule import SkillSource, rule
from .syntax import language_of, python_tree, syntax_fault

_MOST_IMPORTS = 300
_PARSED_SIZE_LIMIT = 300_000
_FIELD = re.compile(r"\{\{|\{%|<%|<[A-Za-z][\w -]*>|^<{7} ")
_PYTHON_IMPORT = re.compile(r"\n[ \t]*+(?:from ([\w.]+) import ([\w, (]*)|import ([\w.]+))")
_NODE_IMPORT = re.compile(
    r"""^(?:(?:import|export|\})(?! type )[^'"`\n]*?|(?:const|let|var) [^'"`\n]*require\()"""
    r"""['"](\.\.?/[^'"\n$]+)['"]|^require_relative ['"]([^'"\n#]+)['"]""",
    re.MULTILINE,
)
_SOURCED = re.compile(
    r"""^(?:source|\.) +"?(?:\$\(dirname [^)\n]+\)|\$\{(?:0|BASH_SOURCE\S*?)%/\*\}"""
    r"""|\$\{?(\w+)\}?)"?"""
    r"""/([\w./-]+)"? *$""",
    re.MULTILINE,
)
_COPYING = re.compile(r"(?i)\b(?:cp|copy)\b.*\0|\0`? (?:→|->) `?\S*/")
_MODULE_ENDS = ("", ".js", ".mjs", ".cjs", ".json", ".ts", ".tsx", ".jsx", ".mts", ".node", ".rb")
# No package of such a name is installed, so an import of one means a file beside the script.
_LOCAL_NAME = re.compile(r"_?(?:\w+_)?(?:utils?|helpers?|common|shared)|lib|scripts|_(?!_)\w+")


@rule("RUN_CRLF", default="warning", strict="warning", stops_working=True)
def crlf(skill: SkillSource) -> Iterator[Hit]:
    for script in skill.scripts:
        if not skill.by_path[script.path].has_crlf:
            continue
        is_shell = language_of(script) == "bash" or script.name.endswith(".zsh")
        # Other interpreters accept CRLF, but the kernel does not in a #! line.
        direct = (each for each in skill.mentions if each.path.endswith(script.path))
        if is_shell or (script.text.startswith("#!") and any(e.is_run_directly for e in direct)):
            yield Hit(script.path, values={"script": script.path})


@rule("RUN_SYNTAX", default="warning", strict="warning", stops_working=True)
def syntax_error(skill: SkillSource) -> Iterator[Hit]:
    for script in skill.scripts:
        if len(script.text) > _PARSED_SIZE_LIMIT or script.path in skill.contents.undecodable:
            continue
        if (fault := syntax_fault(script)) and "\n<<<<<<< " not in script.text:
            line = "".join(script.text.split("\n")[fault.line - 1 : fault.line])
            is_template = _FIELD.search(line) and not _is_run(skill, script)
            if not is_template:
                values = {"script": script.path, "detail": fault.detail}
                yield Hit(script.path, fault.line, values)


def _is_run(skill: SkillSource, script: Document) -> bool:
    return any(each.path.endswith(script.path) and each.is_run for each in skill.mentions)


@rule("RUN_MISSING_IMPORT", default="warning", strict="warning", stops_working=True)
def missing_import(skill: SkillSource) -> Iterator[Hit]:
    for script in () if skill.contents.is_cut_short else skill.scripts:
        finders = {"python": _python_imports, "bash": _sourced_files}
        hits = list(finders.get(language_of(script) or "", _node_imports)(skill, script))
        if hits and not _is_copied_out(skill, script):
            yield from hits


def _is_copied_out(skill: SkillSource, script: Document) -> bool:
    """Returns whether the script is only put into the project, where its imports then lie."""
    named = (each for each in skill.mentions if each.path.endswith(script.path))
    is_copied = any(_COPYING.search("\0".join(each.around)) for each in named)
    return is_copied and not _is_run(skill, script)


def _exists(skill: SkillSource, script: Document, path: str) -> bool:
    joined = posixpath.normpath(posixpath.join(posixpath.dirname(script.path), path))
    return skill.surroundings.has(joined) or skill.lookups.exists(f"{skill.folder}/{joined}")


def _node_imports(skill: SkillSource, script: Document) -> Iterator[Hit]:
    for found in islice(_NODE_IMPORT.finditer(script.text), _MOST_IMPORTS):
        group = found.lastindex or 0
        path = found[group]
        # A build or an install makes these, and a template string holds another program.
        if re.search(r"(?:^|/)(?:dist|build|node_modules|generated)\b", path):
            continue
        if script.text.count("`", 0, found.start()) % 2 or _is_in_comment(script, found.start()):
            continue
        stem = re.sub(r"\.[mc]?js$", "", path)
        choices = [path, *(stem + end for end in _MODULE_ENDS)]
        if not any(_exists(skill, script, each) for each in choices):
            yield script.hit(*found.span(group), script=script.path, module=path)


def _is_in_comment(script: Document, offset: int) -> bool:
    return script.text.rfind("\n/*", 0, offset) > script.text.rfind("*/", 0, offset)


def _sourced_files(skill: SkillSource, script: Document) -> Iterator[Hit]:
    for found in islice(_SOURCED.finditer(script.text), _MOST_IMPORTS):
        own_folder = (
            rf"(?m)^(?:readonly )?{found[1]}=(?!.*\.\.).*dirname.*(?:\$0|BASH_SOURCE)[^/\n]*$"
        )
        is_beside = not found[1] or re.search(own_folder, script.text.replace("/dev/null", ""))
        if is_beside and not found[2].endswith("env") and not _exists(skill, script, found[2]):
            yield script.hit(*found.span(2), script=script.path, module=found[2])


def _python_imports(skill: SkillSource, script: Document) -> Iterator[Hit]:
    # Building the tree is slow, so a pattern first looks for an import that may be at fault.
    found = islice(_PYTHON_IMPORT.finditer("\n" + script.text), _MOST_IMPORTS)
    if not any(
        _lacking(skill, script, m[1] or m[3], re.findall(r"\w+", m[2] or "")) for m in found
    ):
        return
    # An import inside `try`, `if` or a function may well be optional.
    for node in python_tree(script.text).body:
        if isinstance(node, ast.Import):
            lacking = [_lacking(skill, script, each.name, []) for each in node.names]
        elif isinstance(node, ast.ImportFrom):
            module = "." * node.level + (node.module or "")
            lacking = [_lacking(skill, script, module, [each.name for each in node.names])]
        else:
            continue
        for module in filter(None, lacking):
            values = {"script": script.path, "module": module}
            yield Hit(script.path, node.lineno, values, subject=module)


def _lacking(skill: SkillSource, script: Document, module: str, names: list[str]) -> str | None:
    """Returns the module that the import needs, if it belongs in the skill and is not there."""
    parts = module.lstrip(".").split(".")
    if not module.startswith(".") and parts[0] in sys.stdlib_module_names:
        return None
    folder, modules = posixpath.dirname(script.path), skill.python_modules
    if level := len(module) - len(module.lstrip(".")):
        bases = [posixpath.join(folder, *[".."] * (level - 1))]
    else:
        bases = [base for base in (folder, "") if posixpath.join(base, parts[0]) in modules]
    if not bases:
        return module if _is_meant_as_local(skill, script, parts[0]) else None
    paths = [posixpath.normpath(posixpath.join(base, *parts)) for base in bases]
    if not (path := next((each for each in paths if each in modules or each == "."), None)):
        # A script that is named after the library that it uses is no package of the skill's.
        is_package = level or any(modules[posixpath.join(base, parts[0])] for base in bases)
        return module if is_package and not paths[0].startswith("..") else None
    opening = skill.by_path.get(f"{path}/__init__.py")
    if modules.get(path) and not (opening and re.search(r"import \*|__getattr__", opening.text)):
        for name in names:
            if not (
                name == "*" or f"{path}/{name}" in modules or (opening and name in opening.text)
            ):
                return f"{module.removesuffix('.')}.{name}"
    return None


def _is_meant_as_local(skill: SkillSource, script: Document, name: str) -> bool:
    if not _LOCAL_NAME.fullmatch(name):
        return False
    if any(each.rpartition("/")[2] == name for each in skill.python_modules):
        return False
    if re.search(r"sys\.path.*(?:\.\.|parent\.parent|parents|home|environ|[A-Z]{3})", script.text):
        return False
    is_declared = re.compile(rf"(?im)(?:^|install .*|[\"']){name.replace('_', '[-_]')}(?![\w.])")
    return not any(is_declared.search(file.text) for file in skill.files)
