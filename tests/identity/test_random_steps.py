"""Random steps on namesakes, after each of which every view must agree with a small model.

`IDENTITY_SEEDS=20` plays that many seeds, and `IDENTITY_STEPS=40` makes each run longer.
"""

import os
import random
import shutil
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from identity import views

from support.homes import write_skill

SEEDS = int(os.environ.get("IDENTITY_SEEDS", "1"))
STEPS = int(os.environ.get("IDENTITY_STEPS", "12"))
NAMES = ("deploy", "pdf")
DAEMON_SECONDS = 60


@dataclass
class Skill:
    """What is true of one skill. `places` are its folder or its links in the skills folders."""

    number: int
    folder: Path
    places: list[Path]
    is_broken: bool = False
    is_deleted: bool = False
    uses: int = 0
    verdicts: list[str] = field(default_factory=list)

    @property
    def problems(self):
        return len(self.verdicts) - self.verdicts.count("ok")


class Model:
    """Each step changes the files and the model alike, and returns what it did, or None."""

    def __init__(self, world, seed):
        self.world, self.skills = world, []
        self._random = random.Random(seed)
        self._edits = 0
        self._deck = []
        app, site = views.new_project(world, "app"), views.new_project(world, "site")
        views.watch(world, app, site)
        self._claude_root = world.user / ".claude/skills"
        # Each skills folder, with the folder in which an agent that reads it is started.
        self._roots = {
            app / ".github/skills": app,
            site / ".github/skills": site,
            site / ".claude/skills": site,
            world.home.skills: world.user,
            world.user / ".agents/skills": world.user,
            self._claude_root: world.user,
        }
        for root in self._roots:
            root.mkdir(parents=True)

    def start(self):
        """Adds three namesakes with a past, so that a short run has something to lose."""
        done = []
        for root in self._random.sample(list(self._roots), 3):
            done.append(self._add_at(root / "deploy"))
            done += [self.use(self.skills[-1]), self.record(self.skills[-1])]
        return [each for each in done if each]

    def step(self):
        """Draws from a shuffled deck, so that even a short run has every kind of step."""
        while True:
            if not self._deck:
                self._deck = [self.add, self.edit, self.spoil, self.link, self.move, self.rename]
                self._deck += [self.delete, self.use, self.use, self.record, self.record, self.link]
                self._random.shuffle(self._deck)
            present = [each for each in self.skills if not each.is_deleted]
            if done := self._deck.pop()(self._random.choice(present)):
                return done

    def add(self, namesake):
        place = self._free_place(namesake.folder.name)
        return place and self._add_at(place)

    def edit(self, skill):
        skill.is_broken = False
        self._write(skill)
        return f"edit {skill.folder}"

    def spoil(self, skill):
        skill.is_broken = True
        self._write(skill)
        return f"break {skill.folder}"

    def link(self, skill):
        if skill.folder in skill.places:
            place = skill.folder
            store = self.world.user / "dotfiles" / str(skill.number)
            skill.folder = views.move(place, store / place.name)
        elif place := self._free_place(skill.folder.name):
            skill.places.append(place)
        else:
            return None
        place.symlink_to(skill.folder)
        return f"link {place} to {skill.folder}"

    def move(self, skill):
        old, new = skill.folder, self._free_place(skill.folder.name)
        if skill.places != [old] or not new:
            return None
        skill.folder, skill.places = views.move(old, new), [new]
        return f"move {old} to {new}"

    def rename(self, skill):
        old = skill.folder
        [name] = set(NAMES) - {old.name}
        if skill.places != [old] or not self._is_free(old.with_name(name)):
            return None
        skill.folder = views.rename(old, name)
        skill.places = [skill.folder]
        return f"rename {old} to {name}"

    def delete(self, skill):
        if sum(not each.is_deleted for each in self.skills) <= 2:
            return None
        for link in set(skill.places) - {skill.folder}:
            link.unlink()
        shutil.rmtree(skill.folder)
        skill.is_deleted = True
        return f"delete {skill.folder}"

    def use(self, skill):
        if skill.is_broken or not (places := self._read_by_copilot(skill)):
            return None
        place = self._random.choice(places)
        views.use(self.world, place, self._roots[place.parent])
        skill.uses += 1
        return f"use {place}"

    def record(self, skill):
        place = self._random.choice(skill.places)
        verdict = self._random.choice(["ok", "ok", "ok", "needs-improvement", "broken"])
        views.record(self.world, place, verdict)
        skill.verdicts.append(verdict)
        return f"record {verdict} on {place}"

    def health(self, skill):
        if skill.is_deleted:
            return "missing"
        # Claude Code loads a skill with invalid YAML, which leaves only a check's error.
        if skill.is_broken and self._read_by_copilot(skill):
            return "broken"
        if skill.is_broken or skill.problems:
            return "attention"
        return "healthy" if skill.verdicts or skill.uses else "unknown"

    def _read_by_copilot(self, skill):
        return [place for place in skill.places if place.parent != self._claude_root]

    def _add_at(self, place):
        self.skills.append(Skill(len(self.skills), place, [place]))
        self._write(self.skills[-1])
        return f"add {place}"

    def _write(self, skill):
        self._edits += 1
        description = (
            views.INVALID if skill.is_broken else f"Ships part {skill.number}. Use to ship."
        )
        write_skill(skill.folder.parent, skill.folder.name, description)
        views.edit(skill.folder, f"Follow plan {self._edits} for part {skill.number}.")

    def _is_free(self, place):
        """A deleted skill's place stays taken, as a folder there would be that skill again."""
        return all(place not in skill.places for skill in self.skills)

    def _free_place(self, name):
        free = [root / name for root in self._roots if self._is_free(root / name)]
        return self._random.choice(free) if free else None


def assert_agreement(model, has_daemon, turn):
    world = model.world
    shown = [each for each in model.skills if each.verdicts or not each.is_deleted]
    health = {each.folder: model.health(each) for each in shown}
    present = {path: value for path, value in health.items() if value != "missing"}
    uses = {each.folder: each.uses for each in shown if not each.is_deleted}
    verdicts = {each.folder: (each.verdicts.count("ok"), each.problems) for each in shown}

    def check_status():
        status = world.json("status")
        assert Counter(status["health"]) == Counter(health.values()), "status"
        to_do = {Path(each["path"]): each["health"] for each in status["todo"] if each["path"]}
        assert to_do.items() <= health.items(), "status"
        troubled = {path for path, value in health.items() if value in ("broken", "attention")}
        assert troubled <= to_do.keys(), "status"

    def check_list():
        listed = views.rows(world, "list")
        assert {path: row["health"] for path, row in listed.items()} == health, "list"
        assert {path: listed[path]["uses"] or 0 for path in uses} == uses, "list"

    def check_evaluate():
        rows = views.rows(world, "evaluate")
        assert {path: row["health"] for path, row in rows.items()} == health, "evaluate"
        counts = {path: (row["ok_count"], row["problem_count"]) for path, row in rows.items()}
        assert counts == verdicts, "evaluate"
        assert {path: rows[path]["uses"] or 0 for path in uses} == uses, "evaluate"

    def check_usage():
        rows = views.rows(world, "usage")
        assert uses.keys() <= rows.keys() <= health.keys(), "usage"
        assert {path: rows[path]["uses"] or 0 for path in uses} == uses, "usage"

    def check_dashboard():
        drawn = views.drawn_rows(world) if has_daemon else views.dashboard(world)
        assert {path: row.health for path, row in drawn.items()} == present, "dashboard"
        assert {path: drawn[path].uses for path in uses} == uses, "dashboard"
        gone = sorted(path.name for path in health.keys() - present.keys())
        assert views.drawn_as_gone(world) == gone, "dashboard"
        assert all(row.page.is_file() for row in drawn.values()), "dashboard"

    checks = [check_status, check_list, check_evaluate, check_usage, check_dashboard]
    # Each view takes its turn to be the first, which cannot lean on another's catching up.
    first = turn % len(checks)
    for check in checks[first:] + checks[:first]:
        retry(check, DAEMON_SECONDS if has_daemon else 0)


def retry(check, seconds):
    deadline = time.monotonic() + seconds
    while True:
        try:
            return check()
        except AssertionError:
            if time.monotonic() >= deadline:
                raise
        time.sleep(0.2)


@pytest.mark.slow
@pytest.mark.timeout(60 * STEPS)
@pytest.mark.parametrize("seed", range(SEEDS))
@pytest.mark.parametrize("has_daemon", [False, True], ids=["commands", "daemon"])
def test_every_view_agrees_with_the_model_after_each_step(world, has_daemon, seed):
    model = Model(world, 2 * seed + has_daemon)
    if has_daemon:
        world.start()
    steps = model.start()

    try:
        assert_agreement(model, has_daemon, turn=0)
        for turn in range(1, STEPS + 1):
            steps.append(model.step())
            assert_agreement(model, has_daemon, turn)
    finally:
        # pytest shows this only for a failure.
        print("Steps:", *(each.replace(str(world.user), "~") for each in steps), sep="\n  ")
