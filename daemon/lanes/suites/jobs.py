"""What the worker does for suites."""

import threading

from ....handlers.skills.content import Snapshot
from ....handlers.suites.definition import Suite
from ....handlers.suites.results import SuiteRun
from ....handlers.suites.runner import snapshot_inputs
from ...config.settings import Config
from .execution import execute, plan_for, workload_for


def inspect_suite(
    _: threading.Event, config: Config, suite: Suite
) -> tuple[dict[str, int], Snapshot, str]:
    """What each agent needs of the daily cap, the skill's files and the hash of its materials."""
    plan = plan_for(config, suite, everything=True)
    work = workload_for(config, plan)
    model_runs = work.judge_calls + (work.runs if suite.agent else 0)
    agents = list(filter(None, [suite.agent, plan.suite.judge]))
    return dict.fromkeys(agents, model_runs), *snapshot_inputs(suite, config.own_folders)


def run_whole_suite(cancel: threading.Event, config: Config, suite: Suite) -> SuiteRun:
    return execute(config, plan_for(config, suite, everything=True), cancel, unattended=True)
