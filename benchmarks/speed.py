"""Measures the real daemon and commands, beside the reference scripts if they are given.

uv run --isolated --no-dev --no-editable --reinstall-package skillwarden benchmarks/speed.py
    [--reference CHECKOUT] [--only verdicts checks fixing listing report scale hook stream]
    [--beside PROGRAM [--size FRACTION]]
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from pathlib import Path

from rig import SKILLWARDEN, Daemon, Library

from skillwarden.daemon.lanes.dashboard.lane import LONGEST_REST_SECONDS
from skillwarden.handlers.feedback.registry import read_registry

VERDICTS_TIMED = 300
IDLE_SECONDS = 40
STREAMED_EVENTS = 100_000
QUIET_SECONDS = 6


@contextmanager
def library_of(skills: int, events: int, *, linked: bool = False) -> Iterator[Library]:
    with tempfile.TemporaryDirectory(prefix="skillwarden-benchmark-") as folder:
        yield Library(Path(folder), skills, events, linked=linked)


def show(name: str, value: str) -> None:
    print(f"  {name:<52}{value}", flush=True)


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:.1f} ms"


def time_verdict(library: Library, daemon: Daemon, name: str) -> float:
    """From the registry's close to the notification's line, written in the reference's order."""
    line = library.add_verdict(name, "broken", datetime.now(UTC))
    registry = library.encode_registry()
    with library.log.open("a") as log:
        log.write(line)
    time.sleep(0.02)
    with library.registry.open("wb", buffering=0) as file:
        file.write(registry)
        closed = time.perf_counter()
    # The daemon logs this just after it has written the line.
    daemon.read_until(lambda event: event["event"] == "notified" and event["skill"] == name, 60)
    return time.perf_counter() - closed


def show_idle_cpu(daemon: Daemon) -> None:
    # A redraw that was put off belongs to the change that caused it.
    daemon.await_idle(LONGEST_REST_SECONDS + 1)
    before = daemon.cpu_seconds()
    time.sleep(IDLE_SECONDS)
    show("Idle CPU", f"{(daemon.cpu_seconds() - before) / IDLE_SECONDS:.3%}")


def time_first_start(library: Library) -> float:
    def once() -> float:
        with Daemon(library) as daemon:
            seconds = daemon.seconds_to_ready
        shutil.rmtree(library.state)
        return seconds

    return statistics.median(once() for _ in range(5))


def time_floor(library: Library) -> float:
    def once() -> float:
        started = time.perf_counter()
        read_registry(library.registry)
        return time.perf_counter() - started

    return statistics.median(once() for _ in range(15))


def time_reference(library: Library, skills: Path) -> float:
    for name in ("git-skill-manager", "skill-evaluator"):
        shutil.copytree(skills / name, library.home / "skills" / name)
    script = library.home / "skills/skill-evaluator/scripts/evaluate.py"
    command = [sys.executable, str(script), "--auto-collect", "--skill", library.names[0]]
    return statistics.median(library.time_command(command, 5))


def verdicts(reference: Path | None) -> None:
    for events in (10_000, 100_000):
        print(f"100 skills, {events:,} events")
        with library_of(100, events) as library:
            record = [SKILLWARDEN, "record", library.names[0], "--verdict", "ok"]
            show("First start until ready", f"{time_first_start(library):.2f} s")
            with Daemon(library) as daemon:
                daemon.await_idle()
                show("Resident memory when idle", f"{daemon.resident_mb():.0f} MB")
                names = (library.names * VERDICTS_TIMED)[:VERDICTS_TIMED]
                times = [time_verdict(library, daemon, name) for name in names]
                median = statistics.median(times)
                show("Registry's close to notification, median", milliseconds(median))
                p99 = statistics.quantiles(times, n=100, method="inclusive")[98]
                show("Registry's close to notification, p99", milliseconds(p99))
                daemon.await_idle()
                show("Resident memory after those verdicts", f"{daemon.resident_mb():.0f} MB")
                show_idle_cpu(daemon)
                status = library.time_command([SKILLWARDEN, "status"], 21)
                show("status", milliseconds(statistics.median(status)))
            with Daemon(library) as daemon:
                rereads = sum(event["event"] in ("log_read", "evaluated") for event in daemon.seen)
                seconds = f"{daemon.seconds_to_ready:.2f} s"
                show("Warm restart until ready", f"{seconds}, {rereads} rereads or evaluations")
            status = library.time_command([SKILLWARDEN, "status"], 21)
            show("status with no daemon", milliseconds(statistics.median(status)))
            show("record", milliseconds(statistics.median(library.time_command(record, 21))))
            shutil.rmtree(library.state)
            status = library.time_command([SKILLWARDEN, "status"], 5)
            show("status before any daemon has run", milliseconds(statistics.median(status)))
            show("Only reading the registry (the floor)", milliseconds(time_floor(library)))
            if reference:
                theirs = time_reference(library, reference)
                show("Reference: evaluate.py --auto-collect --skill", milliseconds(theirs))
                show("Ours against the reference", f"{theirs / median:.1f} times as fast")


def checks(reference: Path | None) -> None:
    if not reference:
        return
    print("Static checks of the reference's own skills, whole process")
    script = reference / "skill-evaluator/scripts/quality_check.py"
    commands = [[SKILLWARDEN, "check"], [sys.executable, str(script)]]
    # Both exit 1 on finding an error.
    commands = [
        ["sh", "-c", '"$@"; [ $? -lt 2 ]', "sh", *c, "--path", str(reference)] for c in commands
    ]
    with library_of(3, 0) as library:
        rounds = [[library.time_command(each, 1)[0] for each in commands] for _ in range(7)]
    ours, theirs = map(statistics.median, zip(*rounds, strict=True))
    show("skillwarden check", milliseconds(ours))
    show("Reference: quality_check.py", milliseconds(theirs))
    show("Ours against the reference", f"{theirs / ours:.1f} times as fast")


def listing(_: Path | None) -> None:
    print("200 skills, 40 of them in a plugin, 10,000 events")
    with library_of(160, 10_000) as library:
        library.add_plugin("tools", 40)
        commands = [[SKILLWARDEN, "list"], [SKILLWARDEN, "check"]]

        def compare(when: str) -> None:
            rounds = [[library.time_command(each, 1)[0] for each in commands] for _ in range(11)]
            medians = map(statistics.median, zip(*rounds, strict=True))
            show(f"list, and check, {when}", ", ".join(map(milliseconds, medians)))

        compare("before any daemon has run")
        with Daemon(library) as daemon:
            daemon.await_idle()
            checked = sum(event["event"] == "checked" for event in daemon.seen)
            show("Skills that the daemon checked", str(checked))
            show("Resident memory when idle", f"{daemon.resident_mb():.0f} MB")
            compare("beside the daemon")


def fixing(_: Path | None) -> None:
    def cpu_seconds(library: Library, *arguments: str) -> float:
        before = sum(os.times()[2:4])
        subprocess.run(
            [SKILLWARDEN, *arguments], env=library.env, cwd=library.root, capture_output=True
        )
        return sum(os.times()[2:4]) - before

    for broken in (12, 200):
        with library_of(200, 0) as library:
            for name in library.names[:broken]:
                entry = library.home / "skills" / name / "SKILL.md"
                text = entry.read_text().replace("when asked", "when: asked")
                entry.write_text(text, "utf-8-sig")
            commands = (["fix", "--dry-run"], ["check"])
            rounds = [[cpu_seconds(library, *each) for each in commands] for _ in range(5)]
        show_both(f"CPU of fix --dry-run and check, {broken} of 200 broken", medians(rounds), "s")


def report(_: Path | None) -> None:
    print("1,000 skills, 10,000 events, no daemon")
    with library_of(1000, 10_000) as library:
        commands = [[SKILLWARDEN, "report"], [SKILLWARDEN, "list"]]
        show("The first report", f"{library.time_command(commands[0], 1)[0]:.1f} s")
        rounds = [[library.time_command(each, 1)[0] for each in commands] for _ in range(5)]
    show_both("report with nothing changed, against list", medians(rounds), "s")


def scale(_: Path | None) -> None:
    for linked in (False, True):
        print(f"1,000 skills{', each a symlink' * linked}, 10,000 events")
        with library_of(1000, 10_000, linked=linked) as library, Daemon(library) as daemon:
            show("First start until ready", f"{daemon.seconds_to_ready:.2f} s")
            started = time.perf_counter()
            daemon.await_idle()
            show(
                "Then until all are checked and drawn, about",
                f"{time.perf_counter() - started:.0f} s",
            )
            show("Threads, and inotify watches", f"{daemon.threads()}, {daemon.watches()}")
            show("Resident memory when idle", f"{daemon.resident_mb():.0f} MB")
            started = time.perf_counter()
            (library.home / "skills" / library.names[-1] / "SKILL.md").write_text("No frontmatter")
            daemon.await_event("notified")
            show(
                "Edit to notification, with its 1 s of quiet",
                f"{time.perf_counter() - started:.2f} s",
            )
            show_idle_cpu(daemon)


def hook(_: Path | None) -> None:
    print("The start-of-session hook against --version, 1,000 skills")
    with library_of(1000, 10_000) as library:
        start, version = [SKILLWARDEN, "--session-start", "copilot"], [SKILLWARDEN, "--version"]
        [seconds] = library.time_command([SKILLWARDEN, "integrate", "--yes"], 1)
        show("integrate, which checks every skill", f"{seconds:.1f} s")

        def compare(name: str, before: Callable[[], object] = lambda: None) -> None:
            rounds = []
            for _ in range(11):
                before()
                rounds.append([library.time_command(c, 1)[0] * 1000 for c in (start, version)])
            show_both(name, medians(rounds), "ms")

        compare("A calm start with no daemon")
        edited = library.home / "skills" / library.names[-1] / "SKILL.md"
        compare("A start after an edit", lambda: edited.write_text(edited.read_text() + "More.\n"))
        with Daemon(library) as daemon:
            daemon.await_idle()
            compare("A calm start beside the daemon")


def stream(_: Path | None) -> None:
    """The registry's histories are left out, or its growth would be what is measured."""
    print(f"{STREAMED_EVENTS:,} live events into the log of 100 skills")
    with library_of(100, 0) as library, Daemon(library) as daemon:
        daemon.await_idle()
        sizes = [daemon.resident_mb()]
        for _ in range(5):
            for _ in range(STREAMED_EVENTS // 5 // len(library.names)):
                now = datetime.now(UTC)
                with library.log.open("a") as log:
                    log.writelines(library.add_verdict(name, "ok", now) for name in library.names)
                daemon.read_until(lambda _: False, 0.005)
            daemon.read_until(lambda _: False, 3)
            daemon.await_idle()
            sizes.append(daemon.resident_mb())
        show("Resident memory after each 20,000", ", ".join(f"{mb:.0f}" for mb in sizes) + " MB")


def show_both(name: str, figures: Iterable[float], unit: str) -> None:
    ours, theirs = figures
    show(name, f"{ours:.1f} {unit} against {theirs:.1f} {unit}, ratio {ours / theirs:.2f}")


def medians(rounds: list[list[float]]) -> list[float]:
    return [statistics.median(each) for each in zip(*rounds, strict=True)]


def compare_status(other: str, size: float) -> None:
    skills, events = max(3, round(200 * size)), round(10_000 * size)
    with library_of(skills, events) as ours, library_of(skills, events) as theirs:
        commands = [(ours, [SKILLWARDEN, "status"]), (theirs, [other, "list"])]
        for library, (program, _) in commands:
            library.time_command([program, "run", "--once"], 1)
        rounds = [
            [library.time_command(command, 1)[0] * 1000 for library, command in commands]
            for _ in range(max(1, round(21 * size)))
        ]
    show_both(f"status against list, {skills} skills, no daemon", medians(rounds), "ms")


def compare_verdicts(other: str, size: float) -> None:
    events, count = round(100_000 * size), max(1, round(VERDICTS_TIMED * size))
    with ExitStack() as stack:
        sides: list[tuple[Library, Daemon]] = []
        for program in (SKILLWARDEN, other):
            library = stack.enter_context(library_of(max(3, round(100 * size)), events))
            daemon = stack.enter_context(Daemon(library, program))
            daemon.await_idle()
            sides.append((library, daemon))
        names = (sides[0][0].names * count)[:count]
        rounds = [[time_verdict(*side, name) * 1000 for side in sides] for name in names]
        show_both(f"A verdict at {events:,} events, median", medians(rounds), "ms")
        for _, daemon in sides:
            daemon.await_idle()
        memory = [daemon.resident_mb() for _, daemon in sides]
        show_both(f"Resident memory after {count} verdicts", memory, "MB")


def compare_first_starts(other: str, size: float) -> None:
    skills = max(3, round(1000 * size))

    def seconds_until_idle(program: str) -> float:
        with library_of(skills, round(10_000 * size)) as library:
            started = time.perf_counter()
            with Daemon(library, program) as daemon:
                daemon.await_idle(QUIET_SECONDS)
                return time.perf_counter() - started - QUIET_SECONDS

    rounds = [
        [seconds_until_idle(program) for program in (SKILLWARDEN, other)]
        for _ in range(max(1, round(3 * size)))
    ]
    show_both(f"First start until {skills:,} skills are drawn", medians(rounds), "s")


def beside(other: str, size: float) -> None:
    """Measures both programs in turns, each on a library of its own with the same content."""
    print(f"This installation against {other}")
    compare_status(other, size)
    compare_verdicts(other, size)
    compare_first_starts(other, size)


def main() -> None:
    every = verdicts, checks, fixing, listing, report, scale, hook, stream
    parts = {part.__name__: part for part in every}
    parser = argparse.ArgumentParser(description="Measure skillwarden's speed and memory.")
    parser.add_argument("--reference", type=Path, help="a checkout of ynitto/sandbox")
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--beside", metavar="PROGRAM", help="compare with this other release only")
    parser.add_argument("--size", type=float, default=1, help="shrink the comparison, as in 0.02")
    options = parser.parse_args()
    if options.beside:
        if not (other := shutil.which(options.beside)):
            parser.error(f"{options.beside} is not a program. Give another release's skillwarden.")
        beside(str(Path(other).absolute()), options.size)
        return
    reference = options.reference and options.reference.absolute() / ".github/skills"
    if reference and not (reference / "skill-evaluator").is_dir():
        parser.error(f"{reference} has no skill-evaluator folder")
    for name in options.only:
        parts[name](reference)


if __name__ == "__main__":
    main()
