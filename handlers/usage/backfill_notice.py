"""Builds the one notification that follows the first reading of old transcripts."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from ..base.text import command_line, one_line
from ..messages import joined, message
from ..notify.notice import Concern, Severity, bullet
from .coverage import INCOMPLETE, Coverage, describe_coverage

_MOST_USED = 3


def backfill_concern(
    counts: Sequence[tuple[str, int]], coverage: Mapping[str, Coverage]
) -> Concern | None:
    """Summarises the history. `counts` pairs each used skill's folder with its number of uses."""
    conversations = sum(each.conversations for each in coverage.values())
    faults = [
        describe_coverage(name, each) for name, each in coverage.items() if each.state in INCOMPLETE
    ]
    if not (conversations or faults):
        return None
    by_name: Counter[str] = Counter()
    for folder, count in counts:
        by_name[one_line(Path(folder).name, 64)] += count
    uses = by_name.total()
    totals = message("usage.summary_totals", uses=uses, skills=len(counts), count=conversations)
    most_used = [
        bullet(message("usage.summary_line", name=name, count=count))
        for name, count in by_name.most_common(_MOST_USED)
    ]
    return Concern(
        kind="usage",
        severity=Severity.WARNING if faults else Severity.NEWS,
        title=message("usage.summary"),
        reason=joined([*([totals] if uses or not faults else []), *most_used, *faults]),
        command=command_line("usage"),
    )
