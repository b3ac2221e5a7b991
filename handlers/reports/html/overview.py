"""Holds what the index page says about the whole library."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from ...agents.listing import Budget
from ...agents.registry import AGENTS
from ...catalog.catalog import Skill
from ...messages import Message, message
from ...snapshot.snapshot import Todo
from ...usage.coverage import describe_coverage
from ...usage.unused import LEAST_CONVERSATIONS, UnusedRanking
from ...versions.timeline import Period
from ..inventory import tokens
from .views import SkillView, SuiteView


@dataclass(frozen=True)
class ListingCost:
    """The size of one agent's listing of skills when the agent starts outside any project."""

    agent: str
    title: str
    count: int
    tokens: int
    # How many lose some or all of their description to the limit.
    losers: int
    budget: Budget | None

    @classmethod
    def of(cls, agent: str, skills: list[Skill], budget: Budget | None) -> "ListingCost":
        seen = [s.agents[agent] for s in skills if s.origin != "project" and agent in s.agents]
        offered = [each for each in seen if each.offered]
        losers = sum(each.description in ("shortened", "dropped") for each in offered)
        losers += sum(each.cause == "over_budget" for each in seen)
        cost = tokens(sum(each.characters for each in offered))
        return cls(agent, AGENTS[agent].title, len(offered), cost, losers, budget)

    @property
    def share(self) -> float | None:
        return self.budget.wanted / max(self.budget.limit, 1) if self.budget else None


@dataclass(frozen=True)
class LibraryView:
    todo: list[Todo]
    # By an item's slot: the page of the suite that it is about, and when its snooze ends.
    suite_pages: dict[str, str]
    snoozes: dict[str, float]
    agents: list[str]
    skills: list[SkillView]
    suites: list[SuiteView]
    listings: list[ListingCost]
    ranking: UnusedRanking

    @cached_property
    def by_slot(self) -> dict[str, SkillView]:
        """Returns the skills by the slot of their things to do."""
        return {skill.state.id: skill for skill in self.skills}

    @cached_property
    def rows(self) -> list[SkillView]:
        present = (skill for skill in self.skills if not skill.state.is_gone)
        return sorted(present, key=lambda skill: skill.urgency)

    @property
    def gone(self) -> list[SkillView]:
        return [skill for skill in self.skills if skill.state.is_gone]

    @cached_property
    def used(self) -> list[SkillView]:
        return sorted((s for s in self.rows if s.uses), key=lambda s: (-len(s.uses), s.name))

    @cached_property
    def unused(self) -> list[SkillView]:
        unused = (skill for skill in self.rows if skill.unused_days)
        return sorted(unused, key=lambda skill: (-(skill.cost or 0), skill.name))

    @property
    def unused_cost(self) -> int:
        """Returns the tokens that switching the unused skills off saves in the costliest agent."""
        return tokens(max(map(self.ranking.saving, self.ranking.coverage), default=0))

    @property
    def can_switch_off(self) -> bool:
        """Returns whether an unused skill can go without taking a wanted plugin along."""
        return any(each.bound != each.agents for each in self.ranking.unused)

    @property
    def doubts(self) -> list[Message]:
        """Returns the reasons why some skills without a use are not called unused."""
        period = message("unused.period", count=self.ranking.days)
        limits = {"period": period, "least": LEAST_CONVERSATIONS}
        counts = Counter(self.ranking.doubts.values()).most_common()
        return [message(f"unused.{doubt}", count=count, **limits) for doubt, count in counts]

    @property
    def history_begins(self) -> float | None:
        """Returns when the earliest understood transcript begins, or None if there is none."""
        known = (each for each in self.ranking.coverage.values() if each.state == "known")
        return min(filter(None, (each.first for each in known)), default=None)

    @property
    def usage_gaps(self) -> list[Message]:
        """Returns the reasons why uses may be missing from the counts."""
        coverage = self.ranking.coverage.items()
        return [
            describe_coverage(a, c)
            for a, c in coverage
            if a in self.agents and c.is_worth_telling and c.state != "known"
        ]

    @property
    def changes(self) -> list[tuple[Period, SkillView]]:
        """Returns each skill's last change, newest first."""
        changed = [(skill.last_change, skill) for skill in self.rows if skill.last_change]
        return sorted(changed, key=lambda pair: -pair[0].since)

    @cached_property
    def columns(self) -> dict[str, bool]:
        """Returns the table's columns, and whether any skill has a value in each column."""
        states = [skill.state for skill in self.rows]
        return {
            "skill": True,
            "health": True,
            "agents": any(skill.own and skill.state.agents for skill in self.rows),
            "uses": any(state.tally for state in states),
            "last_use": any(skill.last_use for skill in self.rows),
            "tokens": any(skill.cost for skill in self.rows),
            "findings": any(state.findings for state in states),
            "triggers": any(skill.trigger_weight is not None for skill in self.rows),
            "score": any(state.evaluation.quality_score is not None for state in states),
            "verdicts": any(state.evaluation.total_feedback for state in states),
        }
