"""Which skills Claude Code offers its model."""

import re
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct, structs

from ...skills.folders import SKILL_FILE
from ..listing import Listing, Sighting, Start, Visibility
from ..refusals import shadowed, switched_off, unreadable, withheld
from ..skill_files import SkillFiles
from . import AGENT, skill_file
from .budget import ListedSkill, description_limit, fit
from .plugins import Plugin, installed_plugins, plugin_in_root
from .settings import Settings

_COMMAND_DEPTH = 4


class _Candidate(Struct):
    folder: Path
    project: Path | None = None
    plugin: Plugin | None = None
    # A plugin that is one skill goes by its frontmatter, as its folder may be a version number.
    called: str | None = None

    @property
    def name(self) -> str:
        return self.qualified(self.called or self.folder.name)

    def qualified(self, name: str) -> str:
        return f"{self.plugin.name}:{name}" if self.plugin else name


def listing(start: Start) -> Listing:
    settings, files = Settings(start), start.files
    owners: dict[Path, Path | None] = {start.home: None}
    for project in settings.projects():
        owners.setdefault(project / ".claude", project)
    plugins = list(installed_plugins(settings))
    found = []
    for owner, project in owners.items():
        for folder in _children(owner / "skills", files):
            if files.is_skill(folder):
                found.append(_Candidate(folder, project))
            plugins += filter(None, [plugin_in_root(folder, project, settings)])
    for plugin in plugins:
        found += _skills_of(plugin, files)
    builder = _ListingBuilder(settings, {each.name for each in found})
    for each in found:
        if not each.plugin:
            builder.add_skill(each)
    for owner in owners:
        builder.add_commands(owner / "commands", "", in_plugin=False)
    # A plugin that is on goes before one that is off, in case the two share a folder.
    for each in sorted(found, key=lambda each: bool(each.plugin and each.plugin.off)):
        if each.plugin:
            builder.add_skill(each)
    for plugin in plugins:
        if not plugin.off:
            builder.add_commands(plugin.folder / "commands", f"{plugin.name}:", in_plugin=True)
    budget = fit(list(builder.lines.values()), settings)
    return Listing(
        sightings=[builder.sighting(each) for each in found],
        roots=[owner / "skills" for owner in owners] + [r for p in plugins for r in p.roots],
        settings=list(dict.fromkeys(settings.files.paths)),
        budget=budget,
        faults=settings.files.faults,
    )


def reading_of(folder: Path, files: SkillFiles) -> Visibility:
    # Claude Code refuses no content outside a plugin.
    hidden = skill_file.hidden(skill_file.frontmatter(files.read(folder)), in_plugin=False)
    return structs.replace(hidden or Visibility(), name=folder.name)


class _ListingBuilder:
    """Builds the listing from skills and commands, which must be added winners first."""

    def __init__(self, settings: Settings, names: set[str]) -> None:
        self._settings = settings
        self._files = settings.start.files
        self._names = names
        self._limit = description_limit(settings)
        self._winners: dict[str, Path] = {}
        self._owners: dict[Path, Path] = {}  # of each real SKILL.md
        # By real folder, which is listed once however many links lead to it.
        self._outcomes: dict[Path, ListedSkill | Visibility] = {}
        # The descriptions of those that only `paths` keeps back.
        self._waiting: dict[Path, str] = {}
        self.lines: dict[str, ListedSkill] = {}

    def add_skill(self, skill: _Candidate) -> None:
        real = self._files.real(skill.folder)
        if real not in self._outcomes:
            self._outcomes[real] = self._outcome(skill)

    def add_commands(
        self, folder: Path, prefix: str, depth: int = _COMMAND_DEPTH, *, in_plugin: bool
    ) -> None:
        """Adds the folder's commands, which are not skills but take room in the listing."""
        entries = self._files.entries(folder)
        for file in (each for each in entries.files if each.endswith(".md")):
            name = prefix + file.removesuffix(".md")
            front = skill_file.frontmatter(self._files.read(folder, file))
            if not (
                front.is_hidden_from_model or (in_plugin and not skill_file.is_described(front))
            ):
                self.lines.setdefault(
                    name, ListedSkill(name, name, skill_file.description(front, self._limit))
                )
        for below in entries.folders if depth else ():
            self.add_commands(folder / below, f"{prefix}{below}:", depth - 1, in_plugin=in_plugin)

    def sighting(self, skill: _Candidate) -> Sighting:
        outcome = self._outcomes[self._files.real(skill.folder)]
        text = self._waiting.get(skill.folder, "")
        if isinstance(outcome, ListedSkill):
            text = "" if outcome.is_dropped else outcome.text
            state = "whole" if text else "dropped" if outcome.is_dropped else "never_listed"
            outcome = Visibility(
                name=outcome.name,
                characters=outcome.size,
                description=state,
                full_characters=outcome.size + outcome.text_size * outcome.is_dropped,
                description_characters=0 if skill.plugin else outcome.text_size,
                is_name_only=outcome.is_name_only,
            )
        if skill.plugin:
            outcome = structs.replace(outcome, plugin_parts=skill.plugin.parts)
        return Sighting(
            folder=skill.folder,
            origin="plugin" if skill.plugin else "project" if skill.project else "personal",
            visibility=outcome if outcome.name else structs.replace(outcome, name=skill.name),
            project=skill.project,
            plugin=skill.plugin.name if skill.plugin else None,
            plugin_key=skill.plugin.key if skill.plugin else None,
            called=skill.called,
            listed_text=text,
            is_waiting=skill.folder in self._waiting,
        )

    def _outcome(self, skill: _Candidate) -> ListedSkill | Visibility:
        name, parsed = skill.name, self._files.read(skill.folder)
        front = skill_file.frontmatter(parsed)
        override, path = None, None
        if not skill.plugin:
            override, path = self._settings.find("skillOverrides", name)
        elif skill.plugin.off:
            return skill.plugin.off
        # Folders whose SKILL.md is a link to one file count as one, even if the first is hidden.
        first = self._owners.setdefault(self._files.real(skill.folder / SKILL_FILE), skill.folder)
        if first != skill.folder:
            return structs.replace(
                withheld("shadowed", "claude.same_file", path=first), winner=first
            )
        if path and override in ("off", "user-invocable-only"):
            off = switched_off("claude.overridden", skill.folder, path, name=name, value=override)
            return structs.replace(off, is_manual=override != "off")
        hidden = skill_file.hidden(front, in_plugin=bool(skill.plugin))
        if hidden and hidden.cause == "hidden" and not front.is_hidden_from_model:
            self._waiting[skill.folder] = skill_file.description(front, self._limit)
        if kept_back := unreadable(AGENT, parsed) or hidden:
            return kept_back
        if name in self._winners:
            return shadowed(AGENT, self._winners[name])
        self._winners[name] = skill.folder
        text = "" if override == "name-only" else skill_file.description(front, self._limit)
        label = self._label(skill, skill_file.declared_name(front))
        self.lines[name] = ListedSkill(name, label, text, is_name_only=override == "name-only")
        return self.lines[name]

    def _label(self, skill: _Candidate, declared: str) -> str:
        alias = skill.qualified(declared)
        is_shown = re.fullmatch(r"[^\s/]+", declared) and alias not in self._names
        return f"{skill.name} ({alias})" if is_shown else skill.name


def _children(root: Path, files: SkillFiles) -> list[Path]:
    return [root / name for name in sorted(files.entries(root).folders, key=str.casefold)]


def _skills_of(plugin: Plugin, files: SkillFiles) -> Iterator[_Candidate]:
    for root in plugin.roots:
        if not files.is_skill(root):
            folders = filter(files.is_skill, _children(root, files))
            yield from (_Candidate(folder, plugin=plugin) for folder in folders)
        elif root == plugin.folder:
            yield _Candidate(
                root, plugin=plugin, called=files.read(root).front.text("name") or None
            )
        else:
            yield _Candidate(root, plugin=plugin)
