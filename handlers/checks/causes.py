"""Joins what an agent does with a skill to the fault that makes it do so."""

from msgspec import structs

from ..agents.listing import Cause, Visibility
from ..messages import t
from .finding import Finding
from .rules.visibility import titles
from .source import SkillSource

_DROPPED: dict[str, Cause] = {"LOAD_REFUSED": "refused", "LOAD_MISPLACED": "misplaced"}
# With one of these as an error, no agent has a file to load.
_NO_FILE = ("NO_SKILL_MD", "FILE_NAME_CASE", "FILE_UNREADABLE")
_OF_THE_WHOLE = ("FILE_ENCODING", "FM_NO_FRONTMATTER", "FM_INVALID_YAML")
_OF_A_LINE = (
    *("FM_BOM", "FM_FIELD_TYPE", "NAME_MISSING", "NAME_FORMAT", "NAME_TOO_LONG"),
    *("NAME_DIR_MISMATCH", "DESC_MISSING", "DESC_HARD_LIMIT", *_OF_THE_WHOLE),
)


def joined_to_causes(findings: list[Finding], skill: SkillSource) -> list[Finding]:
    """One finding for one fault: a rule that saw it names the agents that drop the skill."""
    placement = skill.placement
    own = [each for each in findings if each.code not in _DROPPED]
    dropping: dict[Finding, list[str]] = {each: [] for each in own}
    first: dict[object, Finding] = {}
    for code, cause in _DROPPED.items():
        told = (each for each in findings if each.code == code)
        # In the order that findings have: the errors first.
        agents = sorted(placement.having(cause), key=lambda a: not placement.is_missed_by(a))
        for agent, finding in zip(agents, told, strict=True):
            seen = placement.agents[agent]
            fault = _fault_behind(seen, own, skill.entry_name)
            # Agents that miss it for the same reason share the first one's finding.
            alike = first.setdefault((seen.reason and seen.reason.key, finding.fix), finding)
            dropping.setdefault(fault or alike, []).append(agent)
    return [_with_effect(each, agents, skill) for each, agents in dropping.items()]


def _fault_behind(seen: Visibility, findings: list[Finding], entry: str) -> Finding | None:
    errors = [each for each in findings if each.severity == "error"]
    choices = [[each for each in errors if each.code in _NO_FILE]]
    if seen.cause == "refused":
        in_entry = [each for each in findings if each.file == entry]
        choices += [
            [each for each in in_entry if each.code in _OF_A_LINE and each.line == seen.line],
            [each for each in errors if each.code in _OF_THE_WHOLE],
        ]
    # Among several, only the agent's own reason tells which it is.
    candidates = next(filter(None, choices), [])
    return candidates[0] if len(candidates) == 1 else None


def _with_effect(finding: Finding, agents: list[str], skill: SkillSource) -> Finding:
    placement = skill.placement
    if not agents:
        has_no_file = finding.code in _NO_FILE and finding.severity == "error"
        return structs.replace(finding, stops_loading=has_no_file)
    is_missed = any(map(placement.is_missed_by, agents))
    severity = "error" if is_missed else finding.severity
    unnamed = agents[1:] if finding.code in _DROPPED else agents
    effect = t("checks.dropped", agent=titles(unnamed), count=len(unnamed)) if unnamed else ""
    return structs.replace(
        finding,
        severity=severity,
        message=finding.message + effect,
        stops_loading=is_missed or (severity == "error" and not placement.loads_anywhere),
    )
