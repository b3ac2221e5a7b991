"""Defines the worker's jobs for suites."""

import threading

from ....handlers.base.errors import WardenError
from ....handlers.messages import message
from ....handlers.skills.content import FileDigests
from ....handlers.suites.definition import Suite
from ....handlers.suites.results import SuiteRun
from ...config.settings import Config


def inspect_suite(
    _: threading.Event, config: Config, suite: Suite
) -> tuple[dict[str, int], FileDigests, str]:
    """Returns each agent's share of the daily cap, the skill's files and its materials' hash."""
    from ....handlers.suites.runner import digest_inputs
    from ...services.suites.runner import plan_for, workload_for

    plan = plan_for(config, suite, everything=True)
    if suite.lacks_isolation:
        raise WardenError(message("suite.no_isolation"))
    work = workload_for(config, plan)
    model_runs = work.judge_calls + (work.runs if suite.agent else 0)
    agents = list(filter(None, [suite.agent, plan.suite.judge]))
    return dict.fromkeys(agents, model_runs), *digest_inputs(suite, config.own_folders)


def run_whole_suite(cancel: threading.Event, config: Config, suite: Suite) -> SuiteRun:
    from ...services.suites.runner import execute, plan_for

    return execute(config, plan_for(config, suite, everything=True), cancel, unattended=True)
