"""Finds what has newly broken when an agent starts. A calm start only compares stamps."""

import gc
import os
import select
import time
from contextlib import suppress
from pathlib import Path

from ...handlers.agents.agent import Agent
from ...handlers.base.errors import WardenError
from ..config.settings import Config
from ..store.starts import StartFault, StartFiles, site_key

# A start waits for this many of the changed skills, and no longer than this. The others are
# checked behind its back, and the next start announces them.
CHECKED_AT_ONCE = 20
PATIENCE_SECONDS = 5


def new_faults(config: Config, agent: Agent, folder: Path) -> list[StartFault]:
    """Returns the faults that were not announced yet, and notes that they now are."""
    files, key = StartFiles(config.state_dir, agent), site_key(agent, folder)
    memory = files.memory()
    if not memory.is_current(key):
        _review(config, agent, folder)
        memory = files.memory()
    site = memory.sites.get(key)
    faults = {each.key: each for found in (site.faults if site else {}).values() for each in found}
    # A fault that was mended is news again if it comes back.
    lasting = {each for entry in memory.entries.values() for each in entry.fault_keys}
    if faults.keys() <= (told := files.told()) <= lasting:
        return []
    with files.locked("told", PATIENCE_SECONDS):
        told = files.told() & lasting
        news = _awake(config, [each for each in faults.values() if each.key not in told])
        files.save("told", told | {each.key for each in news})
    return news


def _review(config: Config, agent: Agent, folder: Path) -> None:
    """Reviews in a process that can outlive the hook, and waits for its first results."""
    waiting, ready = os.pipe()
    if os.fork():
        os.close(ready)
        select.select([waiting], [], [], PATIENCE_SECONDS)
        return
    try:
        os.setsid()
        # The agent waits until the hook's output is closed.
        for stream in range(3):
            os.dup2(os.open(os.devnull, os.O_RDWR), stream)
        with StartFiles(config.state_dir, agent).locked("memory") as is_alone:
            if is_alone:
                from .start_review import Review

                review = Review(config, agent, folder)
                due = review.due()
                review.check(due[:CHECKED_AT_ONCE])
                if rest := due[CHECKED_AT_ONCE:]:
                    os.close(ready)
                    os.nice(10)
                    gc.enable()
                    review.check(rest)
    finally:
        os._exit(0)


def _awake(config: Config, faults: list[StartFault]) -> list[StartFault]:
    if not faults:
        return []
    from ...handlers.catalog.catalog import Place, Skill
    from ..attention.snoozes import snoozed_slots
    from ..store.skills import SkillRecords
    from ..store.state import reading

    with suppress(WardenError), reading(config.state_dir) as database:
        if snoozed := set(snoozed_slots(database)):
            # Without a daemon, nothing has yet handed a renamed skill its snooze.
            folders = [Path(each.slot) for each in faults]
            skills = [Skill(each, [Place(each, "personal")]) for each in folders]
            moves = SkillRecords(database).identities().follow(skills, [], time.time())
            snoozed |= {move.to for move in moves if move.before.skill.id in snoozed}
        return [each for each in faults if each.slot not in snoozed]
    return faults
