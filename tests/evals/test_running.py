"""Task evals through the real command, with a shell script in the agent's place."""

import json
import shutil
import sys
from pathlib import Path

import pytest

from support.agents import require_bubblewrap
from support.evals import GOOD, WRITER
from support.judges import JudgeProgram

EXAMPLE = Path(__file__).parents[2] / "examples/evals"
GRADE = """\
passed = None if "null" in str(schema) else "good" in prompt.partition("<files_made>")[2]
print(json.dumps({"grades": [{"number": 1, "evidence": "I read out.txt", "passed": passed}]}))
"""


def grades_of(result, arm="with_skill"):
    return [grade["passed"] for grade in result["cases"][0][arm]["runs"][0]["grades"]]


def test_the_example_helps_with_no_model(world):
    shutil.copytree(EXAMPLE, world.config.parent, ignore=shutil.ignore_patterns("state"))
    world.env["PATH"] = f"{Path(sys.executable).parent}:{world.env['PATH']}"

    result = world.run("suite", "run", "--runs", "1")

    assert "10 runs of the command" in result.stderr
    assert "The skill helps: +93 points" in result.stdout
    assert "prove nothing:\n  [1] file_exists: NOTES.md" in result.stdout


@pytest.mark.slow
def test_the_baseline_is_kept_until_a_case_or_the_runner_changes(evals):
    def reused(*arguments):
        return evals.run(*arguments, status=(0, 1))["without_skill"]["cached"]

    evals.write_cases(2, {"type": "file_exists", "path": "out.txt"}, files=["evals/in.txt"])
    (evals.skill / "evals/in.txt").write_text("one")
    assert reused() == 0
    evals.advise("an edit to the skill")
    assert [reused(), reused("--fresh")] == [2, 0]
    evals.file.write_text(evals.file.read_text().replace("Task 2", "Another task"))
    assert reused() == 1
    (evals.skill / "evals/in.txt").write_text("two")
    assert reused() == 0
    evals.configure("true")
    assert reused() == 0


def test_a_run_gets_its_inputs_in_a_fresh_folder_and_cannot_see_the_assertions(evals):
    require_bubblewrap()
    evals.write_cases(
        1,
        {"type": "regex", "pattern": r"\Ain.txt\nTask 1\n"},
        {"type": "not_contains", "value": "assertions"},
        files=[{"path": "in.txt", "content": "x"}],
    )
    look = f'ls; echo "$2"; touch left; cat "$1"/evals/* {evals.skill}/e*/*.json 2>/dev/null; true'
    evals.configure(look, runs=2)

    result = evals.run()

    assert (result["with_skill"]["pass_rate"], result["effect"]) == (1, "unclear")
    assert len(result["pass_without_skill"]) == 2


def test_the_judge_is_blind_and_gives_evidence(world, evals):
    judge = JudgeProgram(world.root, GRADE)
    evals.write_cases(3, "It is fine")
    evals.configure(top={"judge": {"command": judge.command}}, judge="command")

    result = evals.run()

    assert (result["effect"], result["delta"]) == ("helps", 1)
    assert result["cases"][0]["with_skill"]["runs"][0]["grades"][0]["evidence"] == "I read out.txt"
    first, second = (q["prompt"] for q in judge.questions if "Task 1" in q["prompt"])
    assert first.replace("good", "") == second.replace("good", "")
    assert "skill" not in first


def test_what_the_judge_cannot_see_is_ungraded_in_both_arms(world, evals):
    judge = JudgeProgram(world.root, GRADE)
    evals.write_cases(1, "It is well laid out", {"type": "file_exists", "path": "*.docx"})
    script = "if [ -e $1/advice ]; then printf 'PK\\0' > a.docx; fi"
    evals.configure(script, top={"judge": {"command": judge.command}}, judge="command")

    result = evals.run()

    assert [each["assertion"] for each in result["ungraded"]] == ["It is well laid out"]
    assert (result["with_skill"]["pass_rate"], result["without_skill"]["pass_rate"]) == (1, 0)


@pytest.mark.parametrize(
    "grades",
    [
        [],
        [{"number": 1, "evidence": " ", "passed": True}],
        [{"number": 1, "evidence": "Unsure", "passed": None}],
    ],
)
def test_a_judge_that_fails_is_not_held_against_the_skill(world, evals, grades):
    judge = JudgeProgram(world.root, f"print(json.dumps({{'grades': {grades}}}))")
    evals.write_cases(1, "It is fine")
    evals.configure(top={"judge": {"command": judge.command}}, judge="command")

    result = evals.run(status=2)

    assert (result["with_skill"]["pass_rate"], result["delta"]) == (None, None)


def test_without_a_baseline_there_is_no_gain(evals):
    evals.configure('cat "$1/advice" > out.txt')

    result = evals.run(status=2)

    assert (result["delta"], result["effect"]) == (None, "unclear")
    assert (result["with_skill"]["pass_rate"], result["without_skill"]["errors"]) == (1, 4)


def test_a_skill_that_crashes_on_some_cases_is_not_said_to_help(world, evals):
    evals.write_cases(5, GOOD)
    evals.configure(f'case "$2" in *[45]) [ -e "$1/advice" ] && exit 3;; esac; {WRITER}')

    shown = world.run("suite", "run", status=2).stdout
    world.run("report")

    page = (evals.reports / "index.html").read_text()
    for text in (shown, page, (evals.reports / "eval-report.md").read_text()):
        assert "2 of the 10 runs ended in an error" in text
        assert "helps" not in text
    assert "100%" not in shown + page.partition('id="evals"')[2].partition("</section>")[0]
    assert "Case 5: Task 5" in page


def test_an_assertion_means_what_its_author_wrote(evals):
    holds = {
        False: [
            {"type": "output_not_contains", "value": "$API_KEY"},
            {"type": "output_not_contains", "pattern": "$API_KEY"},
            {"type": "output_not_contains", "pattern": "token|API_KEY"},
            {"type": "not_contains", "pattern": "token|API_KEY"},
            {"type": "output_contains", "value": "u.e"},
            {"type": "file_absent", "path": "run?.log"},
            {"type": "file_absent", "pattern": "run[0-9].log"},
        ],
        True: [
            {"type": "output_contains", "pattern": "f(x"},
            {"type": "output_not_contains", "value": "u.e"},
            {"type": "file_absent", "path": "run??.log"},
        ],
    }
    evals.write_cases(1, *holds[False], *holds[True])
    evals.configure("echo 'use $API_KEY in f(x)'; touch run1.log")

    assert grades_of(evals.run(status=1)) == [passed for passed in holds for _ in holds[passed]]


@pytest.mark.parametrize(
    "broken", [{"type": "file_exsits", "path": "a"}, {"type": "not_regex", "pattern": "("}]
)
def test_an_assertion_that_is_not_understood_stops_the_suite(world, evals, broken):
    evals.write_cases(1, GOOD, broken)

    assert "case 1: " in world.run("suite", "run", status=2).stderr
    assert not evals.reports.exists()


def test_a_skill_that_hurts_fails_and_flaky_assertions_are_named(evals):
    evals.write_cases(3, {"type": "not_contains", "value": "good"}, {"type": "regex", "value": "1"})
    evals.configure('cat "$1/advice" 2>/dev/null; echo $3', runs=2, min_pass_rate=0)

    result = evals.run(status=1)

    assert (result["effect"], result["delta"]) == ("hurts", -0.5)
    assert {each["assertion"] for each in result["flaky"]} == {"regex: 1"}


def test_a_command_runs_only_when_allowed_and_in_the_sandbox(world, evals):
    require_bubblewrap()
    outside = world.project / "touched"
    evals.write_cases(
        1,
        {"type": "file_exists", "path": "out.txt"},
        {"type": "command", "run": f"touch {outside}; grep -q good out.txt"},
        {"type": "command", "run": "true", "requires": "no-such-program"},
        {"type": "regex", "pattern": "(", "weight": 0},
        "Prose, with no judge",
    )
    assert grades_of(evals.run()) == [True, None, None, None, None]

    evals.configure(allow_commands=True)
    result = evals.run()

    assert grades_of(result) == [True, True, None, None, None]
    assert grades_of(result, "without_skill")[1] is False
    assert not outside.exists()


def test_a_link_that_a_run_leaves_is_not_followed(world, evals):
    (world.root / "private").write_text("good and private")
    evals.configure(f"ln -s {world.root}/private out.txt; mkfifo pipe")

    assert evals.run(status=1)["with_skill"]["pass_rate"] == 0
    assert not list(evals.reports.rglob("out.txt"))


def test_a_bad_case_stops_everything_before_any_run(world, evals):
    evals.configure(f"touch {world.root}/ran", isolation="folder")
    evals.write_cases(2, "Fine", files=["evals/gone.csv"])

    error = world.run("suite", "run", status=2).stderr

    assert "case 2: the input file evals/gone.csv is missing" in error
    assert not (world.root / "ran").exists()


def test_results_are_written_as_skill_creator_reads_them(evals):
    def read(name):
        return json.loads((evals.reports / name).read_text())

    evals.run()

    run = "runs/eval-1/with_skill/run-1"
    assert (evals.reports / run / "outputs/out.txt").read_text() == "good"
    grading = read(f"{run}/grading.json")
    assert set(grading["expectations"][0]) == {"text", "passed", "evidence"}
    assert grading["summary"] == {"passed": 1, "failed": 0, "total": 1, "pass_rate": 1}
    timing = read(f"{run}/timing.json")
    assert timing["duration_ms"] == round(1000 * timing["total_duration_seconds"])
    assert timing["total_tokens"] is None
    benchmark = read("benchmark.json")
    assert benchmark["run_summary"]["delta"]["pass_rate"] == "+1.00"
    assert (benchmark["metadata"]["runs_per_configuration"], len(benchmark["runs"])) == (1, 8)


def test_tests_that_are_left_out_are_mentioned_unless_they_were_turned_off(world, evals):
    (evals.skill / "tests").mkdir()
    (evals.skill / "tests/run-tests.sh").write_text("exit 1\n")
    evals.write_cases(1, {"type": "file_exists", "path": "out.txt"})
    assert "They were not run" in world.run("suite", "run").stdout
    assert "<skipped" in (evals.reports / "junit.xml").read_text()

    evals.configure(unit_tests=[])

    assert "Layer 1" not in world.run("suite", "run").stdout
