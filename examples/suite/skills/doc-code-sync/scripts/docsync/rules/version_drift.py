"""The docs name another version of a runtime or package than the project declares."""

import re
from collections.abc import Iterator

from docsync.model import Finding, Version
from docsync.project import Project

SPELLINGS = {"node": r"node(?:\.?js)?", "go": r"(?-i:Go)|golang", "solidity": r"solidity|solc"}


def check(project: Project) -> Iterator[Finding]:
    declared: dict[str, list[Version]] = {}
    for holder in (*project.manifests, *project.sources):
        for version in holder.versions:
            declared.setdefault(version.name.lower(), []).append(version)

    for name, versions in declared.items():
        spelling = SPELLINGS.get(name, re.escape(name))
        mention = re.compile(
            rf"(?<![\w/-])(?:{spelling})[ @|:>=^~]+(?:version |v)?(\d+(?:\.\d+)*)",
            re.IGNORECASE | re.ASCII,
        )
        for span in (span for page in project.pages for span in page.prose):
            for match in mention.finditer(span.text):
                if not any(_agree(match[1], version.number) for version in versions):
                    yield Finding(
                        span.location,
                        f"says `{match[0].replace(' | ', ' ')}`, "
                        f"but `{versions[0].location}` declares `{versions[0].number}`",
                    )


def _agree(documented: str, declared: str) -> bool:
    """Docs may be less exact: 4 agrees with 4.19.2."""
    return all(a == b for a, b in zip(documented.split("."), declared.split("."), strict=False))
