"""The fingerprints of a skill's folder."""

import os

import pytest

from skillwarden.handlers.skills.content import content_hash, file_digests, folder_stamp
from skillwarden.handlers.versions.capture import read_folder


@pytest.fixture
def skill(tmp_path):
    folder = tmp_path / "pdf"
    for path in ("pdf/SKILL.md", "pdf/scripts/run.py", "pdf/.git/HEAD", "shared/notes.md"):
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(path)
        (tmp_path / path).chmod(0o644)
    (folder / "bin").symlink_to("scripts")
    (folder / "references").symlink_to("../shared")
    return folder


def test_stored_hashes_and_version_names_keep_their_values(skill):
    assert list(file_digests(skill)) == ["SKILL.md", "bin/run.py", "references/notes.md"]
    assert content_hash(file_digests(skill)) == "2c845e2c527327a7"
    assert read_folder(skill).content.version == "5dfcdf16"


@pytest.mark.parametrize(
    "change",
    [
        lambda skill: (skill / "SKILL.md").write_text("Other"),
        lambda skill: (skill / "SKILL.md").rename(skill / "skill.md"),
        lambda skill: (skill / "scripts/run.py").chmod(0o755),
        lambda skill: (skill / "scripts/run.py").unlink(),
        lambda skill: (skill / "assets").mkdir(),
        lambda skill: (skill / "dead").symlink_to("nowhere"),
        lambda skill: (skill / "loop").symlink_to(".."),
        lambda skill: (skill / "../shared/notes.md").write_text("Other"),
        lambda skill: os.mkfifo(skill / "pipe"),
        lambda skill: skill.rename(skill.with_name("moved")),
    ],
)
def test_the_stamp_shows_a_change(skill, change):
    before = folder_stamp(skill)

    change(skill)

    assert folder_stamp(skill) != before


def test_the_stamp_ignores_noise_and_reading(skill):
    before = folder_stamp(skill)

    (skill / ".SKILL.md.swp").write_text("An editor's")
    (skill / ".git/HEAD").write_text("Other")
    file_digests(skill)

    assert folder_stamp(skill) == before


@pytest.mark.parametrize("name", ["gone", "SKILL.md", "a\0b", "\udcff"])
def test_what_is_no_folder_has_a_stamp_too(skill, name):
    assert folder_stamp(skill / name) == folder_stamp(skill / name) != folder_stamp(skill)
