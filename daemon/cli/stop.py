"""Stops the daemon."""

import click

from ...handlers.messages import t
from ...handlers.platform.service import login_link
from ..store.instance import stop_daemon
from .output import say
from .scope import load_config


@click.command("stop", help=t("cli.stop"))
def command() -> None:
    pid = stop_daemon(load_config().state_dir)
    say(t("uninstall.stopped", pid=pid) if pid else t("uninstall.not_running"))
    if login_link().exists():
        say(t("uninstall.service_returns"))
