"""Runs a trigger test through a real agent, in a fresh home that holds the roster's skills."""

import json
import re
import shutil
import threading
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from ..agents.allowance import MeteredAgents
from ..agents.registry import AgentName
from ..agents.runner import skills_folder
from ..agents.skill_files import SkillFiles
from ..agents.task import AgentRun, Task
from ..base.errors import WardenError, describe_os_error
from ..base.parallel import run_parallel
from ..messages import Message, message
from ..platform.sandbox import Access, new_sandbox
from ..skills.folders import SKILL_FILE
from .grader import TriggerTest, finish_run, grade
from .offline import Matcher
from .results import Estimate, QueryResult, TriggerRun
from .roster import Roster
from .settings import TriggerSettings
from .trigger_set import TriggerCase

TRIGGER_RATE = 0.5
ERRORS_IN_A_ROW = 3


class Probe:
    def __init__(
        self, agent: AgentName, settings: TriggerSettings, roster: Roster, agents: MeteredAgents
    ) -> None:
        self._agent: AgentName = agent
        self._settings = settings
        self._roster = roster
        self._agents = agents
        self._staged_as = _staged_names(roster)
        self._errors: list[Message] = []
        self._lock = threading.Lock()

    def test(
        self,
        name: str,
        cases: Sequence[TriggerCase],
        cancel: threading.Event,
        on_run: Callable[[TriggerCase, AgentRun], None] = lambda *_: None,
    ) -> TriggerRun:
        def work(case: TriggerCase) -> AgentRun:
            run = self._run_unless_given_up(name, case.query)
            on_run(case, run)
            return run

        # Round by round, so that running out of quota leaves an answer for the most queries.
        jobs = list(cases) * self._settings.runs
        runs = run_parallel(work, jobs, self._settings.workers, cancel, lambda: None)
        matcher = Matcher(self._roster.listed)
        results = [
            self._result(matcher.estimate(case.query, name), case, runs[index :: len(cases)])
            for index, case in enumerate(cases)
        ]
        costs = [run.cost_usd for run in runs if run.cost_usd is not None]
        cost = round(sum(costs), 4) if costs else None
        return finish_run(TriggerTest(name, self._roster, cases), self._agent, results, cost)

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
            _stage(self._roster, skills_folder(self._agent, sandbox))
            return self._agents.run(self._agent, task, sandbox, Access())

    def _result(
        self, estimate: Estimate, case: TriggerCase, runs: Sequence[AgentRun]
    ) -> QueryResult:
        used = [run.skills_used for run in runs if not run.error]
        missed = [skills for skills in used if self._staged_as[estimate.match.name] not in skills]
        rate = 1 - len(missed) / len(used) if used else None
        rivals = Counter(skills[0] for skills in missed if skills)
        return grade(
            case,
            None if rate is None else rate >= TRIGGER_RATE,
            rivals.most_common(1)[0][0] if rivals else None,
            estimate,
            score=rate and round(rate, 2),
            error=next((run.error for run in runs if run.error), None),
            runs=len(runs),
            failed_runs=len(runs) - len(used),
        )


def _staged_names(roster: Roster) -> dict[str, str]:
    """Returns the folder name for each skill: the skill's own name, since agents go by either."""
    return {
        name: name if re.fullmatch(r"\w[\w.:-]{0,127}", name) else folder.name
        for name, folder in roster.folders.items()
    }


def _stage(roster: Roster, root: Path) -> None:
    """Copies only the SKILL.md files, which decide the choice, and so hides the trigger sets."""
    names = _staged_names(roster)
    for each in roster.listed:
        source, staged = roster.folders[each.name], root / names[each.name]
        if staged.exists():
            continue
        staged.mkdir()
        if each.name not in roster.altered:
            shutil.copyfile(source / SKILL_FILE, staged / SKILL_FILE)
            continue
        # An agent refuses or fills in an empty description. The name tells its model nothing new.
        name, text = _scalar(each.name), _scalar(each.description or each.name)
        body = SkillFiles().read(source).front.body
        page = f"---\nname: {name}\ndescription: {text}\n---\n{body}"
        (staged / SKILL_FILE).write_bytes(page.encode(errors="replace"))


def _scalar(text: str) -> str:
    """Quotes the text for YAML, and escapes three dashes, which can end the frontmatter."""
    return json.dumps(text, ensure_ascii=False).replace("---", r"\u002d" * 3)
