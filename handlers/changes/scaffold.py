"""The first files of a suite, which a person then fills with cases of their own."""

import json
import os
from pathlib import Path
from typing import Literal

from ..base.errors import WardenError
from ..base.text import command_line, short_path
from ..evals.cases import USUAL_EVALS, find_evals
from ..messages import message, t
from ..skills.frontmatter import read_description
from ..suites.places import FIXTURES, HOLDERS, TRUTHS, fixtures_inside
from ..triggers.trigger_set import own_cases
from .change import Change, ChangedError

Kind = Literal["evals", "fixtures"]

_MOST_CASES = 3
_SAMPLE = '''def average(numbers):
    """Return the mean of a list of numbers, which must not be empty."""
    return sum(numbers) / {divisor}
'''


def scaffold(skill: Path, kind: Kind) -> dict[Path, str]:
    """Returns the text of each new file. Raises if the skill has a suite of that kind already."""
    name, description = read_description(skill)
    if kind == "evals":
        _refuse_existing(skill, find_evals(skill) or skill / USUAL_EVALS)
        return {skill / USUAL_EVALS: _task_evals(skill, name, description)}
    fixtures = fixtures_inside(skill) or skill / HOLDERS[0] / FIXTURES
    truths = fixtures.with_name(TRUTHS)
    _refuse_existing(skill, fixtures, truths)
    issue = {"category": "BUG", "description": t("scaffold.issue"), "file": "stats.py"}
    return {
        fixtures / "faulty/stats.py": _SAMPLE.format(divisor="(len(numbers) + 1)"),
        fixtures / "clean/stats.py": _SAMPLE.format(divisor="len(numbers)"),
        truths / "faulty.json": _as_json({"expected_issues": [issue | {"keywords": ["average"]}]}),
        truths / "clean.json": _as_json({"expected_issues": []}),
    }


def plan_scaffold(files: dict[Path, str]) -> Change:
    change = Change("suite new")
    for path, text in files.items():
        if change.node(path):
            raise ChangedError(path)
        change.write(path, text.encode(errors="replace"))
    return change


def _task_evals(skill: Path, name: str, description: str) -> str:
    # The requests that should trigger the skill are the nearest to real tasks that it has.
    requests = [case.query for case in own_cases(skill) if case.should_trigger]
    prompts = requests[:_MOST_CASES] or [t("scaffold.prompt", description=description)]
    expectations = [t("scaffold.is_done"), t("scaffold.fits", description=description)]
    cases = [
        {"id": number, "prompt": prompt, "files": [], "expectations": expectations}
        for number, prompt in enumerate(prompts, 1)
    ]
    return _as_json({"skill_name": name, "evals": cases})


def _refuse_existing(skill: Path, *paths: Path) -> None:
    if taken := next(filter(os.path.lexists, paths), None):
        command = command_line("suite", "run", skill)
        raise WardenError(message("scaffold.exists", path=short_path(taken), command=command))


def _as_json(value: object) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False) + "\n"
