"""Runs a skill's own tests, and reads their results from PASS/FAIL lines, TAP or JUnit XML."""

import os
import re
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from msgspec.structs import replace

from ..base.errors import WardenError
from ..base.files import MB, Signature, read_text, signature
from ..base.masking import mask
from ..base.subprocesses import Finished, run_process
from ..base.text import one_line
from ..messages import joined, message, t
from ..platform.limits import in_service
from ..skills.content import walk
from .results import UnitTest, UnitTestResult, UnitTestRun

_JUNIT_LIMIT = 16 * MB
_NEEDS_PRIVILEGES = re.compile(r"(?i)new privileges|setuid|sudo|not permitted|bwrap")
# In one stream, so that a failure's details stay below its name.
_MERGE_STREAMS = ("sh", "-c", 'exec "$@" 2>&1', "sh")
_OUTPUT_KEPT = 2000
_LONGEST_RESULT_LINE = 400
_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_PASS_TICKS = "✓✔✅☑"
_TICK = f"[{_PASS_TICKS}✗✘✕✖×❌]\ufe0f?"
_WORD = r"PASS(?:ED)?|FAIL(?:ED)?|SKIP(?:PED)?"
_ANY_CASE = rf"(?i:{_WORD}|ok|error)"
_TAP = re.compile(r"(?P<word>(?:not )?ok)(?: \d+\b| -)[ -]*(?P<name>[^#]*)(?:#\s*(?P<note>\w*).*)?")
_TAP_PLAN = re.compile(r"^1\.\.(\d+)", re.MULTILINE)
_FORMS = [
    re.compile(form)
    for form in (
        rf"(?:{_TICK}|[-*•]+)? ?[\[(] ?(?P<word>{_ANY_CASE}) ?[\])]:? ?(?P<name>.+)",
        rf"(?:{_TICK}|[-*•]+)? ?(?P<word>{_WORD}|(?i:pass|fail)(?=:))"
        r"(?:[:：] ?| (?:- )?)(?P<name>.+)",
        rf"(?P<word>{_TICK}):? ?(?P<name>.+)",
        rf"(?P<name>.+?)[ .:-]*[\[(] ?(?P<word>{_ANY_CASE}|{_TICK}) ?[\])]",
        rf"(?P<name>.+?) ?\.{{3,}} ?(?P<word>{_ANY_CASE})\b.*",
        rf"(?P<name>.+?)(?:[:：]| -| →)? (?:{_TICK} ?)?(?P<word>{_WORD}|{_TICK})(?: [\[(].*[\])])?",
    )
]
_TOTAL_WORDS = re.compile(
    r"\b(all|tests?|suites?|checks?|cases?|totals?|results?|summary|overall|final|status|of|out|in"
    r"|and|with|pass(ed|es|ing)?|fail(ed|ures?|s|ing)?|skip(ped|s)?|errors?|ok|some|ran|run|count"
    r"|success(fully)?|complete|completed|done)\b|[\d.]+ ?m?s\b"
    r"|合計|全体|全て|すべて|全|結果|テスト|成功|失敗|合格|件|中|[\W\d_]",
    re.IGNORECASE,
)
_COUNTS = re.compile(rf"\d+ ?/ ?\d+\W*(?:{_WORD})\W*$|\d+ (?i:pass|fail)\w*\W+\d+ (?i:pass|fail)")
# What runners add after a name: a time, or pytest's reason in its closing summary.
_AFTER_NAME = re.compile(r" \([\d.]+ ?m?s\)$|(?<=\S) - (?=\w*(?:Error|assert|Failed)).*")
_GO_PACKAGE_TOTAL = re.compile(r"FAIL\t\S+(\t| \[)")
# From the first element on, which also leaves out any entity definitions.
_START = re.compile(rb"<testsuites?[\s/>]")
_CHUNK = 4096
# Words in a case's `status` or `result`. Any other, such as "notrun", is no evidence of a pass.
_RAN = re.compile(r"|0|run|ran|ok|pass(ed)?|success(ful)?|succeeded|completed?")
_FAILED = re.compile(r"fail.*|error.*|broken|crash.*|abort.*|time.*out")


def run_unit_tests(
    command: Sequence[str], skill: Path, timeout: float, cancel: threading.Event
) -> UnitTestRun:
    argv = [*_MERGE_STREAMS, *(word.replace("{skill}", str(skill)) for word in command)]
    env = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    env.pop("NOTIFY_SOCKET", None)
    try:
        xml_before = _xml_files(skill)
        finished = run_process(argv, cwd=skill, env=env, timeout=timeout, cancel=cancel)
        printed = _read_junit([finished.stdout])
        written = _read_junit(_written_xml(skill, xml_before))
    except WardenError as error:
        return UnitTestRun("ERROR", [], error.message)
    # A run may print the very report that it writes.
    seen = {(test.name, test.result) for test in printed}
    reported = printed + [test for test in written if (test.name, test.result) not in seen]
    tests = reported or read_lines(finished.stdout)
    run = _run_of(tests, finished, timeout)
    if run.result != "PASS" and in_service() and _NEEDS_PRIVILEGES.search(finished.stdout):
        causes = filter(None, [run.problem, message("service.no_new_privileges")])
        return replace(run, problem=joined(causes, " "))
    return run


def _run_of(tests: list[UnitTest], finished: Finished, timeout: float) -> UnitTestRun:
    output = mask(finished.stdout)[-_OUTPUT_KEPT:]
    results = {test.result for test in tests}
    if "FAIL" in results:
        explained = all(test.output for test in tests if test.result == "FAIL")
        return UnitTestRun("FAIL", tests, output="" if explained else output)
    if finished.timed_out:
        return UnitTestRun("ERROR", tests, message("suite.timed_out", seconds=timeout), output)
    said = one_line(output.strip().rpartition("\n")[2], 200)
    if finished.status and not tests and said:
        problem = message("suite.tests_crashed", status=finished.status, said=said)
        return UnitTestRun("ERROR", tests, problem, output)
    if "PASS" not in results:
        problem = message("suite.no_tests", status=finished.status)
        return UnitTestRun("ERROR", tests, problem, output)
    if finished.status:
        problem = message("suite.tests_exit", status=finished.status)
        return UnitTestRun("FAIL", tests, problem, output)
    if finished.truncated:
        return UnitTestRun("ERROR", tests, message("suite.tests_too_loud"), output)
    if _is_unfinished_tap(finished.stdout):
        return UnitTestRun("FAIL", tests, message("suite.tap_unfinished"), output)
    return UnitTestRun("PASS", tests)


def _xml_files(skill: Path) -> dict[Path, Signature | None]:
    return {path: signature(path) for path in walk(skill) if path.suffix == ".xml"}


def _written_xml(skill: Path, before: dict[Path, Signature | None]) -> Iterator[str]:
    for path, current in _xml_files(skill).items():
        if current != before.get(path):
            yield read_text(path, _JUNIT_LIMIT)


def read_lines(output: str) -> list[UnitTest]:
    """Returns a test for each line with a result. A failure keeps the lines below as output."""
    results: list[UnitTest] = []
    seen: dict[tuple[str, UnitTestResult], UnitTest] = {}
    current: UnitTest | None = None
    for line in _COLOUR.sub("", output).splitlines():
        if found := _test_in(line):
            # Runners list their failures again at the end. Passes may share a name.
            current = seen.get((found.name, "FAIL")) if found.result == "FAIL" else None
            if current is None:
                current = seen[found.name, found.result] = found
                results.append(found)
        elif current and current.result == "FAIL" and line.strip() and not _is_total(line):
            current.output = f"{current.output}{line.rstrip()}\n"[:_OUTPUT_KEPT]
    return results


def _is_unfinished_tap(output: str) -> bool:
    """Tells whether a TAP run gave up, or ran fewer tests than planned."""
    plan = _TAP_PLAN.search(output)
    ran = len(re.findall(r"^(?:not )?ok\b", output, re.MULTILINE))
    return "\nBail out!" in f"\n{output}" or bool(plan and ran < int(plan[1][:9]))


def _test_in(raw: str) -> UnitTest | None:
    line = one_line(raw[:_LONGEST_RESULT_LINE])
    if tap := _TAP.fullmatch(line):
        excused = (tap["note"] or "").upper().startswith(("SKIP", "TODO"))
        return UnitTest(tap["name"].strip() or line, "SKIP" if excused else _result_of(tap["word"]))
    if _is_total(line) or _GO_PACKAGE_TOTAL.match(raw):
        return None
    match = next(filter(None, (form.fullmatch(line) for form in _FORMS)), None)
    if match is None or (match["word"].lower() == "error" and match.start("word") < 3):
        return None
    return UnitTest(_AFTER_NAME.sub("", match["name"]).strip(), _result_of(match["word"]))


def _is_total(line: str) -> bool:
    line = line[:_LONGEST_RESULT_LINE]
    numbered_test = re.search(r"(?i)\b(test|check|case)[ _#-]*\d+\b(?! ?/)", line)
    return bool(_COUNTS.search(line)) or not (numbered_test or _TOTAL_WORDS.sub("", line))


def _result_of(word: str) -> UnitTestResult:
    word = word.lower()
    if word.startswith("skip"):
        return "SKIP"
    return "PASS" if word.startswith(("pass", "ok", *_PASS_TICKS)) else "FAIL"


def _read_junit(documents: Iterable[str]) -> list[UnitTest]:
    """Returns the tests of all reports. Raises for a cut-off report, which may hide a failure."""
    reports = (report for document in documents for report in _reports(document))
    return [test for report in reports for test in _tests_in(report)]


def _reports(document: str) -> Iterator[Element]:
    content, position = document.encode(errors="replace"), 0
    while start := _START.search(content, position):
        report, position = _parse(content, start.start())
        if report is not None:
            yield report


def _parse(content: bytes, start: int) -> tuple[Element | None, int]:
    """Returns the element that begins at `start`, if any, and the offset to search on from."""
    parser, builder = expat.ParserCreate("utf-8"), TreeBuilder()
    opened: list[Element] = []
    ends: list[int] = []

    def close(tag: str) -> None:
        if builder.end(tag) is opened[0]:
            ends.append(start + parser.CurrentByteIndex)

    parser.StartElementHandler = lambda tag, values: opened.append(builder.start(tag, values))
    parser.EndElementHandler = close
    parser.CharacterDataHandler = builder.data
    # What follows the report is a mistake to the parser.
    with suppress(expat.ExpatError):
        position = start
        while not ends and position < len(content):
            size = max(_CHUNK, position - start)
            parser.Parse(content[position : position + size], position + size >= len(content))
            position += size
    if ends:
        return opened[0], max(ends[0], start + 1)
    if opened and (len(opened) > 1 or opened[0].attrib):
        raise WardenError(message("suite.junit_broken", cause=expat.ErrorString(parser.ErrorCode)))
    return None, start + 1  # a mere mention


def _tests_in(report: Element) -> list[UnitTest]:
    results = [_read_testcase(case) for case in report.iter("testcase")]
    suites = [each for each in report.iter() if each.tag in ("testsuites", "testsuite")]
    results += filter(None, (_fault(suite, suite.get("name") or suite.tag) for suite in suites))
    if all(each.result != "FAIL" for each in results):
        results += [
            UnitTest(one_line(suite.get("name") or suite.tag, 200), "FAIL", t("suite.junit_counts"))
            for suite in suites
            if any(re.search("[1-9]", suite.get(key, "")) for key in ("failures", "errors"))
        ][-1:]
    return results


def _read_testcase(case: Element) -> UnitTest:
    name = one_line(".".join(filter(None, (case.get("classname"), case.get("name")))), 200)
    if fault := _fault(case, name):
        return fault
    words = [case.get(key, "").strip().lower() for key in ("status", "result")]
    if any(map(_FAILED.fullmatch, words)):
        return UnitTest(name, "FAIL")
    ran = all(map(_RAN.fullmatch, words)) and case.find("skipped") is None
    return UnitTest(name, "PASS" if ran else "SKIP")


def _fault(element: Element, name: str) -> UnitTest | None:
    for fault in (*element.findall("failure"), *element.findall("error")):
        details = "\n".join(filter(None, (fault.get("message"), fault.text)))
        return UnitTest(one_line(name, 200), "FAIL", details[:_OUTPUT_KEPT])
    return None
