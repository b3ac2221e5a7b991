"""Measures `improve` on labelled queries that it is never given.

uv run benchmarks/improve.py LIBRARIES.jsonl BODIES --vague NAME ... --good NAME ... -- PROGRAM ...

The file is that of triggers.py, BODIES/NAME.md is each named skill's own SKILL.md, and the program
is a judge as for `[judge] command`. Each skill's library is installed for Claude Code in a
throw-away home, and two fifths of the skill's queries are kept back from that copy.
"""

import argparse
import json
import os
import random
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import msgspec
from triggers import Case, Library

from skillwarden.handlers.agents.allowance import MeteredAgents
from skillwarden.handlers.base.errors import WardenError
from skillwarden.handlers.catalog import library as skills
from skillwarden.handlers.catalog.homes import Home
from skillwarden.handlers.checks.settings import CheckSettings
from skillwarden.handlers.improving.results import Improvement
from skillwarden.handlers.improving.search import DescriptionSearch
from skillwarden.handlers.improving.target import Candidate, TargetSkill
from skillwarden.handlers.judge.judge import Judge
from skillwarden.handlers.judge.models import CommandModel
from skillwarden.handlers.skills.frontmatter import parse_frontmatter
from skillwarden.handlers.triggers.roster import Roster
from skillwarden.handlers.triggers.router import route
from skillwarden.handlers.triggers.trigger_set import own_cases

VAGUE = "Helps with various tasks. Use when needed."
KEPT_BACK = 0.4


class Row(NamedTuple):
    """How many of the queries that were kept back pass under each description."""

    queries: int
    original: int
    given: int
    improved: int


def keep_back(cases: list[Case], seed: int) -> list[Case]:
    sides = ([each for each in cases if each.should_trigger == side] for side in (True, False))
    draw = random.Random(seed).sample
    return [each for side in sides for each in draw(side, round(len(side) * KEPT_BACK))]


@contextmanager
def installed(
    library: Library, name: str, description: str, body: str, unseen: list[Case]
) -> Iterator[TargetSkill]:
    sets = {each.skill: each.cases for each in library.sets}
    hidden = {case.query for case in unseen}
    with tempfile.TemporaryDirectory() as user:
        home = Home(Path(user, ".claude"), "claude")
        for skill in library.skills:
            (folder := home.skills / skill.name).mkdir(parents=True, exist_ok=True)
            text, rest = (description, body) if skill.name == name else (skill.description, "")
            front = f"name: {skill.name}\ndescription: {json.dumps(text, ensure_ascii=False)}"
            (folder / "SKILL.md").write_text(f"---\n{front}\n---\n{rest}", encoding="utf-8")
            if cases := [each for each in sets.get(skill.name, []) if each.query not in hidden]:
                (folder / "eval_queries.json").write_bytes(msgspec.json.encode(cases))
        with patch.dict(os.environ, {"HOME": user}, clear=True):
            subject = TargetSkill(skills.Library([home]), home.skills / name, CheckSettings())
        yield subject


def count_passes(judge: Judge, roster: Roster, name: str, cases: list[Case]) -> int:
    routes = route(judge, roster.listed, [case.query for case in cases])
    if errors := [each for each in routes.values() if isinstance(each, WardenError)]:
        raise errors[0]
    return sum(case.should_trigger == (routes[case.query] == name) for case in cases)


def measure(
    judge: Judge, subject: TargetSkill, original: str, unseen: list[Case]
) -> tuple[Row, Improvement]:
    rosters = [subject.roster.with_description(subject.name, original), subject.roster]

    def ask_early(*early: Roster) -> None:
        # A judge that answers in rounds, such as replay_judge.py, then needs fewer of them.
        for roster in early:
            with suppress(WardenError):
                count_passes(judge, roster, subject.name, unseen)

    ask_early(*rosters)
    search = DescriptionSearch(judge, subject, own_cases(subject.folder))
    best = search.choose()
    proposed = best.roster if isinstance(best, Candidate) else subject.roster
    ask_early(proposed)
    result = search.prove(best)
    rosters.append(proposed if result.better else subject.roster)
    return Row(
        len(unseen), *(count_passes(judge, e, subject.name, unseen) for e in rosters)
    ), result


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("libraries", type=Path)
    parser.add_argument("bodies", type=Path)
    parser.add_argument("program", nargs="+")
    parser.add_argument("--vague", nargs="+", default=[], help="skills to make vague")
    parser.add_argument("--good", nargs="+", default=[], help="skills to leave as they are")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    libraries = msgspec.json.Decoder(Library).decode_lines(options.libraries.read_bytes())
    sets = {each.skill: (library, each.cases) for library in libraries for each in library.sets}
    if strangers := {*options.vague, *options.good} - sets.keys():
        parser.error(f"{options.libraries} has no queries for {', '.join(strangers)}")

    cancel, is_complete = threading.Event(), True
    model = CommandModel(options.program, Path.cwd(), MeteredAgents(cancel), timeout=600)
    print(
        f"{'Unseen queries that pass':34}{'queries':>9}{'original':>9}{'given':>9}{'improved':>9}"
    )
    with tempfile.TemporaryDirectory() as answers:
        judge = Judge(model, Path(answers), cancel)
        for kind, names in (("vague", options.vague), ("good", options.good)):
            rows = []
            for name in names:
                library, cases = sets[name]
                original = next(e.description for e in library.skills if e.name == name)
                original = " ".join(original.split())
                page = (options.bodies / f"{name}.md").read_text(encoding="utf-8-sig")
                given, unseen = (
                    VAGUE if kind == "vague" else original,
                    keep_back(cases, options.seed),
                )
                try:
                    with installed(
                        library, name, given, parse_frontmatter(page).body, unseen
                    ) as skill:
                        row, result = measure(judge, skill, original, unseen)
                except WardenError as error:
                    print(f"{name:34}{error}")
                    is_complete = False
                    continue
                rows.append(row)
                print(f"{name:34}{''.join(f'{n:9}' for n in row)}  {result.reason or 'Proven.'}")
            totals = "".join(f"{sum(column):9}" for column in zip(*rows, strict=True))
            print(f"{f'All {kind} ones':34}{totals}\n")
    if not is_complete:
        sys.exit("Some questions have no answer, so the totals are incomplete.")


if __name__ == "__main__":
    main()
