"""Simulates how often `improve` proves a change that changes nothing.

uv run benchmarks/false_proofs.py [TRIALS]

Each case passes at random, and as often under the new text as under the old. Descriptions go
through the whole search, with its split and its choice among three proposals.
"""

import json
import os
import random
import sys
import tempfile
from functools import cache
from pathlib import Path
from unittest.mock import Mock, patch

from skillwarden.handlers.catalog.homes import Home
from skillwarden.handlers.catalog.library import Library
from skillwarden.handlers.checks.settings import CheckSettings
from skillwarden.handlers.improving import search
from skillwarden.handlers.improving.body_proof import decide
from skillwarden.handlers.improving.lessons import Lesson, Lessons, NewCase
from skillwarden.handlers.improving.results import BodyImprovement
from skillwarden.handlers.improving.target import TargetSkill
from skillwarden.handlers.triggers.trigger_set import TriggerCase

SIZES = (8, 12, 24, 50)
PASS_RATES = (0.1, 0.3, 0.5, 0.7, 0.9)


def body_share(size: int, rate: float, trials: int) -> float:
    """Leaves out the guards, which could only refuse more."""
    cases, draw = [NewCase(str(n), []) for n in range(size)], random.Random(1).random
    lessons, proven = Lessons([Lesson("", [], "", cases)], [], []), 0
    for _ in range(trials):
        old, new = ({case.prompt: [draw() < rate] for case in cases} for _ in range(2))
        proven += decide(BodyImprovement(name=""), lessons, old, new).proven
    return proven / trials


def description_share(size: int, rate: float, trials: int) -> float:
    cases, draw = [TriggerCase(f"query {n}", True) for n in range(size)], random.Random(1).random
    proposals = [f"Merges files. Use when asked for {word}." for word in ("this", "that", "more")]

    def route_all(_: object, asked: list[tuple[object, list[str]]]) -> object:
        return [{q: "pdf" if draw() < rate else None for q in queries} for _, queries in asked]

    with (
        tempfile.TemporaryDirectory() as user,
        patch.dict(os.environ, {"HOME": user}, clear=True),
        patch.multiple(
            search,
            route_all=route_all,
            propose=lambda *_, **__: proposals,
            with_description=lambda *_: b"",
        ),
    ):
        home = Home(Path(user, ".claude"), "claude")
        (folder := home.skills / "pdf").mkdir(parents=True)
        description = json.dumps("Merges files. Use when asked to merge.")
        (folder / "SKILL.md").write_text(f"---\nname: pdf\ndescription: {description}\n---\nDo.\n")
        target, judge = TargetSkill(Library([home]), folder, CheckSettings()), Mock()
        with patch.object(target, "with_description", cache(target.with_description)):
            searches = (search.DescriptionSearch(judge, target, cases) for _ in range(trials))
            return sum(each.prove(each.choose()).proven for each in searches) / trials


def main() -> None:
    trials = int(sys.argv[1]) if sys.argv[1:] else 2000
    print(f"{'Proven, at a pass rate of':28}{''.join(f'{rate:8}' for rate in PASS_RATES)}")
    for name, share in (("instructions", body_share), ("description", description_share)):
        for size in SIZES:
            shares = "".join(f"{share(size, rate, trials):8.2%}" for rate in PASS_RATES)
            print(f"{f'{name}, {size} cases':28}{shares}")


if __name__ == "__main__":
    main()
