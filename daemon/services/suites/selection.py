"""Finds the suites that a name stands for: a configured suite, or the suites of a skill."""

import os
import zlib
from collections.abc import Callable, Iterable
from pathlib import Path

from msgspec import structs

from ....handlers.agents.registry import RUNNABLE
from ....handlers.agents.runner import find_agent
from ....handlers.base.errors import WardenError, did_you_mean
from ....handlers.base.files import real_path
from ....handlers.base.text import command_line
from ....handlers.evals.cases import EVALS_FILES, find_evals
from ....handlers.messages import joined, message
from ....handlers.skills.folders import SKILL_FILE
from ....handlers.suites.definition import Suite, UnconfiguredSuite
from ....handlers.suites.places import OWN_REPORT, fixtures_inside, own_name, owns_fixtures_beside
from ...config.settings import Config
from ...store.state import reading
from ...store.suites import SuiteRecords


def choose_suites(
    config: Config, name: str | None, find_skill: Callable[[str], Path]
) -> tuple[list[Suite], dict[str, WardenError]]:
    """Returns the valid suites and the invalid suites' errors. None selects the whole config."""
    suites, errors = config.suites()
    if name is None:
        if not suites and not errors:
            raise WardenError(message("suite.none", path=config.path))
        return list(suites.values()), errors
    if name in suites:
        return [suites[name]], {}
    if name in errors:
        return [], {name: errors[name]}
    try:
        skill = skill_folder_at(name) or find_skill(name)
    except WardenError as error:
        nearest = did_you_mean(name, [*suites, *errors])
        unknown = message("suite.unknown", path=config.path, name=name, nearest=nearest)
        raise WardenError(joined([unknown, error])) from error
    chosen = [each for each in suites.values() if real_path(each.skill) == real_path(skill)]
    chosen += unconfigured_suites(config, skill, chosen)
    if not chosen:
        command = command_line("suite", "new", skill)
        raise WardenError(message("evals.no_file", skill=skill, path=config.path, command=command))
    return chosen, {}


def unconfigured_suites(config: Config, skill: Path, configured: Iterable[Suite]) -> list[Suite]:
    """Returns the skill's own suites, of the kinds that the config does not define for it."""
    given = [each for each in configured if real_path(each.skill) == real_path(skill)]
    evals = None if any(each.evals for each in given) else _own_evals(config, skill)
    fixtures = _own_fixtures(config, skill) if all(each.evals for each in given) else None
    return [suite for suite in (evals, fixtures) if suite]


def skill_folder_at(written: str) -> Path | None:
    path = Path(os.path.abspath(os.path.expanduser(written)))
    folder = path.parent if path.name == SKILL_FILE else path
    if any(map(path.match, EVALS_FILES)):
        folder = path.parents[1]
    return folder if os.path.isfile(folder / SKILL_FILE) else None


def _own_evals(config: Config, skill: Path) -> Suite | None:
    evals = find_evals(skill)
    return evals and structs.replace(_unconfigured(config, skill, evals=True), evals=evals)


def _own_fixtures(config: Config, skill: Path) -> Suite | None:
    inside = fixtures_inside(skill)
    if not (inside or owns_fixtures_beside(skill)):
        return None
    suite = _unconfigured(config, skill, evals=False)
    return structs.replace(suite, fixtures=inside, report=OWN_REPORT) if inside else suite


def _unconfigured(config: Config, skill: Path, *, evals: bool) -> Suite:
    name = _free_name(config, skill, own_name(skill, evals=evals))
    agent = next(filter(find_agent, RUNNABLE), None)
    return UnconfiguredSuite(name, skill, runner=agent)


def _free_name(config: Config, skill: Path, name: str) -> str:
    """Returns the name, with a suffix if the config or another skill's history uses it."""
    real = real_path(skill)
    with reading(config.state_dir) as database:
        stored = SuiteRecords(database).statuses.get(name=name)
    is_configured = any(name in names for names in config.suites())
    if is_configured or (stored and real_path(stored.skill) != real):
        return f"{name}-{zlib.crc32(bytes(real)):08x}"
    return name
