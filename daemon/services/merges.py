"""Plans the merges of `fix`, and records the choices that write no file."""

import os
from collections.abc import Sequence

from ...handlers.agents.registry import AGENTS
from ...handlers.base.errors import WardenError
from ...handlers.base.text import one_line, short_path
from ...handlers.catalog.catalog import Skill
from ...handlers.changes.change import Change
from ...handlers.changes.merges import MergeOutcome, MergePlanner
from ...handlers.changes.switched_files import keep_out_of_git
from ...handlers.changes.switches import plan_switching
from ...handlers.messages import message
from ...handlers.snapshot.snapshot import SkillState
from ...handlers.versions.capture import read_folder, with_left_out
from ...handlers.versions.copies import Copy
from ...handlers.versions.store import VersionStore
from ..store.skills import SkillRecords
from ..store.versions import VersionRecords
from .current import CurrentEvidence
from .versions import store_timeline


def plan_merges(
    evidence: CurrentEvidence, change: Change, skills: Sequence[Skill], keep: Skill | None
) -> list[MergeOutcome]:
    """Plans the return of the skills' overwritten edits, and then the merge of their copies."""
    store, planner = VersionStore(evidence.config.versions_dir), MergePlanner(change)
    families: dict[str, list[Copy]] = {}
    states = {state.id: state for state in evidence.states(skills)}
    for state in list(states.values()):
        if state.comparison.copies and not any(state.id in _ids(f) for f in families.values()):
            families[state.id] = family = evidence.namesakes.family_of(state.skill)
            states |= {each.id: each for each in evidence.states([c.skill for c in family])}
    stuck, copied_out = set(), []
    for state in states.values():
        is_decided = keep and (keep.id == state.id or _are_copies(state, keep))
        if state.lost_edits and not is_decided and (archive := store.get(state.skill.path)):
            skill = state.skill
            copy = Copy(skill, with_left_out(read_folder(skill.path).content, skill.path), archive)
            install = store.tracker.installers.of(skill, copy.present)
            root = install.home / "skills" if install and install.home else None
            if not planner.bring_back(copy, archive, root):
                stuck.add(state.id)
            elif root:
                copied_out.append(skill)
    _switch_off(evidence, change, copied_out, planner.outcomes)
    for family in filter(None, families.values()):
        winner = next((each for each in family if keep and each.skill.id == keep.id), None)
        if stuck.isdisjoint(_ids(family)):
            planner.make_alike(family, winner)
        else:
            why = message("merges.edit_first")
            planner.outcomes.append(MergeOutcome(family[0].skill, "COPIES_DIFFER", why=why))
    return planner.outcomes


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


def give_up_edits(evidence: CurrentEvidence, skill: Skill) -> bool:
    """Closes the skill's overwritten edits, and returns whether it had any."""
    store = VersionStore(evidence.config.versions_dir)
    with store.locked():
        if not ((archive := store.get(skill.path)) and archive.timeline.open_edits):
            return False
        archive.timeline.lost_edits = []
        archive.save()
        store_timeline(evidence.database, skill.id, archive.timeline)
    return True


def set_apart(evidence: CurrentEvidence, state: SkillState) -> None:
    """Takes a copy, with those that are like it, out of its set of copies."""
    records, family = VersionRecords(evidence.database), evidence.namesakes.family_of(state.skill)
    own = {each.likeness for each in family if each.skill.id == state.id}
    label = os.urandom(8).hex()
    with evidence.database.transaction():
        for copy in (each for each in family if each.likeness in own):
            records.apart.put(copy.skill.id, label)
        # A running daemon compares again only when a file changes.
        for skill in evidence.namesakes.of(state.skill):
            records.compared_by_daemon.put(skill.id, None)
            SkillRecords(evidence.database).mark_outdated([skill.id])
        records.surroundings.delete()


def _are_copies(state: SkillState, other: Skill) -> bool:
    return any(place.folder in state.comparison.copies for place in other.places)


def _ids(family: Sequence[Copy]) -> set[str]:
    return {each.skill.id for each in family}
