"""`restore` and `diff`, on real folders."""

import json
import shutil

import pytest

from skillwarden.handlers.versions.store import VersionStore
from support.homes import write_skill
from support.programs import require
from support.trees import tree

TOKEN = "ghp_" + "x7Kq9Lm2Zp4Rt8Vw1Yb5Nc3Hd6Fj0GsUeAoI"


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

    assert "remove  ~/.copilot/skills/pdf/run/new.bin" in commands.run(
        "restore", "pdf", old, typed="n\n", status=1
    )
    assert tree(pdf) == edited


def test_an_edit_while_it_asks_is_not_overwritten(commands, pdf, monkeypatch):
    old = commands.keep()
    edit_one_file(pdf)
    monkeypatch.setattr("click.confirm", lambda *_, **__: (pdf / "SKILL.md").write_text("Mine"))

    assert "in the meantime" in commands.run("restore", "pdf", old, status=2)
    assert (pdf / "SKILL.md").read_text() == "Mine"


def test_undo_reopens_the_problems_that_a_restore_closed(world, commands, pdf):
    world.home.register("pdf", "local")
    old = commands.keep()
    edit_everything(pdf)
    edited, _ = tree(pdf), commands.keep()
    world.home.record("pdf", "broken")
    commands.run("restore", "pdf", old, "--yes")
    assert world.home.entry("pdf")["feedback_history"][0]["refined"]
    world.home.record("pdf", "ok")

    commands.run("undo", "--yes")

    assert tree(pdf) == edited
    verdicts = world.home.entry("pdf")["feedback_history"]
    assert [(v["verdict"], v["refined"]) for v in verdicts] == [("broken", False), ("ok", False)]


def test_a_folder_that_is_mounted_in_the_skill_keeps_its_files(world, commands, pdf):
    require("bwrap")
    old = commands.keep()
    edit_one_file(pdf)
    (pdf / "team data").mkdir()
    team = write_skill(world.root, "team")
    before = tree(team)
    mount = ["bwrap", "--dev-bind", "/", "/", "--bind", team, pdf / "team data"]

    said = world.run("restore", "pdf", old, "--yes", under=mount).stdout

    assert "leave   team data/SKILL.md (it lies in a mount)" in said
    assert tree(team) == before
    assert b"More." not in (pdf / "SKILL.md").read_bytes()


@pytest.mark.parametrize("linked", ["scripts/run.sh", "scripts"])
def test_private_text_never_reaches_the_file_of_a_link_made_since(world, commands, pdf, linked):
    private, old = tree(pdf), commands.keep()
    team = world.root / "team"
    (team / "scripts").mkdir(parents=True)
    (team / "scripts/run.sh").write_text("The team's.")
    (pdf / linked).rename(world.root / "aside")
    (pdf / linked).symlink_to(team / linked)
    theirs, shared, new = tree(team), tree(pdf), commands.keep()

    for way_back in (["undo"], ["restore", "pdf", new]):
        commands.run("restore", "pdf", old, "--yes")
        assert (tree(pdf), tree(team)) == (private, theirs)
        commands.run(*way_back, "--yes")
        assert (tree(pdf), tree(team)) == (shared, theirs)


def test_a_pasted_token_is_restored_away(world, commands, pdf):
    clean, old = tree(pdf), commands.keep()
    with (pdf / "SKILL.md").open("a") as page:
        page.write(f"Use {TOKEN}.\n")
    pasted = tree(pdf)

    said = commands.run("restore", "pdf", old, "--yes")

    assert tree(pdf) == clean
    assert TOKEN not in said + repr(tree(world.state))
    commands.run("undo", "--yes")
    assert tree(pdf) == pasted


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
    (pdf / "scripts/new.sh").write_text(f"export TOKEN={TOKEN}\n")
    untouched = {path: each for path, each in tree(pdf).items() if path != "SKILL.md"}

    assert commands.history()[1]["left_out"] == {"key.env": "secret", "large.txt": "large"}
    [archive] = VersionStore(world.state / "versions").archives()
    assert all(TOKEN not in repr(archive.content(each)) for each in archive.timeline.versions)
    assert "It was not kept: holds a secret." in commands.run("diff", "pdf")
    said = commands.run("restore", "pdf", old, "--yes")

    assert "leave   scripts/new.sh (not kept: holds a secret)" in said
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
    assert "Line ends change from LF to CRLF" in latest
    assert "notes.md" not in latest
    assert "+ ]0;title" in between
    assert "skillwarden history pdf" in commands.run("diff", "pdf", "nonsense", status=2)
