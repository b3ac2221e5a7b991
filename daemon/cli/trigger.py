"""Tests whether queries trigger a skill, offline, by the judge or with a real agent."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import click
from msgspec import structs

from ...handlers.agents.allowance import MeteredAgents
from ...handlers.agents.registry import DEFAULT_RUNNER, RUNNABLE, AgentName
from ...handlers.agents.runner import find_agent
from ...handlers.agents.task import AgentRun
from ...handlers.base.errors import WardenError
from ...handlers.base.masking import mask
from ...handlers.base.text import command_line, one_line, short_path
from ...handlers.judge.settings import JUDGES, JudgeName
from ...handlers.messages import message, t
from ...handlers.platform.sandbox import best_isolation
from ...handlers.reports.phrases import trigger_method
from ...handlers.reports.trigger_text import render_trigger_run, render_trigger_runs
from ...handlers.skills.discovery import find_skill_folders
from ...handlers.skills.folders import SKILL_FILE
from ...handlers.skills.frontmatter import read_description
from ...handlers.triggers.agent_rosters import Rosters
from ...handlers.triggers.grader import TriggerTest, untested_run
from ...handlers.triggers.probe import Probe
from ...handlers.triggers.results import Mode, TriggerRun
from ...handlers.triggers.router import batches
from ...handlers.triggers.runner import (
    estimate_triggers,
    gather_tests,
    judge_triggers,
    measurements_of,
    requests_by_roster,
)
from ...handlers.triggers.trigger_set import (
    TriggerCase,
    own_cases,
    read_trigger_set,
    trigger_set_files,
)
from ..config.settings import Config
from ..services.budget import DailyCap
from ..services.estimates import keep_measurements
from ..services.judges import judge_for_person
from ..services.scope import Scope
from .options import ExistingPath, json_option, optional_skill, scope_options, yes_option
from .output import CANNOT_EVALUATE, FAILED, agrees, has_terminal, print_json, say, warn
from .progress import interruptible, progress_bar
from .simulate import usable_query, warn_of_left_out


@click.command("trigger", help=t("cli.trigger"))
@click.option("--skill-path", type=ExistingPath, help=t("cli.skill_path"))
@optional_skill(help=t("cli.skill_by_name"))
@click.option("--all", "every_skill", is_flag=True, help=t("cli.trigger_all"))
@click.option("--path", type=ExistingPath, help=t("cli.trigger_path"))
@click.option("--query", help=t("cli.query"))
@click.option("--expected", type=click.BOOL, metavar="true|false", help=t("cli.expected"))
@click.option("--eval-set", "set_file", type=click.Path(path_type=Path), help=t("cli.eval_set"))
@click.option("--heuristic", is_flag=True, help=t("cli.heuristic"))
@click.option("--agent", type=click.Choice(RUNNABLE), help=t("cli.agent"))
@click.option("--judge", type=click.Choice(JUDGES), help=t("cli.trigger_judge"))
@click.option("--model", help=t("cli.model"))
@click.option("--timeout", type=click.FloatRange(0, 1e6, min_open=True), help=t("cli.timeout"))
@click.option("--workers", type=click.IntRange(1, 32), help=t("cli.parallel"))
@click.option("--runs", type=click.IntRange(1, 100), help=t("cli.query_runs"))
@click.option("--verbose", is_flag=True, help=t("cli.verbose"))
@click.option("--check-env", is_flag=True, help=t("cli.check_env"))
@yes_option
@json_option
@scope_options
def command(
    scope: Scope,
    skill_path: Path | None,
    name: str | None,
    every_skill: bool,
    path: Path | None,
    query: str | None,
    expected: bool | None,
    set_file: Path | None,
    heuristic: bool,
    agent: AgentName | None,
    judge: JudgeName | None,
    verbose: bool,
    check_env: bool,
    yes: bool,
    as_json: bool,
    **model_options: Any,
) -> None:
    config = scope.config
    if heuristic and (agent or judge):
        raise click.UsageError(t("triggers.one_mode"))
    if not (heuristic or agent or judge):
        agent = config.triggers.agent
    is_chosen = yes or bool(heuristic or agent or judge)
    if not (heuristic or agent or judge) and find_agent(DEFAULT_RUNNER):
        if yes or has_terminal():
            agent = DEFAULT_RUNNER
        elif not check_env:
            warn(t("triggers.nobody_to_ask", agent=DEFAULT_RUNNER))
    mode: Mode = "judged" if judge else agent or "heuristic"
    if check_env:
        _show_environment(mode, as_json)
        return
    given = {key: value for key, value in model_options.items() if value is not None}
    rosters = Rosters(scope.library, agent, config.triggers.agent)

    def run_tests(tests: Sequence[TriggerTest]) -> list[TriggerRun]:
        warn_of_left_out(*(test.roster for test in tests))
        if judge:
            runs = _judge(config, judge, tests, given)
        elif agent:
            runs = _probe(config, agent, tests, given, verbose, is_chosen)
        else:
            return estimate_triggers(tests)
        keep_measurements(config, map(measurements_of, tests, runs))
        return runs

    if every_skill:
        if name or set_file or query is not None or expected is not None or (path and skill_path):
            raise click.UsageError(t("triggers.all_alone"))
        runs = _test_all(_folders_with_sets(scope, path or skill_path), rosters, mode, run_tests)
        data, text = runs, render_trigger_runs(runs, everything=verbose)
    else:
        folder = _folder(scope, skill_path, name, path)
        test = TriggerTest(*rosters.around(folder), _cases(folder, query, expected, set_file))
        runs = [_with_skill_name(run, folder) for run in run_tests([test])]
        rivals, everything = len(test.roster.listed) - 1, verbose or len(test.cases) == 1
        data, text = runs[0], render_trigger_run(runs[0], rivals, everything=everything)
    if as_json:
        print_json(data)
    else:
        say(text)
    if any(run.error or run.summary.errors for run in runs):
        raise SystemExit(CANNOT_EVALUATE)
    if any(run.summary.failed for run in runs):
        raise SystemExit(FAILED)


def _folder(scope: Scope, skill_path: Path | None, name: str | None, tree: Path | None) -> Path:
    if skill_path and not (name or tree):
        return _absolute(skill_path)
    if name and not (skill_path or tree):
        return scope.resolve(name).folder
    raise click.UsageError(t("triggers.which_skill"))


def _absolute(path: Path) -> Path:
    folder = Path(os.path.abspath(path))
    return folder.parent if folder.name == SKILL_FILE else folder


def _folders_with_sets(scope: Scope, tree: Path | None) -> list[Path]:
    """Returns the skills to test: from the tree, else the library, else the current folder."""
    folders = []
    if not tree:
        # A plugin that is switched off is not the person's to mend.
        folders = [
            skill.folder
            for skill in scope.skills()
            if skill.origin != "plugin" or any(each.offered for each in skill.agents.values())
        ]
        folders = list(filter(trigger_set_files, folders))
        is_narrowed = scope.home or scope.project
        if not (folders or is_narrowed or Path.home().is_relative_to(Path.cwd())):
            tree = Path.cwd()
    return find_skill_folders(_absolute(tree)) if tree else folders


def _test_all(
    folders: list[Path],
    rosters: Rosters,
    mode: Mode,
    run_tests: Callable[[Sequence[TriggerTest]], list[TriggerRun]],
) -> list[TriggerRun]:
    gathered = gather_tests(rosters, folders)
    if not (gathered.tests or gathered.faults):
        raise WardenError(message("triggers.no_sets"))
    tests = list(gathered.tests.values())
    runs = dict(zip(gathered.tests, run_tests(tests) if tests else [], strict=True))
    for folder, (error, cases) in gathered.faults.items():
        runs[folder] = untested_run(folder.name, mode, cases, error.message)
    return [_with_skill_name(runs[folder], folder) for folder in folders if folder in runs]


def _with_skill_name(run: TriggerRun, folder: Path) -> TriggerRun:
    """Names the run by the frontmatter's name, even where the agent goes by the folder's."""
    if run.skill_name == folder.name:
        with suppress(WardenError):
            return structs.replace(run, skill_name=read_description(folder)[0])
    return run


def _show_environment(mode: Mode, as_json: bool) -> None:
    found = {agent: find_agent(agent) for agent in RUNNABLE}
    if as_json:
        print_json({"mode": mode, "agents": found, "isolation": best_isolation()})
        return
    for agent, path in found.items():
        say(f"{agent:<9}{short_path(path) if path else t('triggers.not_installed')}")
    say(f"\n{t('triggers.default_mode', mode=mode)}")
    say(trigger_method(mode))


def _cases(
    folder: Path, query: str | None, expected: bool | None, set_file: Path | None
) -> list[TriggerCase]:
    if query is not None and set_file is None:
        return [TriggerCase(mask(usable_query(query)), expected)]
    if query is not None or expected is not None:
        raise click.UsageError(t("triggers.query_or_set"))
    cases = read_trigger_set(set_file) if set_file else own_cases(folder)
    if not cases:
        draft = command_line("draft", folder)
        raise WardenError(message("triggers.no_set", path=short_path(folder), command=draft))
    return cases


def _judge(
    config: Config, name: JudgeName, tests: Sequence[TriggerTest], given: dict[str, Any]
) -> list[TriggerRun]:
    limits = {key: given[key] for key in ("timeout", "workers") if key in given}
    config = structs.replace(config, judge=structs.replace(config.judge, **limits))
    total = sum(len(list(batches(each))) for each in requests_by_roster(tests).values())
    with interruptible() as cancel, progress_bar(name, total, wanted=total > 1) as advance:
        judge = judge_for_person(config, name, cancel, lambda m: warn(str(m)), given.get("model"))
        return judge_triggers(judge, tests, advance)


def _probe(
    config: Config,
    agent: AgentName,
    tests: Sequence[TriggerTest],
    given: dict[str, Any],
    verbose: bool,
    is_chosen: bool,
) -> list[TriggerRun]:
    if not find_agent(agent):
        raise WardenError(message("agents.missing", agent=agent))
    settings = structs.replace(config.triggers, **given)
    queries = sum(len(test.cases) for test in tests)
    total = queries * settings.runs
    warn(t("triggers.plan", count=total, agent=agent, queries=queries, runs=settings.runs))
    if not (is_chosen or (has_terminal() and agrees(t("cli.ask_to_run")))):
        raise WardenError(message("cli.not_run"))
    label = tests[0].name if len(tests) == 1 else agent
    with interruptible() as cancel, progress_bar(label, total, wanted=not verbose) as advance:

        def on_run(case: TriggerCase, run: AgentRun) -> None:
            if verbose:
                outcome = run.error or ", ".join(run.skills_used) or t("triggers.no_skill")
                warn(f"{run.seconds:5.1f} s  {one_line(case.query, 60)} → {one_line(str(outcome))}")
            advance()

        agents = MeteredAgents(cancel, DailyCap(config, unattended=False))
        probes = {test.roster: Probe(agent, settings, test.roster, agents) for test in tests}
        return [probes[each.roster].test(each.name, each.cases, cancel, on_run) for each in tests]
