"""The agent CLIs that can be run. Apart from the rest, as every command's config needs it."""

from typing import Literal

AgentName = Literal["claude", "codex", "copilot"]
