"""Everything that is known of one skill, for its reports."""

from dataclasses import dataclass, field

from ..catalog.catalog import Skill
from ..checks.finding import Checked, Finding
from ..feedback.evaluation import Evaluation
from ..notify.notice import Concern
from ..snapshot.health import Evidence, Health, assess
from ..suites.status import SuiteStatus
from ..triggers.status import TriggerStatus
from ..usage.summary import UseCount
from ..versions.timeline import Period


@dataclass
class SkillReport:
    evaluation: Evaluation
    # The folders of that name, the skill's own first.
    skills: list[Skill] = field(default_factory=list)
    # For each of them, its findings and the hash of its content.
    checks: list[Checked] = field(default_factory=list)
    contents: list[str] = field(default_factory=list)
    # The skill's own health, and that of each other folder of its name.
    health: Health = field(default_factory=lambda: assess(Evidence()))
    copies: dict[str, Health] = field(default_factory=dict)
    # When its content was seen to change.
    edits: list[float] = field(default_factory=list)
    last_edit: Period | None = None
    # If that edit emptied it, or its results have been worse since.
    harmful_edit: Concern | None = None
    # Offline, then through an agent.
    triggers: list[TriggerStatus] = field(default_factory=list)
    suites: dict[str, SuiteStatus] = field(default_factory=dict)
    # Those that last ran on other content than the skill now has.
    stale_suites: list[str] = field(default_factory=list)
    # Of its own folder. None while it is unknown.
    usage: UseCount | None = None

    @property
    def findings(self) -> list[Finding]:
        return self.checks[0].findings if self.checks else []
