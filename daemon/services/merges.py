"""Plans the merges of `fix`, and the choices that write no file."""

import os
from collections.abc import Sequence
from pathlib import Path

from ...handlers.agents.registry import AGENTS
from ...handlers.base.errors import WardenError
from ...handlers.base.text import command_line, one_line, short_path
from ...handlers.catalog.catalog import Skill
from ...handlers.changes.change import Change, Choice
from ...handlers.changes.merges import MergeOutcome, MergePlanner
from ...handlers.changes.namesakes import hidden_by
from ...handlers.changes.side_effects import MergeChecker
from ...handlers.changes.switched_files import keep_out_of_git
from ...handlers.changes.switches import plan_switching
from ...handlers.messages import Message, joined, message, t
from ...handlers.snapshot.snapshot import SkillState
from ...handlers.versions.archive import Archive
from ...handlers.versions.capture import read_folder, with_left_out
from ...handlers.versions.copies import Copy
from ...handlers.versions.store import VersionStore
from ..store.versions import VersionRecords
from .current import CurrentEvidence
from .fixing import FixPlan


def plan_merges(
    evidence: CurrentEvidence, plan: FixPlan, skills: Sequence[Skill], keep: Skill | None
) -> list[MergeOutcome]:
    """Plans the return of the skills' overwritten edits, and then the merge of their copies."""
    change = plan.change
    store = VersionStore(evidence.config.versions_dir)
    planner = MergePlanner(change, _checker(evidence))
    families: dict[str, list[Copy]] = {}
    states = {state.id: state for state in evidence.states(skills)}
    for state in list(states.values()):
        # An edit that comes back is one that the skill's copies lack.
        may_differ = state.comparison.copies or state.lost_edits
        if may_differ and not any(state.id in _ids(f) for f in families.values()):
            families[state.id] = family = evidence.namesakes.family_of(state.skill)
            states |= {each.id: each for each in evidence.states([c.skill for c in family])}
    stuck, copied_out = set(), []
    for state in states.values():
        if keep and keep.id == state.id and state.lost_edits:
            change.choices.append(Choice(keep.id, str(keep.path), state.lost_edits))
        is_decided = keep and (keep.id == state.id or _are_copies(state, keep))
        # A personal copy would bring back a plugin's skill that the person has switched off.
        is_wanted = (
            state.may_ask or not state.skill.is_from_plugin or state.skill.path in plan.named
        )
        if (
            state.lost_edits
            and is_wanted
            and not is_decided
            and (archive := store.get(state.skill.path))
        ):
            skill = state.skill
            copy = Copy(skill, with_left_out(read_folder(skill.path).content, skill.path), archive)
            install = store.tracker.installers.of(skill, copy.present)
            root = install.home / "skills" if install and install.home else None
            if root and (why := _hiding_by_copy(evidence, plan, copy, archive, root)):
                planner.outcomes.append(MergeOutcome(skill, "LOST_EDIT", why=why))
            elif not planner.bring_back(copy, archive, root):
                stuck.add(state.id)
            elif root:
                copied_out.append(skill)
    _switch_off(evidence, change, copied_out, planner.outcomes)
    for family in filter(None, families.values()):
        winner = next((each for each in family if keep and each.skill.id == keep.id), None)
        if stuck.isdisjoint(_ids(family)):
            planner.make_alike(family, winner)
        elif any(states[each.skill.id].comparison.copies for each in family):
            why = message("merges.edit_first")
            planner.outcomes.append(MergeOutcome(family[0].skill, "COPIES_DIFFER", why=why))
    return planner.outcomes


def _checker(evidence: CurrentEvidence) -> MergeChecker:
    return MergeChecker(evidence.placements, evidence.config.checks)


def _hiding_by_copy(
    evidence: CurrentEvidence, plan: FixPlan, copy: Copy, archive: Archive, root: Path
) -> Message | None:
    """Returns why a plugin's skill gets no personal copy, if that would hide another skill."""
    MergePlanner(trial := Change("fix"), _checker(evidence)).bring_back(copy, archive, root)
    hiding = hidden_by(trial, evidence.library, [], evidence.catalog.present, copy.skill.path)
    for folder, losses in hiding.items():
        if copy.skill.path not in plan.named:
            command = command_line("fix", copy.skill.folder)
            why = message("fix.would_hide", losses=losses, command=command)
            return joined([message("merges.needs_copy", path=short_path(folder)), why], " ")
        plan.change.notes.append(t("fix.will_hide", path=short_path(folder), losses=losses))
    return None


def _switch_off(
    evidence: CurrentEvidence, change: Change, skills: list[Skill], outcomes: list[MergeOutcome]
) -> None:
    """Switches off the plugins' skills that personal copies replace, where an agent allows it."""
    if not skills:
        return
    agents = [AGENTS[name] for name in evidence.catalog.present]
    switching = plan_switching(evidence.library, skills, agents, "off")
    keep_out_of_git(switching)
    for edit in switching.change.edits:
        change.put(edit.path, edit.after)
    for outcome in (each for each in outcomes if each.files):
        path, name = outcome.skill.path, one_line(outcome.skill.name)
        outcome.files.extend(each.file for each in switching.switched if each.path == path)
        reasons = (each.why for each in switching.left if each.path == path)
        outcome.notes.extend(message("merges.stays_on", name=name, why=why) for why in reasons)


def chosen_copy(evidence: CurrentEvidence, path: str) -> SkillState:
    state = evidence.state(evidence.find(path))
    if not (state.lost_edits or state.comparison.copies):
        raise WardenError(message("merges.no_copy", path=short_path(state.skill.folder)))
    return state


def plan_apart(evidence: CurrentEvidence, skill: Skill) -> Change:
    """Takes a copy, with those that are like it, out of its set of copies."""
    change, family = Change("fix --apart"), evidence.namesakes.family_of(skill)
    own = {each.likeness for each in family if each.skill.id == skill.id}
    label, former = os.urandom(8).hex(), VersionRecords(evidence.database).apart.get(skill.id)
    namesakes = [each.id for each in evidence.namesakes.of(skill)]
    change.choices = [
        Choice(each.skill.id, str(each.skill.path), [], label, former, namesakes)
        for each in family
        if each.likeness in own
    ]
    if not change:
        raise WardenError(message("merges.no_other_copy", path=short_path(skill.folder)))
    return change


def _are_copies(state: SkillState, other: Skill) -> bool:
    return any(place.folder in state.comparison.copies for place in other.places)


def _ids(family: Sequence[Copy]) -> set[str]:
    return {each.skill.id for each in family}
