"""Measures judged trigger tests on a sample of labelled queries, beside the offline matcher.

uv run benchmarks/judged_triggers.py LIBRARIES.jsonl -- PROGRAM [ARGUMENT ...]

The file is that of triggers.py, and the program is a judge as for `[judge] command`.
"""

import argparse
import random
import sys
import tempfile
import threading
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import msgspec
from triggers import Library, Outcome, accuracy_of

from skillwarden.handlers.agents.allowance import MeteredAgents
from skillwarden.handlers.judge.judge import Judge
from skillwarden.handlers.judge.models import CommandModel
from skillwarden.handlers.triggers.grader import TriggerTest
from skillwarden.handlers.triggers.offline.terms import CJK
from skillwarden.handlers.triggers.results import TriggerRun
from skillwarden.handlers.triggers.roster import Roster
from skillwarden.handlers.triggers.router import BATCH_SIZE
from skillwarden.handlers.triggers.runner import estimate_triggers, judge_triggers
from skillwarden.handlers.triggers.trigger_set import TriggerCase


def sample(library: Library, size: int, seed: int) -> list[TriggerTest]:
    pool = [(labelled.skill, case) for labelled in library.sets for case in labelled.cases]
    chosen: dict[str, list[TriggerCase]] = defaultdict(list)
    for name, case in random.Random(seed).sample(pool, min(size, len(pool))):
        chosen[name].append(TriggerCase(case.query, case.should_trigger))
    roster = Roster(list({skill.name: skill for skill in library.skills}.values()))
    return [TriggerTest(name, roster, cases) for name, cases in chosen.items()]


def grouped(repos: Sequence[str], runs: Sequence[TriggerRun]) -> dict[str, list[Outcome]]:
    groups: dict[str, list[Outcome]] = {"All queries": [], "CJK queries": []}
    for repo, run in zip(repos, runs, strict=True):
        for each in run.results:
            is_cjk = bool(CJK.search(each.query))
            outcome = Outcome(bool(each.should_trigger), bool(each.triggered), is_cjk)
            for name in ["All queries", repo, *["CJK queries"] * is_cjk]:
                groups.setdefault(name, []).append(outcome)
    return groups


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("libraries", type=Path)
    parser.add_argument("program", nargs="+")
    parser.add_argument("--each", type=int, default=BATCH_SIZE, help="queries from each library")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    try:
        libraries = msgspec.json.Decoder(Library).decode_lines(options.libraries.read_bytes())
    except (OSError, msgspec.DecodeError) as error:
        parser.error(f"cannot read {options.libraries}: {error}")
    drawn = [(e.repo, test) for e in libraries for test in sample(e, options.each, options.seed)]
    repos, tests = [repo for repo, _ in drawn], [test for _, test in drawn]

    cancel = threading.Event()
    model = CommandModel(options.program, Path.cwd(), MeteredAgents(cancel), timeout=600)
    with tempfile.TemporaryDirectory() as answers:
        runs = judge_triggers(Judge(model, Path(answers), cancel, announce=print), tests)
    errors = [str(each.error) for run in runs for each in run.results if each.error]
    if errors:
        total = sum(run.summary.total for run in runs)
        sys.exit("\n".join([*dict.fromkeys(errors), f"{len(errors)} of {total} have no answer."]))

    judged, offline = grouped(repos, runs), grouped(repos, estimate_triggers(tests))
    print(f"{'Balanced accuracy, % (queries)':56}  judged  offline")
    for name, outcomes in judged.items():
        label = f"{name} ({len(outcomes)})"
        print(f"{label:56}  {accuracy_of(outcomes):6.1f}  {accuracy_of(offline[name]):7.1f}")


if __name__ == "__main__":
    main()
