"""`fix` brings an overwritten edit back, and makes copies alike."""

import time

import pytest

from skillwarden.handlers.versions.retention import prune_by_age
from skillwarden.handlers.versions.store import VersionStore
from support.trees import tree
from support.updates import EDIT, RECORDED, Case, install, page, remake, replace


def codes(entries):
    return [each["code"] for each in entries if each["code"] in ("LOST_EDIT", "COPIES_DIFFER")]


def overwrite(world, commands, edit=("Step 1.", "Mine."), theirs=("Step 8.", "Theirs.")):
    file = install(world.user) / "SKILL.md"
    commands.run("status")
    replace(file, *edit)
    commands.run("status")
    install(world.user, text=page().replace(*theirs))
    return file


@pytest.mark.parametrize("is_named", [True, False], ids=["named", "all"])
@pytest.mark.parametrize("name", RECORDED)
def test_a_recorded_update_is_merged_and_undone(world, commands, monkeypatch, name, is_named):
    case = Case(world, name)
    monkeypatch.chdir(case.cwd)
    commands.run("status")
    case.edit()
    commands.run("status")
    case.update()
    upstream, agent = case.after.read_text(), name.partition("-")[0]

    names = [case.skill] if is_named else []
    assert codes(commands.json("fix", *names, "--yes")["fixed"]) == ["LOST_EDIT"]

    personal = world.user / f".{agent}/skills/tide-table/SKILL.md"
    assert (case.after if agent == "skills" else personal).read_text() == upstream + EDIT
    assert commands.attention("update") == []
    if agent in ("codex", "copilot"):
        offered = [
            each["name"] for each in commands.json("list") if each["agents"][agent]["offered"]
        ]
        assert sorted(offered) == ["marina:flag-code", "tide-table"]
    commands.run("undo", "--yes")
    assert (case.after.read_text(), len(commands.attention("update"))) == (upstream, 1)


def test_an_edit_outlasts_further_updates_and_the_pruning_of_old_versions(world, commands):
    file = overwrite(world, commands)
    commands.run("status")
    prune_by_age(VersionStore(world.state / "versions"), [file.parent], time.time() + 1)

    for last in ("Third.\n", "Fourth.\n"):
        install(world.user, text=page(last=last))
        commands.run("fix", "--yes")
        assert file.read_text() == page(last=last).replace("Step 1.", "Mine.")


@pytest.mark.parametrize("way", ["by hand", "keep"])
def test_a_conflict_writes_nothing_and_stays_until_it_is_dealt_with(world, commands, way):
    file = overwrite(world, commands, theirs=("Step 1.", "Theirs."))

    result = commands.json("fix", "--yes")

    assert (result["change"], codes(result["left"])) == (None, ["LOST_EDIT"])
    assert all(side in commands.run("fix", "--yes") for side in ("Mine.", "Theirs.", "--keep"))
    replace(file, "Step 7.", "Unrelated.")
    assert len(commands.attention("update")) == 1
    if way == "keep":
        commands.run("fix", "--keep", str(file.parent), status=2)
        commands.run("fix", "--keep", str(file.parent), "--yes")
    else:
        replace(file, "Theirs.", "Both of ours.")
    assert commands.attention("update") == []


def test_undo_takes_back_the_giving_up_of_an_edit(world, commands):
    file = overwrite(world, commands)
    commands.run("fix", "--keep", str(file.parent), "--dry-run")
    assert commands.json("fix", "--keep", file.parent, "--yes")["change"]
    assert commands.attention("update") == []

    assert "track the overwritten edit" in commands.run("undo", "--yes")

    assert len(commands.attention("update")) == 1
    commands.run("fix", "--yes")
    assert file.read_text() == page().replace("Step 1.", "Mine.").replace("Step 8.", "Theirs.")


def test_a_plugins_edit_gets_no_copy_that_hides_a_projects_skill(world, commands, monkeypatch):
    case = Case(world, next(name for name in RECORDED if name.startswith("claude")))
    monkeypatch.chdir(case.cwd)
    other = world.project / ".claude/skills/tide-table"
    remake(other, {"SKILL.md": page().replace("name: pdf", "name: tide-table")})
    world.configure(watch={"workspaces": [str(world.project)]})
    for step in (case.edit, case.update):
        commands.run("status")
        step()

    result = commands.json("fix", "--yes")

    assert (result["change"], codes(result["left"])) == (None, ["LOST_EDIT"])
    assert f"in place of {other}" in commands.run("fix", case.skill, "--yes")
    assert (world.user / ".claude/skills/tide-table").is_dir()


@pytest.fixture
def copies(world, commands):
    folders = [world.user / f".{home}/skills/pdf" for home in ("claude", "codex", "copilot")]
    for folder in folders:
        remake(folder, {"SKILL.md": page(), "notes.md": "Notes.\n"})
    assert commands.attention("drift") == []
    return folders


def test_edits_of_several_copies_are_merged_also_after_an_undo(commands, copies):
    replace(copies[0] / "SKILL.md", "Step 1.", "One.")
    replace(copies[2] / "SKILL.md", "Step 8.", "Other.")
    (copies[1] / "notes.md").unlink()

    for _ in range(2):
        assert len(commands.attention("drift")) == 1
        commands.run("fix", "pdf", "--yes")
        for folder in copies:
            merged = page().replace("Step 1.", "One.").replace("Step 8.", "Other.")
            assert [file.read_text() for file in folder.iterdir()] == [merged]
        assert commands.attention("drift") == []
        commands.run("undo", "--yes")


def test_an_edit_that_is_taken_back_in_one_copy_is_taken_back_in_all(commands, copies):
    replace(copies[0] / "SKILL.md", "Step 1.", "One.")
    commands.run("fix", "--yes")
    replace(copies[0] / "SKILL.md", "One.", "Step 1.")

    commands.run("fix", "--yes")

    assert {(folder / "SKILL.md").read_text() for folder in copies} == {page()}


def test_copies_in_conflict_need_a_winner(commands, copies):
    for number, folder in enumerate(copies[:2]):
        replace(folder / "SKILL.md", "Step 1.", f"Side {number}.")
    before = list(map(tree, copies))

    assert codes(commands.json("fix", "--yes")["left"]) == ["COPIES_DIFFER"]
    assert list(map(tree, copies)) == before
    commands.run("fix", "--keep", str(copies[1]), "--yes")
    assert all("Side 1." in (folder / "SKILL.md").read_text() for folder in copies)


def test_what_belongs_to_one_copy_is_no_difference_and_stays(commands, copies):
    record = "metadata:\n    github-repo: https://github.com/ada/docs\n"
    written = page(front=record).replace("name: pdf", 'name: "pdf"')
    (copies[0] / "SKILL.md").write_text(written)
    remake(copies[1] / "agents", {"openai.yaml": "interface: {}\n"})
    replace(copies[1] / "SKILL.md", "\n", "\r\n")
    assert commands.attention("drift") == []

    replace(copies[2] / "SKILL.md", "Step 5.", "Five.")
    commands.run("fix", "--yes")

    assert (copies[0] / "SKILL.md").read_text() == written.replace("Step 5.", "Five.")
    assert b"Five.\r\n" in (copies[1] / "SKILL.md").read_bytes()
    assert [(folder / "agents").exists() for folder in copies] == [False, True, False]


def test_a_copy_can_be_meant_to_differ(commands, copies):
    replace(copies[0] / "SKILL.md", "Step 1.", "One.")

    commands.run("fix", "--apart", str(copies[1]))

    replace(copies[0] / "SKILL.md", "Step 2.", "Two.")
    assert commands.attention("drift") == []
    replace(copies[2] / "SKILL.md", "Step 3.", "Three.")
    commands.run("fix", "--yes")
    assert ["Three." in (f / "SKILL.md").read_text() for f in copies] == [False, True, True]


def test_undo_takes_back_the_setting_apart_and_no_older_change(commands, copies):
    replace(copies[0] / "SKILL.md", "Step 1.", "One.")
    commands.run("fix", "--yes")
    replace(copies[0] / "SKILL.md", "Step 2.", "Two.")
    commands.run("fix", "--apart", str(copies[0]))

    assert commands.json("undo", "--yes")["command"] == "fix --apart"

    assert len(commands.attention("drift")) == 1
    assert "One." in (copies[1] / "SKILL.md").read_text()


def test_namesakes_that_were_never_alike_are_no_copies(world, commands):
    for home in ("claude", "codex"):
        remake(world.user / f".{home}/skills/pdf", {"SKILL.md": page(last=f"{home}\n")})

    assert commands.attention("drift") == []
    assert commands.json("fix", "--yes")["change"] is None


def test_a_shadowed_copy_is_told_of_once(world, commands, monkeypatch):
    (world.project / ".git").mkdir()
    monkeypatch.chdir(world.project)
    for root in (world.user, world.project):
        remake(folder := root / ".claude/skills/pdf", {"SKILL.md": page()})
    commands.run("status")

    replace(folder / "SKILL.md", "Step 1.", "One.")

    assert [each["kind"] for each in commands.json("status")["attention"]] == ["drift"]
    assert "LOAD_SHADOWED" not in commands.run("fix", "--dry-run")


def test_history_does_not_credit_an_undo_to_the_person(commands, copies):
    replace(copies[0] / "SKILL.md", "Step 1.", "One.")
    commands.run("fix", "--yes")
    commands.run("undo", "--yes")

    shown = commands.run("history")

    assert (shown.count("edited by you"), shown.count("written by undo")) == (1, 2)


def test_fix_says_why_a_copy_wins(commands, copies):
    replace(copies[1] / "SKILL.md", "Step 1.", "One.")
    assert "~/.codex/skills/pdf wins, because" in commands.run("fix", "--dry-run")

    replace(copies[2] / "SKILL.md", "Step 8.", "Other.")
    assert "each gets the edits of the others" in commands.run("fix", "--dry-run")
