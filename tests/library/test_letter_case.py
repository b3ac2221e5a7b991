"""On a file system that ignores letter case, a folder reached by two spellings is one skill."""

import os

import pytest

from skillwarden.handlers.base.files import real_path
from skillwarden.handlers.catalog.homes import homes_at
from skillwarden.handlers.catalog.library import Library
from support.homes import write_skill


@pytest.fixture
def ignore_case(monkeypatch, tmp_path):
    """Returns a function after which the calls of `os` ignore case below `tmp_path`."""
    listdir = os.listdir

    def stored(path):
        if isinstance(path, int) or not os.fspath(path).startswith(f"{tmp_path}/"):
            return path
        found = str(tmp_path)
        for name in os.fspath(path).removeprefix(f"{tmp_path}/").split("/"):
            names = listdir(found) if os.access(f"{found}/.", os.R_OK) else []
            found += "/" + next((each for each in names if each.lower() == name.lower()), name)
        return found

    def folding(call):
        return lambda path, *more, **options: call(stored(path), *more, **options)

    def start():
        for name in ("stat", "lstat", "open", "scandir", "listdir", "readlink"):
            monkeypatch.setattr(os, name, folding(getattr(os, name)))

    return start


def test_two_spellings_make_one_skill(tmp_path, ignore_case):
    home, project = tmp_path / "user/.claude", tmp_path / "Project"
    personal = write_skill(home / "Skills", "PDF")
    own = write_skill(project / ".claude/skills", "deploy")
    (project / ".claude/skills/pdf").symlink_to(tmp_path / "USER/.claude/skills/pdf")
    ignore_case()

    homes = homes_at([home, home.with_name(".Claude")])
    library = Library(homes, [project], tmp_path / "project").with_project(tmp_path / "PROJECT")

    assert (len(homes), library.projects) == (1, [project])
    assert [skill.path for skill in library.catalog.skills] == [personal, own]
    assert real_path(tmp_path / "project/Gone/x") == project / "Gone/x"


def test_names_that_differ_in_case_stay_apart_where_case_counts(tmp_path):
    folders = [write_skill(tmp_path, name) for name in ("pdf", "PDF")]

    assert [real_path(folder) for folder in folders] == folders
