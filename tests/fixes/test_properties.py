"""Seeded libraries with several faults in each skill. FIX_SEEDS=200 tries more of them."""

import json
import os
import random

import pytest

from support.trees import killed_at, tree

SEEDS = range(int(os.environ.get("FIX_SEEDS", "12")))
TEXT = """---
# Kept by hand.
name: {name}
description: Draws maps. Use when asked for a map.
argument-hint: "[place]"
user-invocable: true
---

Draw $ARGUMENTS for a fee of \\$3.

Run `./scripts/draw.sh now`, and read [the key](references/key.md).
"""
FAULTS = [
    ("when asked", "when: asked"),
    ("a map.", 'a map.\n  Also for: a "chart" of #2'),
    ("a map.", "a map: # of\n  version: 2"),
    ("description", "descripton"),
    ('"[place]"', "[place]"),
    ('"[place]"', "[place] [scale]"),
    ("true", "yes"),
    ("user-invocable", "user_invocable"),
    ("user-invocable", "disable_model_invocation"),
    ("name: {name}\n", ""),
    ("\\$3", "$3"),
    ("./scripts", "/Users/tkoch/maps/scripts"),
    ("key.md", "Key.md"),
    ("---\n\n", "\n"),
]
ENCODINGS = ["utf-8", "utf-8", "utf-8-sig", "utf-16"]


def write_broken_skill(rng, root, name):
    text = TEXT
    for sound, broken in rng.sample(FAULTS, rng.randint(0, 4)):
        text = text.replace(sound, broken)
    text = text.format(name=name).replace("\n", rng.choice(["\n", "\r\n"]))
    content = rng.choice([text, text.rstrip()]).encode(rng.choice(ENCODINGS))
    if rng.random() < 0.15:
        (root / f"{name}.md").write_bytes(content)
        return
    folder = root / name
    if rng.random() < 0.3:
        folder = root.parents[1] / "kit" / name
        link, target = root / name, f"../../kit/{name}"
        rng.choice([link.symlink_to, link.write_text])(target)
    for part in ("scripts", "references"):
        (folder / part).mkdir(parents=True)
    (folder / rng.choice(["SKILL.md", "SKILL.md", "skill.md"])).write_bytes(content)
    (folder / "references/key.md").write_text("# Key\n")
    (folder / "scripts/draw.sh").write_bytes(rng.choice([b"#!/bin/sh\n", b"#!/bin/sh\r\nls\r\n"]))
    (folder / "scripts/draw.sh").chmod(rng.choice([0o755, 0o644, 0o600]))


def library(world, seed, count):
    rng, root = random.Random(seed), world.user / ".claude/skills"
    root.mkdir(parents=True)
    for agent in rng.sample([".codex", ".copilot", ".agents"], rng.randint(0, 3)):
        (world.user / agent).mkdir(exist_ok=True)
        (world.user / agent / "skills").symlink_to(root)
    for number in range(count):
        write_broken_skill(rng, root, f"maps-{number}")
    return lambda: {p: each for p, each in tree(world.user).items() if not p.startswith(".local")}


def offers(commands):
    listed = json.loads(commands.run("list", "--json"))
    seen = ((each["path"], *view) for each in listed for view in each["agents"].items())
    return {(path, agent, view["name"]) for path, agent, view in seen if view["offered"]}


@pytest.mark.parametrize("seed", SEEDS)
def test_twice_equals_once_and_undo_gives_every_byte_back(world, commands, seed):
    files = library(world, seed, 8)
    before, offered = files(), offers(commands)

    assert json.loads(commands.run("fix", "--yes", "--json"))["change"]
    again = json.loads(commands.run("fix", "--yes", "--json"))

    assert (again["change"], again["fixed"]) == (None, [])
    assert offered <= offers(commands)
    commands.run("undo", "--yes")
    assert files() == before


@pytest.mark.slow
def test_a_kill_at_any_step_leaves_the_old_state_or_the_new(world, commands):
    files = library(world, 1, 3)
    before = files()
    commands.run("fix", "--yes")
    after = files()
    commands.run("undo", "--yes")

    step = 0
    while killed_at(step, lambda: commands.run("fix", "--yes")):
        # Any command first rolls back what was interrupted.
        commands.run("undo", "--list")
        assert files() in (before, after), step
        if files() == after:
            commands.run("undo", "--yes")
        step += 1

    assert files() == after != before
    assert step > 10
