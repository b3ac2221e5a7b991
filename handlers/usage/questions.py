"""Chooses the uses that are worth asking a verdict on."""

from collections.abc import Iterable

from msgspec import Struct, structs

from ..agents.registry import AGENTS
from ..agents.transcripts.use import Use, worst
from ..base.text import command_line, one_line, short_path
from ..base.times import local_time
from ..catalog.catalog import Skill
from ..feedback.verdicts import VERDICTS
from ..messages import Message, joined, message, t
from ..notify.notice import Concern, Notice, Severity, announce


class Question(Struct, frozen=True):
    use: Use
    skill: Skill

    @property
    def title(self) -> Message:
        return message("questions.title", name=one_line(self.skill.name, 64))

    @property
    def reason(self) -> Message:
        use = self.use
        used = message(
            "questions.used",
            agent=AGENTS[use.agent].title,
            path=one_line(short_path(self.skill.path), 200),
            time=local_time(use.time),
        )
        return joined([used, message(f"questions.{use.trouble or 'on_trial'}")])


class QuestionNotice(Notice, frozen=True, kw_only=True):
    """A popup that asks for a verdict. It goes to no other channel, and is never stored."""

    question: Question

    @property
    def slot(self) -> str:
        # Not the skill's slot, where it would replace a popup about a problem.
        return f"question {self.question.skill.id}"


def notice_of(question: Question) -> QuestionNotice:
    concern = Concern(
        kind="usage",
        severity=Severity.NEWS,
        title=question.title,
        reason=question.reason,
        command=command_line("review"),
        skill=question.skill.name,
        skill_id=question.skill.id,
    )
    return QuestionNotice(**structs.asdict(announce(concern)), question=question)


def worth_asking(uses: Iterable[Use], *, on_trial: bool) -> Use | None:
    """Returns the last use of a skill's latest conversation that had trouble or was a trial.

    The uses come oldest first. The result carries the worst trouble of its conversation.
    """
    by_conversation: dict[tuple[str, str], Use] = {}
    for use in uses:
        key = use.agent, use.conversation
        trouble = worst(use.trouble, by_conversation.pop(key, use).trouble)
        by_conversation[key] = structs.replace(use, trouble=trouble)
    return next(
        (use for use in reversed(by_conversation.values()) if use.trouble or on_trial), None
    )


def answers() -> dict[str, str]:
    """Returns the label of each verdict's button."""
    return {each: t(f"questions.button_{each.replace('-', '_')}") for each in VERDICTS}
