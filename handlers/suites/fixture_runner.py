"""Runs a skill once on one fixture in a sandbox, and collects the skill's report."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..agents.registry import AgentName
from ..agents.runner import skills_folder
from ..base.errors import MissingFileError, WardenError, describe_os_error
from ..base.files import read_bytes
from ..base.text import one_line
from ..evals.harness import Harness, fill
from ..messages import Message, message
from ..platform.sandbox import Sandbox, new_sandbox
from .definition import Suite
from .scorer import REPORT_LIMIT

# For the model, so in one language whatever the user's is.
DEFAULT_PROMPT = (
    "Use the {name} skill on the project in {fixture}. Work alone, without asking questions, and "
    "change none of the project's files. Save the skill's whole report as {report}, also when it "
    "finds nothing."
)
_TRUTH_NAME = re.compile(r"ground[-_]truth", re.IGNORECASE)
_TRUTH_KEY = re.compile(r'expected_(non_)?issues\\*"\s*:')


@dataclass(frozen=True)
class FixtureRunner:
    suite: Suite
    harness: Harness

    def run(self, fixture: str, run: int) -> bytes:
        """Returns the skill's report. Raises WardenError if the run left none to trust."""
        suite, agent = self.suite, self.suite.agent
        with new_sandbox() as sandbox:
            # Under a neutral name, as "clean-project" would give the answer away.
            project = sandbox.work / "project"
            skills = skills_folder(agent, sandbox) if agent else sandbox.work / "skills"
            skill = skills / suite.skill.name
            try:
                self.harness.stage(suite.fixtures_dir / fixture, project, [suite.report])
                self.harness.stage_skill(skill, suite.fixtures_dir)
                (project / suite.report).parent.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise WardenError(describe_os_error(error)) from error
            values = {"name": skill.name, "skill": skill, "fixture": project, "run": run}
            values["report"] = project / suite.report
            values["prompt"] = fill(suite.prompt or DEFAULT_PROMPT, values)
            if agent:
                hint = self._ask(agent, sandbox, values["prompt"])
            else:
                argv = [fill(word, values) for word in suite.command]
                ended = self.harness.run_command(argv, sandbox, project)
                self._refuse_peeking(ended.stdout + ended.stderr, ())
                self.harness.check_ending(ended, sandbox)
                hint = message("suite.check_report_key")
            return self._take_report(project, hint)

    def _ask(self, agent: AgentName, sandbox: Sandbox, prompt: str) -> Message:
        """Has the agent use the skill, and returns the hint to show if no report appears."""
        run = self.harness.run_agent(agent, sandbox, prompt, self.suite.skill.name, invoke=True)
        self._refuse_peeking(run.transcript, run.actions)
        if run.error:
            raise WardenError(run.error)
        if run.denials:
            return message("suite.denied", tools=one_line("; ".join(run.denials), 300))
        return message("suite.agent_said", text=one_line(run.text, 300))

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
