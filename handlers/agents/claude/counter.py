"""Reads Claude Code's own count of the uses of skills, which outlives its transcripts."""

from pathlib import Path

from msgspec import Raw, Struct

from ...base.errors import WardenError
from ...base.files import MB, read_bytes
from ..transcripts.lines import parse_or_none
from . import AGENT


class _Counter(Struct, rename="camel"):
    last_used_at: float = 0


class _State(Struct, rename="camel"):
    skill_usage: dict[str, Raw] = {}


def last_uses(home: Path) -> dict[str, float]:
    file = (home.parent if home == AGENT.usual_home() else home) / ".claude.json"
    try:
        state = parse_or_none(_State, read_bytes(file, 128 * MB)) or _State()
    except (OSError, WardenError):
        return {}
    counters = {name: parse_or_none(_Counter, each) for name, each in state.skill_usage.items()}
    return {name: each.last_used_at / 1000 for name, each in counters.items() if each}
