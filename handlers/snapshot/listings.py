"""The concern about a listing that has no room for every description, and the step that ends it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from ..agents.listing import Budget
from ..agents.registry import AGENTS, agents_with
from ..base.text import command_line
from ..catalog.catalog import Skill
from ..messages import Message, message
from ..notify.notice import Concern, Severity
from ..usage.unused import UnusedSkill


class SwitchStep(Struct):
    """Skills to switch off in one agent, or to list there by name alone."""

    agent: str
    is_name_only: bool
    skills: list[Skill]

    @property
    def options(self) -> list[str]:
        return ["--agent", self.agent, *["--name-only"] * self.is_name_only]

    @property
    def freed(self) -> int:
        return sum(map(self.frees, self.skills))

    def frees(self, skill: Skill) -> int:
        seen = skill.agents[self.agent]
        return seen.description_characters if self.is_name_only else seen.full_characters


def in_listings(skills: Iterable[Skill], here: Path | None) -> list[Skill]:
    """Leaves out the skills of other projects, which are in other listings."""
    return [
        skill
        for skill in skills
        if any(not p.project or (here and here.is_relative_to(p.project)) for p in skill.places)
    ]


def smallest_step(
    agent: str, listed: Sequence[Skill], spare: Sequence[Skill], excess: int
) -> SwitchStep:
    """Returns the fewest of the `spare` skills that free `excess`, or else all that can go."""
    groups = _switchable(agent, listed, spare)

    def largest(is_name_only: bool) -> SwitchStep:
        step, freed = SwitchStep(agent, is_name_only, []), 0
        for each in sorted(
            (SwitchStep(agent, is_name_only, g) for g in groups), key=lambda s: -s.freed
        ):
            if freed < excess and each.freed:
                step.skills += each.skills
                freed += each.freed
        return step

    milder = largest(is_name_only=True)
    return milder if milder.freed >= excess else largest(is_name_only=False)


def step_for_unused(
    agent: str, listed: Sequence[Skill], unused: Sequence[UnusedSkill], budget: Budget
) -> SwitchStep:
    paths = {each.skill.path for each in unused if agent not in each.bound}
    spare = [skill for skill in listed if skill.path in paths]
    return smallest_step(agent, listed, spare, budget.wanted - budget.limit)


def crowded_listings(
    skills: Sequence[Skill],
    budgets: Mapping[str, Budget],
    unused: Callable[[], Sequence[UnusedSkill]],
) -> Iterator[Concern]:
    for agent, budget in budgets.items():
        views = (seen for skill in skills if (seen := skill.agents.get(agent)))
        losses = [seen.cause or seen.description for seen in views]
        lost = sum(loss in ("dropped", "over_budget") for loss in losses)
        if budget.wanted > budget.limit and (count := lost or losses.count("shortened")):
            title = "status.dropped" if lost else "status.shortened"
            reason, command = _advice(
                step_for_unused(agent, skills, unused(), budget), skills, budget
            )
            yield Concern(
                kind="check",
                severity=Severity.CRITICAL if lost else Severity.WARNING,
                title=message(title, agent=AGENTS[agent].title, count=count),
                reason=reason,
                command=command,
                is_quiet=True,
            )


def _advice(step: SwitchStep, listed: Sequence[Skill], budget: Budget) -> tuple[Message, str]:
    values = {"share": f"{budget.wanted / budget.limit:.0%}", "count": len(step.skills)}
    if step.freed >= budget.wanted - budget.limit:
        key = "status.crowded_name_only" if step.is_name_only else "status.crowded_off"
    elif _brings_text_back(step, listed):
        key = "status.crowded_partly"
    else:
        return message("status.crowded_choose", **values), command_line(
            "list", "--agent", step.agent
        )
    return message(key, **values), command_line("disable", "--unused", "--to-fit", *step.options)


def _brings_text_back(step: SwitchStep, listed: Sequence[Skill]) -> bool:
    """Returns whether the room that the step frees holds whichever description comes next."""
    going = {skill.path for skill in step.skills}
    staying = (s.agents[step.agent] for s in listed if s.path not in going and s.agents)
    needs = [seen.full_characters - seen.characters for seen in staying]
    room = sum(skill.agents[step.agent].characters for skill in step.skills)
    return room > 0 and room >= max(needs, default=0)


def _switchable(agent: str, listed: Sequence[Skill], spare: Sequence[Skill]) -> list[list[Skill]]:
    """Groups the spare skills that share a switch, less those that share it with anything else."""
    by_plugin = agent in agents_with("switches_whole_plugins")

    def switch_of(skill: Skill) -> tuple[bool, str | None]:
        plugin = skill.places[0].plugin if by_plugin else None
        return bool(plugin), plugin or skill.agents[agent].name

    def is_live(skill: Skill) -> bool:
        seen = skill.agents.get(agent)
        return bool(seen and seen.cause in (None, "over_budget", "hidden"))

    sizes, groups = Counter(map(switch_of, filter(is_live, listed))), defaultdict(list)
    for skill in filter(is_live, spare):
        if not skill.agents[agent].plugin_parts:
            groups[switch_of(skill)].append(skill)
    return [group for key, group in groups.items() if len(group) == sizes[key]]
