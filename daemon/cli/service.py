"""Installs and removes the systemd user service."""

import shlex
from pathlib import Path

import click

from ...handlers.agents.environment import carried_variables, variables_left_out
from ...handlers.base.errors import WardenError
from ...handlers.base.files import write_atomically
from ...handlers.base.text import short_path
from ...handlers.messages import message, t
from ...handlers.platform import service
from ...handlers.platform.limits import bubblewrap_is_setuid
from ..store.instance import running_daemon
from .options import yes_option
from .output import confirm, say, warn
from .scope import config_source, load_config

command = click.Group("service", help=t("cli.service"))


@command.command(help=t("cli.service_install"))
@yes_option
def install(yes: bool) -> None:
    config, path = load_config(), service.unit_path()
    if service.is_foreign(path):
        confirm(t("service.replace", path=short_path(path)), yes)
    unit = service.render_unit(config_source().path, carried_variables())
    write_atomically(path, unit, durable=True)
    say(t("config.written", path=short_path(path)))
    if left_out := variables_left_out():
        warn(t("service.left_out", names=", ".join(left_out)))
    if bubblewrap_is_setuid():
        warn(t("service.setuid_bubblewrap"))
    try:
        service.systemctl("daemon-reload")
    except WardenError as error:
        by_hand = shlex.join(service.daemon_command(config_source().path))
        raise WardenError(message("service.no_systemd", cause=error, command=by_hand)) from error
    was_active = service.is_active()
    if not was_active and (other := running_daemon(config.state_dir)):
        service.systemctl("enable", service.UNIT)
        say(t("service.enabled_only", pid=other.pid))
        return
    service.systemctl("enable", "--now", service.UNIT)
    if was_active:
        service.systemctl("restart", service.UNIT)
    say(t("service.running"))


@command.command(help=t("cli.service_status"))
def status() -> None:
    path = service.unit_path()
    if not path.exists():
        say(t("service.not_installed"))
    else:
        key = "enabled" if service.login_link().exists() else "not_enabled"
        say(t(f"service.{key}", path=short_path(path)))
    daemon = running_daemon(load_config().state_dir)
    say(t("service.daemon_runs", pid=daemon.pid) if daemon else t("uninstall.not_running"))


@command.command(help=t("cli.service_uninstall"))
@yes_option
def uninstall(yes: bool) -> None:
    path = service.unit_path()
    if not path.exists():
        say(t("service.not_installed"))
        return
    if service.is_foreign(path):
        confirm(t("service.remove", path=short_path(path)), yes)
    remove_unit(path)
    say(t("service.removed", path=short_path(path)))


def remove_unit(path: Path) -> None:
    try:
        service.systemctl("disable", "--now", service.UNIT)
    except WardenError as error:
        warn(str(error))
        service.login_link().unlink(missing_ok=True)
        path.unlink()
    else:
        path.unlink(missing_ok=True)
        service.systemctl("daemon-reload")
