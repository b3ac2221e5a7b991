"""Renders the result of `improve` for the terminal."""

from collections.abc import Iterator
from textwrap import indent

from ..base.columns import padded, width_of, wrapped
from ..base.text import one_line
from ..improving.lessons import Complaint, Lessons
from ..improving.results import BodyImprovement, Improvement, PassCounts
from ..messages import t
from .phrases import trigger_method

_WIDTH = 100


def render_improvement(result: Improvement, *, shorten: bool) -> str:
    heading = _heading(result, "improve.proven_shorter" if shorten else "improve.proven")
    set_aside = [
        t("improve.set_aside", text=one_line(each.description, 40), objection=each.objection)
        for each in result.proposals
        if each.objection and not result.proven
    ]
    rows = [
        _row(t("improve.held_out"), result.held_out),
        _row(t("improve.training"), result.training),
        (t("improve.characters"), str(len(result.current)), str(len(result.best or "") or "")),
    ]
    sections = [
        [heading],
        [*_marked("-", result.current), *_marked("+", result.best)] if result.best else [],
        _table(rows),
        [*_changes(result), *set_aside],
        [trigger_method("judged"), *map(str, result.notes)],
    ]
    return "\n\n".join("\n".join(lines) for lines in sections if lines)


def render_body_improvement(result: BodyImprovement) -> str:
    parts = {t("body.held_out"): result.held_out, t("body.others"): result.others}
    rows = [_row(label, part) for label, part in parts.items() if part and part.queries]
    sections = [
        [_heading(result, "body.proven")],
        [result.best, t("body.tokens", change=f"{result.tokens:+}")] if result.best else [],
        _table(rows) if rows else [],
        list(_gained_and_lost(result)),
        list(map(str, result.notes)),
    ]
    return "\n\n".join("\n".join(lines) for lines in sections if lines)


def render_complaint(complaint: Complaint) -> str:
    texts = (indent(f"{role}: {text}", "    ") for role, text in complaint.texts.items())
    return "\n".join([t(f"body.kind_{complaint.kind}"), *texts])


def render_cases(lessons: Lessons) -> str:
    groups = [(t("body.lesson", rule=one_line(e.rule)), e.cases) for e in lessons.lessons]
    lines = []
    for heading, cases in [*groups, (t("body.guards"), lessons.guards)]:
        lines += [heading] if cases else []
        for case in cases:
            lines += [f"  > {one_line(case.prompt)}"]
            lines += [f"    - {one_line(each)}" for each in case.assertions]
    return "\n".join(lines)


def _marked(sign: str, text: str) -> list[str]:
    return [f"{sign} {line}" for line in wrapped(one_line(text), _WIDTH - 2, 0, 0)]


def _heading(result: Improvement | BodyImprovement, proven: str) -> str:
    key = proven if result.proven else "improve.better" if result.better else "improve.unproven"
    return t(key, name=one_line(result.name, 64), reason=result.reason)


def _row(label: str, part: PassCounts) -> tuple[str, str, str]:
    after = "" if part.after is None else f"{part.after}/{part.queries}"
    return label, f"{part.before}/{part.queries}", after


def _table(rows: list[tuple[str, str, str]]) -> list[str]:
    rows = [("", t("improve.now"), t("improve.proposed") if rows[0][2] else ""), *rows]
    width = max(width_of(label) for label, _, _ in rows)
    return [f"{padded(label, width)}  {padded(old, 9)}  {new}".rstrip() for label, old, new in rows]


def _gained_and_lost(result: Improvement | BodyImprovement) -> Iterator[str]:
    yield from (t("improve.gained", query=one_line(each, 80)) for each in result.gained)
    yield from (t("improve.lost", query=one_line(each, 80)) for each in result.lost)


def _changes(result: Improvement) -> Iterator[str]:
    yield from _gained_and_lost(result)
    for each in result.taken:
        yield t("improve.taken", name=one_line(each.skill, 64), query=one_line(each.query, 80))
    if result.other_queries is not None and not result.taken:
        key = "improve.none_taken" if result.other_queries else "improve.no_others"
        yield t(key, count=result.other_queries)
