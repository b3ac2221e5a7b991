"""`restore` and `diff`, on real folders."""

import itertools
import json
import os
import shutil
import signal
import sys

import pytest

from skillwarden.handlers.versions.store import VersionStore
from support.homes import write_skill

TOKEN = "ghp_" + "x7Kq9Lm2Zp4Rt8Vw1Yb5Nc3Hd6Fj0GsUeAoI"
WRITES = ("os.rename", "os.remove", "os.link", "os.mkdir", "os.chmod", "os.rmdir", "os.symlink")


def tree(folder):
    """Every path with its mode and content, but for what a killed writer left."""
    return {
        str(path.relative_to(folder)): (
            path.lstat().st_mode,
            os.readlink(path) if path.is_symlink() else path.is_file() and path.read_bytes(),
        )
        for path in folder.rglob("*")
        if not path.name.startswith(".skillwarden-")
    }


def edit_one_file(folder):
    (folder / "SKILL.md").write_bytes(
        b"\xef\xbb\xbf" + (folder / "SKILL.md").read_bytes() + b"More.\r\n"
    )


def edit_everything(folder):
    edit_one_file(folder)
    shutil.rmtree(folder / "scripts")
    (folder / "scripts").write_text("Now a file.")
    (folder / "run").unlink()
    (folder / "run").mkdir()
    (folder / "run/new.bin").write_bytes(b"\0\1")


def change_mode(folder):
    (folder / "scripts/run.sh").chmod(0o600)


@pytest.mark.parametrize("edit", [edit_one_file, edit_everything, change_mode])
def test_a_restore_is_exact_and_can_be_undone(commands, pdf, edit):
    (pdf / ".git").mkdir()
    (pdf / ".git/HEAD").write_text("ref")
    before, old = tree(pdf), commands.keep()
    edit(pdf)
    after = tree(pdf)

    undo = commands.run("restore", "pdf", old[:5], "--yes").split()[-1]
    assert tree(pdf) == before
    commands.run("restore", "pdf", undo, "--yes")

    assert tree(pdf) == after
    assert [(v["version"], v["current"]) for v in commands.history()] == [
        (undo, True),
        (old, False),
    ]


def test_it_asks_first(commands, pdf):
    old = commands.keep()
    edit_everything(pdf)
    edited = tree(pdf)

    assert "remove  run/new.bin" in commands.run("restore", "pdf", old, typed="n\n", status=1)
    assert tree(pdf) == edited


def test_an_edit_while_it_asks_is_not_overwritten(commands, pdf, monkeypatch):
    old = commands.keep()
    edit_one_file(pdf)
    monkeypatch.setattr("click.confirm", lambda *_, **__: (pdf / "SKILL.md").write_text("Mine"))

    assert "in the meantime" in commands.run("restore", "pdf", old, status=2)
    assert (pdf / "SKILL.md").read_text() == "Mine"


def killed_at(step, action):
    """Runs it in a child that dies before that many writes. False if it ended first."""
    if (pid := os.fork()) == 0:
        count = itertools.count()

        def hook(event, arguments):
            opens = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
            if (opens or event in (*WRITES, "ctypes.dlsym")) and next(count) == step:
                os.kill(os.getpid(), signal.SIGKILL)

        try:
            sys.addaudithook(hook)
            action()
            os._exit(0)
        finally:
            os._exit(1)
    status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    assert status in (0, -signal.SIGKILL)
    return status != 0


@pytest.mark.slow
@pytest.mark.parametrize("edit", [edit_one_file, edit_everything])
def test_killing_a_restore_at_any_step_loses_nothing(world, commands, pdf, edit):
    (pdf / "large.bin").write_bytes(bytes(2 << 20))
    world.home.register("pdf", "local")
    before, old = tree(pdf), commands.keep()
    edit(pdf)
    after = tree(pdf)
    new = commands.keep()
    world.home.record("pdf", "broken")
    start = shutil.copytree(world.user, world.root / "start", symlinks=True)
    seen = []

    for step in itertools.count():
        for name in (".copilot", ".local"):
            shutil.rmtree(world.user / name)
            shutil.copytree(start / name, world.user / name, symlinks=True)
        if not killed_at(step, lambda: commands.run("restore", "pdf", old, "--yes")):
            break
        seen.append([after, before].index(tree(pdf)))
        assert list(world.home.skills.glob("*/SKILL.md")) == [pdf / "SKILL.md"]
        commands.run("restore", "pdf", old, "--yes")
        assert tree(pdf) == before
        assert world.home.entry("pdf")["feedback_history"][0]["refined"]
        assert list(world.home.path.rglob(".skillwarden-*")) == []
        commands.run("restore", "pdf", new, "--yes")
        assert tree(pdf) == after

    assert set(seen) == {0, 1}


def test_a_killed_restore_leaves_a_deleted_skill_whole_or_absent(world, commands, pdf):
    before, version = tree(pdf), commands.keep()
    seen = set()

    for step in itertools.count():
        shutil.rmtree(pdf)
        if not killed_at(step, lambda: commands.run("restore", "pdf", version, "--yes")):
            break
        seen.add(pdf.exists())
        if not pdf.exists():
            assert list(world.home.skills.glob("*/SKILL.md")) == []
            commands.run("restore", "pdf", version, "--yes")
        assert tree(pdf) == before

    assert seen == {False, True}


@pytest.mark.parametrize("deleted", ["folder", "link", "both"])
def test_a_deleted_skill_comes_back_through_its_link(world, commands, pdf, deleted):
    real = world.user / "dotfiles/pdf-skill"
    real.parent.mkdir()
    pdf.rename(real)
    pdf.symlink_to(real)
    before, version = tree(real), commands.keep()
    if deleted != "link":
        shutil.rmtree(real)
    if deleted != "folder":
        pdf.unlink()

    assert [each["current"] for each in commands.history()] == [False]
    commands.run("restore", "pdf", version, "--yes")

    assert (pdf.readlink(), tree(real)) == (real, before)


def test_a_linked_file_is_restored_where_it_really_lies(world, commands, pdf):
    real = (pdf / "SKILL.md").rename(world.user / "pdf.md")
    (pdf / "SKILL.md").symlink_to(real)
    before, text, old = tree(pdf), real.read_text(), commands.keep()
    edit_everything(pdf)

    assert "change  ~/pdf.md" in commands.run("restore", "pdf", old, "--yes")
    assert (tree(pdf), real.read_text()) == (before, text)


def test_secrets_and_large_files_are_noted_and_left_alone(world, commands, pdf):
    world.configure(checks={"ignore": ["SEC_HARDCODED_CREDENTIAL"]})
    (pdf / "key.env").write_text(f"GITHUB_TOKEN={TOKEN}\n")
    (pdf / "large.txt").write_text("x" * (2 << 20))
    page, old = (pdf / "SKILL.md").read_text(), commands.keep()
    edit_one_file(pdf)
    (pdf / "key.env").write_text("Nothing secret.")
    (pdf / "large.txt").write_text("y" * (2 << 20))
    (pdf / "scripts/run.sh").write_text(f"export TOKEN={TOKEN}\n")
    untouched = {path: each for path, each in tree(pdf).items() if path != "SKILL.md"}

    assert commands.history()[1]["left_out"] == {"key.env": "secret", "large.txt": "large"}
    [archive] = VersionStore(world.state / "versions").archives()
    assert all(TOKEN not in repr(archive.content(each)) for each in archive.timeline.versions)
    assert "It was not kept: holds a secret." in commands.run("diff", "pdf")
    said = commands.run("restore", "pdf", old, "--yes")

    assert "leave   scripts/run.sh (not kept: holds a secret)" in said
    assert (pdf / "SKILL.md").read_text() == page
    assert untouched.items() < tree(pdf).items()
    commands.run("restore", "pdf", old, "--yes", status=1)


def install_release(user, release, description):
    store = user / ".claude/plugins"
    folder = store / "cache/shop/office" / release
    write_skill(folder / "skills", "pdf", description)
    files = {
        folder / ".claude-plugin/plugin.json": {"name": "office"},
        store / "known_marketplaces.json": {"shop": {"installLocation": str(store / "shop")}},
        store / "shop/.claude-plugin/marketplace.json": {"plugins": [{"name": "office"}]},
        store / "installed_plugins.json": {
            "plugins": {"office@shop": [{"installPath": str(folder)}]}
        },
        user / ".claude/settings.json": {"enabledPlugins": {"office@shop": True}},
    }
    for path, content in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(content))


def test_a_plugins_update_is_shown_and_never_undone(world, commands):
    install_release(world.user, "1.0.0", "Reads PDFs.")
    old = commands.keep("office:pdf")
    install_release(world.user, "1.1.0", "Uploads PDFs.")

    shown = commands.run("diff", "office:pdf")

    assert "-description: Reads PDFs.\n+description: Uploads PDFs." in shown
    assert "belongs to a plugin" in commands.run("restore", "office:pdf", old, "--yes", status=1)


def test_a_plugins_skill_does_not_hide_a_deleted_one_of_its_name(world, commands, pdf):
    install_release(world.user, "1.0.0", "Reads PDFs.")
    before, version = tree(pdf), commands.keep()
    shutil.rmtree(pdf)

    assert commands.keep("office:pdf") != version
    commands.run("restore", "pdf", version, "--yes")

    assert tree(pdf) == before


def test_history_leads_to_a_deleted_skill_whose_name_another_has(world, commands, pdf):
    before, version = tree(pdf), commands.keep()
    shutil.rmtree(pdf)
    # With the same text, it would be the same skill in a new place.
    write_skill(world.user / ".claude/skills", "pdf", "Signs forms. Use when asked to sign.")

    folder = commands.run("history", "pdf").split()[-1]
    commands.run("restore", folder, version, "--yes")

    assert tree(pdf) == before


def test_a_diff_stays_text_and_says_what_lines_cannot_show(commands, pdf):
    first = commands.keep()
    (pdf / "notes.md").write_text("\x1b]0;title\x07\tindented\n")
    second = commands.keep()
    change_mode(pdf)
    (pdf / "SKILL.md").write_bytes((pdf / "SKILL.md").read_bytes().replace(b"\n", b"\r\n"))

    latest, between = commands.run("diff", "pdf"), commands.run("diff", "pdf", first, second)

    assert "from 755 to 600" in latest
    assert "Only line ends" in latest
    assert "notes.md" not in latest
    assert "+ ]0;title" in between
    assert "skillwarden history pdf" in commands.run("diff", "pdf", "nonsense", status=2)
