"""Renders the result of `improve` for the terminal."""

from collections.abc import Iterator

from ..base.columns import padded, width_of, wrapped
from ..base.text import one_line
from ..improving.results import Improvement
from ..messages import t
from .phrases import trigger_method

_WIDTH = 100


def render_improvement(result: Improvement, *, shorten: bool) -> str:
    name = one_line(result.name, 64)
    if result.proven:
        heading = t("improve.proven_shorter" if shorten else "improve.proven", name=name)
    else:
        heading = t("improve.unproven", name=name, reason=result.reason)
    set_aside = [
        t("improve.set_aside", text=one_line(each.description, 40), objection=each.objection)
        for each in result.proposals
        if each.objection and not result.proven
    ]
    sections = [
        [heading],
        [*_marked("-", result.current), *_marked("+", result.best)] if result.best else [],
        list(_table(result)),
        [*_changes(result), *set_aside],
        [trigger_method("judged"), *map(str, result.notes)],
    ]
    return "\n\n".join("\n".join(lines) for lines in sections if lines)


def _marked(sign: str, text: str) -> list[str]:
    return [f"{sign} {line}" for line in wrapped(one_line(text), _WIDTH - 2, 0, 0)]


def _table(result: Improvement) -> Iterator[str]:
    rows = [("", t("improve.now"), t("improve.proposed"))]
    for key, part in (("held_out", result.held_out), ("training", result.training)):
        before, after = (f"{passed}/{part.queries}" for passed in (part.before, part.after))
        rows.append((t(f"improve.{key}"), before, after))
    rows.append((t("improve.characters"), str(len(result.current)), str(len(result.best or ""))))
    width = max(width_of(label) for label, _, _ in rows)
    for label, before, after in rows:
        yield f"{padded(label, width)}  {padded(before, 9)}  {after if result.best else ''}"


def _changes(result: Improvement) -> Iterator[str]:
    yield from (t("improve.gained", query=one_line(each, 80)) for each in result.gained)
    yield from (t("improve.lost", query=one_line(each, 80)) for each in result.lost)
    for each in result.taken:
        yield t("improve.taken", name=one_line(each.skill, 64), query=one_line(each.query, 80))
    if result.other_queries is not None and not result.taken:
        key = "improve.none_taken" if result.other_queries else "improve.no_others"
        yield t(key, count=result.other_queries)
