"""Finds a case's input files, and puts them in a run's folder."""

import hashlib
import os
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path, PurePath

from msgspec import Struct

from ..base.errors import WardenError
from ..base.files import real_path
from ..base.text import one_line
from ..messages import joined, message
from ..skills.content import walk
from .cases import Case, InputFile, case_problem, stays_inside

# Each file by its path in the run's folder: where it is copied from, or its text.
Inputs = dict[str, Path | str]


class ReadyCase(Struct, frozen=True):
    case: Case
    inputs: Inputs
    # Changes with the case and with its input files.
    stamp: str


def find_inputs(cases: Sequence[Case], evals: Path, skill: Path) -> list[ReadyCase]:
    """Finds every case's input files. Raises for all files that are missing or out of bounds."""
    ready, problems = [], []
    for case in cases:
        try:
            inputs = _inputs_of(case, evals, skill)
            contents = {n: s if isinstance(s, str) else file_hash(s) for n, s in inputs.items()}
            ready.append(ReadyCase(case, inputs, stamp_of([case, contents])))
        except WardenError as error:
            problems.append(case_problem(evals, case.id, error.message))
    if problems:
        raise WardenError(joined(problems))
    return ready


def place_inputs(inputs: Inputs, folder: Path) -> None:
    for name, source in inputs.items():
        target = folder / name
        target.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(source, str):
            target.write_bytes(source.encode())
        else:
            shutil.copyfile(source, target)
            target.chmod(source.stat().st_mode & 0o777 | 0o600)


def stamp_of(facts: object) -> str:
    # Stamps are stored, and this hashes the class and field names of a struct: keep those names.
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:32]


def file_hash(path: Path) -> str | None:
    with suppress(OSError), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
    return None


def _inputs_of(case: Case, evals: Path, skill: Path) -> Inputs:
    inputs: Inputs = {}
    for file, place in zip(case.files, _places(case), strict=True):
        if file.content is None:
            found = _find(file.path, evals, skill)
            placed = {str(place / name): source for name, source in found.items()}
        elif stays_inside(file.path) and place.name:
            placed = {str(place): file.content}
        else:
            raise WardenError(message("evals.file_outside", file=one_line(file.path, 200)))
        for name, source in placed.items():
            if inputs.setdefault(name, source) != source:
                raise WardenError(message("evals.files_collide", file=one_line(name, 200)))
    folders = {str(folder) for name in inputs for folder in PurePath(name).parents}
    if both := folders.intersection(inputs):
        raise WardenError(message("evals.files_collide", file=one_line(min(both), 200)))
    return inputs


def _find(written: str, evals: Path, skill: Path) -> dict[PurePath, Path]:
    """Returns the named file, or the named folder's files, keyed by relative path."""
    shown = one_line(written, 200)
    # Authors count from the skill, from the file's own folder, or from the one above `evals`.
    above = [evals.parent.parent] if evals.parent.name == "evals" else []
    paths = [base / written for base in (skill, evals.parent, *above)]
    # Or from a project in which the skill is installed, as in .agents/skills/NAME/evals/a.csv.
    _, installed, inside = f"/{written}".partition(f"/skills/{skill.name}/")
    paths += [skill / inside] if installed and stays_inside(written) else []
    bounds = [real_path(skill), real_path(evals.parent)]

    def is_within(path: Path) -> bool:
        return any(map(real_path(path).is_relative_to, bounds))

    path = next(filter(os.path.exists, paths), paths[0])
    if os.path.isabs(written) or not is_within(path):
        raise WardenError(message("evals.file_outside", file=shown))
    if real_path(path) == real_path(evals):
        raise WardenError(message("evals.file_is_answers", file=shown))
    files = list(walk(path)) if os.path.isdir(path) else [path]
    if not all(map(is_within, files)):
        raise WardenError(message("evals.file_outside", file=shown))
    if not all(os.path.isfile(file) and os.access(file, os.R_OK) for file in files):
        raise WardenError(message("evals.file_missing", file=shown, skill=skill))
    return {file.relative_to(path): file for file in files if real_path(file) != real_path(evals)}


def _places(case: Case) -> list[PurePath]:
    """Returns where each entry of `files` goes. docs/suites.md gives the rule."""

    def stated_place(file: InputFile) -> PurePath | None:
        path = PurePath(os.path.normpath(file.path))
        if file.content is not None or (str(path) in case.prompt and stays_inside(str(path))):
            return path
        if "files" in path.parts:
            return PurePath(*path.parts[path.parts.index("files") + 1 :])
        return None

    stated = [stated_place(file) for file in case.files]
    paths = [
        PurePath(*(part for part in os.path.normpath(file.path).split("/") if part != ".."))
        for file in case.files
    ]
    folders = [path.parent for path, place in zip(paths, stated, strict=True) if place is None]
    shared = os.path.commonpath(folders) if folders else ""
    return [place or path.relative_to(shared) for path, place in zip(paths, stated, strict=True)]
