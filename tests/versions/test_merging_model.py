"""Random edits, updates, merges and undos lose none of the person's edits."""

import os
import random

import pytest

from support.updates import install, page, remake, replace

LINES = 30
# Lines that are apart from each other never conflict.
PAGE = page(last="".join(f"Line {number}.\n\nBetween.\n\n" for number in range(LINES)))
SEEDS = range(int(os.environ.get("MERGE_SEEDS", 4)))


def run(commands, step, chance):
    if step != "undo":
        commands.run(step, *["--yes"] * (step == "fix"))
    elif changes := [e["change"] for e in commands.json("undo", "--list") if not e["undone"]]:
        # It refuses a change whose files were edited since.
        commands.run("undo", chance.choice(changes[:2]), "--yes", status=(0, 1))


@pytest.mark.parametrize("seed", SEEDS)
def test_every_edit_ends_up_in_every_copy(world, commands, seed):
    chance = random.Random(seed)
    folders = [world.user / f".{home}/skills/pdf" for home in ("claude", "codex", "copilot")]
    text = PAGE
    for folder in folders:
        remake(folder, {"SKILL.md": text})
    if seed % 2:
        entry = folders[0] / "SKILL.md"
        entry.symlink_to(entry.rename(world.root / "dotfile.md"))
    commands.run("status")
    added, steps = {"SKILL.md"}, []

    for number in range(LINES):
        folder = chance.choice(folders)
        step = chance.choice(["edit", "edit", "add", "fix", "fix", "undo", "undo", "status"])
        steps.append(f"{step} {folder.parts[-3]}")
        if step == "edit":
            replace(folder / "SKILL.md", f"Line {number}.", f"Edit {number}.")
            text = text.replace(f"Line {number}.", f"Edit {number}.")
        elif step == "add":
            (folder / f"{number}.md").write_text("New.\n")
            added.add(f"{number}.md")
        else:
            run(commands, step, chance)
    commands.run("fix", "--yes")

    assert [(each / "SKILL.md").read_text() for each in folders] == [text] * 3, steps
    assert [set(os.listdir(each)) for each in folders] == [added] * 3, steps


@pytest.mark.parametrize("seed", SEEDS)
def test_every_edit_outlasts_the_updates(world, commands, seed):
    chance, text, upstream, steps = random.Random(seed), PAGE, PAGE, []
    files = [install(world.user, text=upstream) / "SKILL.md"]
    if seed % 2:
        remake(world.user / ".claude/skills/pdf", {"SKILL.md": text})
        files.append(world.user / ".claude/skills/pdf/SKILL.md")
    commands.run("status")

    for number in range(LINES):
        step = chance.choice(["edit", "update", "fix", "undo"])
        old, new = f"Line {number}.", f"{step} {number}."
        steps.append(step)
        if step == "edit":
            replace(chance.choice(files), old, new)
        elif step == "update":
            install(world.user, text=(upstream := upstream.replace(old, new)))
        else:
            run(commands, step, chance)
            continue
        text = text.replace(old, new)
        # Without the daemon, only a command sees a version before an update replaces it.
        commands.run("status")
    commands.run("fix", "--yes")

    assert [each.read_text() for each in files] == [text] * len(files), steps
    assert commands.json("status")["todo"] == []
