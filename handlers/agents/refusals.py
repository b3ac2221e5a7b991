"""The reasons for dropping a skill that several agents share."""

from pathlib import Path

from msgspec.structs import replace

from ..base.text import command_line, short_path
from ..messages import message
from ..skills.frontmatter import DEPTH_LIMIT, SIZE_LIMIT, VALUE_LIMIT, Problem, Value
from .agent import Agent
from .listing import Cause, Visibility
from .skill_files import SkillFile

NAME_LIMIT = 64


def withheld(cause: Cause, key: str, line: int = 1, /, **values: object) -> Visibility:
    """Returns a visibility whose reason is the message `key`, and whose fix is `key`_fix."""
    values = {name: short_path(v) if isinstance(v, Path) else v for name, v in values.items()}
    reason, fix = message(key, **values), message(f"{key}_fix", **values)
    return Visibility(cause=cause, reason=reason, fix=fix, line=line)


def switched_off(key: str, folder: Path, path: Path, **values: object) -> Visibility:
    """Returns the visibility of a skill that the settings file at `path` switches off."""
    reason = message(key, path=short_path(path), **values)
    fix = message("refusals.switch_on", command=command_line("enable", folder))
    return Visibility(cause="disabled", reason=reason, fix=fix, line=1)


def refused_by(agent: Agent, refusal: Visibility | None) -> Visibility | None:
    if refusal is None:
        return None
    return replace(
        refusal, reason=message("refusals.dropped", agent=agent.title, cause=refusal.reason)
    )


def unparsed(problem: Problem) -> Visibility:
    if problem.missing_fence_line:
        return withheld("refused", "refusals.unclosed", problem.missing_fence_line)
    limits = {"size": SIZE_LIMIT, "depth": DEPTH_LIMIT, "limit": VALUE_LIMIT}
    key = f"refusals.{problem.fault}"
    return withheld("refused", key, problem.line, detail=problem.detail, **limits)


def is_fatal(problem: Problem) -> bool:
    """Returns whether the fault stops a parser. An unknown alias does, but not an unknown tag."""
    return problem.fault != "tag" or problem.detail.startswith("*")


def wrong_type(key: str, value: Value, wanted: str) -> Visibility:
    found = message(f"refusals.found_{value.kind}")
    return withheld("refused", f"refusals.not_{wanted}", value.line, field=key, found=found)


def unreadable(agent: Agent, parsed: SkillFile) -> Visibility | None:
    if parsed.error is None:
        return None
    return withheld("refused", "catalog.unreadable", agent=agent.title, cause=parsed.error)


def shadowed(agent: Agent, winner: Path) -> Visibility:
    seen = withheld("shadowed", "catalog.shadowed", agent=agent.title, winner=winner)
    return replace(seen, winner=winner)
