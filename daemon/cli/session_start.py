"""The hook that an agent runs at its start, as `skillwarden --session-start AGENT`."""

import json
import os
import select
from contextlib import suppress
from pathlib import Path

from ...handlers.agents.agent import Agent
from ...handlers.agents.registry import AGENTS
from ...handlers.base.files import real_path
from ...handlers.base.text import command_line
from ...handlers.messages import set_language, t
from ..services.starts import new_faults
from ..store.starts import StartFault
from .scope import config_source

_INPUT_SECONDS = 0.2
_NAMES_SHOWN = 3


def announce(agent_name: str) -> None:
    """Prints nothing unless something is newly broken. `doctor` explains what could go wrong."""
    with suppress(Exception):
        agent = _running_plugin() if agent_name == "plugin" else AGENTS[agent_name]
        folder, config = _working_folder(), config_source().load_settings()
        set_language(config.language)
        if (faults := new_faults(config, agent, folder)) and agent.integration:
            # The model gets a count alone, as even a skill's name is someone else's text.
            for_model = t("integrate.for_model", count=len(faults))
            print(agent.integration.output(_line(faults), for_model), flush=True)


def _running_plugin() -> Agent:
    return next(a for a in AGENTS.values() if a.integration and a.integration.is_running_plugin())


def _working_folder() -> Path:
    """Returns the folder that the agent names on stdin. A plugin's hook may run in another."""
    data = b""
    while not os.isatty(0) and select.select([0], [], [], _INPUT_SECONDS)[0]:
        if not (more := os.read(0, 1 << 20)):
            break
        data += more
    with suppress(ValueError, LookupError, TypeError):
        return real_path(json.loads(data)["cwd"])
    return Path.cwd()


def _line(faults: list[StartFault]) -> str:
    first, *others = faults
    if not others:
        return t("integrate.broken", name=first.name, reason=first.reason, command=first.command)
    names = [each.name for each in faults[:_NAMES_SHOWN]] + ["…"] * (len(faults) > _NAMES_SHOWN)
    fix = command_line("fix")
    are_fixable = all(each.command.startswith(fix) for each in faults)
    command = fix if are_fixable else command_line("status")
    return t("integrate.several", count=len(faults), names=", ".join(names), command=command)
