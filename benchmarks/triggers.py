"""Measures the offline trigger matcher on labelled queries, leaving one library out at a time.

uv run benchmarks/triggers.py LIBRARIES.jsonl

A line holds one library: {"repo", "skills": [{"name", "description"}],
"sets": [{"skill", "cases": [{"query", "should_trigger"}]}]}.
"""

import argparse
import itertools
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from skillwarden.handlers.triggers.offline import Matcher
from skillwarden.handlers.triggers.offline.terms import CJK
from skillwarden.handlers.triggers.offline.tuning import SHIPPED, Tuning
from skillwarden.handlers.triggers.results import OVERLAP_THRESHOLD
from skillwarden.handlers.triggers.roster import ListedSkill

# Each shipped value beside its plainer alternative.
WEIGHTS = {
    "common": (0.4, 0.6),
    "character": (0.3, 0.5),
    "translation": (0.0, 0.6),
    "fading": (0.35, 0.7),
    "dilution": (0.25, 0.5),
    "question": (0.6, 1.0),
    "foreign": (1.0, 2.0),
}
FLOORS = [step / 50 for step in range(5, 16)]
RATIOS = [0.5, 0.6, 0.7, 0.8]


class Case(msgspec.Struct):
    query: str
    should_trigger: bool


class EvalSet(msgspec.Struct):
    skill: str
    cases: list[Case]


class Library(msgspec.Struct):
    repo: str
    skills: list[ListedSkill]
    sets: list[EvalSet]


class Outcome(NamedTuple):
    expected: bool
    predicted: bool
    cjk: bool


# How often each (expected, predicted) came up.
Tally = Counter[tuple[bool, bool]]


def balanced_accuracy(tally: Tally) -> float:
    rates = [
        tally[label, label] / total
        for label in (True, False)
        if (total := tally[label, True] + tally[label, False])
    ]
    return 100 * sum(rates) / len(rates) if rates else float("nan")


def accuracy_of(outcomes: Iterable[Outcome]) -> float:
    return balanced_accuracy(Counter((one.expected, one.predicted) for one in outcomes))


def predict(library: Library, tuning: Tuning, *, alone: bool = False) -> list[Outcome]:
    outcomes: list[Outcome] = []
    together = Matcher(library.skills, tuning)
    for labelled in library.sets:
        own = [skill for skill in library.skills if skill.name == labelled.skill]
        matcher = Matcher(own, tuning) if alone else together
        for case in labelled.cases:
            predicted = matcher.estimate(case.query, labelled.skill).match.would_trigger
            outcomes.append(Outcome(case.should_trigger, predicted, bool(CJK.search(case.query))))
    return outcomes


def bare(library: Library) -> Library:
    return replace(library, skills=[replace(skill, description="") for skill in library.skills])


def tallies(library: Library) -> Iterator[tuple[Tuning, Tally]]:
    """How every tuning of the grid does on one library."""
    for values in itertools.product(*WEIGHTS.values()):
        tuning = Tuning(**dict(zip(WEIGHTS, values, strict=True)))
        matcher = Matcher(library.skills, tuning)
        rows: list[tuple[bool, float, float]] = []
        for labelled in library.sets:
            for case in labelled.cases:
                scores = matcher.scores(case.query)
                best = max(scores.values(), default=0)
                rows.append((case.should_trigger, scores.get(labelled.skill, 0), best))
        for floor, ratio in itertools.product(FLOORS, RATIOS):
            tally = Counter((label, own >= max(floor, ratio * best)) for label, own, best in rows)
            yield replace(tuning, floor=floor, ratio=ratio), tally


def tuned_without_each(libraries: Sequence[Library]) -> list[Tuning]:
    """For each library, the tuning that does best on all the others."""
    grids = [dict(tallies(library)) for library in libraries]
    totals = {tuning: sum((grid[tuning] for grid in grids), Counter()) for tuning in grids[0]}
    return [
        max(totals, key=lambda tuning: balanced_accuracy(totals[tuning] - grid[tuning]))
        for grid in grids
    ]


def column(libraries: Sequence[Library], tunings: Sequence[Tuning]) -> dict[str, float]:
    pairs = list(zip(libraries, tunings, strict=True))
    each = {library.repo: predict(library, tuning) for library, tuning in pairs}
    together = [one for outcomes in each.values() for one in outcomes]
    alone = [one for library, tuning in pairs for one in predict(library, tuning, alone=True)]
    groups = {
        "All queries": together,
        "CJK queries": [one for one in together if one.cjk],
        "Names only": [one for library, tuning in pairs for one in predict(bare(library), tuning)],
        "Siblings removed": alone,
        "Siblings removed, CJK": [one for one in alone if one.cjk],
        **each,
    }
    return {f"{name} ({len(group)})": accuracy_of(group) for name, group in groups.items()}


def print_speed(libraries: Sequence[Library]) -> None:
    pool = [skill for library in libraries for skill in library.skills]
    queries = [case.query for library in libraries for one in library.sets for case in one.cases]

    def skills(count: int) -> list[ListedSkill]:
        spread = itertools.cycle(pool[:: max(len(pool) // count, 1)])
        return [replace(next(spread), name=f"skill-{number}") for number in range(count)]

    matcher = Matcher(skills(100))
    started = time.process_time()
    for query in queries:
        matcher.estimate(query, "skill-0")
    estimated = time.process_time()
    for query in queries:
        matcher.rank(query)
    ranked = time.process_time()
    large = Matcher(skills(1000))
    built = time.process_time()
    large.overlaps(OVERLAP_THRESHOLD)
    compared = time.process_time()

    each = 1000 / len(queries)
    print(
        f"\nCPU time with 100 skills: {(estimated - started) * each:.2f} ms an estimate,"
        f" {(ranked - estimated) * each:.2f} ms a ranking"
        f"\nWith 1,000 skills: {built - ranked:.2f} s to build,"
        f" {compared - built:.2f} s for overlaps"
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("libraries", type=Path)
    path = parser.parse_args().libraries
    try:
        libraries = msgspec.json.Decoder(Library).decode_lines(path.read_bytes())
    except (OSError, msgspec.DecodeError) as error:
        parser.error(f"cannot read {path}: {error}")
    if len(libraries) < 2:
        parser.error("leaving one library out takes at least two")

    validated = column(libraries, tuned_without_each(libraries))
    shipped = column(libraries, [SHIPPED] * len(libraries))
    width = max(map(len, shipped))
    print(f"{'Balanced accuracy, % (queries)':{width}}  cross-validated  shipped")
    for name in shipped:
        print(f"{name:{width}}  {validated[name]:15.1f}  {shipped[name]:7.1f}")
    print_speed(libraries)


if __name__ == "__main__":
    main()
