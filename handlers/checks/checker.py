"""Runs every rule on a skill."""

from collections.abc import Sequence
from pathlib import Path

from . import security
from .finding import WORST_FIRST, Checked, Finding, Profile
from .rule import Rule
from .rules import body, description, files, keys, listing, name, neighbours, references
from .source import SkillSource
from .wording import Wording, encodable

RULES: list[Rule] = [
    *files.RULES,
    *keys.RULES,
    *name.RULES,
    *description.RULES,
    *body.RULES,
    *references.RULES,
    *neighbours.RULES,
    listing.over_budget,
    *security.RULES,
]


def all_codes() -> list[str]:
    return [rule.code for rule in RULES]


def check_skill(folder: Path, profile: Profile) -> Checked:
    """Bad input gives a finding, never an exception."""
    skill = SkillSource(folder, profile)
    wording = Wording(skill.by_path, profile)
    findings = [found for rule in RULES for found in wording.findings(rule, rule.check(skill))]
    findings.sort(key=lambda found: (WORST_FIRST.index(found.severity), found.file, found.line))
    return Checked(
        name=encodable(skill.folder.name),
        path=encodable(str(folder)),
        findings=findings,
        listing_size=listing.size_of(skill),
    )


def listing_finding(checked: Sequence[Checked], profile: Profile) -> tuple[Checked, Finding] | None:
    """The warning for skills that are too many to list together, and the longest of them."""
    hit = listing.overflow([each.listing_size for each in checked])
    if hit is None:
        return None
    [finding] = Wording({}, profile).findings(listing.over_budget, [hit])
    return max(checked, key=lambda each: each.listing_size), finding
