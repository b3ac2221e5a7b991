"""Records a verdict on a skill."""

import math
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from typing import Any

import click
from msgspec import structs

from ...handlers.base.files import real_path
from ...handlers.base.text import command_line
from ...handlers.catalog.catalog import Skill
from ...handlers.catalog.projects import project_roots
from ...handlers.changes.record import Verdict, record
from ...handlers.feedback.files import FilesOnDisk
from ...handlers.feedback.ledger import Ledger
from ...handlers.feedback.markers import recorded_lines
from ...handlers.feedback.rules import marker, open_problems, refine_threshold
from ...handlers.feedback.verdicts import OK, VERDICTS, normal_verdict
from ...handlers.messages import t
from ...handlers.skills.folders import skill_named
from ..services.ledger import open_ledger
from ..services.scope import Scope
from ..store.skills import SkillRecords
from ..store.state import DatabaseError, updating_if_possible
from .options import scope_options, skill_argument
from .output import say, warn
from .scope import evidence_in


class _RecordCommand(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Takes `--co-skills A B`, as record_feedback.py does. click has no such option."""
        spread: list[str] = []
        while args:
            argument, args = args[0], args[1:]
            if argument != "--co-skills" or spread[-1:] == ["--note"]:
                spread.append(argument)
                continue
            names = list(takewhile(lambda word: not word.startswith("-"), args))
            spread += [f"--co-skills={name}" for name in names]
            args = args[len(names) :]
        return super().parse_args(ctx, spread)


class _VerdictChoice(click.Choice[str]):
    def normalize_choice(self, choice: object, ctx: click.Context | None) -> str:
        return normal_verdict(str(choice))


def _finite(_ctx: click.Context, _parameter: click.Parameter, value: float | None) -> float | None:
    if value is not None and not 0 <= value < math.inf:
        raise click.BadParameter(t("record.bad_amount"))
    return value


@click.command("record", cls=_RecordCommand, help=t("cli.record"))
@skill_argument
@click.option("--verdict", required=True, type=_VerdictChoice(VERDICTS), help=t("cli.verdict"))
@click.option("--note", default="", help=t("cli.note"))
@click.option("--duration", type=float, callback=_finite, metavar="SECONDS", help=t("cli.duration"))
@click.option("--subagent-calls", type=click.IntRange(0, 10**9), help=t("cli.subagent_calls"))
@click.option("--co-skills", multiple=True, metavar="NAME...", help=t("cli.co_skills"))
@click.option("--sprint-id", help=t("cli.sprint_id"))
@scope_options
def command(scope: Scope, name: str, verdict: str, **details: Any) -> None:
    with ExitStack() as stack:
        try:
            ledger, skill = stack.enter_context(_ledger_and_skill(scope, name))
        except DatabaseError:
            # The database only helps to tell namesakes apart, and its faults must cost no verdict.
            stateless = replace(
                scope, config=structs.replace(scope.config, state_dir=Path(os.devnull))
            )
            ledger, skill = stack.enter_context(_ledger_and_skill(stateless, name))
        entry = record(ledger, skill, Verdict(verdict, **details), scope.home)
    say("\n".join(recorded_lines(entry, verdict)))
    # On stderr, so that stdout stays what record_feedback.py prints.
    if verdict != OK and not entry.pending_refinement:
        count, needed = len(open_problems(entry)), refine_threshold(entry)
        warn(t("record.below_threshold", count=count, needed=needed))
    elif marker(entry) in ("promote", "refine"):
        warn(t("record.review"))
    if entry.on_trial:
        _warn_if_unwatched(scope, skill)


@contextmanager
def _ledger_and_skill(scope: Scope, name: str) -> Iterator[tuple[Ledger, Skill]]:
    """Yields the ledger and the skill. An unambiguous name needs no scan, which keeps it fast."""
    direct = scope.library.directly_named(name)
    shared = filter(None, (skill_named(root, name) for root in project_roots(Path.home())))
    if len(direct) != 1 or scope.home or any(real_path(each) != direct[0].path for each in shared):
        with evidence_in(scope) as evidence:
            yield evidence.ledger, evidence.find(name)
        return
    with updating_if_possible(scope.config.state_dir) as database:
        if direct[0].id not in (records := SkillRecords(database)).identities().skills:
            records.follow(direct, [])
        yield open_ledger(scope.library, database, FilesOnDisk()), direct[0]


def _warn_if_unwatched(scope: Scope, skill: Skill) -> None:
    watched = [real_path(each) for each in scope.config.library().projects]
    project = skill.places[0].project and real_path(skill.places[0].project)
    # A watched project brings its nested packages and its ancestors.
    if project and not any(project.is_relative_to(w) or w.is_relative_to(project) for w in watched):
        warn(t("record.unwatched", command=command_line("workspace", "add", project)))
