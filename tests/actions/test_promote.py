import os
import threading

import pytest

from skillwarden.daemon.lanes.channels.jobs import press_button
from skillwarden.handlers.base.errors import WardenError
from skillwarden.handlers.changes import registry_edit
from skillwarden.handlers.changes.copies import Copies
from skillwarden.handlers.changes.promote import promote
from support.evidence import evidence_of, scope_of
from support.homes import event, line, write_skill
from support.suites import SampleSuite


def backups(world):
    return list((world.home.path / "skillwarden-backups").glob("*"))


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


def test_what_a_link_points_to_outside_stays_outside(world, trial):
    (world.root / "secret").write_text("key")
    (trial / "key").symlink_to(world.root / "secret")
    (trial / "up").symlink_to("..")
    (trial / "same.md").symlink_to(trial / "SKILL.md")

    shown = world.run("promote", "pdf", "--force").stdout

    installed = world.home.skills / "pdf"
    assert sorted(os.listdir(installed)) == ["SKILL.md", "same.md"]
    assert (installed / "same.md").resolve() == installed / "SKILL.md"
    assert "Not copied" in shown


def test_a_copy_is_replaced_only_after_asking_and_is_kept(world, trial):
    old = write_skill(world.home.skills, "pdf", "The old one.")

    assert "--yes" in world.run("promote", "pdf", status=2).stderr
    world.run("promote", "pdf", typed="n\n", status=1)
    assert "The old one" in (old / "SKILL.md").read_text()
    world.run("promote", "pdf", typed="y\n")

    [backup] = backups(world)
    assert "The old one" in (backup / "SKILL.md").read_text()
    assert "The old one" not in (old / "SKILL.md").read_text()


def test_a_link_to_the_trial_itself_is_replaced_and_the_trial_survives(world, trial):
    world.home.skills.mkdir()
    (world.home.skills / "pdf").symlink_to(os.path.relpath(trial, world.home.skills))

    world.run("promote", "pdf", "--yes")

    assert not (world.home.skills / "pdf").is_symlink()
    assert (trial / "SKILL.md").exists()
    assert backups(world)[0].resolve() == trial


def test_a_registry_that_cannot_be_saved_undoes_the_copy(world, trial, monkeypatch):
    old = write_skill(world.home.skills, "pdf", "The old one.")

    def full_disk(*_, **__):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(registry_edit, "write_atomically", full_disk)
    with evidence_of(world) as evidence, pytest.raises(OSError, match="No space"):
        promote(evidence.ledger.history(evidence.find(str(trial))), Copies(trial, old))

    assert "The old one" in (old / "SKILL.md").read_text()
    assert os.listdir(world.home.skills) == ["pdf"]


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

    assert ((trial / ".git").exists(), backups(world)) == (True, [])
    assert world.home.entry("pdf")["source_repo"] == "local"


def test_the_button_replaces_no_copy(world, trial):
    write_skill(world.home.skills, "pdf", "The old one.")

    with pytest.raises(WardenError, match="skillwarden promote pdf"):
        press_button(threading.Event(), scope_of(world).config, "promote", str(trial), "pdf")
