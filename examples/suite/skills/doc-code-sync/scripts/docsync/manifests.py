"""Package names and required versions from package.json, pyproject.toml and the like."""

import json
import re
import tomllib
from dataclasses import dataclass
from pathlib import PurePosixPath

from docsync.model import Location, Version

LOWER_BOUND = re.compile(r"(?:^|,)[\s^~>=v]*(\d+(?:\.\d+)*)")


@dataclass(frozen=True)
class Manifest:
    path: str
    name: str
    versions: list[Version]


def read_manifest(path: str, content: str) -> Manifest:
    """Raises ValueError when the file is malformed."""
    try:
        name, constraints = READERS[PurePosixPath(path).name](content)
        bounds = {subject: LOWER_BOUND.search(value) for subject, value in constraints.items()}
    except (AttributeError, TypeError) as error:
        raise ValueError("a field has the wrong type") from error
    versions = [
        Version(subject, bound[1], Location(path, _line_of(content, subject, bound[1])))
        for subject, bound in bounds.items()
        if subject and bound
    ]
    return Manifest(path, name, versions)


def _line_of(content: str, subject: str, number: str) -> int:
    lines = [(n, line) for n, line in enumerate(content.splitlines(), 1) if number in line]
    return min(lines, key=lambda entry: subject not in entry[1], default=(1, ""))[0]


def _package_json(content: str) -> tuple[str, dict[str, str]]:
    data = json.loads(content)
    name = data.get("name", "")
    constraints = {name: data.get("version", "")}
    for section in ("devDependencies", "peerDependencies", "dependencies", "engines"):
        constraints |= data.get(section, {})
    return name, constraints


def _pyproject(content: str) -> tuple[str, dict[str, str]]:
    project = tomllib.loads(content).get("project", {})
    name = project.get("name", "")
    _, constraints = _requirements("\n".join(project.get("dependencies", [])))
    own = {name: project.get("version", ""), "python": project.get("requires-python", "")}
    return name, constraints | own


def _requirements(content: str) -> tuple[str, dict[str, str]]:
    return "", dict(re.findall(r"(?m)^(\w[\w.-]*)(?:\[.*?\])?([^;#\n]*)", content))


def _go_mod(content: str) -> tuple[str, dict[str, str]]:
    modules = re.findall(r"(?m)([\w.-]+?)(?:/v\d+)? v(\d\S*)$", content)
    return "", dict(modules + re.findall(r"(?m)^(go) (\S+)", content))


READERS = {
    "package.json": _package_json,
    "pyproject.toml": _pyproject,
    "requirements.txt": _requirements,
    "go.mod": _go_mod,
}
