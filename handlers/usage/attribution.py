"""Gives each use to its skill."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from msgspec import Struct, structs

from ..agents.transcripts.use import Use
from ..catalog.catalog import Skill
from .coverage import Coverage, is_known, is_off
from .summary import UsageSummary, UseCount, summarise_uses


class SkillUsage(Struct, frozen=True):
    name: str
    path: Path
    # Oldest first.
    uses: list[Use]
    # False if there may be uses that were not counted.
    complete: bool

    @property
    def summary(self) -> UsageSummary | None:
        """None when nothing was counted and that proves nothing."""
        return summarise_uses(self.uses) if self.uses or self.complete else None

    def tally(self, coverage: Mapping[str, Coverage]) -> UseCount | None:
        """None while usage is unknown or switched off."""
        summary = None if is_off(coverage) else self.summary
        return summary and UseCount(summary, self.complete)

    def since(self, time: float) -> "SkillUsage":
        return structs.replace(self, uses=[use for use in self.uses if use.time >= time])


def usage_by_skill(
    skills: Sequence[Skill], uses: Iterable[Use], coverage: Mapping[str, Coverage]
) -> dict[Path, SkillUsage]:
    """By real folder: each of the skills, and then each other folder that was used."""
    paths = {str(skill.path) for skill in skills}
    plugins = {skill.name: skill.path for skill in skills if skill.origin == "plugin"}
    by_folder: dict[str, list[Use]] = defaultdict(list)
    for use in uses:
        current = None if use.folder in paths else plugins.get(use.name)
        is_updated = current and _is_other_version(Path(use.folder), current)
        by_folder[str(current) if is_updated else use.folder].append(use)
    found = [
        SkillUsage(
            each.name, each.path, by_folder.pop(str(each.path), []), is_known(each, coverage)
        )
        for each in skills
    ]
    found += [
        SkillUsage(its_uses[-1].name, Path(folder), its_uses, is_known(None, coverage))
        for folder, its_uses in by_folder.items()
    ]
    return {each.path: each for each in found}


def _is_other_version(folder: Path, current: Path) -> bool:
    """A plugin's skills lie in PLUGIN/VERSION/skills, so that each update moves them."""
    parts = zip(folder.parts, current.parts, strict=False)
    differences = sum(ours != theirs for ours, theirs in parts)
    return len(folder.parts) == len(current.parts) and differences == 1
