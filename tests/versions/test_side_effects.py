"""A merge spreads no fault from one copy to another, and builds on the repairs."""

import shlex

import pytest

from support.programs import wait_for
from support.projects import SKILL, Project
from support.trees import tree
from support.updates import RECORDED, Case, install, page, remake, replace

TOKEN = "ghp_" + "R8xK2mQ9vL4nT7wZ1bY6" + "cH3jF5dS0aPe9UiO"
RUN = "Run `python3 scripts/read.py`.\n"
FILES = {"SKILL.md": page(last=RUN), "scripts/read.py": "print(1)\n", "scripts/b.py": "print(2)\n"}


@pytest.fixture
def twins(world, commands):
    folders = [world.user / f".{home}/skills/pdf" for home in ("claude", "copilot")]
    for folder in folders:
        remake(folder, FILES)
    commands.run("status")
    return folders


def why_left(result, code="COPIES_DIFFER"):
    return "".join(each["why"] for each in result["left"] if each["code"] == code)


@pytest.mark.parametrize(
    ("path", "text", "why"),
    [
        ("SKILL.md", "", "emptied"),
        ("SKILL.md", page().partition("Step 1.")[0], "emptied"),
        ("SKILL.md", page(last=f"{RUN}Use {TOKEN}\n"), "SEC_HARDCODED_CREDENTIAL"),
        ("login.bin", f"\0{TOKEN}\n", "SEC_HARDCODED_CREDENTIAL"),
        ("SKILL.md", page(last=RUN).replace("description", "about"), "DESC_MISSING"),
        ("scripts/read.py", "def (:\n", "RUN_SYNTAX"),
        ("SKILL.md", page("other", last=RUN), "NAME_DIR_MISMATCH"),
        ("scripts/read.py", None, "REF_BROKEN"),
        # These two are right for Claude Code, whose copy is the one that is edited.
        ("SKILL.md", page(last=RUN.replace("scr", "${CLAUDE_SKILL_DIR}/scr")), "RUN_UNSET"),
        ("SKILL.md", page(last=RUN).replace("Reads pdf.", "Reads. " * 150), "DESC_HARD_LIMIT"),
    ],
    ids=range(10),
)
def test_a_harmful_edit_stays_in_its_copy(commands, twins, path, text, why):
    edited, other = twins
    (edited / path).unlink(missing_ok=True)
    if text is not None:
        (edited / path).write_text(text)
    before = tree(other)

    result = commands.json("fix", "--yes")

    assert tree(other) == before
    assert why in why_left(result)


def test_a_named_winner_is_followed_with_a_warning(commands, twins):
    (twins[0] / "scripts/read.py").write_text("def (:\n")

    assert "would bring RUN_SYNTAX" in commands.run("fix", "--keep", str(twins[0]), "--yes")
    assert tree(twins[0]) == tree(twins[1])


def test_a_fault_that_both_copies_have_holds_up_no_merge(commands, twins):
    for folder in twins:
        (folder / "scripts/read.py").write_text("def (:\n")
    replace(twins[0] / "SKILL.md", "Step 1.", "One.")

    commands.run("fix", "--yes")

    assert "One." in (twins[1] / "SKILL.md").read_text()


def test_a_new_script_comes_with_the_line_that_names_it(commands, twins):
    (twins[0] / "scripts/new.py").write_text("print(3)\n")
    replace(twins[0] / "SKILL.md", "Step 1.", "Run `python3 ./scripts/new.py`.")

    commands.run("fix", "--yes")

    assert tree(twins[0]) == tree(twins[1])


@pytest.mark.parametrize("edited", [0, 1])
@pytest.mark.parametrize("fault", ["case", "colon"])
def test_a_repaired_edit_reaches_the_other_copy_in_one_run(commands, twins, edited, fault):
    entry = twins[edited] / "SKILL.md"
    replace(entry, "Step 1.", "One.")
    if fault == "case":
        entry.rename(entry.with_name("skill.md"))
    else:
        replace(entry, "Use when asked", "Use when: asked")

    result = commands.json("fix", "--yes")

    assert (result["left"], commands.json("status")["todo"]) == ([], [])
    assert tree(twins[0]) == tree(twins[1])
    assert "One." in entry.read_text()


def test_a_fault_that_was_mended_by_hand_in_one_copy_is_mended_so_in_all(commands, twins):
    for folder in twins:
        replace(folder / "SKILL.md", "Use when asked", "Use when: asked")
    commands.run("status")
    replace(twins[0] / "SKILL.md", "Use when: asked", "Use when needed")

    commands.run("fix", "--yes")

    assert all("Use when needed" in (each / "SKILL.md").read_text() for each in twins)


def test_an_edit_of_a_line_that_needs_a_repair_reaches_every_copy(commands, twins):
    for folder in twins:
        replace(folder / "SKILL.md", "Use when asked", "Use when: asked")
    commands.run("status")
    replace(twins[0] / "SKILL.md", "asked", "needed")

    commands.run("fix", "--yes")

    assert all('Use when: needed."' in (each / "SKILL.md").read_text() for each in twins)


def test_a_script_that_is_now_run_directly_gets_its_bit_in_every_copy(commands, twins):
    for folder in twins:
        (folder / "scripts/a.sh").write_text("#!/bin/sh\n")
    commands.run("status")
    (twins[0] / "scripts/a.sh").chmod(0o755)
    replace(twins[0] / "SKILL.md", "Step 1.", "Run `./scripts/a.sh`.")

    commands.run("fix", "--yes")

    assert tree(twins[0]) == tree(twins[1])


@pytest.mark.parametrize("is_linked", [False, True])
def test_merges_that_were_undone_lose_no_edit(world, commands, twins, is_linked):
    one, other = (each / "SKILL.md" for each in twins)
    if is_linked:
        one.symlink_to(one.rename(world.root / "dotfile.md"))
        commands.run("status")
    for number in (2, 5):
        replace(other, f"Step {number}.", f"Edit {number}.")
        commands.run("fix", "--yes")
    for _ in range(2):
        commands.run("undo", "--yes")
    replace(one, "Step 8.", "Edit 8.")

    commands.run("fix", "--yes")

    assert [each.read_text().count("Edit") for each in (one, other)] == [3, 3]


def test_an_undo_after_an_edit_of_another_file_is_no_deletion(commands, twins):
    (twins[0] / "new.md").write_text("New.\n")
    commands.run("fix", "--yes")
    replace(twins[1] / "SKILL.md", "Step 1.", "One.")
    commands.run("undo", "--yes")

    commands.run("fix", "--yes")

    assert all((each / "new.md").exists() for each in twins)


def test_a_folder_that_one_copy_links_elsewhere_stays_in_the_other(world, commands, twins):
    (twins[0] / "scripts").symlink_to((twins[0] / "scripts").rename(world.root / "shared"))
    replace(twins[0] / "SKILL.md", "Step 1.", "Read `scripts/b.py`.")

    commands.run("fix", "--yes")

    assert "Read `scripts/b.py`." in (twins[1] / "SKILL.md").read_text()
    assert sorted(tree(twins[1] / "scripts")) == ["b.py", "read.py"]


@pytest.mark.parametrize(
    ("pattern", "is_carried"),
    [("!\r\n[z-a]\r\n*.local.md\r\n", False), ("*\n", True), ("*.local.md\n!notes*", True)],
)
def test_a_file_that_git_ignores_stays_in_its_copy(commands, twins, pattern, is_carried):
    (twins[0] / ".gitignore").write_text(pattern)
    (twins[0] / "notes.local.md").write_text("My salary.\n")
    assert bool(commands.attention("drift")) == is_carried
    replace(twins[0] / "SKILL.md", "Step 1.", "Keep notes in notes.local.md.")

    commands.run("fix", "--yes")

    assert "Keep notes" in (twins[1] / "SKILL.md").read_text()
    assert (twins[1] / "notes.local.md").exists() == is_carried


def test_an_edit_waits_for_a_hidden_file_that_it_needs(commands, twins):
    remake(twins[0] / ".lib", {"common.sh": "A=1\n"})
    (twins[0] / "scripts/a.sh").write_text('. "$(dirname "$0")/../.lib/common.sh"\n')

    assert ".lib/common.sh" in why_left(commands.json("fix", "--yes"))

    remake(twins[1] / ".lib", {"common.sh": "A=1\n"})
    commands.run("fix", "--yes")
    assert tree(twins[0]) == tree(twins[1])


def test_the_copy_to_set_apart_is_one_of_those_in_conflict(world, commands, twins):
    remake(world.user / ".kiro/skills/pdf", FILES)
    commands.run("status")
    for folder in twins:
        replace(folder / "SKILL.md", "Step 1.", f"{folder.parts[-3]}.")

    command = why_left(commands.json("fix", "--yes")).rpartition("differ: ")[2]
    commands.run(*shlex.split(command)[1:], "--keep", str(twins[0]), status=2)
    commands.run(*shlex.split(command)[1:])
    commands.run("fix", "--yes")

    assert commands.attention("drift") == []


def test_an_edit_that_comes_back_reaches_the_copies_in_the_same_run(world, commands):
    installed = install(world.user)
    commands.run("status")
    replace(installed / "SKILL.md", "Step 1.", "Mine.")
    commands.run("status")
    install(world.user, text=page(last="New.\n"))
    remake(copy := world.user / ".claude/skills/pdf", {"SKILL.md": page(last="New.\n")})

    commands.run("fix", "--yes")

    assert all("Mine." in (each / "SKILL.md").read_text() for each in (installed, copy))


@pytest.mark.parametrize(("theirs", "is_merged"), [("asked", True), ("told", False)])
def test_a_repair_of_an_overwritten_line_neither_blocks_nor_drops_the_edit(
    world, commands, theirs, is_merged
):
    broken = page().replace("when asked", "when: asked")
    file = install(world.user, text=broken) / "SKILL.md"
    commands.run("status")
    replace(file, "asked", "needed")
    commands.run("status")
    install(world.user, text=broken.replace("asked", theirs).replace("Step 8.", "Theirs."))

    commands.run("fix", "--yes")

    assert f'when: {"needed" if is_merged else theirs}."' in file.read_text()
    assert bool(commands.attention("update")) != is_merged
    commands.run("undo", "--yes")
    assert commands.attention("update")


def test_a_plugins_skill_that_is_switched_off_gets_no_personal_copy(world, commands, monkeypatch):
    case = Case(world, next(name for name in RECORDED if name.startswith("codex")))
    monkeypatch.chdir(case.cwd)
    for step in (case.edit, case.update):
        commands.run("status")
        step()
    commands.run("disable", case.skill, "--yes")

    assert commands.json("fix", "--yes")["change"] is None


def test_an_overwritten_edit_that_would_break_the_skill_is_left(world, commands):
    file = install(world.user) / "SKILL.md"
    commands.run("status")
    replace(file, "description", "about")
    commands.run("status")
    install(world.user, text=page(last="New.\n"))

    result = commands.json("fix", "--yes")

    assert file.read_text() == page(last="New.\n")
    assert "DESC_MISSING" in why_left(result, "LOST_EDIT")


@pytest.fixture
def projects(world, commands):
    (world.user / ".claude").mkdir(parents=True)
    folders = [world.root / name for name in ("shop", "blog")]
    for folder in folders:
        folder.mkdir()
        body = "Edit `src/web/old.ts` first.\nRun `bash scripts/a.sh`.\n"
        Project(folder).commit({"src/web/old.ts": "1;\n", "scripts/a.sh": ":\n", SKILL: body})
    world.configure(watch={"workspaces": list(map(str, folders))})
    commands.run("status")
    return folders


@pytest.mark.parametrize(
    ("old", "new", "why"),
    [
        ("src/web/old.ts", "src/web/new.ts", "STALE_PATH"),
        ("scripts/a.sh", "scripts/b.sh", "only the other project has"),
    ],
)
def test_one_projects_path_does_not_replace_anothers(commands, projects, old, new, why):
    shop, blog = projects
    (shop / old).rename(shop / new)
    replace(shop / SKILL, old, new)

    result = commands.json("fix", "--yes")

    assert old in (blog / SKILL).read_text()
    assert why in why_left(result)


def test_the_offered_command_merges_the_copies_of_two_projects(commands, projects):
    replace(projects[0] / SKILL, "first.", "first. Then test.")
    [todo] = commands.json("status")["todo"]

    commands.run(*shlex.split(todo["command"])[1:], "--yes")

    assert "Then test." in (projects[1] / SKILL).read_text()


@pytest.mark.slow
def test_the_dashboard_follows_the_setting_apart_and_its_undo(world, twins):
    def is_told():
        index = world.state / "reports/index.html"
        return index.exists() and "come apart" in index.read_text()

    replace(twins[0] / "SKILL.md", "Step 1.", "One.")
    world.start()
    wait_for(is_told)

    world.run("fix", "--apart", twins[0])
    wait_for(lambda: not is_told())
    world.run("undo", "--yes")
    wait_for(is_told)


def test_merges_that_are_undone_out_of_order_delete_nothing(commands, twins):
    changes = []
    for name in ("one.md", "two.md"):
        (twins[0] / name).write_text(f"About {name}.\n")
        changes.append(commands.json("fix", "--yes")["change"])
    for change in changes:
        commands.run("undo", change, "--yes")

    commands.run("fix", "--yes")

    assert all((each / name).exists() for each in twins for name in ("one.md", "two.md"))


@pytest.mark.parametrize("own", ["ignored", "linked"])
def test_a_revert_is_carried_although_one_copy_has_files_of_its_own(world, commands, twins, own):
    one, other = twins
    if own == "ignored":
        remake(one / "cache", {"a.json": "{}"})
        (one / ".gitignore").write_text("cache/\n")
    else:
        (one / "scripts").symlink_to((one / "scripts").rename(world.root / "shared"))

    for old, new in (("Step 3.", "Wrong."), ("Wrong.", "Step 3.")):
        replace(one / "SKILL.md", old, new)
        commands.run("fix", "--yes")
        assert all(new in (each / "SKILL.md").read_text() for each in (one, other))


@pytest.mark.parametrize(
    "line", ["Read os.environ.", "Check the data.", "Add it to `.gitignore`.", "See [r](refs/)."]
)
def test_a_harmless_line_is_merged(world, commands, twins, line):
    for name in (".env", ".gitignore"):
        (twins[0] / name).write_text("A=1\n")
    (twins[0] / "data").symlink_to(world.root / "user/.claude/none")
    remake(twins[0] / "refs", {"deep/a.md": "Deep.\n"})
    replace(twins[0] / "SKILL.md", "Step 1.", line)

    commands.run("fix", "--yes")

    assert line in (twins[1] / "SKILL.md").read_text()


def test_copies_whose_entries_are_both_renamed_are_merged(world, commands):
    folders = [world.user / f".{home}/skills/pdf" for home in ("claude", "copilot")]
    for folder in folders:
        remake(folder, {"skill.md": page()})
    commands.run("status")
    replace(folders[0] / "skill.md", "Step 1.", "One.")

    commands.run("fix", "--yes")

    assert all("One." in (each / "SKILL.md").read_text() for each in folders)


def test_a_repair_alone_closes_no_overwritten_edit(world, commands):
    broken = page().replace("when asked", "when: asked")
    file = install(world.user, text=broken) / "SKILL.md"
    commands.run("status")
    replace(file, "asked", "needed")
    commands.run("status")
    install(world.user, text=broken.replace("Step 8.", "Theirs."))

    # This is how the pre-commit hook runs it, which merges nothing.
    commands.run("fix", str(file), "--yes")

    assert commands.attention("update")


def test_a_finding_that_the_merge_cures_is_not_left(commands, twins):
    for folder in twins:
        (folder / "scripts/read.py").write_text("def (:\n")
        replace(folder / "SKILL.md", "Reads pdf.", "Reads. " * 150)
    commands.run("status")
    (twins[0] / "scripts/read.py").write_text("print(4)\n")

    result = commands.json("fix", "--yes")

    assert why_left(result, "RUN_SYNTAX") == ""
    assert why_left(result, "DESC_HARD_LIMIT")
