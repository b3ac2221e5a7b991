"""Finds and names the suites that lie with a skill and have no entry in the config."""

import os
import re
from pathlib import Path

from ..base.errors import WardenError
from ..base.files import MB, read_text
from ..base.text import command_line, one_line
from ..skills.folders import SKILL_FILE, skills_in

FIXTURES = "fixtures"
TRUTHS = "ground-truths"
# The first is where `suite new` writes.
HOLDERS = ("evals", "eval", "tests", "references", ".")
OWN_REPORT = "skill-report.md"
_NEIGHBOUR = "skill-eval"


def fixtures_inside(skill: Path) -> Path | None:
    holder = next(filter(_holds_suite, (skill / name for name in HOLDERS)), None)
    return holder and holder / FIXTURES


def fixtures_beside(skill: Path) -> Path:
    return skill.parent / _NEIGHBOUR / "references" / FIXTURES


def owns_fixtures_beside(skill: Path) -> bool:
    """Tells whether the fixtures beside the library's skills were written for this skill."""
    if skill.name == _NEIGHBOUR or not _holds_suite(fixtures_beside(skill).parent):
        return False
    if {each.name for each in skills_in(skill.parent)} <= {skill.name, _NEIGHBOUR}:
        return True
    page = skill.parent / _NEIGHBOUR / SKILL_FILE
    try:
        words = re.findall(r"[\w-]+", read_text(page, MB), re.ASCII)
    except WardenError:
        return False
    # A name of one word, such as "report", may be there by chance.
    return "-" in skill.name and skill.name in words


def own_name(skill: Path, *, evals: bool) -> str:
    return one_line(skill.name if evals else f"{skill.name}-fixtures")


def is_own_suite(name: str, skill: Path, *, evals: bool) -> bool:
    """Tells whether the skill still holds the suite. The name may end in a namesake's hash."""
    if not re.fullmatch(re.escape(own_name(skill, evals=evals)) + "(-[0-9a-f]{8})?", name):
        return False
    if evals:
        from ..evals.cases import find_evals

        return os.path.isdir(skill) and bool(find_evals(skill))
    return os.path.isdir(skill) and bool(fixtures_inside(skill) or owns_fixtures_beside(skill))


def own_command(skill: Path | str, *, evals: bool) -> str:
    """Returns the command that runs a skill's own suite, which cannot be run by name."""
    return command_line("suite", "run", skill, *([] if evals else ["--all"]))


def _holds_suite(folder: Path) -> bool:
    return os.path.isdir(folder / FIXTURES) and os.path.isdir(folder / TRUTHS)
