"""Where each report lies in the reports folder."""

from pathlib import Path

from ..library.homes import Home
from ..text import file_name


def skill_report(reports: Path, home: Home, name: str, suffix: str = ".md") -> Path:
    return reports / "skills" / home.label / (file_name(name) + suffix)


def suite_report(reports: Path, suite: str, name: str = "eval-report.md") -> Path:
    return reports / "suites" / file_name(suite) / name


def run_report(reports: Path, suite: str, fixture: str, run: int, suffix: str) -> Path:
    return suite_report(reports, suite, file_name(fixture)) / f"sync-report-{run}{suffix}"
