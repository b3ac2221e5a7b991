"""Says whether an agent's usage is known, and how much history the counts rest on."""

from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Literal

from msgspec import Struct

from ..agents.registry import AGENTS
from ..agents.transcripts.use import Use
from ..base.text import one_line, short_path
from ..base.times import local_time
from ..catalog.catalog import Skill
from ..messages import Message, message
from .cursor import TranscriptCursor

CoverageState = Literal[
    "known", "no_history", "unsupported", "off", "reading", "drifted", "unreadable"
]
# In these states there may be uses that were not counted.
INCOMPLETE: tuple[CoverageState, ...] = ("off", "reading", "drifted", "unreadable")

_RECENT_TRANSCRIPTS = 5
# A shorter transcript may hold nothing but bookkeeping.
_TELLING_LINES = 5


class Coverage(Struct, frozen=True):
    state: CoverageState
    # The first and the last activity that was seen, also in transcripts that are gone by now.
    first: float | None = None
    last: float | None = None
    conversations: int = 0
    # A transcript or folder that shows why the state is drifted or unreadable.
    example: str | None = None

    @property
    def is_worth_telling(self) -> bool:
        return self.state not in ("no_history", "unsupported")


def describe_coverage(agent: str, coverage: Coverage) -> Message:
    return message(
        f"usage.state_{coverage.state}",
        agent=AGENTS[agent].title,
        count=coverage.conversations,
        first=local_time(coverage.first or 0),
        last=local_time(coverage.last or 0),
        path=one_line(short_path(coverage.example or "")),
    )


def find_fault(
    newest_first: Iterable[tuple[str, TranscriptCursor]],
) -> tuple[CoverageState, str] | None:
    """Returns what is wrong with an agent's recent transcripts, and a file that shows it."""
    telling = (
        (file, cursor)
        for file, cursor in newest_first
        if cursor.grasp.drifted or cursor.grasp.lines >= _TELLING_LINES
    )
    recent = list(islice(telling, _RECENT_TRANSCRIPTS))
    faulty = [(file, cursor) for file, cursor in recent if cursor.is_faulty]
    # One odd transcript is no drift, once a later one has been understood.
    if faulty and (faulty[0] == recent[0] or len(faulty) > 1):
        return "drifted", faulty[0][0]
    return None


def is_known(
    skill: Skill | None, coverage: Mapping[str, Coverage], uses: Iterable[Use] = ()
) -> bool:
    """Returns whether every use of the skill was counted, so that zero uses means unused."""
    agents = (skill and _agents_that_load(skill)) or set(coverage)
    # A skill that has moved may have been used by an agent that no longer reads its folder.
    states = [coverage[agent].state for agent in agents.union(use.agent for use in uses)]
    return "known" in states and not any(state in INCOMPLETE for state in states)


def is_off(coverage: Mapping[str, Coverage]) -> bool:
    return any(each.state == "off" for each in coverage.values())


def _agents_that_load(skill: Skill) -> set[str]:
    """Returns the agents that can load the skill, by the model's choice or by hand."""
    agents = {name for name, seen in skill.agents.items() if seen.offered or seen.rivals}
    for place in skill.places:
        holder = place.folder.parent.parent.name
        agents |= {name for name, agent in AGENTS.items() if agent.home == holder}
        if place.project:
            agents |= {name for name, agent in AGENTS.items() if holder in agent.native_folders}
    return agents
