"""What the pages are given. A `page` is a path from the reports folder."""

from collections import Counter
from dataclasses import dataclass, field

from ...agents.transcripts.use import Use
from ...base.times import parse_time
from ...catalog.catalog import Skill
from ...checks import finding
from ...notify.notice import Concern, Severity
from ...snapshot.health import WORST_FIRST
from ...suites.status import SuiteStatus
from ...triggers.results import TriggerTotals
from ...versions.results import TriggerScore
from ...versions.timeline import Period
from ..inventory import tokens
from ..phrases import has_next_step
from ..skill_report import SkillReport

TONES = {Severity.CRITICAL: "bad", Severity.WARNING: "warn", Severity.NEWS: "news"}
HEALTH_TONES = {
    "missing": "idle",
    "broken": "bad",
    "attention": "warn",
    "unknown": "idle",
    "healthy": "good",
}


@dataclass(frozen=True)
class Item:
    """Something that needs attention."""

    concern: Concern
    page: str | None = None
    # Its home's label, where the name alone could mean several skills.
    home: str | None = None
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
    # Why it cannot run.
    error: str | None = None
    # The Markdown report of its last run, once there is one.
    report: str | None = None
    skill_page: str | None = None
    stale: bool = False
    items: list[Item] = field(default_factory=list)

    @property
    def verdict(self) -> str | None:
        """That of the last run, as in its report, whatever earlier runs left failing."""
        return "ERROR" if self.error else self.status and self.status.last_run.verdict

    @property
    def recall(self) -> float | None:
        run = self.status and self.status.last_run
        return run.recall if run and not run.named("ERROR") else None


@dataclass
class SkillView:
    report: SkillReport
    home: str
    page: str
    # The agents that the person has.
    agents: list[str]
    suites: list[SuiteView] = field(default_factory=list)
    # Those in its folder that were never run: the command for each, by its place there.
    unrun_suites: dict[str, str] = field(default_factory=dict)
    # Worst first, its suites' among them.
    items: list[Item] = field(default_factory=list)
    # Oldest first.
    uses: list[Use] = field(default_factory=list)
    # For how long it was offered and never used, if that is long enough to call it unused.
    unused_days: int | None = None
    has_namesake: bool = False
    # Its latest versions, oldest first, and by version what was observed of each.
    periods: list[Period] = field(default_factory=list)
    results: dict[str, list[str]] = field(default_factory=dict)
    last_edit: Period | None = None
    trigger_scores: list[TriggerScore] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.report.evaluation.name

    @property
    def own(self) -> Skill | None:
        """None if it is known only by its verdicts."""
        skills = self.report.skills
        return skills[0] if skills and self.report.health.value != "missing" else None

    @property
    def address(self) -> str:
        """How a command names this skill and no namesake."""
        is_shared = self.has_namesake or len(self.report.skills) > 1
        return str(self.own.path) if self.own and is_shared else self.name

    @property
    def last_change(self) -> Period | None:
        """Its latest edit, or else its first version, which dates from when its files changed."""
        return self.last_edit or next((p for p in self.periods if p.cause == "first"), None)

    @property
    def tone(self) -> str:
        return HEALTH_TONES[self.report.health.value]

    @property
    def rank(self) -> int:
        """Its place in an order by health, the worst first."""
        return WORST_FIRST.index(self.report.health.value)

    @property
    def gravity(self) -> int:
        """For sorting: the broken, then those that need attention, then the rest."""
        return {"broken": 0, "attention": 1}.get(self.report.health.value, 2)

    @property
    def next_step(self) -> str | None:
        """The recommendation, unless there is nothing to do."""
        evaluation = self.report.evaluation
        return evaluation.recommendation if has_next_step(evaluation, self.report.health) else None

    @property
    def states(self) -> list[str]:
        """All that the table's filter finds it by."""
        usage = "used" if self.uses else "unused" if self.unused_days else None
        return list(filter(None, [self.report.health.value, self.next_step, usage]))

    @property
    def offered_to(self) -> list[str]:
        seen = self.own.agents if self.own else {}
        return [agent for agent in self.agents if agent in seen and seen[agent].offered]

    @property
    def cost(self) -> int | None:
        """In tokens: the most that it adds to a conversation with one of the person's agents."""
        if not (own := self.own):
            return None
        return tokens(max((own.agents[agent].characters for agent in self.offered_to), default=0))

    @property
    def last_use(self) -> float | None:
        """By its transcripts or its verdicts."""
        verdict = parse_time(self.report.evaluation.metrics.last_executed_at)
        return max(filter(None, [verdict, *(use.time for use in self.uses[-1:])]), default=None)

    @property
    def triggers(self) -> TriggerTotals | None:
        """An agent's measurement where there is one, else the estimate."""
        runs = [each.run for each in self.report.triggers if each.run]
        return runs[-1].summary if runs else None

    @property
    def conflicts(self) -> int:
        return sum(len(each.overlaps) for each in self.report.triggers)

    @property
    def triggers_unmeasured(self) -> bool:
        summary = self.triggers
        has_error = any(each.error for each in self.report.triggers)
        return has_error or (summary is not None and summary.accuracy is None)

    @property
    def trigger_weight(self) -> int | None:
        """For sorting: an error counts most, then the share that fails, then conflicts."""
        summary = self.triggers
        if not (summary or self.conflicts or self.triggers_unmeasured):
            return None
        failing = 1 - summary.accuracy if summary and summary.accuracy is not None else 0
        return _weight([self.triggers_unmeasured, round(failing * 999), self.conflicts])

    @property
    def findings_weight(self) -> int:
        """For sorting: no number of lesser findings outweighs a worse one."""
        counts = Counter(each.severity for each in self.report.findings)
        return _weight([counts[level] for level in finding.WORST_FIRST])

    @property
    def urgency(self) -> tuple[int, int, int, float, str]:
        worst = max((item.concern.severity for item in self.items), default=-1)
        points = self.report.evaluation.quality_score
        points = 101 if points is None else points
        return self.gravity, -worst, -len(self.uses), points, self.name


def _weight(figures: list[int]) -> int:
    """One number that sorts as the list does. Five figures still fit a JavaScript number."""
    return int("".join(f"{min(figure, 999):03}" for figure in figures))
