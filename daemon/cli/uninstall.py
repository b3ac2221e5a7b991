"""Removes all that skillwarden made, and says what it leaves."""

from pathlib import Path

import click

from ...handlers.base.errors import WardenError, describe_os_error
from ...handlers.base.text import short_path
from ...handlers.changes.change import Change, is_folder
from ...handlers.changes.integrate import has_hook, hook_path, integrations, plan_removal
from ...handlers.changes.journal import Journal
from ...handlers.messages import Message, message, t
from ...handlers.platform import service
from ..config.settings import Config
from ..services.changes import apply_change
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
    removal, left_hooks = _integration_removal(config)
    integrated = [edit.path for edit in removal.edits if not is_folder(edit.before)]
    own, left = [*units, *integrated, *own_files(config)], [*left_files(config), *left_hooks]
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
        apply_change(config, removal)
        if units:
            remove_unit(unit)
        stop_daemon(config.state_dir)
        # Listed again, as the daemon was writing until now.
        remove(config, own_files(config))
        if stuck := own_files(config):
            raise WardenError(message("uninstall.stuck", paths=", ".join(map(str, stuck))))
        say(t("uninstall.removed"))
    say(t("uninstall.program"))


def _integration_removal(config: Config) -> tuple[Change, list[tuple[Path, Message]]]:
    """Returns the change that undoes `integrate`, and the hooks that run another config."""
    agents, left = [], []
    for agent in integrations():
        try:
            if has_hook(agent) and not has_hook(agent, for_this_config=True):
                left.append((hook_path(agent), message("uninstall.left_hook")))
            else:
                plan_removal([agent], Journal(config.journal_dir))
                agents.append(agent)
        except (WardenError, OSError) as error:
            cause = describe_os_error(error) if isinstance(error, OSError) else error.message
            left.append((hook_path(agent), cause))
    return plan_removal(agents, Journal(config.journal_dir)), left


def _by_folder(paths: list[Path], config: Config) -> dict[Path, list[Path]]:
    """Groups the reports, and the files in each folder of the state, which may be thousands."""
    groups: dict[Path, list[Path]] = {}
    for path in paths:
        folders = (
            p for p in path.parents if p == config.reports_dir or p.parent == config.state_dir
        )
        groups.setdefault(next(folders, path), []).append(path)
    return groups
