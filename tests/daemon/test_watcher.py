"""The watcher on real inotify, with no rescan to make up for what it misses."""

import asyncio
import shutil
from pathlib import Path

import pytest

from skillwarden.daemon.loop.watcher import Target, Watcher


def move_away(folder):
    folder.rename(folder.with_name("elsewhere"))


@pytest.mark.parametrize("remove", [shutil.rmtree, move_away])
def test_a_file_is_hinted_when_its_folder_leaves_one_that_is_watched_already(tmp_path, remove):
    home = tmp_path / "home"
    home.mkdir()
    (home / "log").touch()

    async def hints_after_removal():
        watcher, hinted = Watcher(), asyncio.Event()
        neighbour = Target(tmp_path / "absent/log", lambda _: None)
        watcher.follow("test", [Target(home / "log", lambda _: hinted.set()), neighbour])
        hinted.clear()
        watcher.refresh()
        assert not hinted.is_set()

        remove(home)
        # Before the loop has routed any event, as when another part moves its watches just then.
        watcher.refresh()
        watcher.stop()
        return hinted.is_set()

    assert asyncio.run(hints_after_removal())


def test_ignored_folders_take_no_watch_and_a_new_folder_is_heard(tmp_path):
    (tmp_path / "skill/node_modules/a/b").mkdir(parents=True)

    def is_watched(folder):
        listings = (
            each.read_text() for each in Path("/proc/self/fdinfo").iterdir() if each.exists()
        )
        return any(f" ino:{folder.stat().st_ino:x} " in each for each in listings)

    async def watch():
        watcher, hints = Watcher(), asyncio.Queue()
        watcher.follow("test", [Target(tmp_path, hints.put_nowait, "tree")])
        (tmp_path / "skill/.venv/lib").mkdir(parents=True)
        (tmp_path / "skill/new/inner").mkdir(parents=True)
        while not (is_watched(tmp_path / "skill/new/inner")):
            await asyncio.wait_for(hints.get(), 20)
        names = ("node_modules", "node_modules/a", ".venv", ".venv/lib", "new")
        watched = [name for name in names if is_watched(tmp_path / "skill" / name)]
        watcher.stop()
        return watched

    assert asyncio.run(watch()) == ["new"]
