"""An agent's home, and the files in it."""

import os
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ..agents.registry import AGENTS, DEFAULT_AGENT
from ..base.files import real_path
from ..base.text import file_name


@dataclass(frozen=True)
class Home:
    path: Path
    label: str

    @cached_property
    def registry(self) -> Path:
        return self.path / "skill-registry.json"

    @cached_property
    def log(self) -> Path:
        return self.path / "metrics-log.jsonl"

    @cached_property
    def archive(self) -> Path:
        return self.path / "metrics-log.jsonl.bak"

    @cached_property
    def withdrawals(self) -> Path:
        return self.path / "withdrawn-verdicts.jsonl"

    @cached_property
    def skills(self) -> Path:
        return self.path / "skills"

    @cached_property
    def agent(self) -> str:
        """The name of the agent that owns the home, as told by a variable or the folder's name."""
        folder = self.path.name.lower()
        owners = [a for a in AGENTS.values() if self.path in (a.moved_home(), a.usual_home())]
        owners += [agent for agent in AGENTS.values() if agent.name in folder]
        return (owners[0] if owners else DEFAULT_AGENT).name

    def is_called(self, wanted: str) -> bool:
        if wanted in (self.label, self.path.name):
            return True
        return real_path(Path(wanted).expanduser()) == real_path(self.path)


def default_homes() -> list[Path]:
    """Returns each agent's usual home, which may still hold verdicts, and its moved home."""
    usual = [agent.usual_home() for agent in AGENTS.values()]
    return list(dict.fromkeys([*usual, *(agent.current_home() for agent in AGENTS.values())]))


def with_later_homes(paths: list[Path]) -> list[Path]:
    """Adds the homes of the newer agents to the list that `init` wrote up to release 0.2."""
    first = [Path.home() / name for name in (".claude", ".copilot", ".codex", ".kiro")]
    later = [agent for agent in AGENTS.values() if agent.usual_home() not in first]
    if paths[: len(first)] != first or any(agent.usual_home() in paths for agent in later):
        return paths
    return [*paths, *(agent.current_home() for agent in later)]


def homes_at(paths: Iterable[Path]) -> list[Home]:
    """Returns one home for each distinct folder, with a short and unique label."""
    homes: dict[Path, Home] = {}
    for path in paths:
        label = file_name(path.name.lstrip(".") or "home")
        if any(home.label == label for home in homes.values()):
            label = f"{label}-{zlib.crc32(os.fsencode(path)) & 0xFFFF:04x}"
        homes.setdefault(real_path(path), Home(path, label))
    return list(homes.values())
