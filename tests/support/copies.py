"""Other installations of skillwarden: a past release, or a copy of this source to edit."""

import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from skillwarden.handlers.base.version import VERSION
from support.programs import require

REPOSITORY = Path(__file__).parents[2]
RELEASE = "7f59d52493d34919c5af02eb55820560bdfc12df"
_SOURCE_FOLDERS = ("daemon", "handlers", "systemd")
# Earlier releases import PyStemmer, whose stemmer snowballstemmer has too.
_STEMMER = """
def Stemmer(language, cache):
    from snowballstemmer.english_stemmer import EnglishStemmer
    return EnglishStemmer()

def algorithms():
    return ["english"]
"""


class Installation:
    """It shares this interpreter and its libraries. Give `command` to a world to run it."""

    def __init__(self, folder):
        self.package = folder / "skillwarden"
        self.package.mkdir(parents=True)
        # A regular package, so that no module of the installed one can stand in for its own.
        (self.package / "__init__.py").touch()
        self._folder = folder
        self.command = ["env", f"PYTHONPATH={folder}", sys.executable, "-P", str(folder / "run.py")]

    def register(self, pyproject):
        """Write what an installer would: the command's script and the version."""
        project = tomllib.loads(pyproject.read_text())["project"]
        module, function = project["scripts"]["skillwarden"].split(":")
        (self._folder / "run.py").write_text(f"from {module} import {function}\n{function}()\n")
        version = project.get("version", VERSION)
        metadata = self._folder / f"skillwarden-{version}.dist-info/METADATA"
        metadata.parent.mkdir()
        metadata.write_text(f"Name: skillwarden\nVersion: {version}\n")


def install_release(folder):
    """Skips, in CI too, where the release's commit is not in the repository."""
    require("git", "tar")
    archive = subprocess.run(
        ["git", "-C", REPOSITORY, "archive", RELEASE, "pyproject.toml", *_SOURCE_FOLDERS],
        capture_output=True,
    )
    if archive.returncode:
        said = archive.stderr.decode().strip()
        pytest.skip(f"release {RELEASE[:7]} is not in this checkout's history ({said})")
    release = Installation(folder)
    subprocess.run(["tar", "-x", "-C", release.package], input=archive.stdout, check=True)
    (folder / "Stemmer.py").write_text(_STEMMER)
    release.register(release.package / "pyproject.toml")
    return release


def install_copy(folder):
    copy = Installation(folder)
    for name in _SOURCE_FOLDERS:
        shutil.copytree(REPOSITORY / name, copy.package / name)
    copy.register(REPOSITORY / "pyproject.toml")
    return copy
