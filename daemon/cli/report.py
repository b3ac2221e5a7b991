"""Brings the reports up to date, and prints where they are."""

import sys
import threading

import click

from ...handlers.messages import t
from ...handlers.platform.opener import open_report
from ...handlers.reports.paths import dashboard_index
from ..lanes.dashboard.jobs import write_dashboard
from ..process.app import report_without_daemon
from ..store.instance import running_daemon
from .output import say, warn
from .scope import config_source, load_config


@click.command("report", help=t("cli.report"))
@click.option("--open", "show", is_flag=True, help=t("cli.open"))
def command(show: bool) -> None:
    config = load_config()
    # Not for a script, where anything on stderr may be taken for a fault.
    if show or sys.stderr.isatty():
        warn(t("report.updating"))
    if running_daemon(config.state_dir):
        write_dashboard(threading.Event(), config)
    else:
        report_without_daemon(config_source(), config)
    index = dashboard_index(config.reports_dir)
    say(str(index))
    if show:
        open_report(index)
        warn(t("report.handed_over"))
