"""Copies a skill into a sandbox and runs an agent or a command there, for any kind of suite."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..agents.allowance import MeteredAgents
from ..agents.registry import AgentName
from ..agents.task import AgentRun, Task
from ..base.errors import WardenError
from ..base.masking import mask
from ..base.subprocesses import Finished
from ..base.text import one_line
from ..messages import message
from ..platform.sandbox import Access, Sandbox
from ..skills.folder_copy import copy_folder
from ..skills.folders import SKILL_FILE
from .settings import RunSettings

_PLACEHOLDER = re.compile(r"\{(name|skill|fixture|report|prompt|run)\}")
_ANSWERS = re.compile(r"ground[-_]?truths?(\..*)?|(eval|sync)-report(-\d+)?\.\w+", re.IGNORECASE)
_NOT_STAGED = ("tests", "test", "evals", "eval", ".docstore", ".git")


@dataclass(frozen=True)
class Harness:
    settings: RunSettings
    access: Access
    agents: MeteredAgents
    # Staged in place of the skill's own SKILL.md, to try an edit.
    page: bytes | None = None

    def stage_skill(self, to: Path, *also_hidden: Path) -> None:
        self.stage(self.settings.skill, to, _NOT_STAGED, *also_hidden)
        if self.page is not None:
            (to / SKILL_FILE).unlink(missing_ok=True)
            (to / SKILL_FILE).write_bytes(self.page)

    def stage(self, folder: Path, to: Path, unwanted: Iterable[str], *also_hidden: Path) -> None:
        """Copies a folder into a sandbox, without the answers and the `unwanted` paths in it."""
        source = Path(os.path.realpath(folder))
        left_out = [source / name for name in unwanted]
        secrets = [Path(os.path.realpath(path)) for path in (*self.access.hidden, *also_hidden)]
        # What is staged may itself lie in a hidden folder, as a fixture does.
        secrets = [secret for secret in secrets if not source.is_relative_to(secret)]

        def skip(path: Path) -> bool:
            return path in left_out or path in secrets or bool(_ANSWERS.fullmatch(path.name))

        def is_harmless(target: Path) -> bool:
            related = (target.is_relative_to(s) or s.is_relative_to(target) for s in secrets)
            return not any(related)

        copy_folder(source, to, skip=skip, follow_outside=is_harmless)

    def run_agent(
        self, agent: AgentName, sandbox: Sandbox, prompt: str, skill: str | None, invoke: bool
    ) -> AgentRun:
        settings = self.settings
        task = Task(
            purpose="work",
            prompt=prompt,
            timeout=settings.timeout,
            skill=skill,
            invoke=invoke,
            model=settings.model,
            allow=settings.allow,
            extra_args=settings.agent_args,
            max_cost_usd=settings.max_cost_usd,
        )
        return self.agents.run(agent, task, sandbox, self.access)

    def run_command(self, argv: Sequence[str], sandbox: Sandbox, cwd: Path) -> Finished:
        timeout, cancel = self.settings.timeout, self.agents.cancel
        return sandbox.run(argv, cwd=cwd, access=self.access, timeout=timeout, cancel=cancel)

    def check_ending(self, ended: Finished, sandbox: Sandbox) -> None:
        """Raises WardenError if the suite's command timed out or crashed."""
        if ended.timed_out:
            raise WardenError(message("suite.timed_out", seconds=self.settings.timeout))
        if ended.status not in (0, *self.settings.ok_exit_codes):
            said = (ended.stderr.strip() or ended.stdout.strip()).replace(str(sandbox.work), "…")
            # Of a traceback, only the last line says anything.
            said = said.rpartition("\n")[2] if "Traceback" in said else said
            said = one_line(mask(said)[-300:])
            raise WardenError(message("suite.command_failed", status=ended.status, said=said))


def fill(template: str, values: Mapping[str, object]) -> str:
    """Fills in the placeholders. Other braces stay, as commands are full of them."""
    return _PLACEHOLDER.sub(lambda found: str(values.get(found[1], found[0])), template)
