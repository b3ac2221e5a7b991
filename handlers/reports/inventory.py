"""Gives a skill's state in the form that `list --json` prints."""

from ..agents.listing import Visibility
from ..agents.registry import AGENTS
from ..base.times import format_time
from ..snapshot.snapshot import SkillState
from ..usage.summary import UseCount

CHARACTERS_PER_TOKEN = 4


def seen_by(state: SkillState, agent: str) -> Visibility:
    return state.skill.agents.get(agent) or Visibility(cause="unread", reason=state.health.reason)


def tokens(characters: int) -> int:
    """Estimates the tokens, as each model has its own tokenizer."""
    rounded_up = -(-abs(characters) // CHARACTERS_PER_TOKEN)
    return rounded_up if characters > 0 else -rounded_up


def state_as_json(state: SkillState) -> dict[str, object]:
    return {
        "name": state.name,
        "path": state.path and str(state.path),
        "origin": state.skill.origin,
        "health": state.health.value,
        "health_reason": state.health.reason,
        "agents": {agent: _visibility_as_json(seen_by(state, agent)) for agent in AGENTS},
        "listing_tokens": tokens(state.skill.listing_characters) if state.is_listed else None,
        "body_tokens": tokens(state.skill.body_characters) if state.is_listed else None,
        **uses_as_json(state.tally),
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
