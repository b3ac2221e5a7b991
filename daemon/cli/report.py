"""Brings the reports up to date, and prints where they are."""

import sys
import threading
from pathlib import Path

import click

from ...handlers.catalog.projects import enclosing_project
from ...handlers.messages import t
from ...handlers.platform.opener import open_report
from ...handlers.reports.paths import dashboard_index
from ..config.projects import remember_projects
from ..services.dashboard import write_dashboard
from .output import say, warn
from .scope import evidence_in, whole_scope


@click.command("report", help=t("cli.report"))
@click.option("--open", "show", is_flag=True, help=t("cli.open"))
def command(show: bool) -> None:
    # Not for a script, where anything on stderr may be taken for a fault.
    if show or sys.stderr.isatty():
        warn(t("report.updating"))
    with evidence_in(whole_scope()) as evidence:
        evidence.with_log = evidence.with_overlaps = True
        if evidence.daemon and (project := enclosing_project(Path.cwd())):
            # Or the daemon's next drawing would leave this project out again.
            remember_projects(evidence.config.state_dir, [project])
        write_dashboard(evidence, threading.Event(), with_reports=True)
    index = dashboard_index(evidence.config.reports_dir)
    say(str(index))
    if show:
        open_report(index)
        warn(t("report.handed_over"))
