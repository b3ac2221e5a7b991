"""Enforces the daily cap on unattended agent runs. The count is stored, to outlast a restart."""

from datetime import datetime

from ...handlers.agents.registry import AgentName
from ...handlers.agents.task import AgentRun
from ...handlers.base.errors import WardenError
from ...handlers.messages import message
from ..config.settings import Config
from ..store.database import Database
from ..store.spending import Spending, SpendingRecords
from ..store.state import writing


def today() -> str:
    return datetime.now().astimezone().date().isoformat()


def ensure_affordable(database: Database, config: Config, agent: AgentName, runs: int) -> Spending:
    """Returns today's spending, and raises if that many more runs are not allowed."""
    caps, spent = config.agents, _spending(database)
    if (count := spent.errors.get(agent, 0)) >= caps.pause_after_errors:
        error = spent.last_errors.get(agent)
        raise WardenError(message("budget.paused", agent=agent, count=count, error=error))
    if spent.runs + runs > caps.daily_runs:
        raise WardenError(message("budget.runs", cap=caps.daily_runs, used=spent.runs, needed=runs))
    if spent.cost_usd >= caps.daily_cost_usd:
        raise WardenError(message("budget.cost", cap=caps.daily_cost_usd, used=spent.cost_usd))
    return spent


class DailyCap:
    """Counts unattended runs, from any thread or process. A run that a person asks for is free."""

    def __init__(self, config: Config, *, unattended: bool) -> None:
        self._config = config
        self._unattended = unattended

    def take(self, agent: AgentName) -> float | None:
        if not self._unattended:
            return None
        # A run is counted before it starts, so that a crash cannot leave it uncounted.
        with writing(self._config.state_dir) as database:
            spent = ensure_affordable(database, self._config, agent, 1)
            spent.runs += 1
            SpendingRecords(database).latest.put(spent)
        return self._config.agents.daily_cost_usd - spent.cost_usd

    def settle(self, agent: AgentName, run: AgentRun) -> None:
        with writing(self._config.state_dir) as database:
            spent = _spending(database)
            if self._unattended:
                spent.cost_usd += run.cost_usd or 0
            if run.error is None:
                spent.errors.pop(agent, None)
            elif self._unattended:
                spent.errors[agent] = spent.errors.get(agent, 0) + 1
                spent.last_errors[agent] = run.error
            SpendingRecords(database).latest.put(spent)


def _spending(database: Database) -> Spending:
    stored = SpendingRecords(database).latest.get()
    return stored if stored and stored.day == today() else Spending(today())
