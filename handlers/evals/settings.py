"""The keys of a [[suite]] table that say how a skill is run and how its task evals are graded."""

import os
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta, Struct

from ..agents.registry import DEFAULT_RUNNER, AgentName
from ..judge.settings import JudgeName


class RunSettings(Struct, frozen=True):
    name: Annotated[str, Meta(min_length=1)]
    skill: Path
    evals: Path | None = None
    min_pass_rate: Annotated[float, Meta(ge=0, le=1)] = 0.5
    allow_commands: bool = False
    invoke: bool | None = None
    runner: Literal["command"] | AgentName | None = None
    command: list[str] = []
    ok_exit_codes: list[int] = []
    model: str | None = None
    allow: list[str] = []
    agent_args: list[str] = []
    max_cost_usd: Annotated[float, Meta(gt=0)] | None = None
    judge: JudgeName | None = None
    judge_model: str | None = None
    parallel: Annotated[int, Meta(ge=1, le=32)] = 2
    timeout: Annotated[float, Meta(gt=0, le=1e6)] = 600
    isolation: Literal["bubblewrap", "folder"] | None = None
    readable: list[Path] = []
    pass_env: list[str] = []
    network: bool = True

    @property
    def agent(self) -> AgentName | None:
        """Returns the agent that runs the suite, or None for the command runner."""
        runner = self.runner or ("command" if self.command else DEFAULT_RUNNER)
        return None if runner == "command" else runner

    @property
    def lacks_isolation(self) -> bool:
        """Whether a run would have no sandbox, although the config did not choose that."""
        from ..platform.sandbox import best_isolation

        return not self.isolation and best_isolation() != "bubblewrap"

    @property
    def scripts(self) -> list[Path]:
        return [Path(word) for word in self.command if os.path.isabs(word) and os.path.isfile(word)]
