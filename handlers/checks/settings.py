"""The [checks] table, in the person's config and in a project's settings file.

Anyone may have written a project's file, so no key names a program, a path or a model.
"""

import os
from collections.abc import Callable
from functools import cache
from pathlib import Path

from msgspec import Struct, structs

from ..agents.registry import NAMES
from ..base.errors import WardenError, did_you_mean
from ..base.schema import convert_table, read_toml
from ..messages import catalogue, message
from ..skills.folders import is_repository
from .finding import Checked, Profile

PROJECT_FILE = ".skillwarden.toml"


def known_codes() -> list[str]:
    """Returns the rules' codes from their texts, so that reading the config imports no rule."""
    keys = (key for area in ("checks", "run", "security") for key in catalogue(area))
    return [key.removesuffix("_why") for key in keys if key.endswith("_why")]


class CheckSettings(Struct, frozen=True):
    profile: Profile = "default"
    ignore: list[str] = []
    ignore_in: dict[str, list[str]] = {}
    # Agents that the skills must load in, besides those that the person has.
    agents: list[str] = []

    def validate(self, source: Path) -> None:
        if unknown := [name for name in self.agents if name not in NAMES]:
            name, choices = unknown[0], ", ".join(NAMES)
            raise WardenError(
                message("check.unknown_agent", path=source, name=name, choices=choices)
            )
        lists = {"ignore": self.ignore} | {f"ignore_in.{n}": c for n, c in self.ignore_in.items()}
        for key, codes in lists.items():
            if unknown := [code for code in codes if code.upper() not in known_codes()]:
                code, nearest = unknown[0], did_you_mean(unknown[0], known_codes(), limit=1)
                raise WardenError(
                    message("check.unknown_code", path=source, key=key, code=code, nearest=nearest)
                )

    def ignored_in(self, name: str, folder: Path) -> list[str]:
        own = [code for each in {name, folder.name} for code in self.ignore_in.get(each, ())]
        return sorted({code.upper() for code in (*self.ignore, *own)})

    def without_ignored(self, checked: Checked) -> Checked:
        ignored = self.ignored_in(checked.name, Path(checked.path))
        kept = [finding for finding in checked.findings if finding.code not in ignored]
        return structs.replace(checked, findings=kept)


class _File(Struct, frozen=True):
    checks: CheckSettings = CheckSettings()


class ProjectSettings(Struct, frozen=True):
    checks: CheckSettings = CheckSettings()
    # None leaves the choice to the person's own config.
    profile: Profile | None = None

    def over(self, own: CheckSettings) -> CheckSettings:
        """Returns the person's settings with the project's profile and agents applied."""
        agents = list(dict.fromkeys([*own.agents, *self.checks.agents]))
        return structs.replace(own, profile=self.profile or own.profile, agents=agents)


def project_file_finder() -> Callable[[Path], Path | None]:
    """Returns a cached function that finds a skill's nearest settings file in its repository."""
    home = Path.home()

    @cache
    def nearest(folder: Path) -> Path | None:
        if folder == home:
            return None
        if os.path.lexists(f"{folder}/{PROJECT_FILE}"):
            return folder / PROJECT_FILE
        return None if is_repository(folder) or not folder.name else nearest(folder.parent)

    return nearest


def read_project_settings(path: Path) -> ProjectSettings:
    table = read_toml(path)
    if unknown := [key for key in table if key != "checks"]:
        raise WardenError(message("check.only_checks", path=path, key=ascii(unknown[0])))
    checks = convert_table(table, _File, path).checks
    checks.validate(path)
    return ProjectSettings(checks, table.get("checks", {}).get("profile"))
