"""Layer 2's first phase: one run of the skill on one fixture, in isolation."""

import os
import re
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..agents.allowance import MeteredAgents
from ..agents.registry import AgentName
from ..agents.runner import skills_folder
from ..agents.task import Task
from ..base.errors import MissingFileError, WardenError, describe_os_error
from ..base.files import read_bytes
from ..base.masking import mask
from ..base.subprocesses import Finished
from ..base.text import one_line
from ..messages import Message, message
from ..platform.sandbox import Access, Sandbox, new_sandbox
from .definition import Suite
from .scoring import REPORT_LIMIT
from .staging import stage_fixture, stage_skill

# For the model, so in one language whatever the user's is.
DEFAULT_PROMPT = (
    "Use the {name} skill on the project in {fixture}. Work alone, without asking questions, and "
    "change none of the project's files. Save the skill's whole report as {report}, also when it "
    "finds nothing."
)
_PLACEHOLDER = re.compile(r"\{(name|skill|fixture|report|prompt|run)\}")
_TRUTH_NAME = re.compile(r"ground[-_]truth", re.IGNORECASE)
_TRUTH_KEY = re.compile(r'expected_(non_)?issues\\*"\s*:')


@dataclass(frozen=True)
class Detector:
    suite: Suite
    access: Access
    agents: MeteredAgents
    cancel: threading.Event

    def detect(self, fixture: str, run: int) -> bytes:
        """The report that the run left. Raises WardenError when there is none to trust."""
        suite, agent = self.suite, self.suite.agent
        with new_sandbox() as sandbox:
            # Under a neutral name, as "clean-project" would give the answer away.
            project = sandbox.work / "project"
            skills = skills_folder(agent, sandbox) if agent else sandbox.work / "skills"
            skill = skills / suite.skill.name
            try:
                stage_fixture(suite, fixture, project, self.access.hidden)
                stage_skill(suite.skill, skill, [*self.access.hidden, suite.fixtures_dir])
                (project / suite.report).parent.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise WardenError(describe_os_error(error)) from error
            values = {"name": skill.name, "skill": skill, "fixture": project, "run": run}
            values["report"] = project / suite.report
            values["prompt"] = fill(suite.prompt or DEFAULT_PROMPT, values)
            if agent:
                hint = self._ask(agent, sandbox, values["prompt"])
            else:
                hint = self._run(sandbox, project, [fill(word, values) for word in suite.command])
            return self._take_report(project, hint)

    def _ask(self, agent: AgentName, sandbox: Sandbox, prompt: str) -> Message:
        """Has the agent use the skill. Returns the likely reason, should it leave no report."""
        suite = self.suite
        task = Task(
            purpose="work",
            prompt=prompt,
            timeout=suite.timeout,
            skill=suite.skill.name,
            model=suite.model,
            allow=suite.allow,
            extra_args=suite.agent_args,
            max_cost_usd=suite.max_cost_usd,
        )
        run = self.agents.run(agent, task, sandbox, self.access)
        self._refuse_peeking(run.transcript, run.actions)
        if run.error:
            raise WardenError(run.error)
        if run.denials:
            return message("suite.denied", tools=one_line("; ".join(run.denials), 300))
        return message("suite.agent_said", text=one_line(run.text, 300))

    def _run(self, sandbox: Sandbox, project: Path, argv: list[str]) -> Message:
        timeout, cancel = self.suite.timeout, self.cancel
        ended = sandbox.run(argv, cwd=project, access=self.access, timeout=timeout, cancel=cancel)
        self._refuse_peeking(ended.stdout + ended.stderr, ())
        check_ending(self.suite, ended, sandbox)
        return message("suite.check_report_key")

    def _refuse_peeking(self, transcript: str, actions: Sequence[str]) -> None:
        truths = self.suite.truths_dir
        named = any(path in transcript for path in (f"{truths}/", f"{os.path.realpath(truths)}/"))
        if named or _TRUTH_KEY.search(transcript) or any(map(_TRUTH_NAME.search, actions)):
            raise WardenError(message("suite.peeked"))

    def _take_report(self, project: Path, hint: Message) -> bytes:
        # This reads from outside the sandbox, so a link could lead anywhere.
        report = Path(os.path.realpath(project / self.suite.report))
        if not report.is_relative_to(os.path.realpath(project.parent)):
            raise WardenError(message("suite.report_is_link", report=self.suite.report))
        try:
            return read_bytes(report, REPORT_LIMIT)
        except MissingFileError as error:
            raise WardenError(
                message("suite.no_report", report=self.suite.report, hint=hint)
            ) from error


def check_ending(suite: Suite, ended: Finished, sandbox: Sandbox) -> None:
    """Raises WardenError if the suite's command timed out or crashed."""
    if ended.timed_out:
        raise WardenError(message("suite.timed_out", seconds=suite.timeout))
    if ended.status not in (0, *suite.ok_exit_codes):
        said = (ended.stderr.strip() or ended.stdout.strip()).replace(str(sandbox.work), "…")
        # Of a traceback, only the last line says anything.
        said = said.rpartition("\n")[2] if "Traceback" in said else said
        said = one_line(mask(said)[-300:])
        raise WardenError(message("suite.command_failed", status=ended.status, said=said))


def fill(template: str, values: Mapping[str, object]) -> str:
    """Fills in the placeholders. Other braces stay, as commands are full of them."""
    return _PLACEHOLDER.sub(lambda found: str(values.get(found[1], found[0])), template)
