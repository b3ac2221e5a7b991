"""Removes all that skillwarden made, and says what it leaves."""

from pathlib import Path

import click

from ...handlers.base.errors import WardenError
from ...handlers.base.text import short_path
from ...handlers.messages import message, t
from ...handlers.platform import service
from ..config.settings import Config
from ..services.footprint import left_files, own_files, remove
from ..store.instance import stop_daemon
from .options import yes_option
from .output import confirm, say
from .scope import load_config
from .service import remove_unit


@click.command("uninstall", help=t("cli.uninstall"))
@yes_option
def command(yes: bool) -> None:
    config, unit = load_config(), service.unit_path()
    units = [unit] if service.runs_config(unit, config.path) else []
    own, left = [*units, *own_files(config)], left_files(config)
    if unit.exists() and not units:
        left.append((unit, message("uninstall.left_unit")))

    say(t("uninstall.removes") if own else t("uninstall.nothing"))
    for place, paths in _by_folder(own, config).items():
        counted = t("uninstall.files_in", count=len(paths), path=short_path(place))
        say(f"  {short_path(paths[0]) if len(paths) == 1 else counted}")
    say(f"\n{t('uninstall.leaves')}")
    for path, reason in left:
        say(f"  {short_path(path)}\n      {reason}")
    say(f"  {t('uninstall.left_skills')}\n")
    if own:
        confirm(t("uninstall.question"), yes)
        if units:
            remove_unit(unit)
        stop_daemon(config.state_dir)
        # Listed again, as the daemon was writing until now.
        remove(config, own_files(config))
        if stuck := own_files(config):
            raise WardenError(message("uninstall.stuck", paths=", ".join(map(str, stuck))))
        say(t("uninstall.removed"))
    say(t("uninstall.program"))


def _by_folder(paths: list[Path], config: Config) -> dict[Path, list[Path]]:
    """Groups the reports, and the files in each folder of the state, which may be thousands."""
    groups: dict[Path, list[Path]] = {}
    for path in paths:
        folders = (
            p for p in path.parents if p == config.reports_dir or p.parent == config.state_dir
        )
        groups.setdefault(next(folders, path), []).append(path)
    return groups
