"""Writes a skill's Markdown report from what is stored about it."""

from pathlib import Path

from ..handlers.feedback.evaluation import concern_of
from ..handlers.files import write_atomically
from ..handlers.library.homes import Home
from ..handlers.messages import t
from ..handlers.reports.paths import skill_report
from ..handlers.reports.skill_markdown import render_skill_report
from .context import Context


def report_path(context: Context, home: Home, name: str) -> Path:
    return skill_report(context.config.reports_dir, home, name)


def write_skill_report(context: Context, home: Home, name: str) -> None:
    """With nothing stored, it removes the report. A failure never holds back a notification."""
    path = report_path(context, home, name)
    evaluation = context.state.evaluations.get(str(home.path), name)
    try:
        if evaluation:
            concern = concern_of(evaluation, home, context.library)
            write_atomically(
                path, render_skill_report(evaluation, concern.command if concern else "")
            )
        else:
            path.unlink(missing_ok=True)
    except OSError as error:
        cause = t("files.os_error", path=path, cause=error.strerror)
        context.attention.raise_trouble("", "reports", t("daemon.reports_failed"), cause)
    else:
        context.attention.clear("", "reports")
