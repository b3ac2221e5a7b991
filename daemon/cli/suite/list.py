"""Lists the suites of the config, and those that lie with a skill."""

from collections.abc import Iterator
from pathlib import Path

import click

from ....handlers.base.text import short_path
from ....handlers.base.times import local_time, parse_time
from ....handlers.messages import t
from ....handlers.suites.places import own_command
from ...services.scope import Scope
from ...services.suites.listed_suites import ListedSuite, list_suites
from ..options import json_option
from ..output import CANNOT_EVALUATE, print_json, say, show_error
from ..scope import load_config


@click.command("list", help=t("cli.suite_list"))
@json_option
def command(as_json: bool) -> None:
    config = load_config()
    listed = list_suites(config, [skill.path for skill in Scope(config, Path.cwd()).skills()])
    if as_json:
        print_json(listed)
    else:
        described = ["\n  ".join(_lines(suite)) for suite in listed]
        say("\n\n".join(described) or t("suite.none", path=short_path(config.path)))
    # A fault in a skill that someone else wrote is shown, and does not fail the command.
    problems = [each.error for each in listed if each.error and each.configured]
    for problem in problems:
        show_error(problem)
    raise SystemExit(CANNOT_EVALUATE if problems else 0)


def _lines(suite: ListedSuite) -> Iterator[str]:
    if suite.error:
        yield t("suite.title_broken", name=suite.name)
        if not suite.configured:
            yield suite.error.splitlines()[0]
        return
    occasions = filter(None, [suite.schedule, t("suite.on_change") if suite.on_change else None])
    when = ", ".join(occasions) or t("suite.on_demand")
    yield t("suite.listed", name=suite.name, runner=suite.runner, when=when)
    key = "evals.listed_cases" if suite.cases else "suite.listed_fixtures"
    yield t(key, names=", ".join(suite.cases or suite.fixtures))
    if suite.skill and not suite.configured:
        yield t("suite.unconfigured", command=own_command(suite.skill, evals=bool(suite.cases)))
    if suite.unit_tests_left_out:
        yield t("suite.listed_without_tests")
    if suite.last_run_summary:
        yield suite.last_run_summary + (t("suite.stale") if suite.stale else "")
    else:
        yield t("suite.never_run")
    if upcoming := parse_time(suite.next_run):
        yield t("suite.next_run", time=local_time(upcoming))
