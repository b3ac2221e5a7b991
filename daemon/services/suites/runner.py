"""Runs a planned suite and writes its reports, for the daemon and the command alike."""

import threading
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import msgspec

from ....handlers.base.files import make_private_folder, open_private, write_atomically
from ....handlers.base.locks import acquire
from ....handlers.base.masking import mask_data
from ....handlers.base.subprocesses import Cancelled
from ....handlers.base.text import file_name
from ....handlers.evals.runner import Workload
from ....handlers.reports.ownership import refuse_foreign_suite
from ....handlers.reports.paths import suite_report
from ....handlers.reports.suite_data import render_junit, suite_json
from ....handlers.reports.suite_markdown import render_suite_report
from ....handlers.suites.definition import Suite
from ....handlers.suites.plan import SuitePlan, plan_suite
from ....handlers.suites.results import SuiteRun
from ....handlers.suites.runner import RunEnvironment, run_suite, workload
from ....handlers.suites.status import status_after
from ...config.settings import Config
from ...store.state import reading
from ...store.suites import SuiteRecords
from ..budget import DailyCap
from ..judges import judge_source


def plan_for(config: Config, suite: Suite, **selection: Any) -> SuitePlan:
    return plan_suite(suite, config.path, usual_judge=config.judge.agent, **selection)


def workload_for(config: Config, plan: SuitePlan) -> Workload:
    return workload(plan, environment_for(config, plan.suite, threading.Event()))


def execute(
    config: Config,
    plan: SuitePlan,
    cancel: threading.Event,
    *,
    unattended: bool,
    on_step: Callable[[], None] = lambda: None,
    on_wait: Callable[[], None] = lambda: None,
) -> SuiteRun:
    """Runs the suite and writes its reports, once no other process is running the suite."""
    environment = replace(environment_for(config, plan.suite, cancel, unattended), on_step=on_step)
    path = config.state_dir / "locks" / f"{file_name(plan.suite.name)}.lock"
    make_private_folder(path.parent)
    with open(path, "ab", opener=open_private) as lock:
        if not acquire(lock, 0):
            on_wait()
        while not acquire(lock, 0.2):
            if cancel.is_set():
                raise Cancelled
        refuse_foreign_suite(environment.output_dir)
        run = run_suite(plan, environment)
        data = msgspec.json.encode(mask_data(msgspec.to_builtins(suite_json(run), enc_hook=str)))
        with reading(config.state_dir) as database:
            status = status_after(run, SuiteRecords(database).statuses.get(name=run.suite))
        files = {
            # This one comes first, as it marks the others as skillwarden's.
            "eval-report.json": msgspec.json.format(data),
            "eval-report.md": render_suite_report(run, status),
            "junit.xml": render_junit([run]),
        }
        for name, content in files.items():
            write_atomically(suite_report(config.reports_dir, run.suite, name), content)
    return run


def environment_for(
    config: Config, suite: Suite, cancel: threading.Event, unattended: bool = False
) -> RunEnvironment:
    return RunEnvironment(
        output_dir=suite_report(config.reports_dir, suite.name).parent,
        private=config.own_folders,
        feedback_logs=[home.log for home in config.library().homes],
        cancel=cancel,
        allowance=DailyCap(config, unattended=unattended),
        judges=judge_source(config),
        baselines_dir=config.baselines_dir,
    )
