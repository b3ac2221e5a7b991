"""The command's contract, and the places that offer it."""

import json
import os
import pty
import shlex
import subprocess
from pathlib import Path

import pytest
import yaml

from support.homes import write_skill
from support.programs import wait_for
from support.trees import tree

COLON = "Merges PDFs. Use when: asked to merge"
TOO_LONG = "Merges PDFs. Use when asked. " * 40


def test_nothing_is_written_without_consent(world, commands):
    pdf = write_skill(world.home.skills, "pdf", COLON)
    before = tree(pdf)

    planned = json.loads(commands.run("fix", "--dry-run", "--json"))
    assert f'+description: "{COLON}"' in commands.run("fix", status=2, typed="y\n")
    commands.run("fix", status=2)

    entry = {"name": "pdf", "path": str(pdf), "code": "FM_INVALID_YAML"}
    fixed = [{**entry, "files": [str(pdf / "SKILL.md")]}]
    assert planned == {"change": None, "fixed": fixed, "left": []}
    assert tree(pdf) == before


def test_a_read_only_file_stops_the_whole_change(world, commands):
    write_skill(world.home.skills, "doc", COLON)
    (write_skill(world.home.skills, "pdf", COLON) / "SKILL.md").chmod(0o444)
    before = tree(world.home.skills)

    assert "read-only" in commands.run("fix", "--yes", status=2)
    assert tree(world.home.skills) == before


def test_only_what_is_named_is_fixed(world, commands):
    for name in ("pdf", "doc"):
        write_skill(world.home.skills, name, COLON)
    write_skill(world.user / "library", "loose", COLON)

    result = json.loads(commands.run("fix", "pdf", "library", "--yes", "--json"))

    assert [each["name"] for each in result["fixed"]] == ["loose", "pdf"]
    assert "nope" in commands.run("fix", "nope", status=2)


def test_it_says_that_an_installers_update_will_undo_the_fix(world, commands):
    write_skill(world.user / ".agents/skills", "pdf", COLON)
    lock = {"version": 3, "skills": {"pdf": {"source": "acme/skills", "skillFolderHash": "1"}}}
    (world.user / ".agents/.skill-lock.json").write_text(json.dumps(lock))
    world.home.skills.mkdir(parents=True, exist_ok=True)

    shown = commands.run("fix", "--dry-run")

    assert "installed from acme/skills, as ~/.agents/.skill-lock.json records" in shown
    assert shown.index("+description") < shown.index("installed from")


def test_undo_names_the_later_changes_that_stand_in_its_way(world, commands):
    for name in ("pdf", "doc", "odt"):
        write_skill(world.home.skills, name)
    first, *later = (commands.json("disable", n, "--yes")["change"] for n in ("pdf", "doc", "odt"))

    lines = commands.run("undo", first, "--yes", status=1).splitlines()[-2:]

    assert [line.split()[2] for line in lines] == later[::-1]
    for line in (*lines, f"skillwarden undo {first}"):
        commands.run(*shlex.split(line)[1:], "--yes")


@pytest.mark.parametrize("encoding", ["utf-16", "utf-32"])
def test_a_new_encoding_is_shown_in_words(world, commands, encoding):
    entry = write_skill(world.home.skills, "pdf") / "SKILL.md"
    entry.write_text(entry.read_text(), encoding)

    assert "SKILL.md\n    (The encoding becomes UTF-8.)\n\n" in commands.run("fix", "--dry-run")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (b"#!/bin/sh\recho a\r", b"#!/bin/sh\necho a\n"),
        (b"#!/bin/sh\recho a\n", b"#!/bin/sh\necho a\n"),
        (b"#!/bin/sh\rif true; then\r  id\rfi\r\n", b"#!/bin/sh\nif true; then\n  id\nfi\n"),
        (b"#!/bin/sh\r\nprintf 'a\rb'\r\n", b"#!/bin/sh\nprintf 'a\rb'\n"),
        (b"#!/bin/sh\nprintf 'a\rb'\n", b"#!/bin/sh\nprintf 'a\rb'\n"),
    ],
)
def test_only_a_line_end_becomes_lf(world, commands, before, after):
    pdf = write_skill(world.home.skills, "pdf")
    with (pdf / "SKILL.md").open("a") as entry:
        entry.write("\nRun `sh a.sh`.\n")
    (pdf / "a.sh").write_bytes(before)

    assert "@@" not in commands.run("fix", "--dry-run")
    assert commands.json("fix", "--yes")["left"] == []
    assert (pdf / "a.sh").read_bytes() == after


def test_an_ignored_code_is_not_fixed(world, commands):
    world.configure(checks={"ignore": ["FM_INVALID_YAML"]})
    write_skill(world.home.skills, "pdf", COLON)

    assert "nothing to fix" in commands.run("fix")


def test_check_and_status_offer_it_where_it_cures_something(world, commands):
    write_skill(world.home.skills, "pdf", COLON)
    write_skill(world.home.skills, "long", TOO_LONG)

    shown = commands.run("check", status=1)
    offers = {e["name"]: e["command"] for e in json.loads(commands.run("status", "--json"))["todo"]}

    assert shown.count("[fixable]") == 1
    assert shown.endswith("1 finding can be fixed: skillwarden fix\n")
    assert offers["pdf"] == "skillwarden fix pdf --home copilot"
    assert " fix " not in offers["long"]
    commands.run(*shlex.split(offers["pdf"])[1:], "--yes")
    assert "fixable" not in commands.run("check", status=1)


def test_the_hook_mends_the_skills_of_the_files_that_it_is_given(world):
    hooks = yaml.safe_load((Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text())
    [hook] = [each for each in hooks if each["id"] == "skillwarden-fix"]
    subprocess.run(["git", "init", "-q", world.project], check=True)
    changed, other = (write_skill(world.project / "skills", name, COLON) for name in ("a", "b"))
    personal = write_skill(world.home.skills, "build", COLON)
    (world.project / "build").touch()

    arguments = [*hook["entry"].split()[1:], *hook["args"], "build", "skills/a/SKILL.md"]
    world.run(*arguments, cwd=world.project)

    is_quoted = ['"' in (each / "SKILL.md").read_text() for each in (changed, other, personal)]
    assert is_quoted == [True, False, False]


@pytest.mark.slow
def test_a_popup_fixes_one_skill_and_then_offers_undo(world, screen):
    def popup(summary):
        return wait_for(lambda: [each for each in screen.shown() if each.summary == summary])[-1]

    entry = write_skill(world.home.skills, "pdf") / "SKILL.md"
    screen.start()
    world.start().wait_for_event("checked", skill="pdf")
    write_skill(world.home.skills, "pdf", COLON)
    broken = entry.read_text()
    assert "Fix" in popup("pdf: an agent cannot load it").actions.values()

    screen.press("Fix")
    assert list(popup("pdf: fixed").actions.values()) == ["Undo"]
    assert f'"{COLON}"' in entry.read_text()
    wait_for(lambda: "**broken**" not in world.report("pdf"))
    screen.press("Undo")

    popup("pdf: the fix is undone")
    assert entry.read_text() == broken


def test_at_a_terminal_it_asks_and_takes_the_answer(world):
    page = write_skill(world.home.skills, "pdf", COLON) / "SKILL.md"
    before = page.read_bytes()

    def answer(word):
        keyboard, terminal = pty.openpty()
        os.write(keyboard, word)
        run = subprocess.run([*world.command, "fix"], env=world.env, cwd=world.user, stdin=terminal)
        os.close(keyboard)
        os.close(terminal)
        return run.returncode, page.read_bytes() != before

    assert answer(b"n\n") == (1, False)
    assert answer(b"y\n") == (0, True)
