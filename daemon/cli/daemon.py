"""run and status."""

import signal

import click
import msgspec

from ...handlers.messages import t
from .common import config_source, json_option, load_config, print_json, say


@click.command(help=t("cli.run"))
@click.option("--once", is_flag=True, help=t("cli.once"))
def run(once: bool) -> None:
    # Until the daemon listens for it, a reload would kill it.
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    config = load_config()

    from ..app import serve
    from ..logs import configure_logging

    configure_logging()
    serve(config_source(), config, once=once)


@click.command(help=t("cli.status"))
@json_option
def status(as_json: bool) -> None:
    from ..overview import take_overview
    from .status_text import render_status

    overview = take_overview(load_config())
    if not as_json:
        say(render_status(overview))
        return
    attention = [
        msgspec.structs.asdict(concern) | {"severity": concern.severity.name.lower()}
        for concern in overview.attention
    ]
    print_json(msgspec.structs.asdict(overview) | {"attention": attention})
