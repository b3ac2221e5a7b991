"""The lines that recording a verdict prints, and reading them back from captured output."""

from collections.abc import Iterable

from ..base.text import one_line, without_colours
from ..messages import catalogue, t
from . import rules
from .registry import Entry
from .verdicts import BROKEN, NEEDS_IMPROVEMENT, OK

MARKER = "EVAL_RECOMMEND:"
VERDICT_SIGNS = {OK: "✅", NEEDS_IMPROVEMENT: "⚠️", BROKEN: "❌"}


def recorded_lines(entry: Entry, verdict: str) -> list[str]:
    lines = [f"{VERDICT_SIGNS[verdict]} {one_line(entry.name)}: {t('record.done')} ({verdict})"]
    if marker := rules.marker(entry):
        piled_up = t("record.piled_up", count=len(rules.open_problems(entry)))
        lines.append(f"{MARKER} {marker}" + ("" if entry.on_trial else f"  # {piled_up}"))
    return lines


def marked_skills(lines: Iterable[str], named_above: str | None) -> tuple[set[str], str | None]:
    """Returns the skills that a marker follows, and the one still waiting for its marker.

    The marker's own line names no skill, and the two lines can arrive in separate reads.
    """
    phrases = [f": {phrase} (" for phrase in catalogue("record")["done"].values()]
    marked = set()
    for coloured in lines:
        line = without_colours(coloured)
        if phrase := next((phrase for phrase in phrases if phrase in line), None):
            named_above = line.partition(phrase)[0].rpartition(" ")[2]
        elif MARKER in line and named_above:
            marked.add(named_above)
            named_above = None
    return marked, named_above
