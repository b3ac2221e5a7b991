"""Renders findings for the terminal, laid out as a compiler's are."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from operator import itemgetter
from pathlib import Path

from ..base.columns import width_of
from ..base.text import one_line, printable, short_path
from ..checks.concerns import tally
from ..checks.finding import WORST_FIRST, Checked, Finding
from ..messages import t

Paint = Callable[[str, str], str]
_Found = tuple[Checked, Finding]

SCREEN_LINES = 40
_SUMMARY_LINES = 3
_CODES_NAMED = 3
_COLOURS = {"error": "red", "high": "red", "warning": "yellow", "medium": "yellow", "info": "cyan"}
_MINOR = ("medium", "info")


def render_findings(
    results: Sequence[Checked], paint: Paint, fix_command: str, *, everything: bool
) -> str:
    """Renders the findings and a summary. `paint` is given text and the name of a colour."""
    findings = [(checked, finding) for checked in results for finding in checked.findings]
    shown = findings if everything else _one_screen(findings, with_minor=len(results) == 1)
    blocks = ["\n".join(_lines(checked, finding, paint)) for checked, finding in shown]
    counts = tally([finding for _, finding in findings]) or t("check.nothing_found")
    summary = t("check.summary", count=len(results), tally=counts)
    left = Counter(each.code for _, each in findings if each.severity not in _MINOR)
    left -= Counter(each.code for _, each in shown if each.severity not in _MINOR)
    if left:
        named = [f"{code} ({count})" for code, count in left.most_common(_CODES_NAMED)]
        codes = ", ".join(named) + (", …" if len(left) > _CODES_NAMED else "")
        summary = f"{t('check.not_shown', count=left.total(), codes=codes)}\n{summary}"
    if len(shown) < len(findings):
        summary += t("check.more_with_all")
    if count := sum(finding.fixable for _, finding in findings):
        summary += f"\n{t('check.fixable_count', count=count, command=fix_command)}"
    return "\n\n".join([*blocks, summary])


def _one_screen(findings: list[_Found], *, with_minor: bool) -> list[_Found]:
    """Returns the worst findings that fit. A repeated fault gives way to the other faults."""
    repeats: Counter[tuple[str, str]] = Counter()
    ranked, in_skill = [], set[tuple[str, str]]()
    for checked, finding in findings:
        if with_minor or finding.severity not in _MINOR:
            repeats[finding.code, finding.severity] += 1
            # A fault that stops a skill outranks a breach that every agent tolerates.
            weight = (
                not finding.needs_attention,
                finding.severity in _MINOR,
                (checked.path, finding.code) in in_skill,
                not finding.is_urgent,
            )
            in_skill.add((checked.path, finding.code))
            order = repeats[finding.code, finding.severity], WORST_FIRST.index(finding.severity)
            ranked.append(((weight, order), (checked, finding)))
    shown, room = [], SCREEN_LINES - _SUMMARY_LINES
    for _, found in sorted(ranked, key=itemgetter(0)):
        room -= len(list(_lines(found[0], found[1], lambda text, _: text))) + 1
        if room < 0:
            break
        shown.append(found)
    return shown


def _lines(checked: Checked, finding: Finding, paint: Paint) -> Iterator[str]:
    colour, gutter = _COLOURS[finding.severity], " " * len(str(finding.line))
    label = paint(f"{finding.severity}[{finding.code}]", colour)
    mark = " " + paint(f"[{t('check.fixable')}]", "green") if finding.fixable else ""
    yield f"{label}: {one_line(finding.message)}{mark}"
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
