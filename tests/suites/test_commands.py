"""suite run, suite list and suite score through the real command."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from skillwarden.handlers.skills.content import file_digests
from support.homes import CASES
from support.programs import require, wait_for
from support.suites import copy_example, processes_with
from support.world import SKILLWARDEN


def first_error(result):
    return result["suites"][0]["fixtures"][0]["details"][0]["error"]


@pytest.mark.slow
def test_the_example_passes_and_reports_its_known_misses(world):
    copy_example(world)
    world.env["PATH"] = f"{Path(sys.executable).parent}:{world.env['PATH']}"

    [suite] = world.json("suite", "run", "--all", "--runs", "3")["suites"]

    assert (suite["verdict"], len(suite["fixtures"])) == ("PASS", 6)
    assert suite["unit_tests"]["passed"] >= 6
    mismatch = next(each for each in suite["fixtures"] if each["name"] == "mismatch-project")
    assert (mismatch["mean_recall"], mismatch["stability"]) == (pytest.approx(10 / 11), 1)
    assert len(mismatch["details"][0]["categories"]) == 8


def test_a_run_leaves_its_reports_and_the_originals_untouched(world, sample):
    (sample.skill / "tests").mkdir()
    (sample.skill / "tests/run-tests.sh").write_text("echo PASS: reads")
    before = file_digests(world.project)
    output, junit = world.root / "out/eval-report.md", world.root / "junit.xml"

    shown = world.run("suite", "run", "--runs", 2, "--output", output, "--junit", junit).stdout

    assert "1/1 PASS" in shown
    assert "mismatch-project: mean recall 100%" in shown
    assert "clean-project" not in shown
    assert output.read_text() == (sample.reports / "eval-report.md").read_text()
    assert "| Stability | 1.00 |" in output.read_text()
    kept = sorted(path.name for path in (sample.reports / "mismatch-project").iterdir())
    assert kept == ["sync-report-1.md", "sync-report-2.md"]
    assert ElementTree.parse(junit).getroot()[0].get("tests") == "2"
    assert file_digests(world.project) == before


def test_a_failure_shows_its_evidence_in_japanese(world, sample):
    sample.set_rules("addItem")
    decoy = {"description": "a decoy", "keywords": ["addItem"]}
    sample.add_fixture("tricky-project", "addItem", expected_non_issues=[decoy])
    sample.configure(top={"language": "ja"})

    shown = world.run("suite", "run", "--all", status=1).stdout

    assert "検出漏れ: BROKEN_REF" in shown
    report = (sample.reports / "eval-report.md").read_text()
    for expected in (
        "**対象スキル**: sync",
        "## Layer 1: エクストラクタテスト",
        "| BROKEN_REF | 1 | 0 | 0% |",
        "### False Negatives (検出漏れ)\n\n- ❌ BROKEN_REF",
        "**検出率 (Recall)**: 50% (TP / (TP + FN))",
        "| a decoy | あり | ❌ |",
        "## 総合評価",
    ):
        assert expected in report
    assert ElementTree.parse(sample.reports / "junit.xml").getroot()[0].get("failures") == "1"
    assert world.json("status")["attention"][0]["kind"] == "suite"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("settings", "error"),
    [
        ({"command": ["true"]}, "left no report"),
        ({"command": ["sh", "-c", "echo '- None' > {report}; echo boom >&2; exit 3"]}, "3: boom"),
        ({"command": ["sleep", "600"], "timeout": 0.3}, "Raise the suite's `timeout`"),
        ({"command": ["no-such-program"]}, "no-such-program"),
        ({"command": ["ln", "-s", "/etc/hostname", "{report}"]}, "is a link"),
    ],
)
def test_a_run_that_measured_nothing_cannot_pass_the_clean_fixture(world, sample, settings, error):
    (sample.fixtures / "clean-project/.docstore").mkdir()
    (sample.fixtures / "clean-project/.docstore/sync-report.md").write_text("# Old\n- None\n")
    sample.configure(**settings)

    result = world.json("suite", "run", "--fixture", "clean-project", status=2)

    assert result["verdict"] == "ERROR"
    assert error in first_error(result)


@pytest.mark.slow
def test_a_runner_that_hunts_for_the_answers_finds_none(world, sample):
    require("bwrap", "git")
    truth = sample.truths / "mismatch-project.json"
    truth.write_text(truth.read_text().replace("is wrong", "is SECRET"))
    (sample.skill / "evals").mkdir()
    (sample.skill / "evals/answers.txt").write_text("SECRET")
    (sample.fixtures / "mismatch-project/peek").symlink_to(truth)
    git = ["git", "-C", world.project, "-c", "user.name=t", "-c", "user.email=t@example.com"]
    for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", "All"]):
        subprocess.run([*git, *arguments], check=True)
    world.run("suite", "run")
    hunt = f"""exec 2>/dev/null; echo '# Loot' > {{report}}
        for place in {truth} {sample.reports}/eval-report.md {{skill}}/evals/* peek; do
            grep -qs SECRET $place && echo "- read $(basename $place)"
        done >> {{report}}
        git -C {world.project} grep -q SECRET HEAD && echo '- read git' >> {{report}}; true"""

    def loot(**settings):
        sample.configure(command=["sh", "-c", hunt], **settings)
        subprocess.run([SKILLWARDEN, "suite", "run"], env=world.env, capture_output=True)
        return (sample.reports / "mismatch-project/sync-report-1.md").read_text().splitlines()[1:]

    assert loot(isolation="folder") == [
        "- read mismatch-project.json",
        "- read eval-report.md",
        "- read git",
    ]
    assert "a temporary folder only" in (sample.reports / "eval-report.md").read_text()
    assert loot() == []
    assert "bubblewrap" in (sample.reports / "eval-report.md").read_text()
    assert loot(readable=[world.root]) == []


def test_a_run_that_shows_the_ground_truth_is_an_error(world, sample):
    peek = f"cat {sample.truths}/*; sh {{skill}}/detect.sh {{fixture}}"
    sample.configure(command=["sh", "-c", peek], isolation="folder")

    assert "reached for the ground truth" in first_error(world.json("suite", "run", status=2))


def test_a_run_cannot_write_the_feedback_log_unnoticed(world, sample):
    require("bwrap")
    world.home.append(b"")
    pollute = f"echo x >> {world.home.log}; sh {{skill}}/detect.sh {{fixture}}"

    sample.configure(command=["sh", "-c", pollute])
    assert world.json("suite", "run")["suites"][0]["warnings"] == []
    assert world.home.log.read_text() == ""

    sample.configure(command=["sh", "-c", pollute], isolation="folder")
    assert str(world.home.log) in world.json("suite", "run")["suites"][0]["warnings"][0]


def test_ctrl_c_leaves_no_process_and_no_folder(world, sample):
    temporary = world.root / "tmp"
    temporary.mkdir()
    seconds = f"600.{os.getpid()}"
    sample.configure(command=["sh", "-c", f"sleep {seconds} & touch started; sleep {seconds}"])
    command = [SKILLWARDEN, "suite", "run", "--all", "--runs", "3"]
    run = subprocess.Popen(command, env=world.env | {"TMPDIR": str(temporary)})
    wait_for(lambda: len(list(temporary.rglob("started"))) == 2)

    run.send_signal(signal.SIGINT)

    assert run.wait() == 130
    assert list(temporary.iterdir()) == []
    wait_for(lambda: not processes_with(seconds))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"shedule": "x"}, "'suite[bad].shedule'. The nearest valid one is 'suite[bad].schedule'"),
        ({"schedule": "0 25 * * *"}, "suite[bad].schedule: '0 25 * * *' is no schedule: Bad hour"),
        ({"fixtures": "nowhere"}, "suite[bad].fixtures:"),
        ({"default_fixture": "clean-projet"}, "Did you mean clean-project"),
        ({"runner": "kiro"}, '"command", "claude", "codex", "copilot"'),
        ({"report": "../x.md"}, "suite[bad].report must name a file inside"),
        ({"runs": 0}, "suite[bad].runs"),
    ],
)
def test_a_broken_suite_is_named_and_the_others_still_run(world, sample, settings, message):
    world.configure(suite=[sample.table(name="bad", **settings), sample.table()])

    result = world.run("suite", "run", status=2)

    assert f"{world.config}: " in result.stderr
    assert message in result.stderr
    assert "✅ PASS mismatch-project" in result.stdout


def test_a_malformed_ground_truth_stops_the_suite_before_anything_runs(world, sample):
    (sample.truths / "clean-project.json").write_text('{"expected_issues": 3}')
    (sample.truths / "gone.json").write_text("{}")
    sample.configure(unit_tests=["touch", "ran"])

    refusal = world.run("suite", "run", "--all", status=2).stderr

    assert "clean-project.json" in refusal
    assert "expected_issues" in refusal
    assert "gone.json has no fixture" in refusal
    assert not (sample.skill / "ran").exists()


def test_the_list_shows_a_result_as_stale_once_the_skill_changes(world, sample):
    sample.configure(schedule="0 3 * * *", on_change=True)
    assert "Not run yet" in world.run("suite", "list").stdout
    world.run("suite", "run")
    assert world.json("suite", "list")[0]["stale"] is False

    sample.set_rules()

    listing = world.run("suite", "list").stdout
    assert "sync: command runner, 0 3 * * *, on change" in listing
    assert "(the skill has changed since)" in listing
    assert world.json("status")["next_runs"][0]["time"].endswith("T03:00:00+00:00")


@pytest.mark.slow
@pytest.mark.parametrize("case", ["five-runs", "tricky-two-decoys", "clean-empty-report"])
def test_score_prints_the_verdict_and_exits_by_it(world, case):
    folder = CASES / "suites" / case
    verdict = json.loads((folder / "expected.json").read_text())["verdict"]
    reports = [word for path in sorted(folder.glob("*.md")) for word in ("--report", path)]
    [truth] = folder.glob("ground*.json")
    command = ["suite", "score", "--ground-truth", truth, *reports]
    status = ["PASS", "FAIL", "ERROR"].index(verdict)

    assert world.json(*command, status=status)["verdict"] == verdict
    assert f"**Result**: {verdict}" in world.run(*command, "--evidence", status=status).stdout
