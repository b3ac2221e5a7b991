"""Copies a fixture and the skill into a run's folder, leaving the answers behind."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from ..skills.folder_copy import copy_folder
from .definition import Suite

_ANSWERS = re.compile(r"ground[-_]?truths?(\..*)?|(eval|sync)-report(-\d+)?\.\w+", re.IGNORECASE)
_SKILL_ONLY = {"tests", "test", "evals", "eval", ".docstore"}


def stage_fixture(suite: Suite, fixture: str, destination: Path, hidden: Sequence[Path]) -> None:
    source = Path(os.path.realpath(suite.fixtures_dir / fixture))
    _stage(source, destination, hidden, unwanted=[source / suite.report])


def stage_skill(skill: Path, destination: Path, hidden: Sequence[Path] = ()) -> None:
    source = Path(os.path.realpath(skill))
    unwanted = [source / name for name in (*_SKILL_ONLY, ".git")]
    _stage(source, destination, hidden, unwanted)


def _stage(source: Path, to: Path, hidden: Sequence[Path], unwanted: Sequence[Path]) -> None:
    secrets = [Path(os.path.realpath(path)) for path in hidden]
    # What is staged may itself lie in a hidden folder, as a fixture does.
    secrets = [secret for secret in secrets if not source.is_relative_to(secret)]

    def skip(path: Path) -> bool:
        return path in unwanted or path in secrets or bool(_ANSWERS.fullmatch(path.name))

    def is_harmless(target: Path) -> bool:
        related = (target.is_relative_to(s) or s.is_relative_to(target) for s in secrets)
        return not any(related)

    copy_folder(source, to, skip=skip, follow_outside=is_harmless)
