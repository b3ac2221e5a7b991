"""Says how full an agent's listing is, which skills lose by that, and how to make room."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

from ..agents.listing import Budget, Visibility
from ..base.text import one_line
from ..catalog.catalog import Skill
from ..messages import catalogue, t

# A description shorter than this can hardly say both what a skill does and when to use it.
_SHORTEST_ADVISED = 100
# The most that every agent lists of a description.
_SURELY_LISTED = 1024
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
    yield from _advice_to_switch_off(listed, excess)
    if f"switch_off_{agent}" in catalogue("list"):
        yield t(f"list.switch_off_{agent}")


def _advice_to_shorten(listed: Sequence[tuple[Skill, Visibility]], excess: int) -> Iterator[str]:
    """Advises the longest description limit that makes room, leaving plugins' skills alone."""
    lengths = sorted(
        (
            (min(skill.listing_characters, _size(skill, seen)) - len(name), name)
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


def _advice_to_switch_off(listed: Sequence[tuple[Skill, Visibility]], excess: int) -> Iterator[str]:
    sizes = sorted(((_size(*each), _name(*each)) for each in listed), reverse=True)
    for count, freed in enumerate(accumulate(size for size, _ in sizes), 1):
        if freed >= excess or count == len(sizes):
            names = _with_sizes(sizes[:count])
            yield t("list.switch_off", excess=excess, count=count, freed=freed, names=names)
            return


def _size(skill: Skill, seen: Visibility) -> int:
    """Returns the fewest characters that the skill would take if the listing had room."""
    if seen.offered and seen.description in ("whole", "never_listed"):
        return seen.characters
    return max(seen.characters, min(skill.listing_characters, _SURELY_LISTED))


def _name(skill: Skill, seen: Visibility) -> str:
    return one_line(seen.name or skill.name)


def _with_sizes(sizes: Sequence[tuple[int, str]]) -> str:
    return ", ".join(f"{name} ({size:,})" for size, name in sizes)
