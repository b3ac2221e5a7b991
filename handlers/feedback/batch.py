"""Evaluates skills straight from their homes' files, with no daemon."""

import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from ..catalog.homes import Home
from ..catalog.skills import Registration
from .evaluation import Evaluation, evaluate
from .events import BrokenLines, Event, read_events
from .pairing import find_unpaired
from .registry import read_settled_registry
from .spellings import Spellings


@dataclass(frozen=True)
class EvaluationBatch:
    evaluations: list[tuple[Registration, Evaluation]]
    events: dict[Home, dict[str, list[Event]]]
    broken_lines: dict[Home, BrokenLines]


def evaluate_skills(
    skills: Iterable[Registration],
    refinements_observed: Mapping[tuple[str, str], int] | None = None,
) -> EvaluationBatch:
    """Evaluates from the files. `refinements_observed` is the daemon's, by home and name."""
    batch = EvaluationBatch([], {}, {})
    skills = list(skills)
    for skill in skills:
        home = skill.home
        if home not in batch.events:
            batch.events[home], batch.broken_lines[home] = _events_of(home, skills)
        events, now = batch.events[home].get(skill.name, []), time.time()
        observed = (refinements_observed or {}).get((str(home.path), skill.name))
        unpaired = find_unpaired(skill.entry, events, now)
        evaluation = evaluate(home, skill.entry, events, unpaired, now, observed)
        batch.evaluations.append((skill, evaluation))
    return batch


def _events_of(
    home: Home, skills: list[Registration]
) -> tuple[dict[str, list[Event]], BrokenLines]:
    events, broken = read_events(home)
    spellings = Spellings(each.name for each in skills if each.home == home and each.registered)
    if all(spellings.meant_by(name) == name for name in events):
        return events, broken
    # The other spelling may be a skill of its own, which only the whole registry can tell.
    return read_events(home, read_settled_registry(home.registry).positions())
