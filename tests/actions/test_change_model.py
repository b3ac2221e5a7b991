"""Random edits to random trees, compared with the same edits made by plain system calls."""

import itertools
import os
import random
import shutil

import pytest

from skillwarden.handlers.changes.change import Change, Node
from skillwarden.handlers.changes.journal import Journal
from support.trees import killed_at, tree

NAMES = ["a", "A", "b", "SKILL.md", "skill.md", "é f", os.fsdecode(b"\xff")]
MODES = [0o600, 0o644, 0o755, 0o640]


def clear(path):
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def edit_at_random(rng, model, change, root):
    """Makes one edit in `model` at once, and plans the same for `root`."""
    paths = sorted(model.rglob("*"))
    folder = rng.choice([model, *(p for p in paths if p.is_dir() and not p.is_symlink())])
    fresh, old = folder / rng.choice(NAMES), rng.choice(paths or [model / "a"])
    path, data = rng.choice([fresh, old]), rng.randbytes(rng.choice([0, 5, 300]))
    mode, kind = (
        rng.choice(MODES),
        rng.choice(["write", "file", "link", "folder", "remove", "move"]),
    )

    def twin(each):
        return root / each.relative_to(model)

    if kind == "write" and not os.path.lexists(path):
        (path / "deep").mkdir(parents=True)
        (path / "deep/new").write_bytes(data)
        change.write(twin(path) / "deep/new", data)
    elif kind == "write" and path.is_file():
        path.chmod(mode)
        change.chmod(twin(path), mode)
        if data:
            path.write_bytes(data)
            change.write(twin(path), data)
    elif kind == "move":
        if os.path.lexists(old) and not os.path.lexists(fresh) and not fresh.is_relative_to(old):
            old.rename(fresh)
            change.move(twin(old), twin(fresh))
    elif kind == "file":
        clear(path)
        path.write_bytes(data)
        path.chmod(mode)
        change.put(twin(path), Node("file", data, mode))
    elif kind == "link":
        clear(path)
        path.symlink_to(target := rng.choice(NAMES))
        change.link(twin(path), target)
    elif kind != "write":
        clear(path)
        change.remove(twin(path))
        if kind == "folder":
            path.mkdir()
            change.make_folder(twin(path))


def planned(seed, folder):
    """Returns a random tree, a random change to it, and the tree that should result."""
    rng, model, root = random.Random(seed), folder / "model", folder / "root"
    model.mkdir()
    scratch = Change("scratch")
    for _ in range(25):
        edit_at_random(rng, model, scratch, folder / "scratch")
    shutil.copytree(model, root, symlinks=True)
    change = Change("test")
    for _ in range(10):
        edit_at_random(rng, model, change, root)
    return root, change, tree(model)


def undo(journal):
    receipt = journal.find()
    journal.undo(receipt, receipt.reversal())


@pytest.fixture(autouse=True)
def no_syncing(monkeypatch):
    """A kill loses nothing that the kernel has, and thousands of syncs are slow."""
    monkeypatch.setattr(os, "fsync", lambda _: None)


@pytest.mark.parametrize("seed", range(int(os.environ.get("CHANGE_SEEDS", "40"))))
def test_a_change_does_what_was_planned_and_undo_gives_every_byte_back(tmp_path, seed):
    root, change, wanted = planned(seed, tmp_path)
    journal, before = Journal(tmp_path / "journal"), tree(root)

    change_id = journal.apply(change)
    assert tree(root) == wanted
    assert (change_id is None) == (wanted == before)

    if change_id:
        undo(journal)
        assert tree(root) == before
        assert [(each.id, each.undone) for each in journal.receipts()] == [(change_id, True)]


@pytest.mark.parametrize(
    "seed", [0, 1, *(pytest.param(n, marks=pytest.mark.slow) for n in range(2, 12))]
)
def test_a_kill_at_any_step_is_rolled_back(tmp_path, seed):
    root, change, wanted = planned(seed, tmp_path)
    journal, before, rng = Journal(tmp_path / "journal"), tree(root), random.Random(seed)

    for action, old, new in (
        (lambda: journal.apply(change), before, wanted),
        (lambda: undo(journal), wanted, before),
    ):
        for step in itertools.count():
            was_killed = killed_at(step, action)
            killed_at(rng.randrange(20), journal.recover)
            journal.recover()
            if tree(root) != old or not was_killed:
                break
        assert step > 3
        assert tree(root) == new
        assert [each.undone for each in journal.receipts()] == [new is before]
