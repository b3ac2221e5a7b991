"""All that is known about one skill, and what follows directly from it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

from msgspec import Struct

from ..agents.transcripts.use import Use
from ..base.files import real_path
from ..base.times import parse_time
from ..catalog.catalog import Skill, SkillId
from ..checks.finding import Checked, Finding
from ..feedback.evaluation import Evaluation
from ..feedback.registry import Feedback
from ..messages import Message
from ..suites.status import SuiteStatus
from ..triggers.status import TriggerStatus
from ..usage.alerts import RECENT_SECONDS, REPEATED_CORRECTIONS, failing_uses
from ..usage.skill_usage import SkillUsage
from ..usage.summary import UseCount
from ..versions.blame import Blame, blame_of
from ..versions.concerns import CopyStatus
from ..versions.results import Observations, Outcome, TriggerScore, verdict_outcomes
from ..versions.timeline import LostEdit, Period, Timeline

# A skill that is `unlisted` has a folder that the catalog lacks. One that is `not_found` is known
# only by its verdicts, and may lie in a project that is not watched.
Presence = Literal["listed", "unlisted", "not_found", "gone"]
# The findings about a namesake that differs.
NAMESAKE_CODES = ("LOAD_SHADOWED", "LOAD_RACE")


class FolderCheck(Struct, kw_only=True):
    """What the last reading of a skill's files found."""

    checked: Checked
    # A hash of the files' content.
    content: str
    # When any file, and when SKILL.md or a script, was last modified.
    modified: float = 0
    code_modified: float = 0
    # When the content was seen to change.
    edits: list[float] = []


@dataclass(frozen=True, kw_only=True)
class Evidence:
    now: float
    skill: Skill
    presence: Presence
    # The arguments that name the skill in a command, and the path of its Markdown report.
    address: list[str]
    report: Path
    # The agents that the person has.
    agents: Collection[str]
    check: FolderCheck | None
    evaluation: Evaluation
    verdicts: Sequence[Feedback]
    usage: SkillUsage
    # None while the uses are unknown or not counted.
    tally: UseCount | None
    # By the mode of the test, with the offline estimate first.
    triggers: Mapping[str, TriggerStatus]
    trigger_scores: Sequence[TriggerScore]
    judge: str | None
    suites: Mapping[str, SuiteStatus]
    suite_runs: Sequence[Outcome]
    timeline: Timeline | None
    comparison: CopyStatus

    @property
    def id(self) -> SkillId:
        return self.skill.id

    @property
    def name(self) -> str:
        return self.skill.name

    @property
    def findings(self) -> list[Finding]:
        """The check's findings, less those about a namesake that the drift of copies covers."""
        found = self.check.checked.findings if self.check else []
        if not (copies := self.comparison.copies):
            return found
        views = self.skill.agents.values()
        rivals = {each for view in views for each in (view.winner, *view.rivals) if each}
        is_covered = set(map(real_path, rivals)) <= set(map(real_path, copies))
        return [f for f in found if not (is_covered and f.code in NAMESAKE_CODES)]

    @property
    def drift(self) -> Message | None:
        return self.comparison.drift

    @property
    def lost_edits(self) -> list[LostEdit]:
        is_saved = self.comparison.edits_are_copied
        return self.timeline.open_edits if self.timeline and not is_saved else []

    @property
    def edits(self) -> list[float]:
        return self.check.edits if self.check else []

    @property
    def last_edit(self) -> Period | None:
        return self.timeline.last_edit() if self.timeline else None

    @cached_property
    def stale_suites(self) -> list[str]:
        """The suites that last ran on other content than the skill has now."""
        check = self.check
        # The hashes also differ when fixtures lie inside the skill, hence the time.
        return [
            name
            for name, status in self.suites.items()
            if check and status.skill_hash != check.content and check.modified > status.time
        ]

    @cached_property
    def failed_scripts(self) -> list[Use]:
        """The latest uses, if the skill's script keeps failing in them."""
        failed = failing_uses(self._counted_uses, self.check.code_modified) if self.check else []
        return failed if failed and failed[-1].time >= self.now - RECENT_SECONDS else []

    @cached_property
    def missed_triggers(self) -> list[Use]:
        return [use for use in self._uses_since_edit if use.missed]

    @cached_property
    def corrections(self) -> list[Use]:
        """The corrected uses, if there are several. An `ok` verdict overrules earlier estimates."""
        found = [use for use in self._uses_since_edit if use.corrected]
        oks = (each for each in self.verdicts if found and each.verdict == "ok")
        approved = max((parse_time(each.timestamp) or 0 for each in oks), default=0)
        # Two loads in one turn share their correction.
        found = {use.correction or use.key: use for use in found if use.time > approved}
        return list(found.values()) if len(found) >= REPEATED_CORRECTIONS else []

    @cached_property
    def observations(self) -> Observations:
        uses = self.usage.uses
        return Observations(
            verdicts=verdict_outcomes(self.verdicts, uses),
            uses=uses,
            suite_runs=list(self.suite_runs),
            trigger_scores=sorted(self.trigger_scores, key=lambda score: score.time),
            uses_are_known=bool(uses) or self.tally is not None,
        )

    @property
    def emptied_from(self) -> str | None:
        """The last version that had instructions, if a recent edit removed them."""
        latest = self.timeline.latest if self.timeline else None
        return latest.emptied_from if latest and latest.since > self.now - RECENT_SECONDS else None

    @cached_property
    def blame(self) -> Blame | None:
        """The latest edit, if the recent results are worse than those before it."""
        if not (self.timeline and self.last_edit):
            return None
        blame = blame_of(self.timeline, self.observations)
        times = [decline.after.last_time for decline in blame.declines] if blame else []
        return blame if max(times, default=0) > self.now - RECENT_SECONDS else None

    @property
    def _uses_since_edit(self) -> list[Use]:
        since = max(self.now - RECENT_SECONDS, self.check.code_modified if self.check else self.now)
        return [use for use in self._counted_uses if use.time > since]

    @property
    def _counted_uses(self) -> list[Use]:
        return self.usage.uses if self.tally else []
