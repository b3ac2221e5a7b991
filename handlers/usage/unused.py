"""Finds the skills that were offered for long enough and never used."""

from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path
from typing import Literal

from msgspec import Struct

from ..catalog.catalog import Skill
from .coverage import INCOMPLETE, Coverage
from .skill_usage import SkillUsage

DAY = 86400
LEAST_DAYS = 14
LEAST_CONVERSATIONS = 5

# Why a skill with no use is not called unused.
Doubt = Literal["unknown", "namesake", "never_offered", "too_new", "few_conversations"]


class OfferHistory(Struct, frozen=True):
    coverage: Mapping[str, Coverage]
    # By agent and its name for a skill: when its model was first and last offered the skill.
    offers: Mapping[tuple[str, str], tuple[float, float]]
    # How many conversations an agent had between two times, in one project or in any.
    conversations: Callable[[str, float, float, Path | None], int]


class UnusedSkill(Struct, frozen=True):
    skill: Skill
    # The agents that offer the skill, and the most that it adds to a conversation with one of them.
    agents: list[str]
    characters: int
    # These two are for the agent that has offered the skill for longest.
    days: int
    conversations: int


class UnusedRanking(Struct, frozen=True):
    # The costliest first.
    unused: list[UnusedSkill]
    doubts: dict[Path, Doubt]
    days: int
    coverage: Mapping[str, Coverage]


def rank_unused(
    skills: Iterable[Skill],
    present: Collection[str],
    usage: Mapping[Path, SkillUsage],
    history: OfferHistory,
    days: int = LEAST_DAYS,
) -> UnusedRanking:
    """Ranks the unused skills that are offered by one of the person's agents, `present`."""
    used_names = {(use.agent, use.name) for each in usage.values() for use in each.uses}
    unused, doubts = [], {}
    for skill in skills:
        agents = [name for name, seen in skill.agents.items() if seen.offered and name in present]
        if not agents or usage[skill.path].uses:
            continue
        states = {history.coverage[agent].state for agent in agents}
        if not usage[skill.path].complete or states & {"unsupported", *INCOMPLETE}:
            doubts[skill.path] = "unknown"
        # The skill may have been moved, and most agents would switch off both copies by that name.
        elif any((agent, skill.agents[agent].name) in used_names for agent in agents):
            doubts[skill.path] = "namesake"
        elif isinstance(outcome := _unused_or_doubt(skill, agents, history, days), UnusedSkill):
            unused.append(outcome)
        else:
            doubts[skill.path] = outcome
    unused.sort(key=lambda each: (-each.characters, each.skill.name))
    return UnusedRanking(unused, doubts, days, history.coverage)


def _unused_or_doubt(
    skill: Skill, agents: list[str], history: OfferHistory, days: int
) -> UnusedSkill | Doubt:
    # Only time between listings counts, so a skill does not age while no agent is run.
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
    return UnusedSkill(skill, agents, characters, *max(enough))
