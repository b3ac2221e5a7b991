"""What is kept, in how much room, and for how long."""

import random
import time

import pytest

from skillwarden.handlers.catalog.catalog import Place, Skill
from skillwarden.handlers.versions import archive
from skillwarden.handlers.versions.capture import read_folder
from skillwarden.handlers.versions.retention import prune_by_age, prune_by_size
from skillwarden.handlers.versions.store import VersionStore
from support.homes import write_skill

FRONT = "---\nname: a\ndescription: Does a thing.\n---\n"


@pytest.fixture
def store(tmp_path):
    return VersionStore(tmp_path / "versions")


def keep(store, name="a", **files):
    folder = store.folder.parent / name
    if not folder.exists():
        write_skill(folder.parent, name)
    for stem, text in files.items():
        (folder / f"{stem}.md").write_text(text)
    return store.keep(Skill(folder, [Place(folder, "personal")]), read_folder(folder))


def noise(seed, size=20_000):
    return random.Random(seed).randbytes(size).hex()


def test_every_version_that_is_listed_reads_back_as_it_was(store, monkeypatch):
    monkeypatch.setattr(archive, "MOST_VERSIONS", 6)
    chance, texts = random.Random(1), {}
    for _ in range(60):
        text = noise(chance.randrange(8), 500)
        kept = keep(store, notes=text)
        texts[kept.timeline.latest.version] = text
        stored = store.get(kept.timeline.path)
        for version in stored.timeline.versions:
            assert stored.content(version).files["notes.md"].data.decode() == texts[version]

    assert (len(texts), len(stored.timeline.periods)) == (8, 6)


def test_a_skills_own_log_pushes_out_none_of_its_edits(store, monkeypatch):
    monkeypatch.setattr(archive, "MOST_VERSIONS", 5)
    edits = {keep(store, notes=text).timeline.latest.version: text for text in ("one", "two")}
    for number in range(10):
        (store.folder.parent / "a/runs.log").write_text(str(number))
        kept = keep(store)

    assert len(kept.timeline.periods) == 5
    assert {each: kept.content(each).files["notes.md"].data.decode() for each in edits} == edits


def test_an_edit_takes_little_more_room_than_itself(store):
    text = noise(0, 200_000)
    size = keep(store, notes=text).file.stat().st_size
    for number in range(10):
        text = text[: number * 30_000] + noise(number + 1, 100) + text[number * 30_000 :]
        kept = keep(store, notes=text)

    assert kept.file.stat().st_size - size < 10 * 1000


def test_what_was_replaced_or_deleted_goes_with_age(store):
    keep(store, notes="old")
    present, gone = keep(store, notes="new").timeline.path, keep(store, "b").timeline.path

    prune_by_age(store, [present], time.time() - 60)
    assert [len(store.get(path).timeline.periods) for path in (present, gone)] == [2, 1]
    prune_by_age(store, [present], time.time() + 60)

    assert (len(store.get(present).timeline.periods), store.get(gone)) == (1, None)


def test_past_the_size_what_was_longest_out_of_use_goes_first(store):
    paths = [keep(store, name, notes=noise(n)).timeline.path for n, name in enumerate("aabb")][1:3]

    prune_by_size(store, paths, 75_000)
    assert [len(store.get(path).timeline.periods) for path in paths] == [1, 2]
    prune_by_size(store, paths, 30_000)
    assert len(store.files()) == 1


@pytest.mark.parametrize("damage", [lambda data: data[:100], lambda data: data[:-9] + bytes(9)])
def test_a_damaged_file_is_set_aside_and_history_says_so(world, commands, pdf, damage):
    version = commands.keep()
    [file] = VersionStore(world.state / "versions").files()
    file.write_bytes(damaged := damage(file.read_bytes()))

    assert "was damaged" in commands.run("history", "pdf")
    assert [each.read_bytes() for each in file.parent.glob("*.damaged-*")] == [damaged]
    assert commands.keep() == version


@pytest.mark.parametrize(
    ("files", "is_emptied"),
    [
        ({"SKILL": FRONT + "\n# Title\n\n## Steps\n"}, True),
        ({"SKILL": "\ufeff" + FRONT.replace("\n", "\r\n") + "# Title\r\n"}, True),
        ({"SKILL": ""}, True),
        ({"SKILL": FRONT + "TODO"}, True),
        ({"SKILL": FRONT + "See steps.md.", "steps": noise(0, 500)}, False),
        ({"SKILL": FRONT + noise(1, 200)}, False),
    ],
)
def test_a_skill_is_emptied_when_its_instructions_are_gone(store, files, is_emptied):
    keep(store, SKILL=FRONT + noise(0, 500))

    assert bool(keep(store, **files).timeline.latest.emptied_from) == is_emptied
