"""The two ways to reach the user's model: through an agent CLI, and through their own command."""

import json
import os
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from ..agents.allowance import MeteredAgents
from ..agents.registry import AgentName
from ..agents.stream import json_in
from ..agents.task import AgentRun, Task
from ..base.errors import WardenError
from ..base.files import file_stamp
from ..base.subprocesses import StartError, run_process
from ..base.text import one_line
from ..messages import message
from ..platform.sandbox import Access, new_sandbox


class Model(Protocol):
    @property
    def name(self) -> str: ...

    def identity(self) -> object:
        """Returns, as a JSON value, all that the answers depend on besides the question."""
        ...

    def ask(self, prompt: str, schema: dict[str, Any]) -> AgentRun:
        """Calls the model once. Raises WardenError if the daily cap refuses the call."""
        ...


@dataclass(frozen=True)
class AgentModel:
    name: AgentName
    agents: MeteredAgents
    timeout: float
    model: str | None = None
    max_cost_usd: float | None = None
    access: Access = field(default_factory=Access)

    def identity(self) -> object:
        # With no model named, a new version of the CLI may choose another.
        return [self.name, self.model or program_stamp(self.name)]

    def ask(self, prompt: str, schema: dict[str, Any]) -> AgentRun:
        task = Task(
            purpose="judge",
            prompt=prompt,
            timeout=self.timeout,
            model=self.model,
            max_cost_usd=self.max_cost_usd,
            schema=schema,
        )
        with new_sandbox() as sandbox:
            return self.agents.run(self.name, task, sandbox, self.access)


@dataclass(frozen=True)
class CommandModel:
    command: Sequence[str]
    folder: Path  # where it starts, which is where the config lies
    agents: MeteredAgents
    timeout: float
    name: str = "command"

    def identity(self) -> object:
        files = [self.folder / word for word in self._argv() if os.path.isfile(self.folder / word)]
        return [self.command, program_stamp(self.command[0]), list(map(file_stamp, files))]

    def ask(self, prompt: str, schema: dict[str, Any]) -> AgentRun:
        question = json.dumps({"prompt": prompt, "schema": schema}).encode()
        return self.agents.count(self.name, lambda _cost_limit: self._call(question))

    def _argv(self) -> list[str]:
        return [os.path.expanduser(word) for word in self.command]

    def _call(self, question: bytes) -> AgentRun:
        try:
            finished = run_process(
                self._argv(),
                cwd=self.folder if self.folder.is_dir() else None,
                timeout=self.timeout,
                cancel=self.agents.cancel,
                stdin=question,
            )
        except WardenError as error:
            cause = "missing" if isinstance(error, StartError) else "crash"
            return AgentRun(cause=cause, error=error.message)
        run = AgentRun(seconds=finished.seconds)
        program = one_line(self.command[0], 200)
        if finished.timed_out:
            run.cause = "timeout"
            run.error = message("judge.timeout", program=program, seconds=self.timeout)
        elif finished.status != 0:
            said = one_line(finished.stderr, 200) or "-"
            run.cause = "crash"
            run.error = message("judge.exited", program=program, status=finished.status, said=said)
        elif (value := json_in(finished.stdout)) is None:
            run.cause = "no_answer"
            run.error = message(
                "agents.no_value", agent=program, detail=one_line(finished.stdout, 200) or "-"
            )
        else:
            run.structured = value
        return run


def program_stamp(name: str) -> object:
    found = shutil.which(name)
    return found and file_stamp(Path(found))
