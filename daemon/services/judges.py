"""Opens the judge that the config describes, for commands and for the worker."""

import threading
from collections.abc import Callable

from ...handlers.agents.allowance import MeteredAgents
from ...handlers.base.errors import WardenError
from ...handlers.base.text import short_path
from ...handlers.judge.judge import Judge, JudgeSource
from ...handlers.judge.settings import JUDGES, JudgeName
from ...handlers.messages import Message, message
from ..config.settings import Config
from .budget import DailyCap


def judge_source(
    config: Config, announce: Callable[[Message], None] = lambda _: None
) -> JudgeSource:
    return JudgeSource(config.judge, config.path, config.answers_dir, announce)


def chosen_judge(config: Config, named: JudgeName | None) -> JudgeName:
    """Returns the judge for a command that needs one. An agent's quota is never a default."""
    if name := named or config.judge.agent or ("command" if config.judge.command else None):
        return name
    path = short_path(config.path)
    raise WardenError(message("improve.no_judge", choices=", ".join(JUDGES), path=path))


def judge_for_person(
    config: Config,
    name: JudgeName,
    cancel: threading.Event,
    announce: Callable[[Message], None],
    model: str | None = None,
) -> Judge:
    agents = MeteredAgents(cancel, DailyCap(config, unattended=False))
    return judge_source(config, announce).open(name, agents, model=model)


def judge_for_daemon(config: Config, cancel: threading.Event) -> Judge:
    """Opens the judge that the config names. Its calls count against the daily cap."""
    agents = MeteredAgents(cancel, DailyCap(config, unattended=True))
    return judge_source(config).open(chosen_judge(config, None), agents)
