"""Works out when each scheduled suite runs next."""

import time

import msgspec

from ....handlers.base.schedule import parse_schedule
from ....handlers.base.times import format_time
from ...config.settings import Config
from ...store.database import Database
from ...store.suites import SuiteMemory, SuiteRecords


class NextRun(msgspec.Struct):
    name: str
    time: str


def next_runs_of(config: Config, database: Database) -> list[NextRun]:
    memories, now, runs = SuiteRecords(database).memories, time.time(), []
    for name, suite in config.suites()[0].items():
        if suite.schedule:
            memory = memories.get(name=name) or SuiteMemory(known_since=now)
            due = parse_schedule(suite.schedule).due(memory.last_run, memory.known_since, now)
            runs.append(NextRun(name, format_time(int(max(due, now)))))
    return sorted(runs, key=lambda run: run.time)
