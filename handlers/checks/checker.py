"""Runs every rule on a skill, and merges the findings that describe one fault."""

import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec import structs

from ..agents.listing import Cause, Visibility
from ..base.parallel import map_in_processes
from ..catalog.catalog import Catalog, Skill
from ..messages import t
from ..skills.content import encodable
from ..skills.folders import repository_of
from .contents import Lookups, Memory
from .finding import WORST_FIRST, Checked, Finding
from .finding_builder import FindingBuilder
from .fixes.repair import CheckedSource, Repair, edited, repair
from .overlay import Overlay
from .placement import Placement, Placements
from .project.tree import tree_at
from .rule import Rule, SkillSource
from .rules import body, description, files, keys, name, references, stale, visibility
from .rules.visibility import agent_titles
from .running import at_load, damage, handoffs, paths, scripts
from .security import adversarial, credentials, exfiltration, hidden, network, reach
from .settings import CheckSettings

_RULE_MODULES = (
    *(files, keys, name, description, body, references, stale, visibility),
    *(at_load, paths, scripts, handoffs, damage),
    *(credentials, adversarial, exfiltration, hidden, network, reach),
)
RULES = [
    each for module in _RULE_MODULES for each in vars(module).values() if isinstance(each, Rule)
]
_SHELF = re.compile(r"/(?:[._]?(?:archived?|deprecated|retired)|docs/[a-z]{2}(?:-[A-Z]{2})?)/")
_DROPPED: dict[str, Cause] = {"LOAD_REFUSED": "refused", "LOAD_MISPLACED": "misplaced"}
# With one of these as an error, no agent has a file to load.
_NO_FILE = ("NO_SKILL_MD", "FILE_NAME_CASE", "FILE_UNREADABLE")
_WHOLE_FILE_FAULTS = ("FILE_ENCODING", "FM_NO_FRONTMATTER", "FM_INVALID_YAML")
_LINE_FAULTS = (
    *("FM_BOM", "FM_FIELD_TYPE", "NAME_MISSING", "NAME_FORMAT", "NAME_TOO_LONG"),
    *("NAME_DIR_MISMATCH", "DESC_MISSING", "DESC_HARD_LIMIT", *_WHOLE_FILE_FAULTS),
)
# An agent that loads a skill with one of these faults uses it as well as any other.
_FORMALITIES = (
    *("NAME_MISSING", "NAME_FORMAT", "NAME_TOO_LONG", "NAME_DIR_MISMATCH"),
    *("FM_BOM", "COMPAT_LENGTH", "DESC_HARD_LIMIT"),
)


def plan_repair(
    skill: Skill, placement: Placement, settings: CheckSettings, lookups: Lookups | None = None
) -> Repair:
    """Checks a skill of the catalog as configured, and tries the fixes on an overlay."""
    source = SkillSource(skill.folder, settings.profile, lookups, placement)
    return repair(source, _inspector(skill, placement, settings))


def findings_with(
    skill: Skill, placement: Placement, settings: CheckSettings, lookups: Lookups, overlay: Overlay
) -> list[Finding]:
    """Checks a skill of the catalog as it would be after the edits."""
    source = edited(skill.folder, settings.profile, lookups, placement, overlay)
    return _inspector(skill, placement, settings)(source).findings


def repaired(
    skill: Skill, placement: Placement, settings: CheckSettings, lookups: Lookups, overlay: Overlay
) -> Overlay:
    """Returns the edits together with the fixes that the skill would need after them."""
    source = edited(skill.folder, settings.profile, lookups, placement, overlay)
    found = repair(source, _inspector(skill, placement, settings))
    return found.overlay if found.fixed else overlay


def _inspector(
    skill: Skill, placement: Placement, settings: CheckSettings
) -> Callable[[SkillSource], CheckedSource]:
    ignored = settings.ignored_in(skill.name, skill.folder)

    def is_reported(finding: Finding) -> bool:
        is_waived = finding.code in placement.project_ignores and not finding.is_protected
        # The person cannot mend a plugin, but can remove it to stop harm or to make room.
        is_theirs = not placement.is_plugin or finding.is_urgent or finding.code == "LISTING_BUDGET"
        return is_theirs and not is_waived and finding.code not in ignored

    def inspect(source: SkillSource) -> CheckedSource:
        found = inspect_source(source)
        return found._replace(findings=list(filter(is_reported, found.findings)))

    return inspect


def check_in_place(
    skill: Skill,
    placement: Placement,
    settings: CheckSettings,
    lookups: Lookups | None = None,
) -> Checked:
    """Checks a skill of the catalog as configured, for the commands and the daemon alike."""
    findings = plan_repair(skill, placement, settings, lookups).findings
    return Checked(name=encodable(skill.name), path=encodable(str(skill.folder)), findings=findings)


def check_folder(folder: Path, catalog: Catalog, settings: CheckSettings) -> Checked:
    [skill] = catalog.at([folder])
    return check_in_place(skill, Placements(catalog, settings.agents).of(skill), settings)


def check_skills(
    skills: Sequence[Skill],
    placements: Sequence[Placement],
    settings: CheckSettings,
    memory: Memory,
) -> list[Checked]:
    """Checks the skills, and adds the references that resolve to the memory."""
    tree_at.cache_clear()
    jobs = [
        (skill, placement, settings, Lookups(memory.get(skill.id)))
        for skill, placement in zip(skills, placements, strict=True)
    ]
    results = list(map_in_processes(_check_and_remember, jobs))
    memory |= {skill.id: seen for skill, (_, seen) in zip(skills, results, strict=True) if seen}
    return [checked for checked, _ in results]


def _check_and_remember(
    skill: Skill, placement: Placement, settings: CheckSettings, lookups: Lookups
) -> tuple[Checked, dict[str, str]]:
    return check_in_place(skill, placement, settings, lookups), lookups.resolved


def inspect_source(skill: SkillSource) -> CheckedSource:
    """Runs every rule on the skill. Bad input gives a finding, never an exception."""
    builder = FindingBuilder(skill.by_path, skill.profile)
    # A lone file or a dead link in a skills folder has one fault, and no folder to read.
    is_stray = skill.placement.having("misplaced") and not os.path.isdir(skill.folder)
    rules = [visibility.misplaced] if is_stray else RULES
    findings = [found for rule in rules for found in builder.findings(rule, rule.check(skill))]
    findings = _merge_load_failures(stale.without_repeats(findings), skill)
    if skill.placement.is_inner:
        findings = [_as_sample(each) for each in findings if each.code != "LOAD_MISPLACED"]
    elif _is_shelved(skill):
        findings = [_as_sample(each) if each.severity == "warning" else each for each in findings]
    findings.sort(key=lambda found: (WORST_FIRST.index(found.severity), found.file, found.line))
    return CheckedSource(skill, findings, builder.hits)


def _is_shelved(skill: SkillSource) -> bool:
    """Returns whether the repository keeps the skill only as a record or as a translated manual."""
    if skill.placement.is_installed or not _SHELF.search(str(skill.folder)):
        return False
    top = repository_of(skill.folder)
    is_inside = top and _SHELF.search(f"/{skill.folder.relative_to(top)}")
    return bool(is_inside) and skill.profile == "default"


def _as_sample(finding: Finding) -> Finding:
    """Softens a finding in a nested skill, which is a sample or a dependency and need not load."""
    severity = "info" if finding.severity in ("error", "warning") else finding.severity
    return structs.replace(finding, severity=severity, stops_loading=False, stops_working=False)


def _merge_load_failures(findings: list[Finding], skill: SkillSource) -> list[Finding]:
    """Merges each agent's failure to load the skill into the finding that names the cause."""
    placement = skill.placement
    own = [each for each in findings if each.code not in _DROPPED]
    dropping: dict[Finding, list[str]] = {each: [] for each in own}
    first: dict[object, Finding] = {}
    for code, cause in _DROPPED.items():
        drops = (each for each in findings if each.code == code)
        # In the order that findings have: the errors first.
        agents = sorted(placement.having(cause), key=lambda a: not placement.is_missed_by(a))
        for agent, finding in zip(agents, drops, strict=True):
            view = placement.agents[agent]
            fault = _fault_behind(view, own, skill.entry_name)
            # Agents that miss it for the same reason share the first one's finding.
            alike = first.setdefault((view.reason and view.reason.key, finding.fix), finding)
            dropping.setdefault(fault or alike, []).append(agent)
    return [_with_effect(each, agents, skill) for each, agents in dropping.items()]


def _fault_behind(view: Visibility, findings: list[Finding], entry: str) -> Finding | None:
    errors = [each for each in findings if each.severity == "error"]
    choices = [[each for each in errors if each.code in _NO_FILE]]
    if view.cause == "refused":
        in_entry = [each for each in findings if each.file == entry]
        choices += [
            [each for each in in_entry if each.code in _LINE_FAULTS and each.line == view.line],
            [each for each in errors if each.code in _WHOLE_FILE_FAULTS],
        ]
    # Among several, only the agent's own reason tells which it is.
    candidates = next(filter(None, choices), [])
    return candidates[0] if len(candidates) == 1 else None


def _with_effect(finding: Finding, agents: list[str], skill: SkillSource) -> Finding:
    placement = skill.placement
    is_missed = any(map(placement.is_missed_by, agents))
    if finding.code in _FORMALITIES and skill.profile == "default" and not is_missed:
        finding = structs.replace(finding, is_tolerated=True)
    if not agents:
        has_no_file = finding.code in _NO_FILE and finding.severity == "error"
        return structs.replace(finding, stops_loading=has_no_file)
    is_raised = finding.severity == "info" and finding.code not in _DROPPED
    severity = "error" if is_missed else "warning" if is_raised else finding.severity
    unnamed = agents[1:] if finding.code in _DROPPED else agents
    effect = t("checks.dropped", agent=agent_titles(unnamed), count=len(unnamed)) if unnamed else ""
    return structs.replace(
        finding,
        severity=severity,
        message=finding.message + effect,
        stops_loading=is_missed or (severity == "error" and not placement.loads_anywhere),
    )
