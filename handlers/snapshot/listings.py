"""The concern about an agent's listing that has no room for every description."""

from collections.abc import Iterable, Iterator, Mapping

from ..agents.listing import Budget
from ..agents.registry import AGENTS
from ..base.text import command_line
from ..catalog.catalog import Skill
from ..messages import message
from ..notify.notice import Concern, Severity


def crowded_listings(skills: Iterable[Skill], budgets: Mapping[str, Budget]) -> Iterator[Concern]:
    skills = list(skills)
    for agent, budget in budgets.items():
        views = (seen for skill in skills if (seen := skill.agents.get(agent)))
        losses = [seen.cause or seen.description for seen in views]
        lost = sum(loss in ("dropped", "over_budget") for loss in losses)
        if budget.wanted > budget.limit and (count := lost or losses.count("shortened")):
            title = "status.dropped" if lost else "status.shortened"
            yield Concern(
                kind="check",
                severity=Severity.CRITICAL if lost else Severity.WARNING,
                title=message(title, agent=AGENTS[agent].title, count=count),
                reason=message("status.crowded", share=f"{budget.wanted / budget.limit:.0%}"),
                command=command_line("list", "--agent", agent),
                is_quiet=True,
            )
