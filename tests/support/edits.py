"""Simulated edits, with results that are drawn at random before and after each."""

import random
from pathlib import Path

from skillwarden.handlers.agents.transcripts.use import Use
from skillwarden.handlers.versions.blame import WINDOW, blame_of
from skillwarden.handlers.versions.results import Observations, Outcome, TriggerScore
from skillwarden.handlers.versions.timeline import Period, Timeline

QUERIES = 40
EDITED_AT = 100
TIMELINE = Timeline(
    name="a",
    path=Path("/a"),
    is_plugin=False,
    periods=[
        Period(version="old", since=0, cause="first"),
        Period(version="new", since=EDITED_AT, cause="edit"),
    ],
)


def share_blamed(bad_before, bad_after, *, edits, seed, earlier=(3, WINDOW), only_verdicts=False):
    """Of edits with that chance of a bad result on each side. Blame at any moment counts."""
    chance = random.Random(seed)
    blamed = 0
    for _ in range(edits):
        seen, start = Observations([], [], [], []), EDITED_AT - chance.randint(*earlier)
        for time in range(start, EDITED_AT + WINDOW):
            rate = bad_before if time < EDITED_AT else bad_after
            seen.verdicts.append(Outcome(time, "broken" if chance.random() < rate else "ok"))
            if not only_verdicts:
                _add_other_results(seen, time, lambda rate=rate: chance.random() < rate)
            if time >= EDITED_AT and blame_of(TIMELINE, seen):
                blamed += 1
                break
    return blamed / edits


def _add_other_results(seen, time, is_bad):
    failed = is_bad()
    seen.uses.append(
        Use(
            **dict.fromkeys(("agent", "key", "name", "folder", "conversation"), "a"),
            time=time,
            started_by="model",
            trouble="script_failed" if failed else None,
            script_worked=not failed,
        )
    )
    seen.suite_runs.append(Outcome(time, "FAIL" if is_bad() else "PASS"))
    if time in (EDITED_AT - 1, EDITED_AT):
        queries = {str(number): not is_bad() for number in range(QUERIES)}
        passed = sum(queries.values())
        seen.trigger_scores.append(TriggerScore(time, "claude", passed, QUERIES - passed, queries))
