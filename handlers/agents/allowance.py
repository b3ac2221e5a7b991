"""Counts agent runs, and lets an allowance refuse them."""

import threading
from collections.abc import Callable
from dataclasses import replace
from typing import Protocol

from ..base.errors import WardenError
from ..messages import Message
from ..platform.sandbox import Access, Sandbox
from .registry import AgentName
from .runner import run_agent
from .task import AgentRun, Task

# Trying again at once cannot cure these.
_HOPELESS = ("missing", "login", "rate_limit")


class Allowance(Protocol):
    def take(self, agent: AgentName) -> float | None:
        """Counts a run and returns its cost limit. Raises WardenError to refuse the run."""
        ...

    def settle(self, agent: AgentName, run: AgentRun) -> None:
        """Records a run's cost, and whether the run failed."""


class MeteredAgents:
    """Runs agents for one job, from any thread."""

    def __init__(self, cancel: threading.Event, allowance: Allowance | None = None) -> None:
        self.finished: list[AgentRun] = []
        self.cancel = cancel
        self._allowance = allowance
        self._given_up: dict[AgentName, Message] = {}

    def run(self, agent: AgentName, task: Task, sandbox: Sandbox, access: Access) -> AgentRun:
        def start(cost_limit: float | None) -> AgentRun:
            limits = [limit for limit in (cost_limit, task.max_cost_usd) if limit is not None]
            limited = replace(task, max_cost_usd=min(limits, default=None))
            return run_agent(agent, limited, sandbox, access, self.cancel)

        return self.count(agent, start)

    def count(self, agent: AgentName, start: Callable[[float | None], AgentRun]) -> AgentRun:
        """Calls `start` with the run's cost limit, if the allowance permits another run."""
        if agent in self._given_up:
            raise WardenError(self._given_up[agent])
        run = start(self._allowance.take(agent) if self._allowance else None)
        self.finished.append(run)
        if self._allowance:
            self._allowance.settle(agent, run)
        if run.error and run.cause in _HOPELESS:
            self._given_up[agent] = run.error
        return run
