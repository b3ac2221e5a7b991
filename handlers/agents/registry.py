"""The supported agents. Each is a folder beside this file, whose __init__.py holds `AGENT`."""

from importlib import import_module
from typing import TYPE_CHECKING, Literal

from .agent import Agent, Quirk

NAMES = ("claude", "copilot", "codex", "kiro", "gemini", "opencode")

AGENTS: dict[str, Agent] = {name: import_module(f".{name}", __package__).AGENT for name in NAMES}
DEFAULT_AGENT = next(agent for agent in AGENTS.values() if agent.is_default)
DEFAULT_RUNNER = next(name for name, agent in AGENTS.items() if agent.is_default_runner)
RUNNABLE = tuple(sorted(name for name, agent in AGENTS.items() if agent.has_driver))
# The project folders that any agent reads, in the order in which they are searched.
_NATIVE = [folder for agent in (DEFAULT_AGENT, *AGENTS.values()) for folder in agent.native_folders]
_READ = [folder for agent in AGENTS.values() for folder in agent.project_folders]
PROJECT_FOLDERS = tuple(dict.fromkeys(_NATIVE + _READ))

# The name of an agent that can be run. As a Literal, it makes the config refuse any other.
if TYPE_CHECKING:
    AgentName = str
else:
    AgentName = Literal[RUNNABLE]


def agents_with(quirk: Quirk) -> list[str]:
    return [name for name, agent in AGENTS.items() if quirk in agent.quirks]
