"""Grades the assertions that code can check."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path

import regex

from ..base.errors import WardenError
from ..base.files import MB, read_bytes, real_path
from ..base.masking import mask
from ..base.text import one_line
from ..messages import Message, message
from ..platform.sandbox import Sandbox, new_sandbox
from .cases import Assertion
from .harness import Harness
from .results import Grade
from .settings import RunSettings

_SEARCHED_BYTES = 16 * MB
# A pattern can backtrack for ever, and `re` cannot be interrupted.
_SEARCH_SECONDS = 5

# Whether the assertion passed, and the evidence.
_Grading = tuple[bool | None, Message]


def grade_assertions(
    harness: Harness, assertions: Sequence[Assertion], folder: Path, reply: str
) -> list[Grade]:
    """Grades every assertion. The run's folder is moved away, so call this last."""
    # The run's own sandbox holds the agent's login, which a command must not reach.
    with new_sandbox() as sandbox:
        folder.replace(sandbox.work)
        # Commands may change files, so they follow the other checks.
        in_order = sorted(assertions, key=lambda each: each.kind == "command")
        found = {each: _check(harness, each, sandbox, reply) for each in in_order}
    return [Grade(each.text, *found[each]) for each in assertions]


def _check(harness: Harness, assertion: Assertion, sandbox: Sandbox, reply: str) -> _Grading:
    if reason := why_ungraded(assertion, harness.settings):
        return None, reason
    match assertion.kind:
        case "exists":
            return _check_existence(assertion, sandbox.work)
        case "regex" | "contains":
            return _search(assertion, sandbox.work, reply)
        case "command":
            return _run(harness, assertion, sandbox)
        case _:  # the judge's turn comes later
            return None, message("evals.no_judge")


def _run(harness: Harness, assertion: Assertion, sandbox: Sandbox) -> _Grading:
    folder = real_path(sandbox.work / assertion.path)
    if not (folder.is_relative_to(sandbox.work) and os.path.isdir(folder)):
        return False, message("evals.absent", path=one_line(assertion.path))
    ended = harness.run_command(["/bin/sh", "-c", assertion.command], sandbox, folder)
    if ended.timed_out:
        return False, message("suite.timed_out", seconds=harness.settings.timeout)
    said = one_line(mask(ended.stdout + ended.stderr)[-300:]) or "-"
    evidence = message("evals.exited", status=ended.status, said=said)
    return ended.status == assertion.exit_status, evidence


def why_not_understood(assertion: Assertion) -> Message | None:
    if assertion.kind == "regex":
        try:
            regex.compile(assertion.pattern)
        except (regex.error, OverflowError, RecursionError) as error:
            return message("evals.bad_pattern", cause=one_line(str(error)))
    return message("evals.unknown_check") if assertion.kind == "unknown" else None


def why_ungraded(assertion: Assertion, settings: RunSettings) -> Message | None:
    match assertion.kind:
        case "unknown" | "regex":
            return why_not_understood(assertion)
        case "prose" if not settings.judge:
            return message("evals.no_judge")
        case "command" if not settings.allow_commands:
            return message("evals.commands_not_allowed")
        case "command" if settings.lacks_isolation:
            return message("evals.commands_need_sandbox")
        case "command" if missing := missing_programs(assertion):
            return message("evals.program_missing", names=one_line(", ".join(missing)))
        case _:
            pass
    return None


def missing_programs(assertion: Assertion) -> list[str]:
    return [name for name in assertion.requires if "\0" in name or not shutil.which(name)]


def _named_paths(written: str, folder: Path) -> list[Path]:
    """Returns what a path or glob names. This runs outside the sandbox, so no link may lead out."""
    paths = [folder / written]
    if regex.search(r"[*?\[]", written) and not os.path.exists(paths[0]):
        paths = sorted(folder.glob(regex.sub(r"[^/]\*{2,}|\*{2,}[^/]", _one_star, written)))
    return [p for p in paths if os.path.exists(p) and real_path(p).is_relative_to(folder)]


def _one_star(found: regex.Match[str]) -> str:
    """Collapses a run of stars, because Path.glob refuses ** as part of a name."""
    return regex.sub(r"\*+", "*", found[0])


def _check_existence(assertion: Assertion, folder: Path) -> _Grading:
    exists = bool(_named_paths(assertion.path, folder))
    evidence = message("evals.present" if exists else "evals.absent", path=one_line(assertion.path))
    return exists != assertion.negated, evidence


def _search(assertion: Assertion, folder: Path, reply: str) -> _Grading:
    source = assertion.pattern if assertion.kind == "regex" else regex.escape(assertion.pattern)
    pattern = regex.compile(source, regex.MULTILINE)
    texts, place = [reply], message("evals.the_reply")
    if assertion.path:
        place = one_line(assertion.path)
        files = filter(os.path.isfile, _named_paths(assertion.path, folder))
        try:
            texts = [read_bytes(f, _SEARCHED_BYTES).decode("utf-8-sig", "replace") for f in files]
        except WardenError as error:
            return False, error.message
        # Also for `not_regex`: a file that was never written has not avoided anything.
        if not texts:
            return False, message("evals.absent", path=place)
    for text in (each.replace("\r\n", "\n") for each in texts):
        try:
            found = pattern.search(text, timeout=_SEARCH_SECONDS)
        except TimeoutError:
            return None, message("evals.slow_pattern", seconds=_SEARCH_SECONDS)
        if found:
            # Whole lines, as part of a secret would not be recognised and masked.
            start, end = text.rfind("\n", 0, found.start()) + 1, text.find("\n", found.end())
            lines = one_line(text[start : end if end >= 0 else None], 200)
            return not assertion.negated, message("evals.matched", place=place, text=lines)
    return assertion.negated, message("evals.no_match", place=place)
