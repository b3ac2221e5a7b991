"""What failing scripts and corrections do to a skill's health, and the words that are shown."""

import os

import pytest

from skillwarden.handlers.usage.excerpts import corrected_exchanges, script_error
from support.conversations import Conversation
from support.evidence import evidence_of
from support.formats import FORMATS, Claude, Codex, play
from support.homes import write_skill
from support.transcripts import read

TOKEN = "ghp_" + "r8Kd2Lq9Zx4Vb7Nm1Tc6Wy3Hs5Jf0Pa8Ue2G"
OUTPUT = f"Traceback:\n  File 'run.py'\n\x1b[31mKeyError: harbour {TOKEN}\x1b[0m\nCleaning up\n"
SCRIPT = "sh /h/skills/pdf/scripts/run.sh"
WRONG = "You forgot the bookmarks."
every_format = pytest.mark.parametrize("kind", FORMATS)


def on_disk(talk, folder):
    file = folder / "session.jsonl"
    file.write_bytes(b"".join(talk.lines))
    return list(read(talk.agent, file)[0].uses.values())


def stored(world):
    files = (path for top in (world.state, world.reports) for path in top.rglob("*"))
    return b"".join(path.read_bytes() for path in files if path.is_file())


@pytest.fixture
def pdf(world):
    folder = write_skill(world.home.skills, "pdf")
    os.utime(folder / "SKILL.md", (5, 5))
    return folder


@pytest.fixture
def talk(world):
    return Conversation(world.home.path, world.project)


def health(world):
    with evidence_of(world) as evidence:
        return evidence.state(evidence.find("pdf")).health.value


@every_format
def test_the_error_line_is_read_from_the_transcript(kind, tmp_path):
    talk = play(kind, "ask Merge, load pdf")
    talk.run(SCRIPT, 1, OUTPUT)

    line = script_error(on_disk(talk, tmp_path))

    assert line.startswith("KeyError: harbour")
    assert TOKEN[8:] not in line
    talk.run(SCRIPT, 0)
    assert script_error(on_disk(talk, tmp_path)) is None


@every_format
@pytest.mark.parametrize(
    ("steps", "found"),
    [
        (f"load pdf, say, ask {WRONG}", [("corrected", True)]),
        (f"invoke pdf, say, ask {WRONG}", [("corrected", True)]),
        (f"load pdf, interrupt, ask {WRONG}", [("interrupted", True)]),
        ("load pdf, say, ask Now add the bookmarks.", [(None, False)]),
        (f"load pdf, say, ask Now sum these, say, ask {WRONG}", [(None, False)]),
        (f"say, ask {WRONG}, load pdf", [(None, False)]),
    ],
)
def test_only_the_next_prompt_corrects_a_use(kind, steps, found):
    uses = play(kind, f"ask Merge, {steps}").uses()

    assert [(use.trouble, use.corrected) for use in uses] == found


def test_a_command_of_the_cli_does_not_come_between():
    steps = f"ask Merge, load pdf, ask <command-name>/model</command-name>, ask {WRONG}"

    assert [use.corrected for use in play(Claude, steps).uses()] == [True]


def test_a_parent_agent_corrects_nothing():
    talk = play(Codex, f"ask Merge, load pdf, ask {WRONG}")
    talk.lines[0] = talk.lines[0].replace(b'"cwd"', b'"parent_thread_id":"p","cwd"')

    assert [use.corrected for use in talk.uses()] == [False]


@every_format
def test_a_corrected_exchange_is_read_again_and_masked(kind, tmp_path):
    uses = on_disk(play(kind, f"ask Merge {TOKEN}, load pdf, say, ask {WRONG}"), tmp_path)

    [exchange] = corrected_exchanges(uses)

    assert (exchange.request[:5], exchange.answer, exchange.correction) == ("Merge", "Done.", WRONG)
    assert TOKEN[8:] not in exchange.request
    (tmp_path / "session.jsonl").unlink()
    assert corrected_exchanges(uses) == []


@pytest.mark.parametrize(
    ("line", "is_masked"),
    [
        ("mysqldump -u root -p{} shop", True),
        ("sshpass -p {} ssh host", True),
        ("curl -s -u ann:{} host", True),
        ("login --password {}", True),
        ("mysql --port={}", False),
        ("mkdir -p {}", False),
        ("--password required for {}", False),
    ],
)
def test_a_password_in_a_failed_command_is_masked(world, commands, pdf, talk, line, is_masked):
    line = line.format("D8lg56Hl97")
    for _ in range(2):
        talk.use(pdf)
        talk.run_script(pdf, 1, f"Error: {line}")

    shown = commands.run("status")

    assert (line.replace("D8lg56Hl97", "*" * 8) if is_masked else line) in shown


def test_a_script_that_never_worked_needs_attention_and_its_words_are_not_kept(world, pdf, talk):
    talk.use(pdf)
    assert health(world) == "healthy"
    talk.run_script(pdf, 1, OUTPUT)
    assert health(world) == "unknown"
    talk.use(pdf, WRONG)
    talk.run_script(pdf, 1, OUTPUT)
    assert health(world) == "attention"

    for command in (["status"], ["usage"], ["refine", "pdf"]):
        shown = world.run(*command).stdout
        assert "KeyError: harbour" in shown
        assert "Nothing found" not in shown
    world.run("run", "--once")
    assert b"harbour" not in stored(world)


def test_repeated_corrections_are_a_thing_to_do_and_no_verdict(world, pdf, talk):
    def commands():
        with evidence_of(world) as evidence:
            return [each.command.partition(" --home")[0] for each in evidence.snapshot().todo]

    talk.use(pdf)
    talk.ask(WRONG)
    assert (health(world), commands()) == ("unknown", [])
    talk.use(pdf)
    talk.ask(WRONG)

    assert (health(world), commands()) == ("unknown", ["skillwarden improve pdf --body"])
    assert world.json("usage")[0]["trouble"]["corrected"] == 2
    assert b"bookmarks" not in stored(world)
    assert not world.home.log.exists()


def test_forgetting_without_a_daemon_reaches_the_reports(world, pdf):
    project = world.root / "secret-merger"
    project.mkdir()
    Conversation(world.home.path, project).use(pdf)
    world.run("report")
    world.run("refine", "pdf")
    assert b"secret-merger" in stored(world)

    world.run("usage", "--forget", "--yes")

    assert b"secret-merger" not in stored(world)
    assert b"| Uses |" not in stored(world)
    assert (world.reports / "index.html").exists()


@pytest.mark.parametrize("newer", ["s.jsonl", "s/subagents/agent-1.jsonl"])
def test_a_script_that_a_subagent_runs_counts_for_its_parents_use(world, newer):
    pdf, folder = (
        write_skill(world.user / ".claude/skills", "pdf"),
        world.user / ".claude/projects/p",
    )
    parent, subagent = play(Claude, "ask Merge"), play(Claude, "ask Run it")
    parent.user(f"Base directory for this skill: {pdf}\n", isMeta=True)
    subagent.run(f"sh {pdf}/scripts/run.sh", 1, "No such port")
    (folder / "s/subagents").mkdir(parents=True)
    for name, talk in (("s.jsonl", parent), ("s/subagents/agent-1.jsonl", subagent)):
        (folder / name).write_bytes(b"".join(talk.lines))
        os.utime(folder / name, (9, 9 + (name == newer)))

    [found] = world.json("usage")

    assert (found["trouble"]["script_failed"], found["script_error"]) == (1, "No such port")
