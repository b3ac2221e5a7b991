"""Which uses are worth asking a verdict on, and where that verdict goes."""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from msgspec import Struct, structs

from ..agents.registry import AGENTS
from ..agents.transcripts.use import Use, worst
from ..base.errors import WardenError
from ..base.text import command_line, one_line, short_path
from ..base.times import local_time, parse_time
from ..catalog.skills import Library, Registration
from ..feedback.verdicts import VERDICTS
from ..messages import Message, joined, message, t
from ..notify.notice import Concern, Notice, Severity, announce, skill_slot


class Question(Struct, frozen=True):
    use: Use
    # The entry that takes the verdict.
    home: str
    skill: str
    # The skill's slot in each home that has its verdicts. A snooze of any holds the question.
    slots: list[str]

    @property
    def title(self) -> Message:
        return message("questions.title", name=one_line(self.skill, 64))

    @property
    def reason(self) -> Message:
        use = self.use
        used = message(
            "questions.used",
            agent=AGENTS[use.agent].title,
            path=one_line(short_path(Path(use.folder)), 200),
            time=local_time(use.time),
        )
        return joined([used, message(f"questions.{use.trouble or 'on_trial'}")])


class QuestionNotice(Notice, frozen=True, kw_only=True):
    """A popup that asks for a verdict. It goes to no other channel, and is never stored."""

    question: Question

    @property
    def slot(self) -> str:
        # Not the skill's slot, where it would replace a popup about a problem.
        return f"question {self.question.use.folder}"


def notice_of(question: Question) -> QuestionNotice:
    concern = Concern(
        kind="usage",
        severity=Severity.NEWS,
        title=question.title,
        reason=question.reason,
        command=command_line("review"),
        home=question.home,
        skill=question.skill,
    )
    return QuestionNotice(**structs.asdict(announce(concern)), question=question)


def worth_asking(uses: Iterable[Use], may_be_on_trial: Callable[[str], bool]) -> list[Use]:
    """Of uses that come oldest first, at most one for each skill: trouble first, then the newest.

    It is the skill's last use in its conversation, with the worst trouble that it had there.
    """
    by_conversation: dict[tuple[str, str, str], Use] = {}
    for use in uses:
        key = use.folder, use.agent, use.conversation
        trouble = worst(use.trouble, by_conversation.pop(key, use).trouble)
        by_conversation[key] = structs.replace(use, trouble=trouble)
    trials = set(filter(may_be_on_trial, {folder for folder, _, _ in by_conversation}))
    latest = {u.folder: u for u in by_conversation.values() if u.trouble or u.folder in trials}
    return sorted(latest.values(), key=lambda use: (not use.trouble, -use.time))


def question_about(library: Library, use: Use) -> Question | None:
    """None if a verdict came anyway, or the skill is not watched, or is installed and went well."""
    try:
        entries = entries_for(library, use)
    except WardenError:
        return None
    skill = entries[0]
    times = (parse_time(f.timestamp) or 0 for each in entries for f in each.entry.history)
    if any(time >= use.time for time in times) or not (use.trouble or skill.entry.on_trial):
        return None
    slots = [skill_slot(str(each.home.path), each.name) for each in entries]
    return Question(use, str(skill.home.path), skill.name, slots)


def entries_for(library: Library, use: Use) -> list[Registration]:
    """The entries of the copy that was used, with the one that takes its verdict first.

    That is in the home of the agent that used it, unless only another home has its history.
    """
    entries = library.find_all(use.folder)
    transcript = Path(use.request.file if use.request else "")
    homes = [home for home in library.homes if home.agent == use.agent and os.path.isdir(home.path)]
    homes = [home for home in homes if transcript.is_relative_to(home.path)] or homes
    if homes and not entries[0].registered and entries[0].home not in homes:
        # An agent can load a skill from another agent's home, which then keeps its verdicts.
        with suppress(WardenError):
            own = library.narrowed(str(homes[0].path)).find(use.folder)
            entries = entries if own.registered else [own, *entries]
    return sorted(entries, key=lambda each: each.home not in homes)


def answers() -> dict[str, str]:
    """Each verdict, and its label."""
    return {each: t(f"questions.button_{each.replace('-', '_')}") for each in VERDICTS}
