"""Finds the record that `npx skills`, `gh skill` or an agent's plugin command keeps of a skill."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from ..agents.agent import SHARED_FOLDER
from ..agents.installs import Install
from ..agents.registry import AGENTS
from ..agents.settings_files import SettingsFiles, setting, text_at
from ..catalog.catalog import Skill
from ..skills.folders import SKILL_FILE
from .content import Content
from .neutral import gh_record

_PERSONAL_LOCK, _PROJECT_LOCK = ".skill-lock.json", "skills-lock.json"
_NOT_IN_FOLDER_NAME = re.compile(r"[^a-z0-9._]+")
_LOGIN = re.compile(r"(?<=://)[^/@]*@")


class _ReadOnce(SettingsFiles):
    def __init__(self) -> None:
        super().__init__()
        self.json, self.toml = cache(self.json), cache(self.toml)


class Installers:
    """Reads each record once, so make a new one after a change."""

    def __init__(self) -> None:
        self._settings = _ReadOnce()
        self._locks: dict[Path, dict[str, Any]] = {}
        self._personal = [Path.home() / SHARED_FOLDER / _PERSONAL_LOCK]
        if state := os.environ.get("XDG_STATE_HOME"):
            self._personal.append(Path(state, "skills", _PERSONAL_LOCK))

    @property
    def locks(self) -> list[Path]:
        """The lock files that were looked for, whether or not they exist."""
        return list(self._locks)

    def of(self, skill: Skill, content: Content) -> Install | None:
        if skill.is_from_plugin:
            return self._of_plugin(skill)
        entry = content.files.get(SKILL_FILE)
        noted = gh_record(entry.data) if entry else {}
        if source := noted.get("github-repo") or noted.get("local-path"):
            # `gh skill` writes the personal lock for a project's skill too.
            locked = next(self._locked(skill, self._personal), None)
            mark = f"{noted.get('github-tree-sha')} {locked and locked.mark}"
            return Install(source, mark, locked.record if locked else skill.path / SKILL_FILE)
        return next(self._locked(skill, self._own_locks(skill)), None)

    def stamp(self, skill: Skill) -> str:
        """Returns text that differs once a record of the skill does. It opens no skill's file."""
        if skill.is_from_plugin:
            return install.mark if (install := self._of_plugin(skill)) else ""
        locks = list(dict.fromkeys([*self._own_locks(skill), *self._personal]))
        return " ".join(each.mark for each in self._locked(skill, locks))

    def _of_plugin(self, skill: Skill) -> Install | None:
        for reader in filter(None, (agent.installs for agent in AGENTS.values())):
            # The folder may go at any moment of an update.
            with suppress(OSError):
                if install := reader.install_of(skill.path, self._settings):
                    return install
        return None

    def _own_locks(self, skill: Skill) -> list[Path]:
        locks = [place.project / _PROJECT_LOCK for place in skill.places if place.project]
        is_personal = any(place.origin == "personal" for place in skill.places)
        return [*(self._personal if is_personal else ()), *locks]

    def _locked(self, skill: Skill, locks: list[Path]) -> Iterator[Install]:
        for lock in locks:
            if lock not in self._locks:
                entries = setting(self._settings.json(lock), dict, "skills")
                self._locks[lock] = {_folder_name(name): each for name, each in entries.items()}
            if self._locks[lock] and (
                entry := self._locks[lock].get(_folder_name(skill.path.name))
            ):
                keys = ("skillFolderHash", "computedHash", "updatedAt")
                source = _LOGIN.sub("", text_at(entry, "source")) or lock.name
                yield Install(source, " ".join(text_at(entry, key) for key in keys), lock)


def _folder_name(name: str) -> str:
    return _NOT_IN_FOLDER_NAME.sub("-", name.lower()).strip(".-")
