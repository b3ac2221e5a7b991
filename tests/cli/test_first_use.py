"""What a newcomer types first, on a library of some size."""

import shlex
import shutil
import sys

import pytest
import structlog

from skillwarden.daemon.loop.logs import configure_logging
from support.conversations import Conversation
from support.homes import write_skill

pytestmark = pytest.mark.slow


@pytest.fixture
def pdf(world):
    return write_skill(world.home.skills, "pdf", "Merges PDF files. Use when asked to merge them.")


@pytest.mark.parametrize(
    "command", ["usage", "evaluate", "check", "trigger --heuristic --query merge"]
)
def test_a_skill_can_be_named_without_the_flag(world, pdf, command):
    write_skill(world.home.skills, "docx")

    shown = world.run(*command.split(), "pdf", "--json").stdout

    assert '"pdf"' in shown
    assert "skills/docx" not in shown


def test_two_different_names_are_refused(world, pdf):
    assert "Name one skill" in world.run("usage", "pdf", "--skill", "docx", status=2).stderr


def test_status_counts_the_skills_outside_the_homes(world, pdf):
    write_skill(world.user / ".agents/skills", "docx")
    world.run("run", "--once")

    assert "~/.agents/skills: 1 skill" in world.run("status").stdout


def test_a_dead_link_is_said_not_to_load_and_its_command_checks_it_alone(world, pdf):
    (world.home.skills / "dead").symlink_to(world.root / "nowhere")
    world.run("run", "--once")

    [concern] = world.json("status")["attention"]

    assert concern["title"] == "dead: an agent cannot load it"
    assert ".:1" not in concern["reason"]
    checked = world.run(*shlex.split(concern["command"])[1:], "--json", status=1).stdout
    assert "LOAD_MISPLACED" in checked
    assert "skills/pdf" not in checked


def test_a_terminal_is_spared_the_routine_lines_of_the_log(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    configure_logging()
    for name, routine in (("sound", True), ("faulty", False)):
        structlog.get_logger().info("checked", skill=name, routine=routine)
    structlog.reset_defaults()

    [line] = capsys.readouterr().err.splitlines()
    assert "faulty" in line


def test_the_fix_for_a_skill_that_does_not_load_stands_alone(world):
    write_skill(world.user / ".claude/skills/office", "pdf")

    assert world.run("list", "pdf").stdout.count("Fix:") == 1


def test_a_skill_with_an_error_leads_to_check_and_is_not_to_be_copied(world, pdf):
    write_skill(world.user / ".claude/skills", "bad", "[a: b")

    shown = world.run("list", "bad").stdout

    assert "skillwarden check" in shown
    assert "copy it" not in shown


def test_a_table_has_no_column_for_an_agent_that_reads_none_of_it(world, pdf):
    write_skill(world.user / ".claude/skills", "docx")
    write_skill(world.project / ".github/skills", "ship")

    shown = world.run("list", cwd=world.project).stdout

    personal, project = (line for line in shown.splitlines() if line.endswith("Tokens"))
    assert ("Claude" in personal, "Claude" in project) == (True, False)


def test_many_unused_skills_are_counted_instead_of_listed(world, pdf):
    for number in range(11):
        write_skill(world.home.skills, f"idle-{number}")
    Conversation(world.home.path, world.project).use(pdf)

    shown = world.run("usage").stdout

    assert "pdf" in shown
    assert "idle-" not in shown
    assert "11 skills" in shown
    assert len(world.json("usage")) == 12
    assert "for 1 day." in world.run("list", "--unused", "--days", "1").stdout


def test_a_brief_does_not_send_the_skill_to_other_agents(world, pdf):
    write_skill(world.user / ".claude/skills", "docx")
    assert "LOAD_UNREAD" in world.run("check", "pdf", "--json").stdout
    world.run("run", "--once")

    assert "LOAD_UNREAD" not in world.run("refine", "pdf").stdout
    assert "LOAD_UNREAD" not in world.run("history", "pdf").stdout


def test_a_deleted_skill_is_led_back_from_list_to_restore(world, pdf):
    world.run("run", "--once")
    assert "No earlier version" in world.run("restore", "pdf", status=2).stderr
    shutil.rmtree(pdf)

    assert "skillwarden history pdf" in world.run("list", "pdf", status=2).stderr
    suggested = world.run("restore", "pdf", status=2).stderr.splitlines()[1]
    world.run(*suggested.partition("skillwarden ")[2].split(), "--yes")

    assert (pdf / "SKILL.md").exists()


def test_a_verdict_that_calls_for_a_decision_names_the_next_command(world, pdf):
    world.home.register("trial")
    world.home.record("trial")

    assert "skillwarden review" in world.run("record", "trial", "--verdict", "ok").stderr
