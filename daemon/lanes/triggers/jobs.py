"""What the worker does for triggers."""

import threading
from contextlib import suppress
from pathlib import Path

from msgspec import structs

from ....handlers.agents.metering import MeteredAgents
from ....handlers.agents.registry import AgentName
from ....handlers.base.errors import WardenError
from ....handlers.skills.folders import skills_in
from ....handlers.triggers.agent_rosters import NotOfferedError, Rosters
from ....handlers.triggers.conflicts import judge_conflicts
from ....handlers.triggers.grader import TriggerTest
from ....handlers.triggers.offline import Matcher
from ....handlers.triggers.probe import Probe
from ....handlers.triggers.results import OVERLAP_THRESHOLD, Overlap
from ....handlers.triggers.roster import Roster, roster_of
from ....handlers.triggers.runner import estimate_triggers, gather_tests, judge_triggers
from ....handlers.triggers.status import TriggerStatus, with_judged
from ....handlers.triggers.trigger_set import TriggerCase, own_cases
from ...config.settings import Config
from ...services.budget import Budget, ensure_affordable
from ...services.judges import judge_for_daemon
from ...store.database import reading

OVERLAPS_KEPT = 5


def estimate_roots(
    cancel: threading.Event, config: Config, roots: list[Path]
) -> dict[Path, TriggerStatus | None]:
    """Test every skill in the roots, as one description weighs on the words of all the others.

    A skill gets None if its description cannot be read for now, which the static checks report.
    """
    rosters = _rosters(config)
    found: dict[Path, TriggerStatus | None] = {}
    for root in roots:
        if not cancel.is_set():
            found |= _estimate_root(rosters, root)
    return found


def _rosters(config: Config) -> Rosters:
    return Rosters(config.library(), preferred=config.triggers.agent)


def _estimate_root(rosters: Rosters, root: Path) -> dict[Path, TriggerStatus | None]:
    roster = roster_of(skills_in(root))
    overlaps = _by_folder(roster, Matcher(roster.listed).overlaps(OVERLAP_THRESHOLD))
    folders = [each for each in skills_in(root) if each not in roster.left_out]
    gathered = gather_tests(rosters, folders)
    runs = dict(zip(gathered.tests, estimate_triggers(list(gathered.tests.values())), strict=True))
    found: dict[Path, TriggerStatus | None] = dict.fromkeys(roster.left_out)
    for folder in folders:
        status = TriggerStatus(runs.get(folder))
        if folder in gathered.faults:
            status = _untestable(gathered.faults[folder][0])
        found[folder] = structs.replace(status, overlaps=overlaps.get(folder, []))
    return found


def _by_folder(roster: Roster, pairs: list[Overlap]) -> dict[Path, list[Overlap]]:
    """Each skill's first few overlaps, turned so that it comes first in them."""
    found: dict[Path, list[Overlap]] = {folder: [] for folder in roster.folders.values()}
    for pair in pairs:
        for own, other in ((pair.first, pair.second), (pair.second, pair.first)):
            kept = found[roster.folders[own]]
            if len(kept) < OVERLAPS_KEPT:
                similarity = round(pair.similarity, 2)
                kept.append(structs.replace(pair, first=own, second=other, similarity=similarity))
    return found


def confirm_conflicts(
    cancel: threading.Event, config: Config, roots: list[Path]
) -> dict[Path, list[Overlap]]:
    """Each skill's overlaps as the judge sees them. One call a root leaves the cap to the tests."""
    found: dict[Path, list[Overlap]] = {}
    if judge := judge_for_daemon(config, cancel):
        for root in roots:
            roster = roster_of(skills_in(root))
            judged = judge_conflicts(judge, roster.listed, OVERLAP_THRESHOLD, most_calls=1)
            found |= _by_folder(roster, judged.overlaps)
    return found


def _untestable(error: WardenError) -> TriggerStatus:
    if isinstance(error, NotOfferedError):
        return TriggerStatus(not_offered=error.message)
    return TriggerStatus(error=error.message)


def confirm_regressions(
    cancel: threading.Event, config: Config, suspects: dict[Path, TriggerStatus]
) -> dict[Path, TriggerStatus]:
    """The same statuses, with the judge's answers for the queries that regressed offline."""
    judge, rosters = judge_for_daemon(config, cancel), _rosters(config)
    if not judge:
        return suspects
    tests: dict[Path, TriggerTest] = {}
    for folder, status in suspects.items():
        cases = [TriggerCase(each.query, each.should_trigger) for each in status.regressions]
        # If it changed meanwhile, the next step tests it again.
        with suppress(WardenError):
            tests[folder] = TriggerTest(*rosters.around(folder), cases)
    runs = zip(tests, judge_triggers(judge, list(tests.values())), strict=True)
    return suspects | {folder: with_judged(suspects[folder], run) for folder, run in runs}


def probe_skill(
    cancel: threading.Event, config: Config, agent: AgentName, folder: Path
) -> TriggerStatus | None:
    """Test the skill through the agent. Returns None if its files give nothing to test.

    Raises WardenError if the runs are not allowed.
    """
    try:
        name, roster = Rosters(config.library(), agent).around(folder)
        cases = own_cases(folder)
    except NotOfferedError as error:
        return _untestable(error)
    except WardenError:
        return None
    if not cases:
        return TriggerStatus()
    with reading(config.state_dir) as database:
        ensure_affordable(database, config, agent, len(cases) * config.triggers.runs)
    agents = MeteredAgents(cancel, Budget(config, unattended=True))
    run = Probe(agent, config.triggers, roster, agents).test(name, cases, cancel)
    if run.summary.errors == run.summary.total:
        return TriggerStatus(error=run.results[0].error)
    return TriggerStatus(run)
