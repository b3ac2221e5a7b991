"""What `list` knows of each skill, and its JSON."""

from dataclasses import dataclass
from pathlib import Path

from ..agents.listing import Origin, Visibility
from ..agents.registry import AGENTS
from ..base.times import format_time
from ..catalog.catalog import Skill
from ..snapshot.health import Health
from ..usage.summary import UseCount

CHARACTERS_PER_TOKEN = 4


@dataclass(frozen=True)
class Row:
    name: str
    # None if it is not known where it was.
    path: Path | None
    origin: Origin
    health: Health
    # None if its folder is gone.
    skill: Skill | None = None
    # None while it is unknown.
    usage: UseCount | None = None

    def seen_by(self, agent: str) -> Visibility:
        if self.skill and agent in self.skill.agents:
            return self.skill.agents[agent]
        return Visibility(cause="unread", reason=None if self.skill else self.health.reason)


def tokens(characters: int) -> int:
    """An estimate: each model has its own tokenizer."""
    return -(-characters // CHARACTERS_PER_TOKEN)


def row_as_json(row: Row) -> dict[str, object]:
    return {
        "name": row.name,
        "path": row.path and str(row.path),
        "origin": row.origin,
        "health": row.health.value,
        "health_reason": row.health.reason,
        "agents": {agent: _visibility_as_json(row.seen_by(agent)) for agent in AGENTS},
        "listing_tokens": tokens(row.skill.listing_characters) if row.skill else None,
        "body_tokens": tokens(row.skill.body_characters) if row.skill else None,
        **uses_as_json(row.usage),
    }


def uses_as_json(usage: UseCount | None) -> dict[str, object]:
    if not (usage and usage.complete):
        return {"uses": None, "last_used": None}
    last = usage.summary.last_used
    return {"uses": usage.summary.uses, "last_used": None if last is None else format_time(last)}


def _visibility_as_json(seen: Visibility) -> dict[str, object]:
    return {
        "offered": seen.offered,
        "reason": None if seen.offered else seen.reason,
        "cause": seen.cause,
        "fix": seen.fix,
        "name": seen.name,
        "description": seen.description if seen.offered else None,
        "tokens": tokens(seen.characters),
    }
