"""A trigger test through a real agent."""

import threading
from collections import Counter
from collections.abc import Callable, Sequence

from msgspec import structs

from ..agents.allowance import MeteredAgents
from ..agents.registry import AgentName
from ..agents.runner import skills_folder
from ..agents.task import AgentRun, Task
from ..base.errors import WardenError, describe_os_error
from ..base.parallel import run_parallel
from ..messages import Message, message
from ..platform.sandbox import Access, new_sandbox
from .eval_set import Case
from .judging import TriggerTest, conclude, judge
from .offline import Matcher
from .results import QueryResult, TriggerRun
from .roster import Roster
from .settings import ProbeSettings
from .staging import stage, staged_names

TRIGGER_RATE = 0.5
ERRORS_IN_A_ROW = 3

OnRun = Callable[[Case, AgentRun], None]


class Probe:
    def __init__(
        self, agent: AgentName, settings: ProbeSettings, roster: Roster, agents: MeteredAgents
    ) -> None:
        self._agent: AgentName = agent
        self._settings = settings
        self._roster = roster
        self._agents = agents
        self._staged_as = staged_names(roster)
        self._errors: list[Message] = []
        self._lock = threading.Lock()

    def test(
        self,
        name: str,
        cases: Sequence[Case],
        cancel: threading.Event,
        on_run: OnRun = lambda *_: None,
    ) -> TriggerRun:
        def work(case: Case) -> AgentRun:
            run = self._run_unless_given_up(name, case.query)
            on_run(case, run)
            return run

        # Round by round, so that running out of quota leaves an answer for the most queries.
        jobs = list(cases) * self._settings.runs
        runs = run_parallel(work, jobs, self._settings.workers, cancel, lambda: None)
        matcher = Matcher(self._roster.listed)
        results = [
            self._result(matcher, name, case, runs[index :: len(cases)])
            for index, case in enumerate(cases)
        ]
        costs = [run.cost_usd for run in runs if run.cost_usd is not None]
        cost = round(sum(costs), 4) if costs else None
        return conclude(TriggerTest(name, self._roster, cases), self._agent, results, cost)

    def _run_unless_given_up(self, name: str, query: str) -> AgentRun:
        with self._lock:
            if len(self._errors) >= ERRORS_IN_A_ROW:
                error = message("triggers.given_up", count=ERRORS_IN_A_ROW, error=self._errors[-1])
                return AgentRun(error=error)
        try:
            run = self._run(name, query)
        except WardenError as error:
            return AgentRun(error=error.message)
        except OSError as error:
            run = AgentRun(error=describe_os_error(error))
        with self._lock:
            self._errors = [*self._errors, run.error] if run.error else []
        return run

    def _run(self, name: str, query: str) -> AgentRun:
        task = Task(
            purpose="trigger",
            prompt=query,
            timeout=self._settings.timeout,
            skill=self._staged_as[name],
            model=self._settings.model,
        )
        with new_sandbox() as sandbox:
            stage(self._roster, skills_folder(self._agent, sandbox))
            return self._agents.run(self._agent, task, sandbox, Access())

    def _result(
        self, matcher: Matcher, name: str, case: Case, runs: Sequence[AgentRun]
    ) -> QueryResult:
        used = [run.skills_used for run in runs if not run.error]
        missed = [skills for skills in used if self._staged_as[name] not in skills]
        rate = 1 - len(missed) / len(used) if used else None
        triggered = None if rate is None else rate >= TRIGGER_RATE
        rivals = Counter(skills[0] for skills in missed if skills)
        rival = rivals.most_common(1)[0][0] if rivals else None
        return structs.replace(
            judge(case, triggered, rival, rate, matcher.estimate(case.query, name)),
            error=next((run.error for run in runs if run.error), None),
            runs=len(runs),
            failed_runs=len(runs) - len(used),
        )
