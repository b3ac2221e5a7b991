"""Runs one case once, with or without the skill, in a fresh folder."""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ..agents.registry import AgentName
from ..agents.runner import skills_folder
from ..agents.task import AgentRun
from ..base.errors import WardenError, describe_os_error
from ..base.files import MB, read_bytes, real_path
from ..base.masking import mask, mask_bytes
from ..judge.judge import Judge
from ..messages import message
from ..platform.sandbox import Sandbox, new_sandbox
from ..skills.content import FileDigests, file_digests
from ..skills.frontmatter import is_hidden_from_model, read_frontmatter
from .code_grader import grade_assertions
from .harness import Harness, fill
from .inputs import ReadyCase, place_inputs
from .results import Arm, Output
from .text_run import text_reply

_KEPT_BYTES = 8 * MB
# For the model, so in one language whatever the user's is.
_INPUTS_NOTE = "\n\nInput files, in the current folder: {names}"
_INPUTS_NAMED = 30


@dataclass(frozen=True)
class CaseRunner:
    harness: Harness
    # Answers in place of the suite's agent or command.
    stand_in: Judge | None = None

    def attempt(self, ready: ReadyCase, arm: Arm, number: int) -> Output:
        """Returns what the run left. Raises WardenError if the run gave nothing to trust."""
        try:
            with new_sandbox() as sandbox:
                return self._attempt(sandbox, ready, arm == "with_skill", number)
        except OSError as error:
            raise WardenError(describe_os_error(error)) from error

    def _attempt(self, sandbox: Sandbox, ready: ReadyCase, has_skill: bool, number: int) -> Output:
        agent = None if self.stand_in else self.harness.settings.agent
        skills = skills_folder(agent, sandbox) if agent else sandbox.home / "skills"
        skill = skills / self.harness.settings.skill.name
        if has_skill:
            self.harness.stage_skill(skill)
        elif not agent:
            skill.mkdir(parents=True)
        place_inputs(ready.inputs, sandbox.work)
        before = _files_in(sandbox.work)
        if self.stand_in:
            run = AgentRun(text=text_reply(self.stand_in, skill, sandbox.work, ready.case.prompt))
        elif agent:
            run = self._ask(agent, sandbox, ready, has_skill)
        else:
            values = {"name": skill.name, "skill": skill, "fixture": sandbox.work, "run": number}
            run = self._run(sandbox, values | {"prompt": ready.case.prompt})
        self._refuse_peeking(run)
        if sandbox.work.is_symlink():
            raise WardenError(message("evals.folder_replaced"))
        after = _files_in(sandbox.work)
        files = _contents(sandbox.work, [n for n in after if after[n] != before.get(n)])
        known = run.input_tokens is not None and run.output_tokens is not None
        return Output(
            reply=mask(run.text.replace(str(sandbox.work), ".")).encode(errors="replace").decode(),
            files=files,
            removed=sorted(before.keys() - after.keys()),
            grades=grade_assertions(self.harness, ready.case.assertions, sandbox.work, run.text),
            seconds=round(run.seconds, 2),
            tokens=(run.input_tokens or 0) + (run.output_tokens or 0) if known else None,
            loaded_skill=self._has_loaded(ready, run) if agent and has_skill else None,
            denials=run.denials,
        )

    def _ask(
        self, agent: AgentName, sandbox: Sandbox, ready: ReadyCase, has_skill: bool
    ) -> AgentRun:
        prompt = ready.case.prompt
        if ready.inputs:
            prompt += _INPUTS_NOTE.format(names=", ".join(list(ready.inputs)[:_INPUTS_NAMED]))
        skill = self.harness.settings.skill.name if has_skill else None
        run = self.harness.run_agent(agent, sandbox, prompt, skill, self._invokes(ready))
        if run.error:
            raise WardenError(run.error)
        return run

    def _run(self, sandbox: Sandbox, values: Mapping[str, object]) -> AgentRun:
        argv = [fill(word, values) for word in self.harness.settings.command]
        ended = self.harness.run_command(argv, sandbox, sandbox.work)
        self.harness.check_ending(ended, sandbox)
        output = ended.stdout + ended.stderr
        return AgentRun(text=ended.stdout, transcript=output, seconds=ended.seconds)

    def _invokes(self, ready: ReadyCase) -> bool:
        skill, chosen = self.harness.settings.skill, self.harness.settings.invoke
        invokes = is_hidden_from_model(skill) if chosen is None else chosen
        return invokes and ready.case.wants_skill

    def _has_loaded(self, ready: ReadyCase, run: AgentRun) -> bool | None:
        """Returns None for an invoked skill that left no sign, as a CLI may inline the skill."""
        skill = self.harness.settings.skill
        names = {skill.name}
        with suppress(WardenError):
            names.add(read_frontmatter(skill).text("name"))
        was_read = any(f"{skill.name}/SKILL.md" in action for action in run.actions)
        if was_read or names.intersection(run.skills_used):
            return True
        return None if self._invokes(ready) else False

    def _refuse_peeking(self, run: AgentRun) -> None:
        evals = self.harness.settings.evals
        if evals and any(str(path) in run.transcript for path in (evals, real_path(evals))):
            raise WardenError(message("evals.peeked"))


def _files_in(folder: Path) -> FileDigests:
    # This reads from outside the sandbox, so a link could lead anywhere.
    return file_digests(folder, os.path.islink)


def _contents(folder: Path, names: list[str]) -> dict[str, bytes | None]:
    files: dict[str, bytes | None] = dict.fromkeys(names)
    room = _KEPT_BYTES
    for name in names:
        with suppress(WardenError):
            content = read_bytes(folder / name, room)
            room -= len(content)
            files[name] = mask_bytes(content)
    return files
