"""Measures what versions cost, and how often an edit is blamed.

uv run benchmarks/versions.py [--only first_pass room blame] [--skills N] [--edits N] [--seed N]
"""

import argparse
import random
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import zlib
from pathlib import Path

from rig import SKILLWARDEN, Library

from skillwarden.handlers.catalog.catalog import Place, Skill
from skillwarden.handlers.versions.capture import read_folder
from skillwarden.handlers.versions.store import VersionStore

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT / "tests"))
from support.edits import share_blamed  # noqa: E402

WITHOUT_VERSIONS = """
from skillwarden.daemon.cli import main
from skillwarden.daemon.process import daemon
daemon._LANES = tuple(lane for lane in daemon._LANES if lane is not daemon.VersionLane)
main()
"""
EDITS_OF_ONE_SKILL = 100


def show(name: str, value: str) -> None:
    print(f"  {name:<52}{value}", flush=True)


def first_pass(options: argparse.Namespace) -> None:
    print(f"The first `run --once` on {options.skills:,} skills, median of {options.rounds}")
    with tempfile.TemporaryDirectory(prefix="skillwarden-benchmark-") as folder:
        library = Library(Path(folder), options.skills, options.skills * 10)

        def once(command: list[str], archives: int) -> tuple[float, float]:
            shutil.rmtree(library.state, ignore_errors=True)
            cpu, started = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.monotonic()
            command = [*command, "run", "--once"]
            subprocess.run(command, env=library.env, cwd=folder, capture_output=True, check=True)
            seconds = time.monotonic() - started
            assert len(VersionStore(library.state / "versions").files()) == archives
            return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - cpu, seconds

        without = [sys.executable, "-P", "-c", WITHOUT_VERSIONS]
        rounds = [
            (*once(without, 0), *once([SKILLWARDEN], options.skills)) for _ in range(options.rounds)
        ]
    medians = list(map(statistics.median, zip(*rounds, strict=True)))
    for name, (base, kept) in (("CPU time", medians[::2]), ("Elapsed time", medians[1::2])):
        show(
            f"{name}, without and with versions",
            f"{base:.1f} s, {kept:.1f} s, {kept / base - 1:+.0%}",
        )


def room(options: argparse.Namespace) -> None:
    print(f"{EDITS_OF_ONE_SKILL} edits of the example skill, each adding a paragraph to some file")
    chance = random.Random(options.seed)
    words = " ".join(page.read_text() for page in sorted(ROOT.glob("docs/**/*.md"))).split()
    with tempfile.TemporaryDirectory(prefix="skillwarden-benchmark-") as name:
        example = ROOT / "examples/suite/skills/doc-code-sync"
        folder = shutil.copytree(example, Path(name, example.name))
        skill, store = Skill(folder, [Place(folder, "personal")]), VersionStore(Path(name, "kept"))
        first = read_folder(folder)
        start, added = store.keep(skill, first).file.stat().st_size, []
        for _ in range(EDITS_OF_ONE_SKILL):
            file = folder / chance.choice(list(first.content.files))
            lines = file.read_text().splitlines(keepends=True)
            added.append(f"{' '.join(chance.choices(words, k=60))}\n".encode())
            lines.insert(chance.randint(0, len(lines)), added[-1].decode())
            file.write_text("".join(lines))
            archive = store.keep(skill, read_folder(folder))
        assert len(archive.timeline.versions) == EDITS_OF_ONE_SKILL + 1
        growth = archive.file.stat().st_size - start
    size = sum(len(file.data) for file in first.content.files.values())
    show("The skill, and its first version", f"{size:,} and {start:,} bytes")
    packed = sum(len(zlib.compress(each)) for each in added)
    show(
        "The added text, and each part compressed", f"{sum(map(len, added)):,} and {packed:,} bytes"
    )
    show("Growth of the kept versions", f"{growth:,} bytes")


def blame(options: argparse.Namespace) -> None:
    print(f"Edits that are blamed, of {options.edits:,} each: verdicts alone, and all four kinds")
    harmless = [(rate, rate) for rate in (0.05, 0.1, 0.25, 0.35, 0.5, 0.75)]
    for before, after in (*harmless, (0.1, 0.5), (0.1, 0.8)):
        for earlier in ((3, 20), (20, 20)):
            settings = {"edits": options.edits, "seed": options.seed, "earlier": earlier}
            shares = [
                share_blamed(before, after, only_verdicts=v, **settings) for v in (True, False)
            ]
            name = (
                f"{before:.0%} bad, then {after:.0%}; {earlier[0]} to {earlier[1]} results before"
            )
            show(name, ", ".join(f"{share:.1%}" for share in shares))


def main() -> None:
    parts = {part.__name__: part for part in (first_pass, room, blame)}
    parser = argparse.ArgumentParser(description="Measure the cost of versions, and blame.")
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--skills", type=int, default=1000)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--edits", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=3)
    options = parser.parse_args()
    for name in options.only:
        parts[name](options)


if __name__ == "__main__":
    main()
