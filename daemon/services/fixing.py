"""Plans what `fix` and the Fix button change, and says what they leave."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from msgspec import Struct

from ...handlers.base.errors import WardenError
from ...handlers.base.files import MB, read_bytes, real_path
from ...handlers.base.parallel import map_in_processes
from ...handlers.base.text import command_line, one_line, short_path
from ...handlers.catalog.catalog import Catalog, Skill
from ...handlers.catalog.library import Library
from ...handlers.changes.change import Change
from ...handlers.changes.fix import clashes, plan_fixes
from ...handlers.changes.namesakes import hidden_by
from ...handlers.checks.checker import plan_repair
from ...handlers.checks.contents import Lookups
from ...handlers.checks.finding import Finding
from ...handlers.checks.fixes.repair import Repair
from ...handlers.checks.gate import Selection, groups_of
from ...handlers.checks.placement import Placement, Placements
from ...handlers.checks.project.tree import tree_at
from ...handlers.checks.settings import CheckSettings
from ...handlers.messages import Message, joined, message, t
from ...handlers.skills.folders import SKILL_FILE
from ...handlers.versions.content import Content, File
from ...handlers.versions.installers import Installers
from ..config.settings import Config
from .changes import apply_change
from .references import reference_memory

Target = tuple[Skill, Placement, CheckSettings]
# The findings that `improve` helps with, and its options for each.
_IMPROVED = {
    "DESC_HARD_LIMIT": ["--shorten"],
    "DESC_TOO_LONG": ["--shorten"],
    "DESC_NO_TRIGGER": [],
}


class Fixed(Struct, frozen=True):
    name: str
    path: Path
    code: str
    files: list[Path]


class Unfixed(Struct, frozen=True):
    name: str
    path: Path
    code: str
    # With the command that helps.
    why: str


@dataclass
class FixPlan:
    change: Change = field(default_factory=lambda: Change("fix"))
    fixed: list[Fixed] = field(default_factory=list)
    # The most pressing first.
    left: list[Unfixed] = field(default_factory=list)
    # The skills that the change edits.
    skills: list[Skill] = field(default_factory=list)
    # The skills that the person named one by one, by real folder. Only these may hide a namesake.
    named: set[Path] = field(default_factory=set)


def targets_in(catalog: Catalog, skills: Sequence[Skill], settings: CheckSettings) -> list[Target]:
    placements = Placements(catalog, settings.agents)
    return [(skill, placements.of(skill), settings) for skill in skills]


def targets_of(selection: Selection, own: CheckSettings, *, by_projects: bool) -> list[Target]:
    return [
        (skill, placement, shared.over(own))
        for _, shared, skills, placements in groups_of(selection, own, by_projects=by_projects)
        for skill, placement in zip(skills, placements, strict=True)
    ]


def fix_at_once(config: Config, library: Library, skill: Skill) -> tuple[str, str]:
    """Fixes one skill for a popup's button. Returns the words that say so, and the change's id."""
    plan = FixPlan()
    add_repairs(plan, config, library, targets_in(library.catalog, [skill], config.checks))
    if not (change := apply_change(config, plan.change, plan.skills, "fix")):
        raise WardenError(joined([plan.left[0].why]) if plan.left else message("fix.nothing"))
    lines = [f"{t('fix.fixed', count=len(plan.fixed))} {', '.join(e.code for e in plan.fixed)}"]
    if plan.left:
        lines.append(f"{t('fix.left', count=len(plan.left))} {plan.left[0].why}")
    lines += [*plan.change.notes, t("change.undo_hint", command=command_line("undo", change))]
    return "\n".join(lines), change


def add_repairs(plan: FixPlan, config: Config, library: Library, targets: Sequence[Target]) -> None:
    skills = [skill for skill, _, _ in targets]
    tree_at.cache_clear()
    with reference_memory(config.state_dir, skills) as memory:
        jobs = [(*target, Lookups(memory.get(target[0].id))) for target in targets]
    repairs = list(zip(skills, map_in_processes(plan_repair, jobs), strict=True))
    # A restored link comes first: its repair is the one that knows every agent of its target.
    repairs.sort(key=lambda each: "." not in each[1].overlay.links)
    repairs = _without_hiding(plan, library, targets, repairs)
    installers = Installers()
    planned: set[Path] = set()
    fixed: dict[tuple[Path, str], Fixed] = {}
    left: dict[tuple[Path, str], tuple[Finding, Unfixed]] = {}
    for skill, repair in repairs:
        folder = repair.overlay.folder_after(skill.folder)
        real = _real_folder_after(skill, repair)
        if repair.fixed and (real not in planned or "." in repair.overlay.links):
            if clashes(plan.change, folder, repair):
                why = t("fix.shared_file", command=command_line("fix", skill.folder))
                plan.left += [Unfixed(skill.name, skill.folder, code, why) for code in repair.fixed]
                continue
            plan_fixes(plan.change, skill.folder, repair)
            planned.add(real)
        if repair.fixed:
            plan.skills.append(skill)
            plan.change.notes += _notes_on(skill, repair, installers)
        for code, files in repair.fixed.items():
            key = skill.folder if files == ["."] else real, code
            fixed[key] = Fixed(skill.name, skill.folder, code, [folder / each for each in files])
        # The worst finding of each code speaks for the others.
        for finding, reason in reversed(repair.left):
            if finding.severity not in ("info", "medium"):
                entry = Unfixed(
                    skill.name, folder, finding.code, _why(skill, folder, finding, reason)
                )
                left[real, finding.code] = finding, entry
    plan.fixed += sorted(fixed.values(), key=lambda each: (each.name, each.path))
    ranked = sorted(left.values(), key=lambda e: (not e[0].is_urgent, not e[0].needs_attention))
    plan.left += [entry for _, entry in ranked]


def _real_folder_after(skill: Skill, repair: Repair) -> Path:
    return real_path(repair.overlay.on_disk(repair.overlay.folder_after(skill.folder), "."))


def _without_hiding(
    plan: FixPlan, library: Library, targets: Sequence[Target], repairs: list[tuple[Skill, Repair]]
) -> list[tuple[Skill, Repair]]:
    """Leaves each repair that would make a skill win over a different, working namesake."""
    missed_by = {
        skill.path: [a for a in place.having("refused", "misplaced") if a in (place.used or [a])]
        for skill, place, _ in targets
        if place.is_installed
    }
    risky = [(s, repair) for s, repair in repairs if repair.fixed and missed_by.get(s.path)]
    trial = Change("fix")
    for skill, repair in risky:
        # Two repairs may meet in one file, which the real plan reports.
        with suppress(WardenError):
            plan_fixes(trial, skill.folder, repair)
    agents = sorted({agent for skill, _ in risky for agent in missed_by[skill.path]})
    hiding = hidden_by(trial, library, (skill for skill, _ in risky), agents) if risky else {}
    notes, refused = [], set()
    for skill, repair in risky:
        real = _real_folder_after(skill, repair)
        if not (losses := joined([e for p, e in hiding.items() if p.is_relative_to(real)], " ")):
            continue
        if skill.path in plan.named:
            notes.append(t("fix.will_hide", path=short_path(skill.folder), losses=losses))
        else:
            why = t("fix.would_hide", losses=losses, command=command_line("fix", skill.folder))
            plan.left.append(Unfixed(skill.name, skill.folder, next(iter(repair.fixed)), why))
            refused.add(skill.path)
    if refused:
        # A third skill of that name may win in its place.
        rest = [each for each in repairs if each[0].path not in refused]
        return _without_hiding(plan, library, targets, rest)
    plan.change.notes += notes
    return repairs


def _notes_on(skill: Skill, repair: Repair, installers: Installers) -> Iterator[str]:
    name, content = one_line(skill.name), Content()
    if any(each.severity == "high" for each, _ in repair.left):
        yield t("fix.harmful", name=name, command=command_line("check", skill.folder))
    if skill.folder.is_file() and set(repair.fixed) == {"LOAD_MISPLACED"}:
        # It only goes back to where an installer would put it.
        return
    # One installer keeps its record in the frontmatter.
    with suppress(WardenError):
        content = Content({SKILL_FILE: File("", data=read_bytes(skill.path / SKILL_FILE, MB))})
    if install := installers.of(skill, content):
        source, record = one_line(install.source), short_path(install.record)
        yield t("fix.installed", name=name, source=source, record=record)


def _why(skill: Skill, folder: Path, finding: Finding, reason: Message | None) -> str:
    command = command_line("check", folder)
    if finding.code in _IMPROVED and not skill.is_from_plugin:
        command = command_line("improve", folder, *_IMPROVED[finding.code])
    elif finding.code == "LISTING_BUDGET":
        command = command_line("status")
    advice = reason or finding.fix
    return one_line(t("fix.why", finding=finding.message, advice=advice, command=command))
