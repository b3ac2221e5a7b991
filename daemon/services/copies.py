"""Compares each skill with its namesakes, and remembers the result while their files stay."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

from ...handlers.base.errors import WardenError
from ...handlers.catalog.catalog import Skill, SkillId
from ...handlers.changes.copies import copies_in
from ...handlers.feedback.ledger import Account
from ...handlers.skills.content import content_hash, folder_stamp
from ...handlers.versions.capture import read_folder, with_left_out
from ...handlers.versions.concerns import CopyStatus, describe_drift
from ...handlers.versions.copies import Copy, families
from ...handlers.versions.store import VersionStore
from ..config.settings import Config
from ..store.database import Database
from ..store.versions import VersionRecords


class Namesakes:
    def __init__(
        self,
        config: Config,
        database: Database,
        skills: Sequence[Skill],
        accounts: Iterable[Account],
    ) -> None:
        self._store, self._records = VersionStore(config.versions_dir), VersionRecords(database)
        self._groups: dict[str, dict[SkillId, Skill]] = defaultdict(dict)
        self._promoted: list[set[str]] = []
        self._compared: dict[str, dict[SkillId, CopyStatus]] = {}
        for skill in sorted(skills, key=lambda each: (each.origin == "project", each.path)):
            self._groups[skill.folder.name][skill.id] = skill
        for account in filter(copies_in, accounts):
            # The project of a promoted skill need not be watched.
            if source := account.promoted_from:
                self._groups[source.folder.name].setdefault(source.id, source)
                self._promoted.append({source.id, account.installed})

    def of(self, skill: Skill) -> list[Skill]:
        """Returns the skill and its namesakes, or nothing if it has none."""
        group = self._groups.get(skill.folder.name, {})
        return list(group.values()) if len(group) > 1 and skill.id in group else []

    def compare(self, skill: Skill, stamps: Mapping[SkillId, str]) -> CopyStatus | None:
        """Compares the skill with its namesakes. `stamps` marks the versions already kept."""
        name = skill.folder.name
        if name not in self._compared and (group := self.of(skill)):
            self._compared[name] = self._remembered(group, stamps)
        return self._compared.get(name, {}).get(skill.id)

    def family_of(self, skill: Skill) -> list[Copy]:
        """Returns the skill and its copies as they are now, or nothing if it has none."""
        own = [each for each in self.of(skill) if not each.is_from_plugin]
        found = self._families([copy for each in own if (copy := self._read(each, keep=True))])
        return next((each for each in found if any(c.skill.id == skill.id for c in each)), [])

    def _remembered(
        self, group: list[Skill], stamps: Mapping[SkillId, str]
    ) -> dict[SkillId, CopyStatus]:
        records = self._records
        timelines = {s.id: records.timelines.get(s.id) for s in group if s.is_from_plugin}
        lost = {key: each.open_edits for key, each in timelines.items() if each and each.open_edits}
        group = [each for each in group if not each.is_from_plugin or each.id in lost]
        if len(group) < 2:
            return {}
        ids = {each.id for each in group}
        stamp = content_hash(
            {
                each.id: f"{stamps.get(each.id) or folder_stamp(each.folder)}"
                f" {records.apart.get(each.id)} {lost.get(each.id)}"
                for each in group
            }
            | {"": str([sorted(pair) for pair in self._promoted if pair <= ids])}
        )
        key = content_hash(dict.fromkeys(ids, ""))
        known, found = records.comparisons.get(name=key) or ("", {})
        if known != stamp:
            copies = (self._read(each, keep=each.id not in stamps) for each in group)
            found = self._compare(list(filter(None, copies)))
            records.comparisons.put((stamp, found), name=key)
        return found

    def _compare(self, copies: list[Copy]) -> dict[SkillId, CopyStatus]:
        own, found = [each for each in copies if not each.skill.is_from_plugin], {}
        apart = self._records.apart
        plain = {each.likeness for each in own if not apart.get(each.skill.id)}
        for copy in own:
            # A copy that has been made like another is no longer meant to differ.
            if apart.get(copy.skill.id) and copy.likeness in plain:
                apart.put(copy.skill.id, None)
        for family in self._families(own):
            if drift := describe_drift(family):
                folders = [each.skill.folder for each in family]
                found |= {each.skill.id: CopyStatus(copies=folders) for each in family}
                found[family[0].skill.id] = CopyStatus(drift=drift, copies=folders)
        personal = [each for each in own if each.skill.origin == "personal"]
        for copy in copies:
            archive = copy.archive if copy.skill.is_from_plugin else None
            if archive and any(each.has_had_edits_of(archive) for each in personal):
                found[copy.skill.id] = CopyStatus(edits_are_copied=True)
        return found

    def _families(self, copies: list[Copy]) -> list[list[Copy]]:
        by_label: dict[str | None, list[Copy]] = defaultdict(list)
        for copy in copies:
            by_label[self._records.apart.get(copy.skill.id)].append(copy)
        return [each for group in by_label.values() for each in families(group, self._promoted)]

    def _read(self, skill: Skill, *, keep: bool) -> Copy | None:
        archive = None
        try:
            if not os.path.isdir(skill.path):
                return None
            with suppress(OSError), self._store.locked():
                if keep:
                    self._store.keep(skill, read_folder(skill.path))
            with suppress(WardenError):
                archive = self._store.get(skill.path)
            return Copy(skill, with_left_out(read_folder(skill.path).content, skill.path), archive)
        except WardenError:
            # A skill that can have no version cannot be compared, and `history` says why.
            return None
