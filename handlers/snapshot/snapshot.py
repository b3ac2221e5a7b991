"""The snapshot, which commands, pages and popups present without any reckoning of their own."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from msgspec import Struct, structs

from ..agents.listing import Budget
from ..base.text import command_line
from ..feedback.account import is_unlocated
from ..messages import Message, joined
from ..notify.notice import Concern, Severity, worst_first
from .concerns import SkillTopic, about, concerns_of
from .evidence import Evidence
from .health import EMPTIED, TOLERATED, WORST_FIRST, Health, HealthValue, assess, count_health


class SkillState(Evidence):
    """One skill's evidence, with the health and the concerns that follow from it."""

    @cached_property
    def concerns(self) -> dict[SkillTopic, Concern]:
        return concerns_of(self)

    @cached_property
    def health(self) -> Health:
        return assess(self, self.concerns)

    @property
    def path(self) -> Path | None:
        """The real folder, unless nothing tells where that is or was."""
        return None if is_unlocated(self.skill) else self.skill.path

    @property
    def is_listed(self) -> bool:
        return self.presence == "listed"

    @property
    def is_gone(self) -> bool:
        return self.presence == "gone"

    @property
    def may_ask(self) -> bool:
        """A skill that is switched off in every agent asks for nothing, unless it is harmful."""
        theirs = (seen for name, seen in self.skill.agents.items() if name in self.agents)
        is_off = {seen.is_off for seen in theirs if seen.cause != "unread"} == {True}
        return not is_off or any(finding.severity == "high" for finding in self.findings)

    @property
    def open_concerns(self) -> dict[SkillTopic, Concern]:
        """The concerns that popups, reminders and `status` put before the person."""
        return self.concerns if self.may_ask else {}


class Todo(Struct, frozen=True):
    """One thing for the person to do. The first three fields are None if it is about no skill."""

    name: str | None
    path: Path | None
    health: HealthValue | None
    reason: Message
    command: str
    # The slot of its concern, under which it is snoozed.
    slot: str
    # Items with the same fault have the same kind.
    kind: str


@dataclass(frozen=True)
class Snapshot:
    skills: list[SkillState]
    # The concerns that follow from no skill's evidence: about suites, files and the daemon.
    other_concerns: list[Concern]
    # The agents that the person has, and the room in each agent's listing.
    agents: list[str]
    budgets: dict[str, Budget]
    # By a concern's slot: when its snooze ends.
    snoozes: dict[str, float]

    @property
    def health(self) -> dict[HealthValue, int]:
        return count_health(state.health.value for state in self.skills)

    @property
    def concerns(self) -> list[Concern]:
        own = (concern for state in self.skills for concern in state.open_concerns.values())
        return worst_first([*own, *self.other_concerns])

    @property
    def general_concerns(self) -> list[Concern]:
        """The concerns about no one skill."""
        return [each for each in self.other_concerns if not each.skill_id]

    def concerns_about(self, state: SkillState) -> list[Concern]:
        """Returns a skill's concerns with the cause of its health first, and never omits that."""
        others = [each for each in self.other_concerns if each.skill_id == state.id]
        concerns, health = worst_first([*state.concerns.values(), *others]), state.health
        if not health.is_unwell:
            return concerns
        by_topic = {**state.concerns, "suite": next((c for c in others if c.kind == "suite"), None)}
        cause = by_topic.get(health.topic or "") or _untold_fault(state)
        severity = Severity.CRITICAL if health.value == "broken" else cause.severity
        return [structs.replace(cause, severity=severity), *(c for c in concerns if c is not cause)]

    @cached_property
    def todo(self) -> list[Todo]:
        """One item for each skill that needs something, and for each other concern, worst first."""
        ranked: list[tuple[int, int, str, Todo]] = []
        for state in self.skills:
            if state.may_ask and (found := self.concerns_about(state)):
                health = state.health
                rank = WORST_FIRST.index(health.value if health.is_unwell else "unknown")
                # What every agent tolerates comes after all that really goes wrong.
                is_tolerated = health.reason.key == TOLERATED
                severity = -1 if is_tolerated else max(each.severity for each in found)
                ranked.append((rank, -severity, state.name, _todo_of(state, found[0])))
        for each in sorted(self.general_concerns, key=lambda concern: concern.is_quiet):
            reason, command = joined([each.title, each.reason]), each.command
            item = Todo(
                None, None, None, reason, command or command_line("doctor"), each.slot, each.slot
            )
            ranked.append((WORST_FIRST.index("attention"), -each.severity, "", item))
        return [item for *_, item in sorted(ranked, key=lambda each: each[:3])]


def _todo_of(state: SkillState, concern: Concern) -> Todo:
    health = state.health
    reason = health.reason if health.is_unwell else concern.title
    kind = f"{health.value} {concern.kind} {reason.key} {reason.values.get('code')}"
    if concern.kind == "drift" and state.drift:
        reason = joined([reason, state.drift], ". ")
    if health.topic == "refine":
        # The concern quotes the person's latest note.
        reason = concern.reason
    command = concern.command or command_line("list", *state.address)
    if reason.key == EMPTIED and state.emptied_from and not state.skill.is_from_plugin:
        command = command_line("restore", *state.address, state.emptied_from)
    return Todo(state.name, state.path, health.value, reason, command, concern.slot, kind)


def _untold_fault(state: SkillState) -> Concern:
    """Stands in where a fault raises no concern, as when the person has ignored its check."""
    concern = Concern(
        kind="check",
        severity=Severity.WARNING,
        title=joined([state.name]),
        reason=state.health.reason,
        command=command_line("list", *state.address),
    )
    return about(state, concern)
