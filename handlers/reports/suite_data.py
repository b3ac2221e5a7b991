"""Writes a suite's run for programs, as JSON and as JUnit XML."""

from collections.abc import Iterable
from typing import Any
from xml.etree import ElementTree

from ..base.text import one_line, printable
from ..base.times import format_time
from ..messages import t
from ..skills.content import content_hash
from ..suites.results import SuiteRun
from ..suites.scorer import score_summary
from .evals_text import remark_groups
from .phrases import headline
from .suite_text import criterion, figures_line, fixture_details

_ELEMENTS = {"FAIL": "failure", "ERROR": "error", "SKIP": "skipped"}


def suite_json(run: SuiteRun) -> dict[str, Any]:
    tests = run.unit_tests
    return {
        "name": run.suite,
        "verdict": run.result,
        "skill": run.skill,
        "skill_hash": content_hash(run.skill_after),
        "started": format_time(run.started),
        "seconds": run.seconds,
        "runner": run.runner,
        "isolation": run.isolation,
        "usage": run.usage,
        "warnings": run.warnings,
        "unit_tests_left_out": run.tests_left_out,
        "unit_tests": tests
        and {
            "verdict": tests.result,
            "passed": tests.passed,
            "failed": len(tests.failures),
            "error": tests.problem,
            "tests": tests.tests,
        },
        "fixtures": [
            {"name": name, "kind": score.kind, **score_summary(score), "details": score.runs}
            for name, score in run.fixtures.items()
        ],
    } | ({"evals": run.evals} if run.evals else {})


def render_junit(runs: Iterable[SuiteRun], not_run: dict[str, str] | None = None) -> bytes:
    """Returns JUnit XML. `not_run` has the error of each suite that could not start."""
    root = ElementTree.Element("testsuites")
    for run in runs:
        cases = []
        for name, score in run.fixtures.items():
            figures = f"{figures_line(score)}; {criterion(score)}"
            details = "\n".join(fixture_details(score))
            cases.append(("layer2", name, score.result, figures, details))
        if evals := run.evals:
            groups = remark_groups(evals).items()
            details = "\n".join(f"{heading}: {line}" for heading, lines in groups for line in lines)
            summary = f"{evals.problem} {headline(evals)}"
            cases.append(("evals", "evals.json", evals.result, summary, details))
        if tests := run.unit_tests:
            cases += [("layer1", x.name, x.result, x.name, x.output) for x in tests.tests]
            if tests.problem:
                cases.append(("layer1", "run", tests.result, str(tests.problem), tests.output))
        elif run.tests_left_out:
            cases.append(("layer1", "run", "SKIP", t("evalreport.tests_left_out"), ""))
        _add_suite(root, run.suite, cases).set("time", str(run.seconds))
    for name, error in (not_run or {}).items():
        _add_suite(root, name, [("config", "definition", "ERROR", error, "")])
    ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="utf-8", xml_declaration=True) + b"\n"


def _add_suite(
    root: ElementTree.Element, suite: str, cases: list[tuple[str, str, str, str, str]]
) -> ElementTree.Element:
    results = [case[2] for case in cases]
    counts = {"tests": len(cases), "failures": results.count("FAIL")}
    counts |= {"errors": results.count("ERROR"), "skipped": results.count("SKIP")}
    element = ElementTree.SubElement(root, "testsuite", name=suite)
    element.attrib |= {key: str(count) for key, count in counts.items()}
    for layer, name, result, message, details in cases:
        attributes = {"classname": f"{suite}.{layer}", "name": one_line(name)}
        case = ElementTree.SubElement(element, "testcase", attributes)
        if tag := _ELEMENTS.get(result):
            ElementTree.SubElement(case, tag, message=one_line(message)).text = printable(details)
    return element
