"""Rules on how each agent treats the skill: not offering it, misreading it or cutting its entry."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from ...agents.listing import Cause, Visibility
from ...agents.registry import AGENTS, agents_with
from ...base.errors import WardenError
from ...base.files import read_bytes
from ...base.text import short_path
from ...messages import t
from ...skills.folders import SKILL_FILE
from ..file_changes import changes
from ..finding import Hit, Level
from ..rule import SkillSource, rule
from ..running.at_load import is_meant_to_run

_COMMAND = re.compile(r"!(?<!\S!)`\s*+([^`\s]++)[^`\n]*+`")
_COMMAND_LIMIT = 200
_NAMES_SHOWN = 3
_STUB_SIZE = 1500
_MENDABLE = {"catalog.flat_file": "flat_file", "catalog.text_link": "text_link"}


def agent_titles(agents: Iterable[str]) -> str:
    return ", ".join(AGENTS[agent].title for agent in agents)


def _hit(
    skill: SkillSource, agent: str, visibility: Visibility, severity: Level | None = None
) -> Hit:
    values = {"reason": visibility.reason, "fix": visibility.fix or t("checks.unless_meant")}
    variant = None
    if visibility.reason and (variant := _MENDABLE.get(visibility.reason.key or "")):
        values["target"] = visibility.reason.values["target"]
    return Hit(skill.place, visibility.line, values, None, variant, severity, subject=agent)


def _dropped(skill: SkillSource, cause: Cause) -> Iterator[Hit]:
    for agent, visibility in skill.placement.having(cause).items():
        # A refusal that is known only from an agent's manual matters to those who have the agent.
        level = "warning" if AGENTS[agent].has_driver else skill.lowered("info") or "warning"
        yield _hit(skill, agent, visibility, None if skill.placement.is_missed_by(agent) else level)


@rule("LOAD_REFUSED", default="error", strict="error")
def refused(skill: SkillSource) -> Iterator[Hit]:
    return _dropped(skill, "refused")


@rule("LOAD_MISPLACED", default="error", strict="error")
def misplaced(skill: SkillSource) -> Iterator[Hit]:
    return _dropped(skill, "misplaced")


@rule("LOAD_SHADOWED", default="warning", strict="warning")
def shadowed(skill: SkillSource) -> Iterator[Hit]:
    for winner, agents in skill.placement.replaced_by.items():
        values = {"agent": agent_titles(agents), "winner": short_path(winner)}
        # Each agent finds the copy that is kept for it, unless the person has one that reads both.
        is_unknown = not skill.placement.used and winner not in skill.placement.copies
        is_felt = is_unknown or set(agents).intersection(skill.placement.used)
        severity = None if is_felt else skill.lowered("info")
        yield Hit(skill.place, values=values, severity=severity, subject=str(winner))


@rule("COPY_DRIFT", default="warning", strict="warning")
def drifted(skill: SkillSource) -> Iterator[Hit]:
    for other, files in skill.placement.copies.items():
        if set(skill.placement.replaced_by.get(other, ())).intersection(skill.placement.used):
            continue
        own = skill.real_folder
        ours, theirs = _blobs(own), _blobs(other)
        # Copies that git never saw the same are more likely written for their agents.
        shared = [name for name in files if set(ours.get(name, ())) & set(theirs.get(name, ()))]
        if shared and (_points_to(own, other) or _points_to(other, own)):
            continue
        is_ahead = all(theirs[n][0] in ours[n] and ours[n][0] not in theirs[n] for n in shared)
        if not (shared and is_ahead):
            values = {"name": own.name, "other": short_path(other), "file": (shared or files)[0]}
            yield Hit(
                skill.place, values=values, severity=None if shared else "info", subject=str(other)
            )


def _points_to(folder: Path, other: Path) -> bool:
    """Returns whether the folder's SKILL.md is a stub that sends the agent to the other copy."""
    try:
        stub = read_bytes(folder / SKILL_FILE, _STUB_SIZE)
    except WardenError:
        return False
    return bytes(Path(*other.parts[-3:], SKILL_FILE)) in stub


def _blobs(folder: Path) -> dict[str, list[str]]:
    """Returns the contents that git has known for each file, newest first."""
    blobs: dict[str, list[str]] = {}
    for change in changes(folder, "."):
        blobs.setdefault(change.path, []).append(change.blob)
    return blobs


@rule("LOAD_RACE", default="warning", strict="warning")
def race(skill: SkillSource) -> Iterator[Hit]:
    for rival, agents in skill.placement.raced_by.items():
        values = {"agent": agent_titles(agents), "rival": short_path(rival)}
        yield Hit(skill.place, values=values, subject=str(rival))


@rule("LOAD_UNREAD", default="warning", strict="warning")
def unread(skill: SkillSource) -> Iterator[Hit]:
    placement = skill.placement
    not_reading = {
        a: visibility for a, visibility in placement.having("unread").items() if a in placement.used
    }
    if placement.is_plugin or placement.is_inner:
        return
    # To keep a skill for some agents only is usual.
    is_read = len(not_reading) < len(placement.used)
    for agent, visibility in not_reading.items():
        yield _hit(skill, agent, visibility, "info" if is_read else None)


@rule("LOAD_HIDDEN", default="info", strict="info")
def hidden(skill: SkillSource) -> Iterator[Hit]:
    return (_hit(skill, *each) for each in skill.placement.having("hidden").items())


@rule("LOAD_DISABLED", default="info", strict="info")
def disabled(skill: SkillSource) -> Iterator[Hit]:
    views = skill.placement.having("disabled", "untrusted")
    return (_hit(skill, *each) for each in views.items())


@rule("LOAD_INNER_SKILL", default="warning", strict="warning")
def inner_skill(skill: SkillSource) -> Iterator[Hit]:
    for folder, agents in skill.placement.inner.items():
        severity = "info" if set(agents).isdisjoint(skill.placement.used) else None
        yield Hit(f"{folder}/SKILL.md", values={"agent": agent_titles(agents)}, severity=severity)


@rule("FM_CUT_BY_DASHES", default="warning", strict="warning")
def cut_by_dashes(skill: SkillSource) -> Iterator[Hit]:
    is_cut = any(map(skill.placement.may_be_read_by, agents_with("cuts_at_dashes")))
    if skill.entry is None or skill.front.problem or not is_cut:
        return
    closing = skill.front.body_line - 1
    for number, line in enumerate(skill.entry.text.split("\n", closing)[1 : closing - 1], 2):
        if (start := line.find("---")) >= 0:
            yield Hit(skill.entry_name, number, span=(start, start + 3))
            return


@rule("FM_MANUAL_IGNORED", default="warning", strict="warning")
def manual_ignored(skill: SkillSource) -> Iterator[Hit]:
    offering = skill.placement.having(None, "racing")
    for agent in agents_with("ignores_manual_key") if skill.front.is_hidden_from_model else ():
        if agent in offering:
            title, how = AGENTS[agent].title, t(f"{agent}.keep_from_model")
            severity = None if agent in skill.placement.used else "info"
            yield skill.hit_at("disable-model-invocation", severity=severity, agent=title, how=how)


@rule("BODY_RUNS_EXAMPLE", default="warning", strict="warning")
def runs_example(skill: SkillSource) -> Iterator[Hit]:
    if not any(map(skill.placement.may_be_read_by, agents_with("runs_commands"))):
        return
    # A command that the skill allows itself is meant to be run.
    allowed = set(re.findall(r"[\w./-]++", skill.front.text("allowed-tools")))
    for found in islice(_COMMAND.finditer(skill.body.text), _COMMAND_LIMIT):
        if found[1] in allowed or not skill.is_fenced(found.start()):
            continue
        if not (skill.page and is_meant_to_run(skill.page, skill.body_start + found.start())):
            yield skill.body.hit(found.start(), found[0])


@rule("LISTING_BUDGET", default="warning", strict="warning")
def over_budget(skill: SkillSource) -> Iterator[Hit]:
    for agent, overflow in skill.placement.overflows.items():
        budget, cut = overflow.budget, overflow.cut
        values = {
            "agent": AGENTS[agent].title,
            "total": budget.wanted,
            "limit": budget.limit,
            "basis": budget.basis,
            "count": len(cut),
            "names": ", ".join(cut[:_NAMES_SHOWN]) + (", …" if cut[_NAMES_SHOWN:] else ""),
        }
        # People install a few skills of a published library, and seldom the whole.
        severity = skill.lowered("info") if skill.surroundings.is_in_source_tree else None
        line = skill.front.line("description")
        yield Hit(skill.entry_name, line, values, severity=severity, subject=agent)
