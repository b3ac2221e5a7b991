"""Finds the skills that were offered for long enough and never used."""

from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path
from typing import Literal

from msgspec import Struct

from ..catalog.catalog import Skill
from .attribution import SkillUsage
from .coverage import INCOMPLETE, Coverage

DAY = 86400
LEAST_DAYS = 14
LEAST_CONVERSATIONS = 5

# Why a skill with no use is not called unused.
Doubt = Literal["unknown", "namesake", "never_offered", "too_new", "few_conversations"]


class History(Struct, frozen=True):
    coverage: Mapping[str, Coverage]
    # By agent and its name for a skill: when its model was first and last offered that.
    offers: Mapping[tuple[str, str], tuple[float, float]]
    # How many conversations an agent had between two times, in one project or in any.
    conversations: Callable[[str, float, float, Path | None], int]


class Unused(Struct, frozen=True):
    skill: Skill
    # The agents that offer it, and the most that it adds to a conversation with one of them.
    agents: list[str]
    characters: int
    # With the agent that has offered it for longest.
    days: int
    conversations: int


class Ranking(Struct, frozen=True):
    # The costliest first.
    unused: list[Unused]
    doubts: dict[Path, Doubt]
    days: int
    coverage: Mapping[str, Coverage]


def rank_unused(
    skills: Iterable[Skill],
    present: Collection[str],
    usage: Mapping[Path, SkillUsage],
    history: History,
    days: int = LEAST_DAYS,
) -> Ranking:
    """`present` are the agents that the person has. What none of them offers costs nothing."""
    used_names = {(use.agent, use.name) for each in usage.values() for use in each.uses}
    unused, doubts = [], {}
    for skill in skills:
        agents = [name for name, seen in skill.agents.items() if seen.offered and name in present]
        if not agents or usage[skill.path].uses:
            continue
        states = {history.coverage[agent].state for agent in agents}
        if not usage[skill.path].complete or states & {"unsupported", *INCOMPLETE}:
            doubts[skill.path] = "unknown"
        # It may have been moved, and most agents would switch off both copies by that name.
        elif any((agent, skill.agents[agent].name) in used_names for agent in agents):
            doubts[skill.path] = "namesake"
        elif isinstance(outcome := _weigh(skill, agents, history, days), Unused):
            unused.append(outcome)
        else:
            doubts[skill.path] = outcome
    unused.sort(key=lambda each: (-each.characters, each.skill.name))
    return Ranking(unused, doubts, days, history.coverage)


def _weigh(skill: Skill, agents: list[str], history: History, days: int) -> Unused | Doubt:
    """Only time between listings counts, so a skill does not age while no agent is run."""
    spans = {a: history.offers.get((a, skill.agents[a].name or skill.name)) for a in agents}
    if not any(spans.values()):
        return "never_offered"
    project = skill.places[0].project if skill.origin == "project" else None
    long_enough = [
        (int((span[1] - span[0]) // DAY), history.conversations(agent, *span, project))
        for agent, span in spans.items()
        if span and span[1] - span[0] >= days * DAY
    ]
    if not long_enough:
        return "too_new"
    if not (enough := [each for each in long_enough if each[1] >= LEAST_CONVERSATIONS]):
        return "few_conversations"
    characters = max(skill.agents[agent].characters for agent in agents)
    return Unused(skill, agents, characters, *max(enough))
