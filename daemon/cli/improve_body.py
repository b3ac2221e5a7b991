"""Learns from what went wrong with a skill, and tests an edit to the skill's instructions."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from difflib import unified_diff

from msgspec import structs

from ...handlers.base.errors import WardenError
from ...handlers.base.masking import mask
from ...handlers.base.text import command_line, one_line, short_path
from ...handlers.catalog.catalog import Skill
from ...handlers.changes.change import Change
from ...handlers.changes.eval_cases import plan_cases
from ...handlers.changes.refinement import plan_settling
from ...handlers.evals.cases import USUAL_EVALS
from ...handlers.feedback.rules import open_problems
from ...handlers.improving.body_edit import propose_body
from ...handlers.improving.body_proof import answered, as_ready, decide, with_baseline
from ...handlers.improving.lessons import (
    Complaint,
    Lessons,
    NewCase,
    gather_complaints,
    lessons_question,
)
from ...handlers.improving.results import BodyImprovement
from ...handlers.improving.target import TargetSkill
from ...handlers.judge.settings import JudgeName
from ...handlers.messages import Message, message, t
from ...handlers.reports.improvement_text import render_cases, render_complaint
from ...handlers.reports.inventory import CHARACTERS_PER_TOKEN
from ...handlers.skills.content import digest_of_bytes
from ...handlers.skills.folders import SKILL_FILE
from ...handlers.usage.excerpts import corrected_exchanges
from ...handlers.versions.content import Content, File
from ...handlers.versions.powers import gained
from ..services.body_trial import BodyTrial
from ..services.judges import judge_for_person
from ..services.scope import Scope
from .output import agrees, confirm, warn
from .progress import interruptible, progress_bar
from .scope import evidence_in


@dataclass
class BodySearch:
    """One search for better instructions. `run` fills the last three fields for `--apply`."""

    scope: Scope
    skill: Skill
    target: TargetSkill
    judge: JudgeName
    model: str | None
    yes: bool
    page: bytes = b""
    cases: list[NewCase] = field(default_factory=list)
    answered: list[Complaint] = field(default_factory=list)

    def run(self, agent: str | None) -> BodyImprovement:
        config, target = self.scope.config, self.target
        trial = BodyTrial(config, self.skill.folder, self.judge, agent)
        complaints = self._accepted(self._complaints())
        question = lessons_question(target, complaints)
        with interruptible() as cancel:
            judge = judge_for_person(config, self.judge, cancel, _ignore, self.model)
            judge.keeps_answers = not question.private
            lessons = judge.ask(question)
            result = BodyImprovement(
                name=target.name,
                lessons=[one_line(each.rule) for each in lessons.lessons],
                notes=[message("body.set_aside", why=one_line(e, 300)) for e in lessons.set_aside],
            )
            if not lessons.lessons:
                return structs.replace(result, reason=message("body.no_lesson"))
            self.page = propose_body(judge, target, lessons.lessons)
        tokens = round((len(self.page) - len(target.content)) / CHARACTERS_PER_TOKEN)
        result = structs.replace(result, best=_diff(target.content, self.page), tokens=tokens)
        objections = [*_new_powers(target.content, self.page), *target.body_findings(self.page)]
        if objections:
            return structs.replace(result, reason=objections[0])
        return self._test(result, trial, lessons, complaints)

    def plan_saving(self, change: Change, *, by_default: bool) -> None:
        """Adds the drafted cases to the change. --yes accepts the cases only if `by_default`."""
        path = short_path(self.skill.folder / USUAL_EVALS)
        question = t("body.ask_save", count=len(self.cases), path=path)
        is_wanted = self.cases and (by_default if self.yes else agrees(question))
        if is_wanted and not plan_cases(change, self.skill.folder, self.target.name, self.cases):
            warn(t("body.not_saved", path=path))

    def plan_closing(self, change: Change) -> None:
        if closed := [each.verdict for each in self.answered if each.verdict]:
            with evidence_in(self.scope) as evidence:
                plan_settling(change, evidence.ledger.history(self.skill), closed, ())

    def _test(
        self,
        result: BodyImprovement,
        trial: BodyTrial,
        lessons: Lessons,
        complaints: Sequence[Complaint],
    ) -> BodyImprovement:
        drafted = list(map(as_ready, lessons.cases))
        runs = 2 * trial.runs(drafted)
        warn(f"{render_cases(lessons)}\n")
        runner = trial.runner or t("body.stand_in")
        warn(t("body.announce", count=runs, runner=runner, judge=self.judge))
        if trial.lacks_isolation:
            warn(t("suite.no_isolation"))
        confirm(t("cli.ask_to_run"), self.yes)
        self.cases = lessons.cases
        if not trial.runner:
            result = structs.replace(result, notes=[*result.notes, message("body.text_only")])
        with interruptible() as cancel, progress_bar(self.target.name, runs) as step:
            judge = judge_for_person(self.scope.config, self.judge, cancel, _ignore, self.model)
            judge.keeps_answers = not any(each.is_private for each in complaints)
            old = trial.run(self.target.content, drafted, judge, cancel, step)
            if (result := with_baseline(result, lessons, old)).reason:
                return result
            new = trial.run(self.page, drafted, judge, cancel, step)
        result = decide(result, lessons, old, new, trial.untried)
        self.answered = answered(lessons, complaints, result, new)
        return result

    def _complaints(self) -> list[Complaint]:
        with evidence_in(self.scope) as evidence:
            state = evidence.state(self.skill)
            problems = open_problems(evidence.ledger.history(self.skill).entry)
            error = evidence.script_error(state.usage)
        failing = [each for s in state.suites.values() if s.evals for each in s.evals.failing]
        exchanges = corrected_exchanges(state.usage.uses)
        return list(gather_complaints(problems, failing, error, exchanges))

    def _accepted(self, complaints: list[Complaint]) -> list[Complaint]:
        """Shows what would be sent. --yes accepts no text from a transcript, as nobody saw it."""
        accepted = []
        if self.yes and (count := sum(each.is_private for each in complaints)):
            warn(t("body.private_left_out", count=count))
        for each in complaints:
            if not (each.is_private and self.yes):
                warn(f"{render_complaint(each)}\n")
                if not each.is_private or agrees(t("body.ask_private")):
                    accepted.append(each)
        if not accepted:
            record = command_line("record", self.target.name, "--verdict", "needs-improvement")
            raise WardenError(message("body.no_evidence", command=f"{record} --note ..."))
        warn(t("body.sending", count=len(accepted), judge=self.judge))
        confirm(t("draft.ask_send"), self.yes)
        return accepted


def _ignore(_: object) -> None:
    """Takes the judge's announcements, since the calls have been announced as a whole."""


def _new_powers(old: bytes, new: bytes) -> list[Message]:
    before, after = (
        Content({SKILL_FILE: File(digest_of_bytes(page), 0o644, page)}) for page in (old, new)
    )
    return [message("body.new_power", what=each.what) for each in gained(before, after, before)]


def _diff(old: bytes, new: bytes) -> str:
    before, after = (mask(content.decode("utf-8-sig")).splitlines() for content in (old, new))
    return "\n".join(unified_diff(before, after, "a/SKILL.md", "b/SKILL.md", lineterm=""))
