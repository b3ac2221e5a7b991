"""Renders findings for the terminal, laid out as a compiler's are."""

import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from ..base.columns import width_of
from ..base.text import one_line, printable, short_path
from ..checks.concerns import tally
from ..checks.finding import Checked, Finding
from ..messages import t

Paint = Callable[[str, str], str]

_COLOURS = {"error": "red", "high": "red", "warning": "yellow", "medium": "yellow", "info": "cyan"}
_MINOR = ("medium", "info")


def render_findings(results: Sequence[Checked], paint: Paint, *, everything: bool) -> str:
    """Renders the findings and a summary. `paint` is given text and the name of a colour."""
    findings = [(checked, finding) for checked in results for finding in checked.findings]
    shown = [pair for pair in findings if everything or pair[1].severity not in _MINOR]
    blocks = ["\n".join(_lines(checked, finding, paint)) for checked, finding in shown]
    counts = tally([finding for _, finding in findings]) or t("check.nothing_found")
    summary = t("check.summary", count=len(results), tally=counts)
    if len(shown) < len(findings):
        summary += t("check.more_with_all")
    return "\n\n".join([*blocks, summary])


def _lines(checked: Checked, finding: Finding, paint: Paint) -> Iterator[str]:
    colour, gutter = _COLOURS[finding.severity], " " * len(str(finding.line))
    yield f"{paint(f'{finding.severity}[{finding.code}]', colour)}: {one_line(finding.message)}"
    place = printable(f"{_shortest(Path(checked.path, finding.file))}:{finding.line}")
    yield f"{gutter}{paint('-->', 'blue')} " + place.replace("\n", " ")
    if excerpt := printable(finding.excerpt):
        yield f"{paint(f'{finding.line} |', 'blue')} {excerpt}"
        if finding.column:
            start = finding.column - 1
            marks = "^" * max(1, width_of(excerpt[start : start + finding.width]))
            indent = " " * width_of(excerpt[:start])
            yield f"{gutter} {paint('|', 'blue')} {indent}{paint(marks, colour)}"
    yield f"{gutter} {paint('=', 'blue')} {t('check.fix')}: {one_line(finding.fix)}"


def _shortest(path: Path) -> str:
    return os.path.relpath(path) if path.is_relative_to(Path.cwd()) else short_path(path)
