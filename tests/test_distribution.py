import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PACKAGES = ("daemon", "handlers", "systemd")


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    source = tmp_path_factory.mktemp("source")
    for package in PACKAGES:
        shutil.copytree(ROOT / package, source / package, ignore=shutil.ignore_patterns("*.pyc"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    build = "from setuptools import build_meta; build_meta.build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=source, check=True, capture_output=True)
    [built] = source.glob("dist/*.whl")
    return built


def install(wheel, folder):
    """Installs the wheel in a new venv that borrows this one's libraries, but not the checkout."""
    python = folder / "bin/python"
    for command in (
        [sys.executable, "-m", "venv", folder],
        [python, "-m", "pip", "install", "--no-index", "--no-deps", wheel],
    ):
        subprocess.run(command, env={"HOME": folder}, check=True, capture_output=True)
    [packages] = folder.glob("lib/*/site-packages")
    # Python reads no .pth file in a folder that is added so, and one of those finds the checkout.
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    return python


def test_the_wheel_holds_every_file_of_the_packages(wheel):
    source = wheel.parents[1]
    files = [path for each in PACKAGES for path in (source / each).rglob("*") if path.is_file()]
    expected = {
        f"skillwarden/{path.relative_to(source)}" for path in files if path.suffix != ".pyc"
    }

    assert {name for name in zipfile.ZipFile(wheel).namelist() if "-info/" not in name} == expected


@pytest.mark.slow
@pytest.mark.timeout(300)
def test_an_installed_wheel_runs_the_demo_and_integrates(wheel, world):
    python = install(wheel, world.root / "venv")
    for name in ("demo.py", "sample_library.py"):
        shutil.copy(ROOT / "examples" / name, world.project)
    world.command = [python]
    imported = world.run("-c", "import skillwarden.daemon; print(skillwarden.daemon.__file__)")
    assert imported.stdout.startswith(str(world.root))

    shown = world.run(world.project / "demo.py").stdout

    assert "❌ standup" in shown
    assert shown.count("Fixed 2 findings") == 2
    assert "is undone" in shown
    assert "csv-report [attention]" in shown
    assert "3 skills were offered for at least 14 days and never used" in shown
    assert "commit-message: 15 uses" in shown
    assert "slide-deck" in shown.partition("mv SKILL.md skill.md")[2]
    assert "🔔 release-notes: ready to promote" in shown
    assert "🔔 csv-report: needs refinement" in shown
    assert list(world.user.iterdir()) == []

    skills = world.user / ".claude/skills"
    skills.mkdir(parents=True)
    world.command = [python.with_name("skillwarden")]

    integrated = world.json("integrate", "--yes")

    assert {"agent": "claude", "skill": True, "hook": True} in integrated["agents"]
    assert (skills / "skillwarden/SKILL.md").is_file()
    assert str(python.parent) in (skills / "skillwarden-hook/hooks/hooks.json").read_text()
