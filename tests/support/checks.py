"""Runs the rules on a folder, without a catalog, settings or fixes."""

from skillwarden.handlers.checks.checker import inspect_source
from skillwarden.handlers.checks.finding import Checked
from skillwarden.handlers.checks.placement import NOWHERE
from skillwarden.handlers.checks.rule import SkillSource
from skillwarden.handlers.skills.content import encodable


def check_skill(folder, profile, lookups=None, placement=NOWHERE):
    found = inspect_source(SkillSource(folder, profile, lookups, placement))
    name = encodable(found.skill.folder.name)
    return Checked(name=name, path=encodable(str(folder)), findings=found.findings)
