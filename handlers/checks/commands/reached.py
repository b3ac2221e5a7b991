"""Finds the bundled scripts that an agent may come to run, and the Python modules beside them."""

import posixpath
import re
from collections.abc import Iterable, Sequence

from ..document import Document
from .mentions import Mention

# Files that are copied, filled in or read, unless the instructions say to run them.
_SPECIMEN = re.compile(
    r"template|example|sample|boilerplate|starter|(?:^|/)(?:assets|references?)/"
)
_MOST_SCRIPTS = 200


def reached_scripts(
    documents: Iterable[Document], instructions: str, mentions: Sequence[Mention]
) -> list[Document]:
    """Returns the scripts that the instructions name, and the ones that those scripts name."""

    def is_live(script: Document) -> bool:
        if not (script.is_test or _SPECIMEN.search(script.path.lower())):
            return True
        named = (each for each in mentions if f"/{each.path}".endswith(f"/{script.path}"))
        return script.path in instructions and any(
            e.is_run and not e.is_illustration for e in named
        )

    waiting = [each for each in documents if each.syntax and is_live(each)][:_MOST_SCRIPTS]
    reached = [each for each in waiting if _is_named(each, instructions)]
    for script in reached:  # it grows as scripts lead to others
        reached += [each for each in waiting if each not in reached and _stem(each) in script.text]
    return reached


def python_modules(paths: Iterable[str]) -> dict[str, bool]:
    """Returns each module's path without its suffix, and whether the module is a package."""
    modules: dict[str, bool] = {}
    for path in paths:
        if path.endswith((".py", ".so", ".pyd", ".pyx")):
            folder, name = posixpath.split(path)
            modules.setdefault(posixpath.join(folder, name.partition(".")[0]), False)
            while folder:
                modules[folder] = True
                folder = posixpath.dirname(folder)
    return modules


def _is_named(script: Document, instructions: str) -> bool:
    as_module = script.path.removesuffix(".py").replace("/", ".")
    return posixpath.basename(script.path) in instructions or f"-m {as_module}" in instructions


def _stem(script: Document) -> str:
    folder, name = posixpath.split(script.path)
    stem = name.partition(".")[0]
    return posixpath.basename(folder) if folder and stem in ("__init__", "index") else stem
