"""Leaves the settings files of a switch tidy: out of git, and as they were once it is reversed."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ..agents.settings_edits import essence
from ..base.errors import WardenError
from ..base.git import git
from ..base.text import short_path
from ..messages import message
from .change import Change
from .receipt import Receipt
from .switches import Switching

_LOCAL = "settings.local.json"


def keep_out_of_git(plan: Switching) -> None:
    """Has git ignore a project's personal settings, by a file that is itself never committed."""
    for path in (text.path for text in plan.edited if text.path.name == _LOCAL):
        folder = next(filter(os.path.isdir, path.parents))
        found = git(folder, "rev-parse", "--show-cdup", "--git-path", "info/exclude")
        if not found:
            continue
        up, exclude = found.split("\n")[:2]
        relative = str(path.relative_to(folder))
        if git(folder, "ls-files", "--", relative):
            plan.caveats.append(message("switch.tracked", path=short_path(path)))
        elif not git(folder, "check-ignore", "--", relative):
            # The folders above the agent's own may have names that are patterns to git.
            parts = path.relative_to(os.path.normpath(folder / up)).parts
            own = max(index for index, part in enumerate(parts) if part.startswith("."))
            old = plan.change.read(folder / exclude) or b""
            line = os.fsencode("/".join(["**", *parts[own:]]) + "\n")
            plan.change.write(folder / exclude, old + b"\n" * (old[-1:] not in b"\n") + line)


def as_before(plan: Switching, receipts: Iterable[Receipt]) -> Change | None:
    """Returns the reversal of an earlier `disable`, if that has the same effect as the plan.

    Only the journal knows whether an empty list, or the file itself, was there before.
    """
    texts = {Path(os.path.realpath(text.path)): text for text in plan.edited}
    for receipt in receipts:
        files = {path for path in receipt.files if path.name != "exclude"}
        if receipt.undone or receipt.command != "disable" or files != texts.keys():
            continue
        with suppress(WardenError):
            reversal = receipt.reversal()
            is_current = all(reversal.expected[p] == plan.change.expected[p] for p in texts)
            if is_current and all(
                essence(type(text)(path, reversal.read(path)).value) == essence(text.value)
                for path, text in texts.items()
            ):
                reversal.command = plan.change.command
                return reversal
    return None
