"""Removes all that skillwarden made, and says what it leaves."""

import click

from ...handlers.base.errors import WardenError
from ...handlers.base.text import short_path
from ...handlers.messages import message, t
from ...handlers.platform import service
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
    for path in own:
        say(f"  {short_path(path)}")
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
