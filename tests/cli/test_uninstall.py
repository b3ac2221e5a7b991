"""`stop` and `uninstall`."""

import os

import pytest

from support.homes import write_skill
from support.suites import SampleSuite
from support.trees import tree


def files_in(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def calls(world):
    world.install_program("systemctl", f'echo "$*" >> {world.root}/calls')
    return lambda: (world.root / "calls").read_text()


def test_stop_returns_once_the_daemon_has_ended(world):
    daemon = world.start()
    assert f"pid {daemon.process.pid}" in world.run("stop").stdout
    assert world.json("status")["running"] is False
    assert daemon.process.wait(30) == 0
    assert "not running" in world.run("stop").stdout


@pytest.mark.slow
def test_uninstall_leaves_only_the_verdicts_and_the_skills(world, calls):
    write_skill(world.home.path / "skills", "pdf")
    before = files_in(world.user)
    world.run("init")
    world.run("workspace", "add", world.project)
    world.run("service", "install")
    daemon = world.start()
    daemon.evaluating("pdf", lambda: world.run("record", "pdf", "--verdict", "broken"))
    world.run("refine", "pdf")
    world.run("report")

    world.run("uninstall", typed="n\n", status=1)
    assert world.json("status")["running"] is True
    said = world.run("uninstall", typed="y\n").stdout

    assert daemon.process.wait(30) == 0
    assert "disable --now" in calls()
    verdicts = {".copilot/metrics-log.jsonl", ".copilot/skill-registry.json"}
    assert files_in(world.user) == before | verdicts
    assert all(f"~/{name}" in said.partition("It leaves:")[2] for name in verdicts)
    assert not world.state.exists()
    assert "nothing of skillwarden's" in world.run("uninstall").stdout


def test_uninstall_spares_a_persons_files_and_another_configs_service(world, calls):
    write_skill(world.home.path / "skills", "pdf")
    world.run("service", "install")
    shared = world.root / "shared"
    (shared / "pages/skills/mine").mkdir(parents=True)
    for name in ("notes.txt", "pages/about.html", "pages/skills/mine/plan.md"):
        (shared / name).write_text("mine")
    (shared / "config.toml").write_text('state_dir = "."\n[reports]\ndir = "pages"\n')
    before = files_in(shared)
    world.env["SKILLWARDEN_CONFIG"] = str(shared / "config.toml")
    world.run("record", "pdf", "--verdict", "ok")
    world.run("run", "--once")
    assert (shared / "pages/index.html").exists()

    said = world.run("uninstall", "--yes").stdout

    assert files_in(shared) == before
    assert "disable" not in calls()
    assert "runs another config" in said


@pytest.mark.slow
def test_a_persons_files_in_our_folders_are_never_touched(world, calls):
    write_skill(world.home.path / "skills", "pdf")
    shared = world.root / "shared"
    names = [
        *("answers/exam.json", "baselines/q3.json", "versions/v1.txt", "versions/a.damaged-1"),
        *("changes/notes.md", "locks/yarn.lock", "pulse/beats", "state.db.notes", "projects.json"),
        *("dashboard-cache.json", "reports/q3.md", "reports/skills/copilot/pdf.md"),
        *("reports/briefs/copilot/pdf.md", "reports/suites/mine/eval-report.json"),
    ]
    for name in names:
        (shared / name).parent.mkdir(parents=True, exist_ok=True)
        (shared / name).write_text("mine")
        os.utime(shared / name, (0, 0))
    world.configure(state_dir=shared)
    before = tree(shared)

    world.run("record", "pdf", "--verdict", "broken")
    world.run("run", "--once")
    assert "skills/copilot/pdf.md was not written by" in world.run("report", status=2).stderr
    assert (shared / "reports/index.html").exists()
    world.run("refine", "pdf", status=2)
    world.run("usage", "--forget", "--yes", status=(0, 2))
    world.run("suite", "new", "pdf", "--yes")
    world.run("uninstall", "--yes")

    assert tree(shared) == before


@pytest.mark.parametrize("edit", ["", "[usage]\nenabled = false\n", "# A note to myself.\n"])
def test_uninstall_removes_only_a_config_that_was_not_edited(world, commands, edit):
    commands.run("init")
    world.config.write_text(world.config.read_text() + edit)

    commands.run("uninstall", "--yes")

    assert world.config.exists() == bool(edit)


def test_a_suites_reports_replace_no_file_of_a_persons(world, commands):
    suite = SampleSuite(world)
    suite.configure(command=["true"], fixtures=suite.fixtures, isolation="folder")
    folder = world.reports / "suites/sync"
    folder.mkdir(parents=True)
    (folder / "junit.xml").write_text("mine")

    assert "junit.xml was not written by" in commands.run("suite", "run", "sync", status=2)
    (folder / "junit.xml").rename(folder / "notes.xml")
    world.run("suite", "run", "sync", status=(0, 1, 2))
    assert (folder / "junit.xml").exists()
    commands.run("uninstall", "--yes")

    assert files_in(world.state) == {"reports/suites/sync/notes.xml"}
