"""Random edits, merges and undos of three copies lose none of the person's edits."""

import os
import random

import pytest

from support.updates import page, remake, replace

LINES = 30


@pytest.mark.parametrize("seed", range(int(os.environ.get("MERGE_SEEDS", 4))))
def test_every_edit_ends_up_in_every_copy(world, commands, seed):
    chance = random.Random(seed)
    folders = [world.user / f".{home}/skills/pdf" for home in ("claude", "codex", "copilot")]
    # Lines that are apart from each other never conflict.
    text = page(last="".join(f"Line {number}.\n\nBetween.\n\n" for number in range(LINES)))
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
            commands.run(step, *["--yes"] * (step != "status"), status=(0, 1, 2))
    commands.run("fix", "--yes")

    assert [(each / "SKILL.md").read_text() for each in folders] == [text] * 3, steps
    assert [set(os.listdir(each)) for each in folders] == [added] * 3, steps
