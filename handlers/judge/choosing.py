"""Makes the judge that a command, a suite or the config names."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ..agents.allowance import MeteredAgents
from ..base.errors import WardenError
from ..messages import Message, message
from ..platform.sandbox import Access
from .judge import Judge
from .models import AgentModel, CommandModel, Model
from .settings import JudgeName, JudgeSettings


@dataclass(frozen=True)
class JudgeSource:
    settings: JudgeSettings
    config_file: Path
    answers_folder: Path
    announce: Callable[[Message], None] = lambda _: None

    def open(
        self,
        name: JudgeName,
        agents: MeteredAgents,
        *,
        model: str | None = None,
        timeout: float | None = None,
        max_cost_usd: float | None = None,
        access: Access | None = None,
    ) -> Judge:
        settings = self.settings
        timeout = timeout or settings.timeout
        chosen: Model
        if name == "command":
            if not settings.command:
                raise WardenError(message("judge.no_command", path=self.config_file))
            chosen = CommandModel(settings.command, self.config_file.parent, agents, timeout)
        else:
            # One agent's name for a model means nothing to another.
            model = model or (settings.model if settings.agent in (None, name) else None)
            chosen = AgentModel(name, agents, timeout, model, max_cost_usd, access or Access())
        return Judge(
            chosen,
            self.answers_folder,
            agents.cancel,
            workers=settings.workers,
            announce=self.announce,
        )
