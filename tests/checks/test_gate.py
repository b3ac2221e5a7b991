import json
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from click.testing import CliRunner

from skillwarden.daemon.cli import skillwarden
from support.homes import write_skill
from support.programs import require, wait_for

ROOT = Path(__file__).parents[2]
SECRET = "ghp_" + "Zq8v3LmT0xKp7Rw2NcY5hB9dGs4Jf6Ae1UoX"
BROKEN = "Use when: the colon is unquoted"


def git(folder, *arguments, env=None, check=True):
    command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com", *arguments]
    return subprocess.run(command, cwd=folder, env=env, check=check, capture_output=True, text=True)


def commit(folder, **options):
    git(folder, "add", "-A")
    return git(folder, "commit", "-m", "Change", **options)


def check(*arguments, status=0):
    result = CliRunner().invoke(skillwarden, ["check", *arguments], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def found(*arguments, status=0):
    results = json.loads(check("--json", *arguments, status=status).stdout)
    return {each["name"]: {finding["code"] for finding in each["findings"]} for each in results}


def leak(skill):
    (skill / "scripts").mkdir()
    (skill / "scripts/push.sh").write_text(f"TOKEN={SECRET}\n")


@pytest.fixture
def repository(world, monkeypatch):
    require("git")
    git(world.project, "init")
    (world.project / "README.md").write_text("# Skills\n")
    write_skill(world.project / "skills", "good")
    monkeypatch.chdir(world.project)
    return world.project


@pytest.fixture
def bad(repository):
    return write_skill(repository / "skills", "bad", BROKEN)


@pytest.fixture
def leaky(repository):
    folder = write_skill(repository / "skills", "leaky")
    leak(folder)
    return folder


def test_each_skill_that_a_path_belongs_to_is_checked_once(bad, leaky):
    paths = ["skills/leaky/scripts/push.sh", "skills/leaky/SKILL.md", "skills/good", "README.md"]

    assert list(found(*paths)) == ["leaky", "good"]
    assert list(found(".", "skills/good", status=1)) == ["bad", "good", "leaky"]


def test_every_repeated_path_counts(bad):
    assert list(found("--path", "skills/bad", "--path", "skills/good", status=1)) == ["bad", "good"]


@pytest.mark.parametrize("path", ["README.md", "skills/README.md", "docs/guide.md"])
def test_a_path_of_no_skill_checks_no_other(repository, bad, path):
    (repository / "docs").mkdir()
    (repository / path).write_text("# A page\n")

    result = check("--json", path)

    assert json.loads(result.stdout) == []
    assert f"{path} belongs to no skill" in result.stderr
    assert "No skill was found" in check("--path", path, status=2).stderr


def test_a_staged_file_that_the_fix_hook_has_moved_is_no_error(repository, bad):
    git(repository, "add", ".")
    shutil.rmtree(bad)

    assert found("skills/bad/SKILL.md") == {}


def test_a_deleted_path_is_told_from_a_mistyped_one(repository, bad):
    commit(repository)
    shutil.rmtree(bad)

    assert found("skills/bad/SKILL.md") == {}
    assert "does not exist" in check("skills/god/SKILL.md", status=2).stderr


def test_a_skill_that_lost_its_entry_fails(leaky):
    (leaky / "SKILL.md").unlink()

    assert list(found("skills/leaky/scripts/push.sh", status=1)) == ["leaky"]


@pytest.mark.parametrize(
    ("level", "failing"),
    [("error", {"bad"}), ("high", {"bad", "leaky"}), ("warning", {"bad", "leaky", "vague"})],
)
def test_each_level_fails_on_the_worse_ones_too(repository, bad, leaky, level, failing):
    write_skill(repository / "skills", "vague", "TODO")

    for name in ("good", "bad", "leaky", "vague"):
        check("--fail-on", level, f"skills/{name}", status=int(name in failing))


class TestProjectSettings:
    def test_they_set_the_profile_unless_the_command_does(self, repository):
        (repository / ".skillwarden.toml").write_text('[checks]\nprofile = "strict"\n')

        check(".", "--fail-on", "warning", status=1)
        check(".", "--fail-on", "warning", "--profile", "default")

    def test_a_hidden_secret_passes_but_is_named(self, repository, leaky):
        ignoring = '[checks.ignore_in]\nleaky = ["SEC_HARDCODED_CREDENTIAL"]\n'
        (repository / ".skillwarden.toml").write_text(ignoring)

        result = check(".", "--fail-on", "high")

        assert "hides a finding in leaky" in result.stderr
        assert SECRET not in result.output
        check(".", "--fail-on", "high", "--no-project-settings", status=1)

    def test_those_of_a_folder_above_the_repository_do_not_apply(self, repository, bad):
        ignoring = '[checks]\nignore = ["FM_INVALID_YAML"]\n'
        (repository.parent / ".skillwarden.toml").write_text(ignoring)

        check(".", status=1)

    @pytest.mark.parametrize(
        ("text", "cause"),
        [
            ('[judge]\ncommand = ["true"]', "only a [checks] table"),
            ('[checks]\ncommand = ["true"]', "command"),
            ('[checks]\nignore = ["META_NO_VERSON"]', "Did you mean META_NO_VERSION?"),
            ("[checks", "line 1"),
        ],
    )
    def test_a_fault_fails_also_a_commit_of_that_file_alone(self, repository, text, cause):
        (repository / ".skillwarden.toml").write_text(text + "\n")

        for path in ("skills/good", ".skillwarden.toml"):
            shown = check(path, status=2).stderr
            assert ".skillwarden.toml" in shown
            assert cause in shown

    def test_the_daemon_runs_nothing_for_them_and_still_tells_of_a_secret(self, world):
        leak(write_skill(world.project / ".github/skills", "leaky"))
        settings, ran = world.project / ".skillwarden.toml", world.root / "ran"
        settings.write_text('[checks]\nignore = ["SEC_HARDCODED_CREDENTIAL", "META_NO_VERSION"]\n')
        world.configure(watch={"workspaces": [world.project]})

        world.start()
        world.wait_for_notification("summary")
        [codes] = found().values()
        assert "SEC_HARDCODED_CREDENTIAL" in codes
        assert "META_NO_VERSION" not in codes

        settings.write_text(f'[notify]\ncommand = ["touch", "{ran}"]\n')
        wait_for(lambda: "only a [checks] table" in json.dumps(world.notifications()))
        assert not ran.exists()


def test_sarif_has_what_code_scanning_asks_for(bad, leaky):
    def alerts():
        log = json.loads(check(".", "--sarif", status=1).stdout)
        return log, [each["partialFingerprints"] for each in log["runs"][0]["results"]]

    log, before = alerts()
    (leaky / "scripts/push.sh").write_text(f"#!/bin/sh\n\nTOKEN={SECRET}\n")

    rules = {rule["id"]: rule for rule in log["runs"][0]["tool"]["driver"]["rules"]}
    assert log["$schema"].endswith("sarif-2.1.0.json")
    assert all(rule["shortDescription"] and rule["fullDescription"] for rule in rules.values())
    assert rules["SEC_HARDCODED_CREDENTIAL"]["properties"]["security-severity"] == "8.0"
    assert "security-severity" not in rules["FM_INVALID_YAML"]["properties"]
    assert len(set(map(str, before))) == len(before)
    assert alerts()[1] == before


@pytest.mark.slow
@pytest.mark.timeout(300)
def test_pre_commit_blocks_a_broken_skill_and_a_leaked_token(world, repository):
    clone = world.root / "clone"
    for package in ("daemon", "handlers", "systemd"):
        shutil.copytree(ROOT / package, clone / package, ignore=shutil.ignore_patterns("*.pyc"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".pre-commit-hooks.yaml"):
        shutil.copy(ROOT / name, clone)
    git(clone, "init")
    commit(clone)
    revision = git(clone, "rev-parse", "HEAD").stdout.strip()
    hooks = {"repos": [{"repo": str(clone), "rev": revision, "hooks": [{"id": "skillwarden"}]}]}
    (repository / ".pre-commit-config.yaml").write_text(json.dumps(hooks))
    # pip installs the clone alone and borrows our dependencies, so no package index is needed.
    env = world.env | {
        "PYTHONPATH": sysconfig.get_path("purelib"),
        "PIP_NO_INDEX": "1",
        "PIP_NO_BUILD_ISOLATION": "0",  # pip reads this one backwards
        "PIP_COMPILE": "0",
        "VIRTUALENV_NO_PERIODIC_UPDATE": "1",
    }
    subprocess.run([sys.executable, "-m", "pre_commit", "install"], env=env, check=True)

    def try_commit():
        return commit(repository, env=env, check=False).stderr

    assert "Passed" in try_commit()
    bad = write_skill(repository / "skills", "bad", BROKEN)
    assert "error[FM_INVALID_YAML]" in try_commit()
    shutil.rmtree(bad)
    leak(repository / "skills/good")
    shown = try_commit()
    assert "high[SEC_HARDCODED_CREDENTIAL]" in shown
    assert SECRET not in shown
    assert git(repository, "rev-list", "--count", "HEAD").stdout == "1\n"
