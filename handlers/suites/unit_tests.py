"""Layer 1: the skill's own tests, run in its own folder."""

import os
import re
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from ..base.errors import WardenError
from ..base.files import MB, Signature, read_text, signature
from ..base.masking import mask
from ..base.subprocesses import Finished, run_process
from ..base.text import one_line
from ..messages import joined, message
from ..platform.limits import in_service
from ..skills.content import walk
from .junit_input import read_junit
from .outcome import UnitTest, UnitTestRun
from .unit_output import OUTPUT_KEPT, read_lines, unfinished_tap

_JUNIT_LIMIT = 16 * MB
_NEEDS_PRIVILEGES = re.compile(r"(?i)new privileges|setuid|sudo|not permitted|bwrap")
# In one stream, so that a failure's details stay below its name.
_MERGE_STREAMS = ("sh", "-c", 'exec "$@" 2>&1', "sh")


def run_unit_tests(
    command: Sequence[str], skill: Path, timeout: float, cancel: threading.Event
) -> UnitTestRun:
    argv = [*_MERGE_STREAMS, *(word.replace("{skill}", str(skill)) for word in command)]
    env = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    env.pop("NOTIFY_SOCKET", None)
    try:
        xml_before = _xml_files(skill)
        finished = run_process(argv, cwd=skill, env=env, timeout=timeout, cancel=cancel)
        printed = read_junit([finished.stdout])
        written = read_junit(_written_xml(skill, xml_before))
    except WardenError as error:
        return UnitTestRun("ERROR", [], error.message)
    # A run may print the very report that it writes.
    seen = {(test.name, test.outcome) for test in printed}
    reported = printed + [test for test in written if (test.name, test.outcome) not in seen]
    tests = reported or read_lines(finished.stdout)
    run = _judge(tests, finished, timeout)
    if run.verdict != "PASS" and in_service() and _NEEDS_PRIVILEGES.search(finished.stdout):
        causes = filter(None, [run.problem, message("service.no_new_privileges")])
        return replace(run, problem=joined(causes, " "))
    return run


def _judge(tests: list[UnitTest], finished: Finished, timeout: float) -> UnitTestRun:
    output = mask(finished.stdout)[-OUTPUT_KEPT:]
    outcomes = {test.outcome for test in tests}
    if "FAIL" in outcomes:
        explained = all(test.output for test in tests if test.outcome == "FAIL")
        return UnitTestRun("FAIL", tests, output="" if explained else output)
    if finished.timed_out:
        return UnitTestRun("ERROR", tests, message("suite.timed_out", seconds=timeout), output)
    said = one_line(output.strip().rpartition("\n")[2], 200)
    if finished.status and not tests and said:
        problem = message("suite.tests_crashed", status=finished.status, said=said)
        return UnitTestRun("ERROR", tests, problem, output)
    if "PASS" not in outcomes:
        problem = message("suite.no_tests", status=finished.status)
        return UnitTestRun("ERROR", tests, problem, output)
    if finished.status:
        problem = message("suite.tests_exit", status=finished.status)
        return UnitTestRun("FAIL", tests, problem, output)
    if finished.truncated:
        return UnitTestRun("ERROR", tests, message("suite.tests_too_loud"), output)
    if unfinished_tap(finished.stdout):
        return UnitTestRun("FAIL", tests, message("suite.tap_unfinished"), output)
    return UnitTestRun("PASS", tests)


def _xml_files(skill: Path) -> dict[Path, Signature | None]:
    return {path: signature(path) for path in walk(skill) if path.suffix == ".xml"}


def _written_xml(skill: Path, before: dict[Path, Signature | None]) -> Iterator[str]:
    for path, current in _xml_files(skill).items():
        if current != before.get(path):
            yield read_text(path, _JUNIT_LIMIT)
