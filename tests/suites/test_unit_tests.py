import threading

import pytest

from skillwarden.handlers.suites.unit_tests import read_lines, run_unit_tests

JUNIT = """<?xml version="1.0"?><testsuites><testsuite name="s"><testcase name="reads"/>
<testcase name="writes"><failure message="boom">trace</failure></testcase>
<testcase name="later"><skipped/></testcase></testsuite></testsuites>"""


@pytest.fixture
def run(tmp_path):
    return lambda script, timeout=20: run_unit_tests(
        ["sh", "-c", script], tmp_path, timeout, threading.Event()
    )


@pytest.mark.parametrize(
    "output",
    [
        "PASS: reads\nFAIL: writes\nPASS: 1\nFAIL: 1\nTotal: 1/2 PASS",
        "  \x1b[32mPASS\x1b[0m reads\n  \x1b[31mFAIL\x1b[0m writes\nResults: 1 passed, 1 failed",
        "[PASS] reads\n[FAIL] writes\n[ERROR] a log line\n=== PASS: 1  FAIL: 1 ===",
        "[ ok ] reads\n[fail] writes\n❌ 1 test failed\nFAILED",
        "✓ reads (3 ms)\n✗ writes\nTests: 1 failed, 1 passed, 2 total",
        "✅ PASS: reads\n❌ FAIL: writes\n合計: 1/2 PASS\n結果: FAIL",
        "reads ... ok\nwrites ... FAIL\nRan 2 tests in 0.1s\nFAILED (failures=1)",
        "reads: PASS\nwrites: FAIL\nOverall: FAIL",
        "reads ........ [PASS]\nwrites ....... [FAIL]",
        "reads PASSED [ 50%]\nwrites FAILED [100%]\nFAILED writes - assert 1 == 2",
        "--- PASS: reads (0.00s)\n--- FAIL: writes (0.01s)\nFAIL\nFAIL\texample/pkg\t0.01s",
        "TAP version 13\n1..2\nok 1 - reads\nnot ok 2 - writes\n# pass 1\n# fail 1",
    ],
)
def test_results_are_read_and_totals_are_not_tests(output):
    found = [(test.name, test.result) for test in read_lines(output)]

    assert found == [("reads", "PASS"), ("writes", "FAIL")]


def test_numbered_tests_are_not_totals():
    assert len(read_lines("PASS: test 1\nPASS: test 2\nok 3\nAll 3 tests PASSED")) == 3


def test_a_failure_keeps_what_it_printed_on_either_stream(run):
    ran = run("echo FAIL: writes; echo '  wanted 2' >&2; echo PASS: reads; echo noise")

    assert (ran.result, ran.failures[0].output) == ("FAIL", "  wanted 2\n")


@pytest.mark.parametrize("script", ["cat saved.txt", "cp saved.txt results.xml"])
def test_junit_is_read_from_the_output_or_from_a_file_that_the_run_wrote(run, tmp_path, script):
    (tmp_path / "saved.txt").write_text(JUNIT)
    (tmp_path / "older.xml").write_text(JUNIT)

    ran = run(script)

    assert [test.result for test in ran.tests] == ["PASS", "FAIL", "SKIP"]
    assert ran.failures[0].output == "boom\ntrace"


@pytest.mark.parametrize(
    ("script", "verdict", "problem"),
    [
        ("echo PASS: reads; exit 3", "FAIL", "exited with status 3"),
        ("echo all done", "ERROR", "No test result"),
        ("echo 'ok 1 - reads # SKIP'", "ERROR", "No test result"),
        ("echo 1..2; echo ok 1 - reads", "FAIL", "before all its planned tests"),
        ("echo PASS: reads; sleep 600", "ERROR", "stopped after 1 s"),
    ],
)
def test_a_run_that_proves_nothing_never_passes(run, script, verdict, problem):
    ran = run(script, timeout=1)

    assert ran.result == verdict
    assert problem in str(ran.problem)


def test_under_the_service_a_failure_for_want_of_privileges_is_explained(run, monkeypatch):
    script = "echo 'sudo: The no new privileges flag is set'; exit 1"
    assert "NoNewPrivileges" not in str(run(script).problem)

    monkeypatch.setenv("SKILLWARDEN_SERVICE", "1")

    assert "NoNewPrivileges" in str(run(script).problem)


PASSING = '<testsuite name="a"><testcase name="reads"/></testsuite>'


@pytest.mark.parametrize(
    ("inside", "outcomes"),
    [
        ('><testcase name="b" status="notrun"/><testcase status="disabled"/>', ["SKIP", "SKIP"]),
        ('><testcase name="b" status="run" result="suppressed"/>', ["SKIP"]),
        ('><testcase name="b" status="fail"/>', ["FAIL"]),
        ('><error message="no database"/>', ["FAIL"]),
        (' errors="1"><testcase name="b"/>', ["PASS", "FAIL"]),
        ("><testcase name='b'/><system-out><![CDATA[</testsuite>]]></system-out>", ["PASS"]),
    ],
)
def test_every_report_in_a_row_counts_and_only_what_ran_passes(run, tmp_path, inside, outcomes):
    second = f'<?xml version="1.0"?><testsuites><testsuite{inside}</testsuite></testsuites>'
    (tmp_path / "saved.txt").write_text(f"{PASSING}\n1 < 2 & so on\n{second}\ndone")

    assert [test.result for test in run("cat saved.txt").tests] == ["PASS", *outcomes]


def test_a_passing_report_hides_neither_a_broken_one_nor_a_written_failure(run, tmp_path):
    (tmp_path / "passing.txt").write_text(PASSING)
    (tmp_path / "failing.txt").write_text(JUNIT)

    assert run("cat passing.txt; head -c 90 failing.txt").result == "ERROR"
    assert run("cat passing.txt; cp failing.txt results.xml").result == "FAIL"
