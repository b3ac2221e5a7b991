"""Shows how often each skill was used and what went wrong, or deletes the stored uses."""

import threading
import time
from datetime import timedelta
from pathlib import Path

import click

from ...handlers.agents.transcripts.use import Use
from ...handlers.base.errors import WardenError, did_you_mean
from ...handlers.base.masking import mask
from ...handlers.base.text import one_line
from ...handlers.base.times import format_time
from ...handlers.catalog.catalog import Skill
from ...handlers.catalog.names import skills_called
from ...handlers.messages import message, t
from ...handlers.reports.ownership import is_foreign, is_generated
from ...handlers.reports.paths import dashboard_index
from ...handlers.reports.usage_text import render_missed, render_usage, usage_as_json
from ...handlers.usage.excerpts import prompt_at
from ...handlers.usage.skill_usage import SkillUsage
from ..config.projects import projects_file
from ..config.settings import Config
from ..services.scope import Scope
from ..services.usage.unused import usage_outside
from ..services.usage.writer import UsageWriter
from ..store.state import updating, writing
from ..store.usage import UsageRecords
from .options import json_option, optional_skill, yes_option
from .output import confirm, print_json, say
from .scope import evidence_in, load_config

_MASKED_CHARACTERS = 20_000


@click.command("usage", help=t("cli.usage"))
@optional_skill(help=t("cli.only_skill"))
@click.option("--days", type=click.IntRange(1, 1_000_000), help=t("cli.usage_days"))
@click.option("--missed", is_flag=True, help=t("cli.usage_missed"))
@click.option("--forget", is_flag=True, help=t("cli.usage_forget"))
@click.option("--reread", is_flag=True, help=t("cli.usage_reread"))
@yes_option
@json_option
def command(
    name: str | None,
    days: int | None,
    missed: bool,
    forget: bool,
    reread: bool,
    yes: bool,
    as_json: bool,
) -> None:
    config = load_config()
    if forget:
        if name or days or missed or reread or as_json:
            raise click.UsageError(t("usage.forget_alone"))
        _forget(config, yes)
        return
    if (missed or reread) and not config.usage.enabled:
        raise WardenError(message("usage.is_off", path=config.path))
    if reread:
        with writing(config.state_dir) as database:
            UsageWriter(database).start_over()
    with evidence_in(Scope(config, Path.cwd(), name=name)) as evidence:
        skills, coverage = evidence.skills(), evidence.coverage
        found = [evidence.usage(skill) for skill in skills]
        found = [
            each
            for each, skill in zip(found, skills, strict=True)
            if each.uses or evidence.listed(skill.id)
        ]
        found += usage_outside(UsageRecords(evidence.database), coverage, skills)
    found = _named(found, skills, name.rstrip("/")) if name else found
    if days:
        found = [each.since(time.time() - timedelta(days).total_seconds()) for each in found]
    found.sort(key=lambda each: (-len(each.uses), not each.touched, not each.complete, each.name))
    errors = {each.path: line for each in found if (line := evidence.script_error(each))}
    if missed:
        _show_missed(found, as_json)
    elif as_json:
        print_json([usage_as_json(each, errors.get(each.path)) for each in found])
    else:
        say(render_usage(found, coverage, errors))


def _named(found: list[SkillUsage], skills: list[Skill], name: str) -> list[SkillUsage]:
    """Returns every skill that goes by the name, also one that is gone."""
    paths = {skill.path for skill in skills_called(skills, name)}
    if chosen := [each for each in found if each.path in paths or each.name == name]:
        return chosen
    nearest = did_you_mean(name, [each.name for each in found])
    raise WardenError(message("library.unknown_skill", name=one_line(name), nearest=nearest))


def _show_missed(found: list[SkillUsage], as_json: bool) -> None:
    missed = [(each, use, _prompt_of(use)) for each in found for use in each.uses if use.missed]
    if not as_json:
        say(render_missed(missed))
        return
    print_json(
        [
            {"name": skill.name, "path": skill.path, "agent": use.agent}
            | {"time": format_time(use.time), "prompt": prompt}
            for skill, use, prompt in missed
        ]
    )


def _prompt_of(use: Use) -> str | None:
    prompt = use.request and prompt_at(use.agent, use.request)
    return mask(prompt[:_MASKED_CHARACTERS]) if prompt else None


def _forget(config: Config, yes: bool) -> None:
    confirm(t("usage.ask_forget"), yes)
    with updating(config.state_dir) as database:
        UsageWriter(database).forget()
    if not is_foreign(projects := projects_file(config.state_dir)):
        projects.unlink(missing_ok=True)
    _rewrite_reports(config)
    say(t("usage.forgotten"))


def _rewrite_reports(config: Config) -> None:
    """Removes the briefs and the reports that show uses, and writes the reports anew."""
    from ..services.dashboard import write_dashboard

    folder, index = config.reports_dir, dashboard_index(config.reports_dir)
    had_dashboard = is_generated(index)
    # Also those of a home or a project that is no longer watched, which no drawing replaces.
    for path in filter(
        is_generated, [index, *folder.glob("skills/*/*"), *folder.glob("briefs/*/*")]
    ):
        path.unlink(missing_ok=True)
    if had_dashboard:
        with evidence_in(Scope(config, Path.cwd())) as evidence:
            evidence.with_log = evidence.with_overlaps = True
            write_dashboard(evidence, threading.Event(), with_reports=True)
