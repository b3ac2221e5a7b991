"""The check settings that a project keeps in its repository.

Anyone may have written the file, so it has no key that names a program, a path or a model.
"""

import os
from collections.abc import Callable
from functools import cache
from pathlib import Path

from msgspec import Struct, structs

from ..base.errors import WardenError
from ..base.schema import convert_table, read_toml
from ..messages import message
from ..skills.repository import up_to_repository
from .finding import Profile
from .settings import CheckSettings

PROJECT_FILE = ".skillwarden.toml"


class _File(Struct, frozen=True):
    checks: CheckSettings = CheckSettings()


class ProjectSettings(Struct, frozen=True):
    checks: CheckSettings = CheckSettings()
    # None leaves the choice to the person's own config.
    profile: Profile | None = None

    def over(self, own: CheckSettings) -> CheckSettings:
        """The person's settings, with the project's profile and agents."""
        agents = list(dict.fromkeys([*own.agents, *self.checks.agents]))
        return structs.replace(own, profile=self.profile or own.profile, agents=agents)


def project_file_finder() -> Callable[[Path], Path | None]:
    """Finds the settings file nearest to a skill in its repository, looking in each folder once."""

    @cache
    def nearest(folder: Path) -> Path | None:
        for each in up_to_repository(folder):
            if each != folder:
                return nearest(each)
            if os.path.lexists(folder / PROJECT_FILE):
                return folder / PROJECT_FILE
        return None

    return nearest


def read_project_settings(path: Path) -> ProjectSettings:
    table = read_toml(path)
    if strangers := [key for key in table if key != "checks"]:
        raise WardenError(message("check.only_checks", path=path, key=ascii(strangers[0])))
    checks = convert_table(table, _File, path).checks
    checks.validate(path)
    return ProjectSettings(checks, table.get("checks", {}).get("profile"))
