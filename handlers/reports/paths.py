"""Says where each report lies in the reports folder."""

from pathlib import Path

from ..base.text import file_name
from ..catalog.homes import Home


def skill_report(reports: Path, home: Home, name: str) -> Path:
    return reports.joinpath("skills", home.label, f"{file_name(name)}.md")


def suite_report(reports: Path, suite: str, name: str = "eval-report.md") -> Path:
    return reports / "suites" / file_name(suite) / name


def brief_beside(report: Path) -> Path:
    """Returns the path of the brief on the skill that has this Markdown report."""
    return report.parents[2] / "briefs" / report.parent.name / report.name


def dashboard_index(reports: Path) -> Path:
    return reports / "index.html"


def page_beside(report: Path) -> Path:
    """Returns the page for a Markdown report, or that report until the page is written."""
    pages = [report.with_suffix(".html")]
    if report.name == "eval-report.md":
        pages.append(report.with_name("index.html"))
    return next((page for page in pages if page.exists()), report)
