"""Finds the skills that were offered for long enough and never used."""

import os
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import Literal

from msgspec import Struct, structs

from ..agents.listing import Budget
from ..agents.registry import agents_with
from ..catalog.catalog import Skill, SkillId
from ..skills.folders import SKILL_FILE
from .coverage import INCOMPLETE, Coverage
from .skill_usage import SkillUsage

DAY = 86400
LEAST_DAYS = 14
LEAST_CONVERSATIONS = 5

# Why a skill with no use is not called unused.
Doubt = Literal["touched", "unknown", "namesake", "never_offered", "too_new", "few_conversations"]


class OfferHistory(Struct, frozen=True):
    coverage: Mapping[str, Coverage]
    # By agent and its name for a skill: when its model was first and last offered the skill.
    offers: Mapping[tuple[str, str], tuple[float, float]]
    # How many conversations an agent had between two times, in one project or in any.
    conversations: Callable[[str, float, float, Path | None], int]
    # Offers go by name, so those before a skill took its name were another skill's.
    arrivals: Mapping[SkillId, float] = {}


class UnusedSkill(Struct, frozen=True):
    skill: Skill
    # The agents that offer the skill, and the most that it adds to a conversation with one of them.
    agents: list[str]
    characters: int
    # These two are for the agent that has offered the skill for longest.
    days: int
    conversations: int
    # The agents that could switch the skill off only with a plugin that has more to offer.
    bound: list[str] = []


class UnusedRanking(Struct, frozen=True):
    # The costliest first.
    unused: list[UnusedSkill]
    doubts: dict[Path, Doubt]
    days: int
    coverage: Mapping[str, Coverage]
    budgets: Mapping[str, Budget] = {}

    def saving(self, agent: str) -> int:
        """Returns the characters that switching the unused off saves in every conversation."""
        freed = sum(
            seen.full_characters or seen.characters
            for each in self.unused
            # A project's skills are in no other project's conversations.
            if agent in each.agents and agent not in each.bound and each.skill.origin != "project"
            for seen in [each.skill.agents[agent]]
        )
        # In a listing over its budget, the descriptions that were cut take the room first.
        budget = self.budgets.get(agent)
        return max(0, freed - max(0, budget.wanted - budget.limit if budget else 0))


def rank_unused(
    skills: Sequence[Skill],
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
        if usage[skill.path].touched:
            doubts[skill.path] = "touched"
        elif not usage[skill.path].complete or states & {"unsupported", *INCOMPLETE}:
            doubts[skill.path] = "unknown"
        # The skill may have been moved, and most agents would switch off both copies by that name.
        elif any((agent, skill.agents[agent].name) in used_names for agent in agents):
            doubts[skill.path] = "namesake"
        elif isinstance(outcome := _unused_or_doubt(skill, agents, history, days), UnusedSkill):
            unused.append(outcome)
        else:
            doubts[skill.path] = outcome
    idle = {each.skill.path for each in unused}
    wanted = {place.plugin for skill in skills if skill.path not in idle for place in skill.places}
    unused = [structs.replace(each, bound=_bound_agents(each, wanted)) for each in unused]
    unused.sort(key=lambda each: (-each.characters, each.skill.name))
    return UnusedRanking(unused, doubts, days, history.coverage)


def _bound_agents(unused: UnusedSkill, wanted_plugins: Collection[str | None]) -> list[str]:
    skill = unused.skill
    is_wanted = any(place.plugin in wanted_plugins for place in skill.places if place.plugin)
    return [
        agent
        for agent in agents_with("switches_whole_plugins")
        if agent in unused.agents and (is_wanted or skill.agents[agent].plugin_parts)
    ]


def _unused_or_doubt(
    skill: Skill, agents: list[str], history: OfferHistory, days: int
) -> UnusedSkill | Doubt:
    # Only time between listings counts, so a skill does not age while no agent is run.
    spans = {a: _offered_span(skill, a, history) for a in agents}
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


def _offered_span(skill: Skill, agent: str, history: OfferHistory) -> tuple[float, float] | None:
    """Returns when the skill was first and last offered, by the transcripts or by its files."""
    if agent not in agents_with("records_no_listing"):
        span = history.offers.get((agent, skill.agents[agent].name or skill.name))
        arrival = history.arrivals.get(skill.id, 0)
        return (max(span[0], arrival), span[1]) if span and arrival <= span[1] else None
    coverage = history.coverage[agent]
    # Unlike the time of modification, this one is not carried over by a copy or an archive.
    paths = (skill.path / SKILL_FILE, *(place.folder for place in skill.places))
    try:
        placed = max(os.lstat(path).st_ctime for path in paths)
    except OSError:
        return None
    if not (coverage.first and coverage.last) or placed > coverage.last:
        return None
    return max(placed, coverage.first), coverage.last
