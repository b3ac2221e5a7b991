"""A change under bad conditions, and the `undo` command."""

import errno
import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from skillwarden.handlers.base.errors import WardenError
from skillwarden.handlers.changes import journal as journal_module
from skillwarden.handlers.changes.change import Change
from skillwarden.handlers.changes.journal import Journal
from skillwarden.handlers.reports.change_text import render_change
from support.homes import write_skill
from support.programs import require
from support.trees import tree

TOKEN = b"ghp_" + b"x7Kq9Lm2Zp4Rt8Vw1Yb5Nc3Hd6Fj0GsUeAoI"


@pytest.fixture
def journal(world):
    return Journal(world.state / "changes")


@pytest.fixture
def files(world):
    for name in ("a", "b"):
        (world.project / name).write_text(f"old {name}\n")
    return world.project


def rewriting(folder, *names, data=b"new\n"):
    change = Change("test")
    for name in names:
        change.write(folder / name, data)
    return change


def test_a_linked_file_is_written_where_it_lies(files, journal):
    (files / "settings").symlink_to("a")

    journal.apply(rewriting(files, "settings"))

    assert ((files / "settings").readlink(), (files / "a").read_text()) == (Path("a"), "new\n")


def link_elsewhere(files):
    (files / "link").unlink()
    (files / "link").symlink_to("a")


def add_to_folder(files):
    (files / "folder/mine").write_text("mine")


@pytest.mark.parametrize(
    "meanwhile",
    [
        lambda files: (files / "b").write_text("mine"),
        lambda files: (files / "b").chmod(0o600),
        lambda files: (files / "new").write_text("mine"),
        link_elsewhere,
        add_to_folder,
    ],
)
def test_nothing_is_written_over_what_changed_since_the_plan(files, journal, meanwhile):
    (files / "link").symlink_to("b")
    (files / "folder").mkdir()
    change = rewriting(files, "a", "link", "new")
    change.remove(files / "folder")
    meanwhile(files)
    before = tree(files)

    with pytest.raises(WardenError, match="changed in the meantime"):
        journal.apply(change)

    assert (tree(files), list(journal.receipts())) == (before, [])


def test_a_read_only_file_stops_the_whole_change(files, journal):
    (files / "b").chmod(0o444)
    before = tree(files)

    with pytest.raises(WardenError, match="/b is read-only"):
        journal.apply(rewriting(files, "a", "b"))

    assert tree(files) == before


@pytest.mark.parametrize("call", ["fsync", "replace", "mkdir"])
def test_a_failure_at_any_write_changes_nothing(files, journal, monkeypatch, call):
    journal.require_writable()
    before, real, failures = tree(files), getattr(os, call), 0
    while True:
        countdown = iter(range(failures, -1000, -1))

        def failing(*arguments, countdown=countdown, **options):
            if next(countdown) == 0:
                raise OSError(errno.ENOSPC, "No space left on device")
            return real(*arguments, **options)

        monkeypatch.setattr(os, call, failing)
        with suppress(WardenError):
            if journal.apply(rewriting(files, "a", "b", "deep/er/c")):
                break
        assert (tree(files), list(journal.receipts())) == (before, [])
        failures += 1
    assert failures


def test_a_second_command_waits_and_then_gives_up(files, journal, monkeypatch):
    monkeypatch.setattr(journal_module, "LOCK_SECONDS", 0)

    with journal._locked(), pytest.raises(WardenError, match="Another skillwarden command"):
        journal.apply(rewriting(files, "a"))

    assert (files / "a").read_text() == "old a\n"


def test_a_rename_may_change_only_case_where_that_is_ignored(files, journal, monkeypatch):
    (files / "skill.md").write_text("page")
    before, real = tree(files), os.lstat

    def ignoring_case(path, **options):
        path = Path(path)
        names = {name.lower(): name for name in os.listdir(files)} if path.parent == files else {}
        return real(path.parent / names.get(path.name.lower(), path.name), **options)

    with monkeypatch.context() as patch:
        patch.setattr(os, "lstat", ignoring_case)
        patch.setattr(Path, "lstat", ignoring_case)
        with pytest.raises(WardenError, match="changed in the meantime"):
            journal.apply(rewriting(files, "SKILL.md"))
        change = Change("test")
        change.move(files / "skill.md", files / "SKILL.md")
        journal.apply(change)
        assert sorted(os.listdir(files)) == ["SKILL.md", "a", "b"]
        journal.undo(receipt := journal.find(), receipt.reversal())

    assert tree(files) == before


def test_nothing_that_is_deleted_crosses_a_mount(files):
    require("bwrap")
    (files / "tree/mount").mkdir(parents=True)
    team = write_skill(files, "team")
    script = """
import sys, pathlib
from skillwarden.handlers.platform.removal import remove_tree
from skillwarden.handlers.changes.change import Change
remove_tree(pathlib.Path(sys.argv[1]))
Change("test").remove(pathlib.Path(sys.argv[1]))
"""
    mount = ["bwrap", "--dev-bind", "/", "/", "--bind", team, files / "tree/mount"]

    run = subprocess.run(
        [*mount, sys.executable, "-c", script, files / "tree"], capture_output=True
    )

    assert b"Something is mounted" in run.stderr
    assert (team / "SKILL.md").exists()


@pytest.mark.parametrize("new", [b"key: " + TOKEN + b"\nmore\n", b"clean\n", None])
def test_a_secret_is_neither_shown_nor_journalled_in_clear(world, files, journal, commands, new):
    (files / "a").write_bytes(b"key: " + TOKEN + b"\n")
    before, change = tree(files), Change("test")
    change.write(files / "a", new) if new else change.remove(files / "a")

    journal.apply(change)
    stored = repr(tree(journal.folder))
    shown = render_change(change) + commands.run("undo", "--yes")

    assert TOKEN[8:20].decode() not in stored + shown + repr(tree(journal.folder))
    assert tree(files) == before
    assert not any(path.stat().st_mode & 0o077 for path in world.state.rglob("*"))


def test_a_long_diff_is_cut_and_stays_text(files):
    change = rewriting(files, "a", data=b"\x1b]0;title\x07\n" * 500)
    change.move(files / "b", files / "c")

    shown = render_change(change).splitlines()

    assert (len(shown), shown[-2].strip()) == (43, "… 462 more lines")
    assert shown[-1] == f"  rename  {files}/b to {files}/c"
    assert len(render_change(change, whole=True).splitlines()) == 504


def test_the_journal_is_bounded(files, journal, monkeypatch):
    monkeypatch.setattr(journal_module, "MOST_CHANGES", 3)
    ids = [journal.apply(rewriting(files, "a", data=b"%d" % number)) for number in range(5)]
    assert [each.id for each in journal.receipts()] == ids[:1:-1]

    monkeypatch.setattr(journal_module, "JOURNAL_SIZE_LIMIT", 1)
    latest = journal.apply(rewriting(files, "a"))
    assert [each.id for each in journal.receipts()] == [latest]


def test_undo_goes_back_one_change_at_a_time(files, journal, commands):
    before = tree(files)
    first, second = (journal.apply(rewriting(files, "a", data=data)) for data in (b"1", b"2"))

    assert f"{files}/a" in commands.run("undo", first, "--yes", status=1)
    assert "--yes" in commands.run("undo", status=2)
    commands.run("undo", typed="y\n", status=2)
    assert json.loads(commands.run("undo", "--yes", "--json"))["change"] == second
    listed = json.loads(commands.run("undo", "--list", "--json"))
    assert [(each["change"], each["undone"]) for each in listed] == [(second, True), (first, False)]
    assert listed[0].keys() == {"change", "time", "command", "files", "undone"}
    assert (listed[0]["command"], listed[0]["files"]) == ("test", [f"{files}/a"])
    commands.run("undo", "--yes")

    assert tree(files) == before
    assert "already undone" in commands.run("undo", second, "--yes", status=1)
    assert "no change" in commands.run("undo", "--yes", status=1)
    assert "undo --list" in commands.run("undo", "nonsense", "--yes", status=2)


def test_undo_keeps_a_folder_that_has_gained_a_file(files, journal, commands):
    journal.apply(rewriting(files, "made/one/a", "made/two/a"))
    (files / "made/one/mine").write_text("mine")

    commands.run("undo", "--yes")

    assert sorted(tree(files / "made")) == ["one", "one/mine"]


def test_undo_does_not_reach_through_a_link_made_since(world, files, journal, commands):
    journal.apply(rewriting(files, "a"))
    files.rename(team := world.root / "team")
    files.symlink_to(team)

    commands.run("undo", "--yes", status=1)

    assert (team / "a").read_text() == "new\n"


def test_a_damaged_receipt_is_named(files, journal, commands):
    journal.apply(rewriting(files, "a"))
    [receipt] = journal.folder.glob("*.change")
    receipt.write_bytes(receipt.read_bytes()[:-3])

    assert f"{receipt} is damaged" in commands.run("undo", "--yes", status=2)


@pytest.mark.parametrize("command", [["suite", "new", "pdf"], ["restore", "pdf", "0"]])
def test_without_a_writable_state_folder_it_says_what_to_do(world, command):
    require("bwrap")
    folder = write_skill(world.home.skills, "pdf")
    world.state.mkdir(parents=True)
    before = tree(folder)
    sandbox = ["bwrap", "--dev-bind", "/", "/", "--ro-bind", world.state, world.state]

    said = world.run(*command, "--yes", status=2, under=sandbox).stderr

    assert f"state folder {world.state} cannot be written" in said
    assert "outside the sandbox" in said
    assert tree(folder) == before


def test_a_change_may_make_a_folder_that_the_journal_needs_too(tmp_path):
    file, change = tmp_path / "fresh/.local/share/note", Change("test")
    journal = Journal(tmp_path / "fresh/.local/state/journal")
    change.write(file, b"Hello")

    receipt = journal.find(journal.apply(change))

    assert file.read_bytes() == b"Hello"
    journal.undo(receipt, receipt.reversal())
    assert not file.parent.exists()
