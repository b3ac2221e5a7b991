"""Diagnoses the installation, and repairs registries."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import click

from ...handlers.base.columns import padded
from ...handlers.base.errors import WardenError
from ...handlers.base.text import one_line, short_path
from ...handlers.catalog.library import Library
from ...handlers.changes.repair import RegistryRepair, plan_repair, repair_registry
from ...handlers.messages import t
from ..config.settings import Config
from ..services.doctor import Diagnosis, diagnose, last_good_registry
from ..services.scope import Scope
from .options import home_option, json_option, workspace_option, yes_option
from .output import CANNOT_EVALUATE, FAILED, confirm, print_json, say, warn
from .scope import load_config

_SIGNS = {"ok": "✓", "warning": "!", "error": "✗"}


@click.command("doctor", help=t("cli.doctor"))
@click.option("--repair", is_flag=True, help=t("cli.repair"))
@yes_option
@json_option
@home_option
@workspace_option
def command(
    repair: bool, yes: bool, as_json: bool, home: str | None, workspace: Path | None
) -> None:
    try:
        config = load_config()
    except WardenError as error:
        if repair:
            raise
        # Without it, nobody knows which homes and folders to look at.
        _print_diagnoses([Diagnosis("config", "error", str(error))], as_json)
        raise SystemExit(CANNOT_EVALUATE) from error
    scope = Scope(config, Path.cwd(), home, workspace)
    library = replace(scope.library, homes=[scope.home]) if scope.home else scope.library
    if repair:
        _repair(config, library, yes, as_json)
        return
    diagnoses = list(diagnose(config, library))
    _print_diagnoses(diagnoses, as_json)
    if any(each.status == "error" for each in diagnoses):
        raise SystemExit(FAILED)


def _print_diagnoses(diagnoses: list[Diagnosis], as_json: bool) -> None:
    if as_json:
        print_json(diagnoses)
        return
    for each in diagnoses:
        area = padded(t(f"doctor.area_{each.area}"), 14)
        say(f"{_SIGNS[each.status]} {area}" + each.message.replace("\n", "\n" + " " * 16))


def _repair(config: Config, library: Library, yes: bool, as_json: bool) -> None:
    show = warn if as_json else say
    homes = [home for home in library.homes if home.path.is_dir()]
    plans = [plan_repair(library, home, last_good_registry(config, home)) for home in homes]
    needed = [plan for plan in plans if plan.is_needed]
    for plan in plans:
        for line in _describe(plan):
            show(line)
    if needed:
        confirm(t("doctor.ask"), yes)
    else:
        show(t("doctor.nothing_to_repair"))
    done = []
    for home in (plan.home for plan in needed):
        repair, backup = repair_registry(library, home, last_good_registry(config, home))
        count = sum(repair.restored.values())
        show(t("doctor.repaired", path=short_path(home.registry), count=count))
        if backup:
            show(t("actions.backup", path=short_path(backup)))
        rebuilt, restored = repair.fault is not None, repair.restored
        done.append({"home": home.path, "rebuilt": rebuilt, "restored": restored, "backup": backup})
    if as_json:
        print_json(done)


def _describe(plan: RegistryRepair) -> Iterator[str]:
    if plan.is_needed or plan.strangers:
        yield f"{short_path(plan.home.registry)}:"
    if plan.fault:
        yield "  " + t(f"doctor.from_{plan.basis}", cause=plan.fault)
    for name, count in plan.restored.items():
        yield "  " + t("doctor.restore", name=one_line(name, 64), count=count)
    for name, count in plan.removed.items():
        yield "  " + t("withdraw.repair", name=one_line(name, 64), count=count)
    if plan.strangers:
        yield "  " + t("doctor.strangers", names=one_line(", ".join(plan.strangers), 200))
