"""Runs every rule on a skill."""

import os
import signal
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

from msgspec import structs

from ..catalog.catalog import Catalog, Skill
from .causes import joined_to_causes
from .finding import WORST_FIRST, Checked, Finding, Profile
from .finding_builder import FindingBuilder, encodable
from .lookups import Lookups
from .placement import NOWHERE, Placement, Placements
from .rule import Rule
from .rules import body, description, files, keys, name, neighbours, references, visibility
from .security import adversarial, credentials, execution, exfiltration, hidden, network, reach
from .settings import CheckSettings
from .source import SkillSource

_SKILLS_WORTH_A_PROCESS = 20
_MOST_PROCESSES = 8

_RULE_MODULES = (
    *(files, keys, name, description, body, references, neighbours, visibility),
    *(credentials, adversarial, exfiltration, hidden, network, execution, reach),
)
RULES = [
    each for module in _RULE_MODULES for each in vars(module).values() if isinstance(each, Rule)
]


def check_skill(
    folder: Path,
    profile: Profile,
    lookups: Lookups | None = None,
    placement: Placement = NOWHERE,
    *,
    only_serious: bool = False,
) -> Checked:
    """Runs every rule on the folder. Bad input gives a finding, never an exception.

    `only_serious` saves time by leaving out the rules that give no error or high finding.
    """
    skill = SkillSource(folder, profile, lookups, placement)
    builder = FindingBuilder(skill.by_path, profile)
    # A lone file or a dead link in a skills folder has one fault, and no folder to read.
    rules = (
        [visibility.misplaced]
        if placement.having("misplaced") and not os.path.isdir(folder)
        else RULES
    )
    if only_serious:
        rules = [rule for rule in rules if rule.level(profile) in ("error", "high")]
    findings = [found for rule in rules for found in builder.findings(rule, rule.check(skill))]
    findings = joined_to_causes(findings, skill)
    if placement.is_inner:
        findings = [_as_sample(each) for each in findings if each.code != "LOAD_MISPLACED"]
    findings.sort(key=lambda found: (WORST_FIRST.index(found.severity), found.file, found.line))
    return Checked(
        name=encodable(skill.folder.name), path=encodable(str(folder)), findings=findings
    )


def check_in_place(
    skill: Skill,
    placement: Placement,
    settings: CheckSettings,
    lookups: Lookups | None = None,
    *,
    only_serious: bool = False,
) -> Checked:
    """Checks a skill of the catalog as configured. Commands and the daemon all come here."""
    checked = check_skill(
        skill.folder, settings.profile, lookups, placement, only_serious=only_serious
    )
    findings = [
        each
        for each in checked.findings
        if each.is_protected or each.code not in placement.project_ignores
    ]
    if placement.is_plugin:
        # The person cannot mend a plugin, but can remove it to stop harm or to make room.
        findings = [each for each in findings if each.is_urgent or each.code == "LISTING_BUDGET"]
    named = structs.replace(checked, name=encodable(skill.name), findings=findings)
    return settings.without_ignored(named)


def check_folder(folder: Path, catalog: Catalog, settings: CheckSettings) -> Checked:
    [skill] = catalog.at([folder])
    return check_in_place(skill, Placements(catalog, settings.agents).of(skill), settings)


def check_skills(
    skills: Sequence[Skill],
    placements: Sequence[Placement],
    settings: CheckSettings,
    *,
    only_serious: bool = False,
) -> list[Checked]:
    """Spreads a large library over the cores. It forks, so the caller must have no threads."""
    check = partial(check_in_place, settings=settings, only_serious=only_serious)
    workers = min(os.cpu_count() or 1, _MOST_PROCESSES, len(skills) // _SKILLS_WORTH_A_PROCESS)
    if workers < 2:
        return list(map(check, skills, placements))
    ignore_interrupt = (signal.SIGINT, signal.SIG_IGN)
    with ProcessPoolExecutor(workers, get_context("fork"), signal.signal, ignore_interrupt) as pool:
        return list(pool.map(check, skills, placements, chunksize=4))


def _as_sample(finding: Finding) -> Finding:
    """A SKILL.md inside another skill is a sample or a dependency, and need not load."""
    severity = "warning" if finding.severity == "error" else finding.severity
    return structs.replace(finding, severity=severity, stops_loading=False)
