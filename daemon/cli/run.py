"""Runs the daemon."""

import click

from ...handlers.messages import t
from ...handlers.platform.limits import in_service
from ...handlers.platform.service import Supervisor
from ..loop.logs import configure_logging
from ..process.app import serve
from ..process.startup import wait_until_startable
from .scope import config_source, load_config


@click.command("run", help=t("cli.run"))
@click.option("--once", is_flag=True, help=t("cli.once"))
def command(once: bool) -> None:
    configure_logging()
    source, supervisor = config_source(), Supervisor()
    if once or not in_service() or wait_until_startable(source, supervisor):
        serve(source, load_config(), supervisor, single_pass=once)
