"""Where each report lies in the reports folder."""

from pathlib import Path

from ..library.homes import Home
from ..text import file_name


def skill_report(reports: Path, home: Home, name: str, suffix: str = ".md") -> Path:
    return reports / "skills" / home.label / (file_name(name) + suffix)
