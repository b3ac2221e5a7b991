"""The recorded transcripts in tests/cases, and a plain way to read one."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

from skillwarden.handlers.agents.registry import AGENTS
from skillwarden.handlers.agents.transcripts.use import Observed

CASES = sorted((Path(__file__).parents[1] / "cases/transcripts").glob("*.json"))


def all_uses(records, **conditions):
    """The stored uses of every skill, oldest first."""
    uses = (use for skill, _ in records.counts() for use in records.uses(skill, **conditions))
    return sorted(uses, key=lambda use: use.time)


def unpack(case, root):
    """Write the case's files under `root`, and return what it expects."""
    content = json.loads(case.read_text().replace("{root}", str(root)))
    for name, text in content["files"].items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    for name, dump in content.get("sqlite", {}).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(root / name)) as database:
            database.executescript(dump)
    return content["expected"]


def transcripts_in(agent, user_home):
    reader = AGENTS[agent].transcripts
    roots = reader.roots(user_home / AGENTS[agent].home)
    return sorted(file for root in roots for file in root.rglob("*") if reader.is_transcript(file))


def read(agent, file, lines=None, cuts=()):
    """What the lines show, when they are read in pieces that end at the line numbers in `cuts`."""
    placed, offset = [], 0
    for line in file.read_bytes().splitlines(keepends=True) if lines is None else lines:
        placed.append((offset, line))
        offset += len(line)
    total, memory = Observed(), None
    for start, end in zip([0, *cuts], [*cuts, len(placed)], strict=True):
        piece, memory = AGENTS[agent].transcripts.read(file, placed[start:end], memory)
        total.withdrawn |= piece.withdrawn
        uses = total.uses | piece.uses
        total.uses = {key: use for key, use in uses.items() if key not in total.withdrawn}
        total.touches |= piece.touches
        for name, times in piece.offered.items():
            both = [*times, *total.offered.get(name, ())]
            total.offered[name] = (min(both), max(both))
        total.project, total.conversation = piece.project, piece.conversation
        total.understood += piece.understood
        total.drifted += piece.drifted
    return total, memory
