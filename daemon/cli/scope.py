"""What a command works on: the config, and the part of the library that its options choose."""

import os
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import click

from ...handlers.base.files import real_path
from ...handlers.base.text import shell_word
from ...handlers.catalog.catalog import Place, Skill
from ...handlers.catalog.naming import is_path
from ...handlers.catalog.projects import enclosing_project
from ...handlers.catalog.skills import Library
from ...handlers.messages import PROGRAM, set_language, set_program
from ...handlers.platform.folders import default_config
from ...handlers.skills.folders import SKILL_FILE, is_skill
from ..config.settings import Config, ConfigSource


def config_source() -> ConfigSource:
    source = ConfigSource.choose(click.get_current_context().obj)
    # Also when a variable named it, as the command may be pasted into a shell that lacks that.
    if source.path != default_config():
        set_program(f"{PROGRAM} --config {shell_word(source.path)}")
    return source


def load_config() -> Config:
    config = config_source().load()
    set_language(config.language)
    return config


@dataclass
class Scope:
    """The configured library and the current project, narrowed by --home and --workspace."""

    config: Config
    home: str | None = None
    workspace: Path | None = None

    @cached_property
    def library(self) -> Library:
        whole = self.config.library().with_workspace(enclosing_project(Path.cwd()))
        return replace(whole, here=Path.cwd()).narrowed(self.home, self.workspace)

    @cached_property
    def all_homes(self) -> Library:
        """The library whatever --home says, so that a suggested command names the right home."""
        return Scope(self.config, None, self.workspace).library

    def skills(self) -> list[Skill]:
        """The catalog's skills. Naming only a home or a workspace leaves the other out."""
        skills = self.library.catalog.skills
        if not (self.home or self.workspace):
            return skills
        chosen = [home.path for home in self.library.homes if self.home]
        project = real_path(self.workspace) if self.workspace else None

        def is_chosen(place: Place) -> bool:
            if place.project:
                return bool(project and real_path(place.project).is_relative_to(project))
            return any(home == place.home or place.folder.is_relative_to(home) for home in chosen)

        places = (next(filter(is_chosen, skill.places), None) for skill in skills)
        return self.library.catalog.at(place.folder for place in places if place)

    def skill_or_folder(self, name: str) -> Skill:
        """The skill of that name. A path may also lead to one that no agent has installed."""
        folder = Path(os.path.abspath(name))
        folder = folder.parent if folder.name == SKILL_FILE else folder
        if is_path(name) and is_skill(folder):
            return self.library.catalog.at([folder])[0]
        return self.library.resolve(name)

    def roots(self) -> list[Path]:
        return self.library.roots(self.home, self.workspace)
