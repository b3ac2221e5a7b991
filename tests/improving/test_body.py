import json
import sys

import pytest

from skillwarden.handlers.improving.body_edit import Replacement, with_edits
from skillwarden.handlers.judge.questions import UnusableAnswerError
from support.agents import connect_world
from support.conversations import Conversation
from support.homes import write_skill
from support.judges import JudgeProgram
from support.model_api import say
from support.suites import SampleSuite

HEAD = "---\nname: notes\ndescription: Writes notes. Use when asked for a note.\n---\n"
OLD = f"{HEAD}Write a title.\nBe brief.\n"
EDIT = {"old": "Write a title.", "new": "Write a title and a date."}
NEW = OLD.replace(*EDIT.values())
# The stand-in replies with the skill's text, and an assertion is a word that the reply must hold.
JUDGE = """
def inside(element):
    return json.loads(prompt.rpartition(f"<{element}>")[2].partition(f"</{element}>")[0])
wanted = schema["properties"]
if "reply" in wanted:
    answer = {"reply": inside("skill")["SKILL.md"]}
elif "grades" in wanted:
    answer = {"grades": [
        {"number": e["number"], "evidence": "-", "passed": e["text"] in inside("reply")}
        for e in inside("assertions")
    ]}
else:
    answer = {key: answer[key] for key in wanted}
print(json.dumps(answer))
"""


@pytest.fixture
def page(world):
    page = write_skill(world.home.skills, "notes") / "SKILL.md"
    page.write_text(OLD)
    world.home.register("notes", "local")
    world.home.record("notes", "needs-improvement", "It left out the date.")
    return page


@pytest.fixture
def judge(world):
    def configure(edit=EDIT, cases=5, reverses="", complaint=1, **settings):
        drafted = [{"prompt": f"Note {n}", "assertions": ["date"]} for n in range(cases)]
        lesson = {"rule": "Date it.", "complaints": [complaint], "reverses": reverses}
        answer = {
            "lessons": [lesson | {"cases": drafted}],
            "guards": [{"prompt": "Another note", "assertions": ["title"]}],
            "set_aside": [],
            "edits": [edit],
        }
        program = JudgeProgram(world.root, f"answer = {answer!r}\n{JUDGE}")
        world.configure(judge={"command": program.command}, **settings)
        return program

    return configure


def improve(world, *more):
    return world.json("improve", "notes", "--body", "--yes", *more)


def write_evals(page, *assertions):
    path = page.parent / "evals/evals.json"
    path.parent.mkdir()
    path.write_text(json.dumps({"evals": [{"id": 7, "prompt": "Own", "assertions": assertions}]}))
    return path


def test_a_proven_edit_saves_its_cases_and_closes_the_problem_in_one_change(world, page, judge):
    evals, program = write_evals(page, "brief"), judge()
    before = evals.read_text()

    result = improve(world, "--apply")

    assert (result["proven"], result["before"], result["after"]) == (True, 0, 1)
    assert (result["chance"], result["tokens"], result["others"]["after"]) == (1 / 32, 3, 2)
    assert "+Write a title and a date." in result["diff"]
    assert "Note 0" not in program.questions[1]["prompt"]
    assert page.read_text() == NEW
    assert [each["id"] for each in json.loads(evals.read_text())["evals"]] == [*range(7, 14)]
    assert world.home.entry("notes")["feedback_history"][0]["refined"]
    world.run("undo", "--yes")
    assert (page.read_text(), evals.read_text()) == (OLD, before)
    assert not world.home.entry("notes")["feedback_history"][0].get("refined")


@pytest.mark.parametrize(
    ("answers", "own", "reason"),
    [
        ({"cases": 4}, "brief", "can be chance"),
        ({"reverses": "Be brief."}, "brief", "only you can tell"),
        ({"edit": {"old": "Be brief.", "new": "Add a date."}}, "brief", "1 case that passes"),
        ({}, {"type": "file_exists", "path": "note.md"}, "cannot be checked"),
        ({"edit": {"old": "", "new": "Be kind."}}, "brief", "gains no more"),
        ({"edit": {"old": "", "new": "The date: https://dates.io"}}, "brief", "dates.io"),
        ({"edit": {"old": "", "new": "Today is !`date`"}}, "brief", "runs at load"),
        ({"edit": {"old": "", "new": "See [the date](references/a.md)."}}, "brief", "the check"),
    ],
)
def test_yes_alone_writes_nothing_unproven(commands, page, judge, answers, own, reason):
    write_evals(page, own)
    judge(**answers)

    shown = commands.run("improve", "notes", "--body", "--apply", "--yes", "--json")

    result = json.loads(shown[shown.index('{\n  "name"') :])

    assert (result["proven"], result["diff"], result["change"]) == (False, None, None)
    assert reason in result["reason"]
    assert page.read_text() == OLD


def test_a_configured_suite_runs_both_versions_with_its_own_runner(world, page, judge):
    evals = write_evals(page, {"type": "contains", "value": "brief"})
    command = [sys.executable, "-c", "print(open('{skill}/SKILL.md').read())"]
    suite = {"name": "own", "skill": page.parent, "evals": evals, "isolation": "folder"}
    program = judge(
        {"old": "Be brief.", "new": "Add a date."}, suite=[suite | {"command": command}]
    )

    result = improve(world, "--apply", "--allow-unproven")

    assert (result["proven"], result["lost"]) == (False, ["own: 7"])
    assert "Add a date." in page.read_text()
    assert not any("reply" in each["schema"]["properties"] for each in program.questions)


def test_a_fixture_that_the_edit_breaks_is_a_loss(world, page, judge):
    sample = SampleSuite(world)
    script = "grep -q brief $0/SKILL.md || : > $0/rules.txt; sh $0/detect.sh $1"
    for name in ("detect.sh", "rules.txt"):
        (sample.skill / name).rename(page.with_name(name))
    suite = sample.table(
        skill=page.parent,
        fixtures=sample.fixtures,
        command=["sh", "-c", script, "{skill}", "{fixture}"],
        isolation="folder",
    )
    judge({"old": "Be brief.", "new": "Add a date."}, suite=[suite])

    result = improve(world)

    assert (result["proven"], result["lost"]) == (False, ["sync: mismatch-project"])
    assert not sample.reports.exists()


@pytest.mark.slow
@pytest.mark.timeout(300)
def test_a_real_agent_is_given_each_version(world, page, judge, api):
    judge(cases=1)
    config = world.config.read_text()
    connect_world(world, "claude", api)
    world.config.write_text(config)
    api.script(lambda request: say("title, date" if EDIT["new"] in request.text else "title"))

    result = improve(world, "--agent", "claude")

    assert (result["before"], result["after"], result["lost"]) == (0, 1, [])


def test_a_correction_is_sent_only_once_accepted_and_nothing_from_it_is_kept(world, page, judge):
    talk, program = Conversation(world.home.path, world.project), judge(complaint=2)
    talk.use(page.parent)
    talk.ask("You forgot the harbour date.")

    world.run("improve", "notes", "--body", "--yes", status=2)
    assert "harbour" not in json.dumps(program.questions)

    shown = world.run("improve", "notes", "--body", typed="y\ny\ny\n")

    assert "correction: You forgot the harbour date." in shown.stderr
    assert "up to 12 runs" in shown.stderr
    assert "better instructions are proven" in shown.stdout
    assert "harbour" in json.dumps(program.questions)
    kept = b"".join(path.read_bytes() for path in world.state.rglob("*") if path.is_file())
    assert b"Note 0" not in kept
    assert b"harbour" not in kept
    assert page.read_text() == OLD


def test_nonsense_and_a_lack_of_evidence_are_errors(world, page, judge):
    judge({"old": "name: notes", "new": "allowed-tools: Bash"})
    arguments = ("improve", "notes", "--body", "--apply", "--yes")

    assert "exactly once" in world.run(*arguments, status=2).stderr
    world.home.mark_refined("notes")
    assert "nothing to learn from" in world.run(*arguments, status=2).stderr
    assert page.read_text() == OLD


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_an_edit_keeps_every_other_byte(ending):
    def encoded(text):
        return ("\ufeff" + text).replace("\n", ending).encode()

    edits = [Replacement("title.\nBe", "note.\nStay"), Replacement("", "End.")]

    assert with_edits(encoded(OLD), edits) == encoded(f"{HEAD}Write a note.\nStay brief.\nEnd.\n")
    for old in ("---", "e", "absent"):
        with pytest.raises(UnusableAnswerError):
            with_edits(encoded(OLD), [Replacement(old, "")])
