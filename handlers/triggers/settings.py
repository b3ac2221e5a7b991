"""Defines the settings of trigger tests, which are the [triggers] table of the config."""

from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from ..agents.registry import RUNNABLE, AgentName
from ..base.errors import WardenError
from ..messages import message


class TriggerSettings(Struct, frozen=True):
    model: str | None = None
    runs: Annotated[int, Meta(ge=1, le=100)] = 3
    workers: Annotated[int, Meta(ge=1, le=32)] = 4
    timeout: Annotated[float, Meta(gt=0, le=1e6)] = 60
    agent: AgentName | None = None
    # The daemon spends agent runs on these skills alone.
    agent_skills: list[str] = []

    def validate(self, source: Path) -> None:
        if self.agent_skills and not self.agent:
            choices = ", ".join(RUNNABLE)
            raise WardenError(
                message("triggers.skills_without_agent", path=source, choices=choices)
            )
