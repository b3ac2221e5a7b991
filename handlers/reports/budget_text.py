"""Says how full an agent's listing is, which skills lose by that, and how to make room."""

from collections.abc import Iterator, Sequence

from ..agents.listing import Budget, Visibility
from ..agents.registry import AGENTS
from ..base.text import command_line, one_line
from ..catalog.catalog import Skill
from ..messages import t
from ..snapshot.listings import smallest_step

# A description shorter than this can hardly say both what a skill does and when to use it.
_SHORTEST_ADVISED = 100
_NAMED = 10


def budget_lines(
    agent: str, budget: Budget, skills: Sequence[Skill], *, in_full: bool
) -> Iterator[str]:
    """Yields the lines for the skills of one listing. The long advice comes only `in_full`."""
    yield str(budget.basis)
    excess = budget.wanted - budget.limit
    if excess <= 0:
        return
    listed = [
        (skill, seen)
        for skill in skills
        if (seen := skill.agents.get(agent)) and seen.cause in (None, "over_budget")
    ]
    for loss in ("shortened", "dropped", "over_budget"):
        names = [_name(s, seen) for s, seen in listed if (seen.cause or seen.description) == loss]
        if names:
            shown = names if in_full or len(names) <= _NAMED else [*names[:_NAMED], "…"]
            yield t(f"list.budget_{loss}", count=len(names), names=", ".join(shown))
    if not in_full:
        yield t("list.see_budget", agent=agent)
        return
    yield from _advice_to_shorten(listed, excess)
    yield from _advice_to_switch_off(agent, listed, excess)


def short_advice(agent: str, budget: Budget, skills: Sequence[Skill]) -> Iterator[str]:
    """Yields the ways to make room in a crowded listing, without the names of skills."""
    count = sum(seen.is_cut for skill in skills if (seen := skill.agents.get(agent)))
    if not count or budget.wanted <= budget.limit:
        return
    step = smallest_step(agent, skills, skills, budget.wanted - budget.limit)
    yield t("list.crowded", agent=AGENTS[agent].title, count=count)
    if step.skills:
        command = command_line("disable", *step.options, "NAME...")
        yield t("list.crowded_disable", count=len(step.skills), command=command)
    yield t("list.crowded_budget", basis=budget.basis)


def _advice_to_shorten(listed: Sequence[tuple[Skill, Visibility]], excess: int) -> Iterator[str]:
    """Advises the longest description limit that makes room, leaving plugins' skills alone."""
    lengths = sorted(
        (
            (min(skill.listing_characters, seen.full_characters) - len(name), name)
            for skill, seen in listed
            if skill.origin != "plugin" and seen.description != "never_listed"
            for name in [_name(skill, seen)]
        ),
        reverse=True,
    )
    for limit in range(lengths[0][0] // 10 * 10 if lengths else 0, _SHORTEST_ADVISED - 1, -10):
        longer = [(length, name) for length, name in lengths if length > limit]
        if sum(length - limit for length, _ in longer) >= excess:
            yield t("list.shorten", count=len(longer), length=limit, names=_with_sizes(longer))
            return


def _advice_to_switch_off(
    agent: str, listed: Sequence[tuple[Skill, Visibility]], excess: int
) -> Iterator[str]:
    skills = [skill for skill, _ in listed]
    step = smallest_step(agent, skills, skills, excess)
    if step.skills:
        sizes = [(step.frees(skill), skill.name) for skill in step.skills]
        values = {"excess": excess, "count": len(sizes), "freed": sum(size for size, _ in sizes)}
        yield t("list.switch_off", names=_with_sizes(sizes), **values)
        command = command_line("disable", *step.options, "NAME...")
        yield t("list.how_name_only" if step.is_name_only else "list.how_off", command=command)


def _name(skill: Skill, seen: Visibility) -> str:
    return one_line(seen.name or skill.name)


def _with_sizes(sizes: Sequence[tuple[int, str]]) -> str:
    return ", ".join(f"{name} ({size:,})" for size, name in sizes)
