"""Remembers every skill that was seen, so that a skill keeps its history when it moves."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

from msgspec import Struct, structs

from ..base.errors import WardenError
from ..base.files import MB, Signature, read_bytes, signature
from ..platform.inodes import inode_identity
from ..skills.content import digest_of_bytes
from ..skills.folders import SKILL_FILE, identity, listing_error
from .catalog import Skill, SkillId, id_of

_NAME_LINE = re.compile(rb"^name:.*", re.MULTILINE)


class KnownSkill(Struct, omit_defaults=True):
    # Only the path and the places are kept.
    skill: Skill
    since: float = 0
    gone_at: float | None = None
    # These three recognise the folder in a new place.
    inode: str | None = None
    signature: Signature | None = None
    digest: str | None = None
    # When it came into a skills folder that had been scanned without it.
    arrived_at: float | None = None

    def existed_at(self, time: float) -> bool:
        return self.since <= time <= (self.gone_at or time)


class Move(Struct):
    before: KnownSkill
    to: SkillId


class Identities(Struct, dict=True):
    skills: dict[SkillId, KnownSkill] = {}
    # Oldest first.
    moves: list[Move] = []
    # The skills folders that have been scanned.
    roots: set[str] = set()

    def resolve(self, folder: str, time: float) -> SkillId:
        """Returns the present id of the skill that was in a real folder at a time."""
        found = SkillId(folder) if folder in self.skills else id_of(folder)
        for old, moved_at, new in self._steps:
            if old == found and time <= moved_at:
                found = new
        if found in self.skills or not os.path.isdir(found):
            return found
        return id_of(identity(Path(found)))

    def moved_to(self, old: str) -> SkillId | None:
        """Returns the present id of the skill that had this one, if it has moved."""
        left = [moved_at for before, moved_at, _ in self._steps if before == old]
        return self.resolve(old, left[-1]) if left and not self._is_present(SkillId(old)) else None

    def named(self, name: str) -> list[KnownSkill]:
        """Returns the skills that have or had the name, in the order in which they were seen."""
        return self._by_name.get(name, [])

    def late_namesakes(self) -> dict[SkillId, float]:
        """Returns when each skill arrived that took a name which another skill has or had."""
        return {
            key: known.arrived_at
            for key, known in self.skills.items()
            if known.arrived_at and self.named(known.skill.name)[1:]
        }

    def former_names(self, skill_id: SkillId) -> list[str]:
        moves = (m for m in self.moves if self.resolve(m.to, m.before.gone_at or 0) == skill_id)
        return [name for move in moves for name in move.before.skill.names]

    def follow(self, skills: Sequence[Skill], roots: Iterable[Path], now: float) -> list[Move]:
        """Takes note of the skills that a scan found, and returns the moves that they reveal."""
        seen = {skill.id: self._updated(skill) for skill in skills}
        arrived = [each for key, each in seen.items() if not self._is_present(key)]
        moves = []
        for key, known in list(self.skills.items()):
            if key in seen or not has_left(known.skill.path):
                continue
            successor = _successor(known, seen, arrived)
            known.gone_at = known.gone_at or now
            if successor:
                arrived = [each for each in arrived if each is not successor]
                known.gone_at = successor.since = now
                successor.arrived_at = known.arrived_at
                moves.append(Move(self.skills.pop(key), successor.skill.id))
        self.skills |= seen
        self.moves += moves
        self.roots.update(map(str, roots))
        vars(self).clear()
        return moves

    def forget_gone(self, before: float) -> list[SkillId]:
        gone = [key for key, known in self.skills.items() if (known.gone_at or before) < before]
        for key in gone:
            del self.skills[key]
        vars(self).clear()
        return gone

    def _is_present(self, skill_id: SkillId) -> bool:
        return skill_id in self.skills and self.skills[skill_id].gone_at is None

    def _updated(self, skill: Skill) -> KnownSkill:
        bare = Skill(skill.path, skill.places, is_extra_release=skill.is_extra_release)
        file = skill.path / SKILL_FILE
        known, found = self.skills.get(skill.id), signature(file)
        if known and known.signature == found:
            return structs.replace(known, skill=bare, gone_at=None)
        since = known.since if known else self._created(skill)
        is_newcomer = str(skill.folder.parent) in self.roots
        arrived_at = known.arrived_at if known else since if is_newcomer else None
        inode = inode_identity(skill.path)
        return KnownSkill(bare, since, None, inode, found, _digest(file), arrived_at)

    def _created(self, skill: Skill) -> float:
        """Returns the earliest time at which the skill may have been in its place."""
        paths = [skill.folder / SKILL_FILE, skill.folder]
        if str(skill.folder.parent) not in self.roots:
            # The skill may be much older than its last edit, though not than its project.
            paths += skill.folder.parents[:2]
        return min((os.lstat(path).st_ctime for path in paths if os.path.lexists(path)), default=0)

    @cached_property
    def _steps(self) -> list[tuple[SkillId, float, SkillId]]:
        return [(move.before.skill.id, move.before.gone_at or 0, move.to) for move in self.moves]

    @cached_property
    def _by_name(self) -> dict[str, list[KnownSkill]]:
        named = defaultdict(list)
        for known in (*self.skills.values(), *(move.before for move in self.moves)):
            for name in known.skill.names:
                named[name].append(known)
        return named


def has_left(real_folder: Path) -> bool:
    """Returns whether a folder is gone or now leads elsewhere. An unreadable one is neither."""
    if os.path.lexists(real_folder):
        return identity(real_folder) != real_folder
    return not listing_error(real_folder.parent)


def _successor(
    left: KnownSkill, seen: dict[SkillId, KnownSkill], arrived: list[KnownSkill]
) -> KnownSkill | None:
    """Returns the skill that a folder has become, if exactly one fits."""
    if linked := seen.get(id_of(identity(left.skill.path))):
        return linked
    # The same text in a folder that appears long afterwards is another copy.
    for mark in ("inode", "signature") if left.gone_at else ("inode", "signature", "digest"):
        value = getattr(left, mark)
        if len(same := [each for each in arrived if value and getattr(each, mark) == value]) == 1:
            return same[0]
    return None


def _digest(file: Path) -> str | None:
    """Leaves the name out, because a rename changes that line too."""
    try:
        return digest_of_bytes(_NAME_LINE.sub(b"", read_bytes(file, MB), count=1))
    except WardenError:
        return None
