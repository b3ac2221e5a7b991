"""Defines the worker's jobs for trigger tests."""

import threading
from contextlib import suppress
from pathlib import Path

from msgspec import structs

from ....handlers.agents.registry import AgentName
from ....handlers.base.errors import WardenError
from ....handlers.catalog.catalog import Skill
from ....handlers.skills.folders import skills_in
from ....handlers.triggers.results import OVERLAP_THRESHOLD, Overlap
from ....handlers.triggers.status import TriggerStatus, status_after, with_judged
from ...config.settings import Config
from ...services.budget import DailyCap, ensure_affordable
from ...services.estimates import estimate_skills, keep_measurements, overlaps_by_folder, untestable
from ...store.checks import CheckRecords
from ...store.state import reading
from ...store.triggers import Estimates, TriggerRecords


def estimate_library(cancel: threading.Event, config: Config) -> Estimates:
    """Estimates every stored skill. A judge, if the config names one, has the last word."""
    with reading(config.state_dir) as database:
        skills = list(CheckRecords(database).catalog.within().values())
        before = TriggerRecords(database).estimates.all()
    found = estimate_skills(config, config.library(), skills)
    if config.judge.agent:
        _confirm(cancel, config, [skill for skill in skills if skill.id in found], found, before)
    return found


def _confirm(
    cancel: threading.Event,
    config: Config,
    skills: list[Skill],
    found: Estimates,
    before: Estimates,
) -> None:
    """Puts the judge's answers in place of the estimated regressions and overlaps."""
    from ....handlers.triggers.agent_rosters import Rosters
    from ....handlers.triggers.conflicts import judge_conflicts
    from ....handlers.triggers.grader import TriggerTest
    from ....handlers.triggers.roster import roster_of
    from ....handlers.triggers.runner import judge_triggers, measurements_of
    from ....handlers.triggers.trigger_set import TriggerCase
    from ...services.judges import judge_for_daemon

    judge, tests = judge_for_daemon(config, cancel), {}
    rosters = Rosters(config.library(), preferred=config.triggers.agent)
    for skill in skills:
        status = status_after(found[skill.id], before.get(skill.id))
        if found[skill.id].run and status.regressions:
            cases = [TriggerCase(each.query, each.should_trigger) for each in status.regressions]
            # If the skill changed meanwhile, the next step tests it again.
            with suppress(WardenError):
                tests[skill.id] = TriggerTest(*rosters.around(skill.folder), cases)
    runs = judge_triggers(judge, list(tests.values()))
    keep_measurements(config, map(measurements_of, tests.values(), runs))
    for key, run in zip(tests, runs, strict=True):
        found[key] = with_judged(found[key], run)
    overlaps: dict[Path, list[Overlap]] = {}
    for root in dict.fromkeys(skill.folder.parent for skill in skills):
        roster = roster_of(skills_in(root))
        # One call for each root leaves the daily cap to the tests.
        judged = judge_conflicts(judge, roster.listed, OVERLAP_THRESHOLD, most_calls=1)
        overlaps |= overlaps_by_folder(roster, judged.overlaps)
    for skill in (skill for skill in skills if skill.folder in overlaps):
        found[skill.id] = structs.replace(found[skill.id], overlaps=overlaps[skill.folder])


def probe_skill(
    cancel: threading.Event, config: Config, agent: AgentName, folder: Path
) -> TriggerStatus | None:
    """Tests the skill through the agent, or returns None if its files give nothing to test.

    Raises WardenError if the daily cap does not allow the runs.
    """
    from ....handlers.agents.allowance import MeteredAgents
    from ....handlers.triggers.agent_rosters import NotOfferedError, Rosters
    from ....handlers.triggers.grader import TriggerTest
    from ....handlers.triggers.probe import Probe
    from ....handlers.triggers.runner import measurements_of
    from ....handlers.triggers.trigger_set import own_cases

    try:
        name, roster = Rosters(config.library(), agent).around(folder)
        cases = own_cases(folder)
    except NotOfferedError as error:
        return untestable(error)
    except WardenError:
        return None
    if not cases:
        return TriggerStatus()
    with reading(config.state_dir) as database:
        ensure_affordable(database, config, agent, len(cases) * config.triggers.runs)
    agents = MeteredAgents(cancel, DailyCap(config, unattended=True))
    run = Probe(agent, config.triggers, roster, agents).test(name, cases, cancel)
    if run.summary.errors == run.summary.total:
        return TriggerStatus(error=run.results[0].error)
    keep_measurements(config, [measurements_of(TriggerTest(name, roster, cases), run)])
    return TriggerStatus(run)
