"""Keeps the runs without the skill, which no edit to the skill can change."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

import msgspec

from ..agents.registry import AGENTS
from ..base.errors import WardenError
from ..base.files import MB, file_stamp, read_bytes, write_atomically
from ..messages import Message
from ..suites.definition import Suite
from .checking import missing_programs
from .inputs import ReadyCase, file_hash, stamp_of
from .results import Output


def runner_stamp(suite: Suite) -> str:
    """Changes with the agent, its version and its model, or with the command and its scripts."""
    program = shutil.which(suite.agent or suite.command[0])
    facts: list[object] = [suite.agent, suite.model, program and file_stamp(Path(program))]
    if suite.agent:
        # Settings that cannot be read stop the run itself, with a better message.
        with suppress(WardenError):
            facts += [suite.agent_args, AGENTS[suite.agent].driver.model_settings()]
    else:
        facts += [suite.command, [file_hash(path) for path in suite.scripts]]
    return stamp_of(facts)


class Baselines:
    def __init__(self, folder: Path, suite: Suite) -> None:
        self._folder = folder
        self.runner_stamp = runner_stamp(suite)
        self._conditions = [
            *(self.runner_stamp, suite.skill.name, suite.allow, suite.allow_commands),
            *(suite.network, suite.isolation, suite.readable, suite.ok_exit_codes),
            [suite.pass_env, [os.environ.get(name) for name in suite.pass_env]],
        ]

    def _path(self, ready: ReadyCase, number: int) -> Path:
        missing = list(map(missing_programs, ready.case.assertions))
        key = stamp_of([self._conditions, ready.stamp, missing, number])
        return self._folder / f"{key}.json"

    def get(self, ready: ReadyCase, number: int) -> Output | None:
        path = self._path(ready, number)
        # One that is missing or damaged is run again.
        with suppress(WardenError, OSError, msgspec.DecodeError):
            output = msgspec.json.decode(
                read_bytes(path, 64 * MB),
                type=Output,
                dec_hook=lambda _, stored: Message.from_stored(stored),
            )
            os.utime(path)  # retention removes only those that nothing has asked for
            return output
        return None

    def put(self, ready: ReadyCase, number: int, output: Output) -> None:
        # Failing to keep it costs one more run later, and must not lose this one.
        with suppress(OSError, UnicodeError):
            stored = msgspec.json.encode(output, enc_hook=Message.to_stored)
            write_atomically(self._path(ready, number), stored)
