import json
import os
import threading

import pytest

from skillwarden.daemon.lanes.channels.jobs import press_button
from skillwarden.handlers.base.errors import WardenError
from support.evidence import scope_of
from support.homes import event, line, write_skill
from support.suites import SampleSuite
from support.trees import tree


def test_the_folder_is_copied_and_the_entry_keeps_its_history(world, trial):
    (trial / "run.sh").write_text("echo")
    (trial / "run.sh").chmod(0o755)

    world.run("promote", "pdf")

    entry, installed = world.home.entry("pdf"), world.home.skills / "pdf"
    assert (installed / "SKILL.md").read_text() == (trial / "SKILL.md").read_text()
    assert os.access(installed / "run.sh", os.X_OK)
    wanted = {"source_repo": "local", "source_path": str(trial), "commit_hash": "-"}
    assert (wanted | {"pinned_commit": None, "other_tool": {"kept": True}}).items() <= entry.items()
    assert len(entry["feedback_history"]) == 2
    assert os.listdir(world.home.skills) == ["pdf"]
    assert world.json("check", "--skill", "pdf")[0]["path"] == str(installed)
    assert "already installed" in world.run("promote", "pdf", status=2).stderr


def test_a_link_out_of_the_skill_still_leads_to_its_files(world, trial):
    (world.project / "tools").mkdir()
    (world.project / "tools/run.sh").write_text("echo")
    (trial / "scripts").symlink_to("../../../tools")
    (trial / "up").symlink_to("..")
    (trial / "same.md").symlink_to(trial / "SKILL.md")

    shown = world.run("promote", "pdf", "--force").stdout

    installed = world.home.skills / "pdf"
    assert sorted(os.listdir(installed)) == ["SKILL.md", "same.md", "scripts"]
    assert (installed / "scripts").readlink() == world.project / "tools"
    assert (installed / "same.md").resolve() == installed / "SKILL.md"
    assert "Not copied" in shown
    assert f"links to {world.project}/tools" in shown
    assert "is the same" in world.run("promote", "pdf", status=2).stderr


def test_a_copy_is_replaced_only_after_asking_and_is_kept(world, trial):
    old = write_skill(world.home.skills, "pdf", "The old one.")

    assert "--yes" in world.run("promote", "pdf", status=2).stderr
    world.run("promote", "pdf", typed="n\n", status=1)
    assert "The old one" in (old / "SKILL.md").read_text()
    world.run("promote", "pdf", typed="y\n")

    assert "The old one" not in (old / "SKILL.md").read_text()
    world.run("undo", "--yes")
    assert "The old one" in (old / "SKILL.md").read_text()


def test_a_link_to_the_trial_itself_is_replaced_and_the_trial_survives(world, trial):
    world.home.skills.mkdir()
    (world.home.skills / "pdf").symlink_to(os.path.relpath(trial, world.home.skills))

    world.run("promote", "pdf", "--yes")

    assert not (world.home.skills / "pdf").is_symlink()
    assert (trial / "SKILL.md").exists()
    world.run("undo", "--yes")
    assert (world.home.skills / "pdf").resolve() == trial


def test_undo_gives_back_the_home_as_it_was(world, trial, commands):
    (world.home.path / ".skill-registry.lock").touch()
    before = tree(world.home.path)
    commands.run("promote", "pdf")

    commands.run("undo", "--yes")

    assert tree(world.home.path) == before


@pytest.mark.parametrize("is_registered", [True, False])
def test_verdicts_since_a_promotion_outlive_its_undo(world, trial, commands, is_registered):
    if not is_registered:
        world.home.registry.unlink()
        world.home.log.unlink()
    commands.run("promote", "pdf", "--force")
    commands.run("record", "pdf", "--verdict", "broken", "--note", "since")

    commands.run("undo", "--yes")

    [entry] = json.loads(commands.run("evaluate", "--json"))
    assert (entry["path"], entry["source_repo"]) == (str(trial), "workspace")
    assert (entry["ok_count"], entry["open_notes"][0]["note"]) == (2 * is_registered, "since")
    assert (entry["pending_refinement"], entry["lost_verdicts"]) == (True, 0)
    assert f"runs:{2 * is_registered + 1} " in commands.run("evaluate")
    assert not (world.home.skills / "pdf").exists()


@pytest.fixture
def deploys(world, commands):
    """Two projects' skills of one name for Claude Code. The first is ready to promote."""
    projects = [world.root / "shop", world.root / "blog"]
    world.configure(watch={"workspaces": projects})
    (world.user / ".claude").mkdir()
    folders = [write_skill(each / ".claude/skills", "deploy") for each in projects]
    for _ in range(2):
        commands.run("record", str(folders[0]), "--verdict", "ok")
    return folders


def advice(commands):
    return {each["recommendation"] for each in json.loads(commands.run("evaluate", "--json"))}


def test_it_hides_no_different_skill_of_another_project(world, commands, deploys):
    ready, other = deploys
    assert "promote" in advice(commands)
    write_skill(other.parent, "deploy", "Publishes the blog. Use when asked to publish.")

    assert "promote" not in advice(commands)
    assert "skillwarden promote" not in commands.run("status")
    assert "EVAL_RECOMMEND: continue" in commands.run("record", str(ready), "--verdict", "ok")
    assert str(other) in commands.run("promote", str(ready), "--yes", status=1)
    assert not (world.user / ".claude/skills").exists()
    assert f"hides {other}" in commands.run("promote", str(ready), "--force")


def test_a_skill_that_belongs_to_its_project_is_not_recommended_again(commands, deploys):
    ready, other = map(str, deploys)
    commands.run("promote", ready, "--never")

    assert "EVAL_RECOMMEND" not in commands.run("record", ready, "--verdict", "ok")
    assert "promote" not in advice(commands)
    assert "belonging to its project" in commands.run("promote", ready, status=1)
    commands.run("record", other, "--verdict", "ok")
    assert "EVAL_RECOMMEND: promote" in commands.run("record", other, "--verdict", "ok")

    commands.run("undo", "--yes")
    assert "EVAL_RECOMMEND: promote" in commands.run("record", ready, "--verdict", "ok")


def open_problem(world, trial):
    world.home.record("pdf", "broken")


def problem_only_in_the_log(world, trial):
    world.home.append(line(event("pdf", "broken")))


def check_error(world, trial):
    write_skill(trial.parent, "pdf", "Use when: unquoted")


def failing_suite(world, trial):
    sample = SampleSuite(world)
    sample.set_rules()
    command = ["sh", sample.skill / "detect.sh", "{fixture}"]
    top = {"watch": {"workspaces": [world.project]}}
    sample.configure(
        top, skill=trial, fixtures=sample.fixtures, command=command, isolation="folder"
    )
    world.run("suite", "run", status=1)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (open_problem, "not recommended"),
        (problem_only_in_the_log, "on hold"),
        (check_error, "FM_INVALID_YAML"),
        (failing_suite, "suite sync failed"),
    ],
)
def test_it_refuses_without_force(world, trial, spoil, said):
    spoil(world, trial)
    before = world.home.registry.read_bytes()

    assert said in world.run("promote", "pdf", "--yes", status=1).stderr
    assert world.home.registry.read_bytes() == before
    assert not (world.home.skills / "pdf").exists()

    world.run("promote", "pdf", "--force")
    assert (world.home.skills / "pdf/SKILL.md").exists()


def test_a_home_that_links_to_the_project_needs_no_copy(world, trial):
    (trial / ".git").mkdir()
    world.home.skills.symlink_to(trial.parent)

    world.run("promote", "pdf")

    assert (trial / ".git").exists()
    assert world.home.entry("pdf")["source_repo"] == "local"


def test_the_button_replaces_no_copy(world, trial):
    write_skill(world.home.skills, "pdf", "The old one.")

    with pytest.raises(WardenError, match="skillwarden promote pdf"):
        press_button(threading.Event(), scope_of(world).config, "promote", str(trial), "pdf")
