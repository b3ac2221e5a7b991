"""Compares how the old and the new instructions did, and says what that proves."""

from collections.abc import Mapping, Sequence

from msgspec import structs

from ..base.masking import mask
from ..base.text import one_line
from ..evals.cases import Assertion, Case
from ..evals.inputs import ReadyCase
from ..messages import Message, message
from .gate import chance_of, doubt_about
from .lessons import Complaint, Lessons, NewCase
from .results import BodyImprovement, PassCounts

# By the name of a case or a fixture, whether each assertion passed. None is ungraded.
Outcomes = Mapping[str, Sequence[bool | None]]


def as_ready(new: NewCase) -> ReadyCase:
    assertions = tuple(Assertion(text) for text in dict.fromkeys(new.assertions))
    return ReadyCase(Case(new.prompt, new.prompt, assertions=assertions), {}, "")


def passes(grades: Sequence[bool | None]) -> bool:
    return any(grades) and False not in grades


def with_baseline(result: BodyImprovement, lessons: Lessons, old: Outcomes) -> BodyImprovement:
    held_out = [case.prompt for case in lessons.held_out]
    passed = sum(passes(old[name]) for name in held_out)
    return structs.replace(
        result,
        before=round(passed / len(held_out), 4),
        held_out=PassCounts(len(held_out), passed),
        reason=message("body.nothing_fails") if passed == len(held_out) else None,
    )


def decide(
    result: BodyImprovement,
    lessons: Lessons,
    old: Outcomes,
    new: Outcomes,
    untried: Sequence[Message] = (),
) -> BodyImprovement:
    """Completes the result. `untried` names the skill's own tests that could not be run."""
    held_out = [case.prompt for case in lessons.held_out]
    others = [name for name in old if name not in held_out]
    gained = [name for name in held_out if passes(new[name]) and not passes(old[name])]
    # One assertion is enough, even in a case that fails on both sides.
    lost = [
        name
        for name in old
        if any(was and not now for was, now in zip(old[name], new[name], strict=True))
    ]
    doubts = [
        # No test can tell whether the skill's author or the complaint is right.
        *(
            message("body.reverses", text=one_line(each.reverses, 120))
            for each in lessons.lessons
            if each.reverses.strip()
        ),
        *filter(None, [doubt_about(len(gained), len(lost))]),
        *untried,
    ]
    is_better = len(gained) > len(lost)
    proven = is_better and not doubts

    def counts(names: Sequence[str]) -> PassCounts:
        return PassCounts(len(names), *(sum(passes(arm[n]) for n in names) for arm in (old, new)))

    return structs.replace(
        result,
        after=round(sum(passes(new[name]) for name in held_out) / len(held_out), 4),
        proven=proven,
        better=is_better,
        diff=result.best if proven else None,
        reason=next(iter(doubts), None) if is_better else message("body.no_better"),
        notes=[*result.notes, *(doubts[1:] if is_better else ())],
        chance=round(chance_of(len(gained), len({*lost} & {*held_out})), 6),
        held_out=counts(held_out),
        others=counts(others),
        gained=list(map(mask, gained)),
        lost=list(map(mask, lost)),
    )


def answered(
    lessons: Lessons, complaints: Sequence[Complaint], result: BodyImprovement, new: Outcomes
) -> list[Complaint]:
    """Returns the complaints all of whose lessons gained a case, and now pass most of theirs."""
    learnt: set[int] = set()
    left: set[int] = set()
    for lesson in lessons.lessons:
        has_gained = any(mask(case.prompt) in result.gained for case in lesson.cases)
        passed = sum(passes(new[case.prompt]) for case in lesson.cases)
        is_learnt = has_gained and 2 * passed > len(lesson.cases)
        (learnt if is_learnt else left).update(lesson.complaints)
    return [complaints[number - 1] for number in sorted(learnt - left)]
