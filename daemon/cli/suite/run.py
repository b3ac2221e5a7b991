"""Runs suites, and reports their results."""

from functools import partial
from pathlib import Path
from typing import Any

import click
import msgspec

from ....handlers.agents.registry import RUNNABLE
from ....handlers.base.errors import WardenError
from ....handlers.base.files import write_atomically
from ....handlers.judge.settings import JUDGES
from ....handlers.messages import message, t
from ....handlers.reports.evals_text import announcement
from ....handlers.reports.paths import suite_report
from ....handlers.reports.suite_data import render_junit, suite_json
from ....handlers.reports.suite_markdown import render_suite_report
from ....handlers.reports.suite_text import render_suite_summary
from ....handlers.suites.definition import MOST_RUNS, Suite, UnconfiguredSuite
from ....handlers.suites.plan import SuitePlan, fixture_names
from ....handlers.suites.results import SuiteRun, worst
from ....handlers.suites.runner import steps_of
from ....handlers.suites.status import SuiteStatus
from ...config.settings import Config
from ...services.scope import Scope
from ...services.suites.history import record_manual_run
from ...services.suites.runner import execute, plan_for, workload_for
from ...services.suites.selection import choose_suites
from ...store.state import writing
from ..options import File, json_option, yes_option
from ..output import EXIT_CODE_OF_RESULT, agrees, has_terminal, print_json, say, show_error, warn
from ..progress import interruptible, progress_bar
from ..scope import load_config


@click.command("run", help=t("cli.suite_run"))
@click.argument("name", required=False)
@click.option("--fixture", metavar="NAME", help=t("cli.fixture"))
@click.option("--all", "everything", is_flag=True, help=t("cli.all_fixtures"))
@click.option("--runs", type=click.IntRange(1, MOST_RUNS), help=t("cli.runs"))
@click.option("--parallel", type=click.IntRange(1, 32), help=t("cli.parallel"))
@click.option("--agent", type=click.Choice(RUNNABLE), help=t("cli.run_agent"))
@click.option("--model", help=t("cli.run_model"))
@click.option("--judge", type=click.Choice(JUDGES), help=t("cli.run_judge"))
@click.option("--fresh", is_flag=True, help=t("cli.fresh"))
@click.option("--output", type=File, help=t("cli.output"))
@click.option("--junit", type=File, help=t("cli.junit"))
@yes_option
@json_option
def command(
    name: str | None,
    agent: str | None,
    output: Path | None,
    junit: Path | None,
    yes: bool,
    as_json: bool,
    **selection: Any,
) -> None:
    config = load_config()
    if selection["fixture"] and selection["everything"]:
        raise WardenError(message("suite.fixture_or_all"))
    options = {key: selection.pop(key) for key in ("parallel", "model", "judge")}
    plans, broken = _plan(config, name, agent, options, selection)
    runs: list[SuiteRun] = []
    reports = []
    for plan in plans:
        try:
            _announce(config, plan)
            _ask_first(plan.suite, yes, is_agent_named=bool(agent))
            run, status = _execute(config, plan)
        except WardenError as error:
            broken[plan.suite.name] = str(error)
            show_error(error)
            continue
        if not as_json:
            report = output or suite_report(config.reports_dir, run.suite)
            separator = "\n" if runs else ""
            say(separator + render_suite_summary(run, report))
        runs.append(run)
        reports.append(render_suite_report(run, status))
    if output and runs:
        write_atomically(output, "\n".join(reports))
    if junit:
        write_atomically(junit, render_junit(runs, broken))
    result = "ERROR" if broken else worst(run.result for run in runs)
    if as_json:
        failures = [{"name": key, "verdict": "ERROR", "error": why} for key, why in broken.items()]
        print_json({"verdict": result, "suites": [*map(suite_json, runs), *failures]})
    raise SystemExit(EXIT_CODE_OF_RESULT[result])


def _plan(
    config: Config,
    name: str | None,
    agent: str | None,
    options: dict[str, Any],
    selection: dict[str, Any],
) -> tuple[list[SuitePlan], dict[str, str]]:
    """Returns the plans of the valid suites, and shows and returns the errors of the others."""
    chosen, errors = choose_suites(
        config, name, lambda name: Scope(config, Path.cwd(), name=name).resolve(name).path
    )
    broken = {key: str(error) for key, error in errors.items()}
    # If no suite has the fixture, all stay, and each says which fixtures it has.
    chosen = [each for each in chosen if selection["fixture"] in fixture_names(each)] or chosen
    plans = []
    for each in chosen:
        try:
            plans.append(plan_for(config, _with_options(each, agent, options), **selection))
        except WardenError as error:
            broken[each.name] = str(error)
    for cause in broken.values():
        show_error(cause)
    return plans, broken


def _with_options(suite: Suite, agent: str | None, options: dict[str, Any]) -> Suite:
    replace = msgspec.structs.replace
    # One agent's models, permissions and arguments mean nothing to another.
    if agent and agent != suite.agent:
        suite = replace(suite, runner=agent, command=[], model=None, allow=[], agent_args=[])
    if options["judge"] not in (None, suite.judge):
        suite = replace(suite, judge_model=None)
    return replace(suite, **{key: value for key, value in options.items() if value is not None})


def _announce(config: Config, plan: SuitePlan) -> None:
    suite, work = plan.suite, workload_for(config, plan)
    if plan.cases:
        warn(announcement(plan, work))
        return
    if suite.agent:
        warn(t("suite.announce", name=suite.name, agent=suite.agent, count=work.runs))
    if suite.judge:
        warn(t("judge.reads_reports", judge=suite.judge, count=work.judge_calls))


def _ask_first(suite: Suite, yes: bool, *, is_agent_named: bool) -> None:
    """Raises unless the person agrees to whatever neither the config nor a flag has chosen."""
    doubts = []
    if isinstance(suite, UnconfiguredSuite) and not is_agent_named:
        doubts.append(t("suite.agent_not_chosen", agent=suite.agent))
    if suite.lacks_isolation:
        doubts.append(t("suite.no_isolation"))
    if doubts:
        warn("\n".join(doubts))
        if not (yes or (has_terminal() and agrees(t("cli.ask_to_run")))):
            raise WardenError(message("suite.not_agreed", name=suite.name))


def _execute(config: Config, plan: SuitePlan) -> tuple[SuiteRun, SuiteStatus]:
    name = plan.suite.name
    on_wait = partial(warn, t("suite.waiting", name=name))
    with interruptible() as cancel, progress_bar(name, steps_of(plan)) as advance:
        run = execute(config, plan, cancel, unattended=False, on_step=advance, on_wait=on_wait)
    with writing(config.state_dir) as database:
        return run, record_manual_run(database, config, run)
