"""A merge spreads no fault from one copy to another, and builds on the repairs."""

import shlex

import pytest

from support.programs import wait_for
from support.projects import SKILL, Project
from support.trees import tree
from support.updates import install, page, remake, replace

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
        ("scripts/read.py", None, "REF_BROKEN"),
        # These two are right for Claude Code, whose copy is the one that is edited.
        ("SKILL.md", page(last=RUN.replace("scr", "${CLAUDE_SKILL_DIR}/scr")), "RUN_UNSET"),
        ("SKILL.md", page(last=RUN).replace("Reads pdf.", "Reads. " * 150), "DESC_HARD_LIMIT"),
    ],
    ids=range(9),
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
