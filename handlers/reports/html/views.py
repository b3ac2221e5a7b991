"""Holds the values that the templates show. A `page` is a path from the reports folder."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

from ...agents.transcripts.use import Use
from ...base.text import short_path
from ...base.times import parse_time
from ...catalog.catalog import Skill
from ...checks import finding
from ...messages import t
from ...notify.notice import Concern, Severity
from ...snapshot.health import WORST_FIRST
from ...snapshot.snapshot import SkillState
from ...suites.status import SuiteStatus
from ...triggers.results import TriggerTotals
from ...versions.results import TriggerScore, results_of
from ...versions.timeline import Period
from ..history_text import result_lines
from ..inventory import tokens
from ..phrases import has_next_step
from .versions import MOST_VERSIONS

TONES = {Severity.CRITICAL: "bad", Severity.WARNING: "warn", Severity.NEWS: "news"}
HEALTH_TONES = {
    "missing": "idle",
    "broken": "bad",
    "attention": "warn",
    "unknown": "idle",
    "healthy": "good",
}


@dataclass(frozen=True)
class ConcernView:
    """A concern as the page of a skill or a suite lists it."""

    concern: Concern
    page: str | None = None
    snoozed_until: float | None = None

    @property
    def tone(self) -> str:
        return TONES[self.concern.severity]


@dataclass
class SuiteView:
    name: str
    page: str
    status: SuiteStatus | None
    # Oldest first.
    history: list[SuiteStatus]
    command: str
    skill: str | None = None
    is_evals: bool = False
    schedule: str | None = None
    on_change: bool = False
    # Why the suite cannot run.
    error: str | None = None
    # The Markdown report of its last run, once there is one.
    report: str | None = None
    skill_page: str | None = None
    stale: bool = False
    items: list[ConcernView] = field(default_factory=list)

    @property
    def result(self) -> str | None:
        """Returns the result of the whole suite, which a run of some fixtures cannot pass."""
        if self.error or not self.status:
            return "ERROR" if self.error else None
        is_partial = self.status.result == "PASS" and not self.status.is_complete
        return "PARTIAL" if is_partial else self.status.result

    @property
    def recall(self) -> float | None:
        run = self.status and self.status.last_run
        return run.recall if run and not run.named("ERROR") else None


@dataclass
class SkillView:
    state: SkillState
    page: str
    # The days for which the skill was offered and never used, if enough to call it unused.
    unused_days: int | None = None
    suites: list[SuiteView] = field(default_factory=list)
    # The command for each suite in the skill's folder that was never run, by relative path.
    unrun_suites: dict[str, str] = field(default_factory=dict)
    # The concerns about the skill and its suites, worst first.
    items: list[ConcernView] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.state.name

    @cached_property
    def place(self) -> str:
        """Returns the plugin, the project or the home that the skill lies in."""
        place = self.state.skill.places[0]
        if place.plugin:
            return t("dashboard.plugin", name=place.plugin)
        if not self.state.path:
            return short_path(self.state.evaluation.home)
        root = place.folder.parent
        return short_path(place.project or (root.parent if root.name == "skills" else root))

    @property
    def own(self) -> Skill | None:
        """Returns the catalog's skill, or None if the skill is known only by its verdicts."""
        return self.state.skill if self.state.is_listed else None

    @property
    def uses(self) -> list[Use]:
        return self.state.usage.uses if self.state.tally else []

    @property
    def periods(self) -> list[Period]:
        """Returns the skill's latest versions, oldest first."""
        return self.state.timeline.periods[-MOST_VERSIONS:] if self.state.timeline else []

    @property
    def trigger_scores(self) -> list[TriggerScore]:
        return [score for score in self.state.trigger_scores if score.passed + score.failed]

    def results(self, period: Period) -> list[str]:
        """Returns what was observed of one version, in words."""
        if not (timeline := self.state.timeline):
            return []
        return list(result_lines(results_of(period.version, timeline, self.state.observations)))

    @property
    def last_change(self) -> Period | None:
        """Returns the skill's latest edit, or else its first version."""
        return self.state.last_edit or next((p for p in self.periods if p.cause == "first"), None)

    @property
    def tone(self) -> str:
        return HEALTH_TONES[self.state.health.value]

    @property
    def rank(self) -> int:
        """Returns the skill's place in an order by health, worst first."""
        return WORST_FIRST.index(self.state.health.value)

    @property
    def gravity(self) -> int:
        """Returns a sort key that puts broken skills first, then skills that need attention."""
        return {"broken": 0, "attention": 1}.get(self.state.health.value, 2)

    @property
    def next_step(self) -> str | None:
        """Returns the recommendation, unless there is nothing to do."""
        state, recommendation = self.state, self.state.evaluation.recommendation
        if recommendation == "continue" and self.unused_days:
            return None
        is_refused = recommendation == "promote" and state.health.value == "broken"
        return recommendation if has_next_step(state) and not is_refused else None

    @property
    def states(self) -> list[str]:
        """Returns the words by which the table's filter finds the skill."""
        usage = "used" if self.uses else "unused" if self.unused_days else None
        return list(filter(None, [self.state.health.value, self.next_step, usage]))

    @property
    def offered_to(self) -> list[str]:
        seen = self.own.agents if self.own else {}
        return [agent for agent in self.state.agents if agent in seen and seen[agent].offered]

    @property
    def cost(self) -> int | None:
        """Returns the most tokens that the skill adds to a conversation with any one agent."""
        if not (own := self.own):
            return None
        return tokens(max((own.agents[agent].characters for agent in self.offered_to), default=0))

    @property
    def last_use(self) -> float | None:
        """Returns the time of the skill's latest use or verdict."""
        verdict = parse_time(self.state.evaluation.metrics.last_executed_at)
        return max(filter(None, [verdict, *(use.time for use in self.uses[-1:])]), default=None)

    @property
    def triggers(self) -> TriggerTotals | None:
        """Returns the totals that an agent measured, or else the offline estimate."""
        runs = [each.run for each in self.state.triggers.values() if each.run]
        return runs[-1].summary if runs else None

    @property
    def conflicts(self) -> int:
        return sum(len(each.overlaps) for each in self.state.triggers.values())

    @property
    def triggers_unmeasured(self) -> bool:
        summary = self.triggers
        has_error = any(each.error for each in self.state.triggers.values())
        return has_error or (summary is not None and summary.accuracy is None)

    @property
    def trigger_weight(self) -> int | None:
        """Returns a sort key in which an error counts most, then failures, then conflicts."""
        summary = self.triggers
        if not (summary or self.conflicts or self.triggers_unmeasured):
            return None
        failing = 1 - summary.accuracy if summary and summary.accuracy is not None else 0
        return _weight([self.triggers_unmeasured, round(failing * 999), self.conflicts])

    @property
    def findings_weight(self) -> int:
        """Returns a sort key in which no number of lesser findings outweighs a worse one."""
        counts = Counter(each.severity for each in self.state.findings)
        return _weight([counts[level] for level in finding.WORST_FIRST])

    @property
    def urgency(self) -> tuple[int, int, int, float, str]:
        worst = max((item.concern.severity for item in self.items), default=-1)
        points = self.state.evaluation.quality_score
        points = 101 if points is None else points
        return self.gravity, -worst, -len(self.uses), points, self.name


def _weight(figures: list[int]) -> int:
    """Returns one number that sorts as the list does. Five figures fit a JavaScript number."""
    return int("".join(f"{min(figure, 999):03}" for figure in figures))
