"""Runs the static checks on skills."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import click
from msgspec import structs

from ...handlers.base.errors import WardenError, did_you_mean
from ...handlers.base.text import command_line, one_line, short_path
from ...handlers.base.version import VERSION
from ...handlers.catalog.catalog import Catalog, Skill
from ...handlers.catalog.names import skills_called
from ...handlers.checks.checker import check_skills
from ...handlers.checks.concerns import describe_finding, project_fault, settings_fault
from ...handlers.checks.finding import Checked, Profile
from ...handlers.checks.gate import Selection, check_selection, select
from ...handlers.checks.placement import Placements
from ...handlers.messages import message, t
from ...handlers.reports.findings_text import render_findings
from ...handlers.reports.sarif import sarif_log
from ..services.references import reference_memory
from ..services.scope import Scope
from .options import ExistingPath, json_option, scope_options, skill_option
from .output import FAILED, print_json, warn

_FAILING = {
    "error": ("error",),
    "high": ("error", "high"),
    "warning": ("error", "high", "warning"),
}
_PATHS_NAMED = 3

profile_option = click.option(
    "--profile", type=click.Choice(["default", "strict"]), help=t("cli.profile")
)
no_project_settings_option = click.option(
    "--no-project-settings", is_flag=True, help=t("cli.no_project_settings")
)


@click.command("check", help=t("cli.check"))
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path, readable=False))
@skill_option(help=t("cli.only_skill"))
@click.option("--path", "required", type=ExistingPath, multiple=True, help=t("cli.check_path"))
@click.option(
    "--fail-on", type=click.Choice(list(_FAILING)), default="error", help=t("cli.fail_on")
)
@profile_option
@no_project_settings_option
@click.option("--all", "everything", is_flag=True, help=t("cli.all_findings"))
@json_option
@click.option("--sarif", is_flag=True, help=t("cli.sarif"))
@scope_options
def command(
    scope: Scope,
    paths: tuple[Path, ...],
    name: str | None,
    required: tuple[Path, ...],
    fail_on: str,
    profile: Profile | None,
    no_project_settings: bool,
    everything: bool,
    as_json: bool,
    sarif: bool,
) -> None:
    if paths or required:
        selection = selected_skills(scope, paths, required, name)
        skills = (skill for skill, _ in selection.skills.values())
        with reference_memory(scope.config.state_dir, skills) as memory:
            results, waivers = check_selection(
                selection, scope.config.checks, profile, memory, by_projects=not no_project_settings
            )
        for each in waivers:
            source, finding = short_path(each.source), describe_finding(each.finding)
            warn(t("check.waived", path=source, name=one_line(each.skill), finding=finding))
    else:
        results = _check_installed(scope, name, profile, by_projects=not no_project_settings)
    if sarif:
        print_json(sarif_log(results, VERSION, Path.cwd()))
    elif as_json:
        print_json([_as_json(each) for each in results])
    elif results:
        options = ["--profile", profile] if profile else []
        options += ["--no-project-settings"] if no_project_settings else []
        fix = command_line(
            "fix", *_fix_arguments(scope, results, [*paths, *required], name), *options
        )
        click.echo(render_findings(results, _paint, fix, everything=everything))
    for error in () if paths or required or name else scope.library.catalog.unlistable().values():
        raise error
    if any(finding.severity in _FAILING[fail_on] for each in results for finding in each.findings):
        raise SystemExit(FAILED)


def _check_installed(
    scope: Scope, name: str | None, profile: Profile | None, *, by_projects: bool
) -> list[Checked]:
    settings = structs.replace(scope.config.checks, profile=profile or scope.config.checks.profile)
    catalog, skills = installed_skills(scope, name)
    placer = Placements(catalog, settings.agents)
    placements = list(map(placer.of, skills))
    if name:
        # Whoever asks for a plugin's skill, as its author does, is told everything.
        placements = [structs.replace(each, is_plugin=False) for each in placements]
    if not by_projects:
        placements = [structs.replace(each, project_ignores=[]) for each in placements]
    for cause in catalog.faults.values():
        warn(str(settings_fault(cause)))
    for cause in placer.faults.values():
        warn(str(project_fault(cause)))
    with reference_memory(scope.config.state_dir, skills) as memory:
        return check_skills(skills, placements, settings, memory)


def installed_skills(scope: Scope, name: str | None) -> tuple[Catalog, list[Skill]]:
    library, skills = scope.library, scope.skills()
    if not skills:
        raise next(iter(library.catalog.unlistable().values()), _none_in(scope.roots()))
    if name is not None and len(skills_called(skills, name)) > 1:
        with suppress(WardenError):
            skills = [scope.resolve(name)]
    return library.catalog, _called(skills, name)


def selected_skills(
    scope: Scope, paths: tuple[Path, ...], required: tuple[Path, ...], name: str | None
) -> Selection:
    selection = select([*paths, *required], scope.library)
    skipped = selection.skipped
    # A hook passes every changed file, and a commit need not touch a skill.
    if not selection.skills and (required or any(map(os.path.isdir, skipped))):
        raise _none_in(skipped)
    if skipped:
        named = [os.path.relpath(each) for each in skipped[:_PATHS_NAMED]]
        places = ", ".join(named) + (", …" if skipped[_PATHS_NAMED:] else "")
        warn(t("check.skipped", count=len(skipped), places=one_line(places)))
    faults = {p: f for catalog in selection.catalogs.values() for p, f in catalog.faults.items()}
    for cause in faults.values():
        warn(str(settings_fault(cause)))
    called = _called([skill for skill, _ in selection.skills.values()], name)
    return replace(selection, skills={each.path: selection.skills[each.path] for each in called})


def _none_in(roots: list[Path]) -> WardenError:
    places = [root for root in roots if root.exists()] or roots
    return WardenError(message("check.no_skills", places=", ".join(map(short_path, places))))


def _called(skills: list[Skill], name: str | None) -> list[Skill]:
    if name is None:
        return skills
    named = skills_called(skills, name)
    if len(named) > 1:
        choices = "".join(f"\n  --path {short_path(skill.folder)}" for skill in named)
        raise WardenError(message("check.several", name=one_line(name), choices=choices))
    if not named:
        nearest = did_you_mean(name, (skill.name for skill in skills))
        raise WardenError(message("library.unknown_skill", name=one_line(name), nearest=nearest))
    return named


def _fix_arguments(
    scope: Scope, results: list[Checked], paths: list[Path], name: str | None
) -> list[str | Path]:
    """Returns the arguments with which `fix` takes the skills that were checked."""
    if name or paths[_PATHS_NAMED:]:
        return [each.path for each in results if any(found.fixable for found in each.findings)]
    if paths:
        return [each.absolute() if str(each).startswith("-") else each for each in paths]
    home = ["--home", scope.home_typed] if scope.home_typed else []
    return [*home, *(["--workspace", scope.project] if scope.project else [])]


def _as_json(checked: Checked) -> dict[str, object]:
    keys = ("code", "severity", "file", "line", "message", "fix", "fixable")
    findings = [{key: getattr(each, key) for key in keys} for each in checked.findings]
    return {"name": checked.name, "path": checked.path, "findings": findings}


def _paint(text: str, colour: str) -> str:
    return text if os.environ.get("NO_COLOR") else click.style(text, fg=colour, bold=True)
