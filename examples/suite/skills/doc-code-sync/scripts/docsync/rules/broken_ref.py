"""The docs point to a file or function that does not exist."""

import builtins
import os
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from docsync.model import Finding
from docsync.project import SKIPPED_FOLDERS, Project

FILE_PATH = re.compile(r"(\.{1,2}/)*[\w-]+/([\w.-]+/)*[\w.-]+\.(tsx?|sol|py|go|md|sh)")
EXTERNAL_LINK = re.compile(r"[a-zA-Z][\w+.-]*:|//")
BUILT_IN = {*dir(builtins), "fetch", "require", "setTimeout", "setInterval", "make", "panic"}


def check(project: Project) -> Iterator[Finding]:
    known = BUILT_IN.union(*(source.identifiers for source in project.sources))
    # A path in prose may start at the page, the project or any of its packages.
    roots = [project.root, *((project.root / m.path).parent for m in project.manifests)]
    for page in project.pages:
        folder = (project.root / page.path).parent
        for link in page.links:
            target = unquote(re.split(r"[#?]", link.text)[0])
            base = project.root if target.startswith("/") else folder
            if not EXTERNAL_LINK.match(target) and not _exists(target.lstrip("/"), [base]):
                yield Finding(link.location, f"links to `{target}`, which does not exist")
        for span in page.code_spans:
            if FILE_PATH.fullmatch(span.text):
                is_generated = span.text.split("/")[0] in SKIPPED_FOLDERS - {"test", "tests"}
                if not is_generated and not _exists(span.text, [folder, *roots]):
                    yield Finding(span.location, f"refers to `{span.text}`, which does not exist")
            elif (call := re.fullmatch(r"(\w+)\(.*\)", span.text)) and call[1] not in known:
                yield Finding(span.location, f"refers to `{call[1]}`, which is not in the code")


def _exists(path: str, bases: list[Path]) -> bool:
    return any(os.path.exists(base / path) for base in bases)
