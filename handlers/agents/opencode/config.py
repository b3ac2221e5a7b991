"""OpenCode's settings, merged from its many files, and the permission that they give a skill."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, reduce
from pathlib import Path
from typing import Any, NamedTuple

from ..settings_files import SettingsFiles, dig, matches, parse_json, setting, text_at

OWN_FOLDER = ".opencode"
_FILES = ("opencode.json", "opencode.jsonc")


class Rule(NamedTuple):
    pattern: str
    action: object


class Config:
    """The settings of a start with this home, in the first of the folders `upward`."""

    def __init__(self, home: Path, upward: list[Path], settings: SettingsFiles) -> None:
        projects = [] if is_set("OPENCODE_DISABLE_PROJECT_CONFIG") else upward
        start = upward[0] if upward else Path.cwd()
        added = [each / OWN_FOLDER for each in (*projects, Path.home())]
        added += _named("OPENCODE_CONFIG_DIR", start)
        # The folders besides the home that hold OpenCode's own skills.
        self.folders = list(dict.fromkeys(added))
        paths = [home / name for name in ("config.json", *_FILES)]
        paths += _named("OPENCODE_CONFIG", start)
        paths += [each / name for each in (*reversed(projects), *self.folders) for name in _FILES]
        # By file or variable. A later one overrides an earlier one, key by key.
        self._layers: dict[Path | str, Any] = {path: settings.json(path) for path in paths}
        with suppress(ValueError, RecursionError):
            self._layers["OPENCODE_CONFIG_CONTENT"] = _in_variable("OPENCODE_CONFIG_CONTENT")
        with suppress(ValueError, RecursionError):
            permission = _in_variable("OPENCODE_PERMISSION")
            self._layers["OPENCODE_PERMISSION"] = {"permission": permission}
        self.merged: dict[str, Any] = reduce(_merge, map(_spelled_out, self._layers.values()))
        self.user_file = settings_file(home)

    def denial(self, name: str) -> tuple[str, Path | str] | None:
        """Returns the pattern that denies the skill, and the file or variable that holds it."""
        rule = next((each for each in reversed(self._rules) if matches(each.pattern, name)), None)
        if not rule or rule.action != "deny":
            return None
        layers = reversed(self._layers.items())
        sources = (key for key, layer in layers if rule in self._rules_in(_spelled_out(layer)))
        return rule.pattern, next(sources, self.user_file)

    @cached_property
    def _rules(self) -> list[Rule]:
        return list(self._rules_in(self.merged))

    def _rules_in(self, table: dict[str, Any]) -> Iterator[Rule]:
        agent = text_at(self.merged, "default_agent") or "build"
        for scope in (table, dig(table, "agent", agent)):
            tools = setting(scope, dict, "tools")
            switches = {tool: "allow" if is_on else "deny" for tool, is_on in tools.items()}
            for tool, rules in (switches | _permission(scope)).items():
                if matches(tool, "skill"):
                    patterns = rules if isinstance(rules, dict) else {"*": rules}
                    yield from map(Rule._make, patterns.items())


def settings_file(*folders: Path) -> Path:
    """Returns the file that wins among those in the folders, or a new one in the last folder."""
    paths = (folder / name for folder in folders for name in reversed(_FILES))
    return next(filter(os.path.isfile, paths), folders[-1] / _FILES[0])


def is_set(variable: str) -> bool:
    return os.environ.get(variable, "").lower() in ("1", "true")


def _named(variable: str, start: Path) -> list[Path]:
    return [start / named] if (named := os.environ.get(variable)) else []


def _in_variable(variable: str) -> Any:
    return parse_json(os.environ.get(variable, ""))


def _permission(table: object) -> dict[str, Any]:
    given = dig(table, "permission")
    return {"*": given} if isinstance(given, str) else setting(table, dict, "permission")


def _spelled_out(table: object) -> dict[str, Any]:
    """Returns the settings with a one-word permission as a table, so that it can be merged."""
    return setting(table, dict) | {"permission": _permission(table)}


def _merge(under: Any, over: Any) -> Any:
    if isinstance(under, dict) and isinstance(over, dict):
        return under | {key: _merge(under.get(key), value) for key, value in over.items()}
    return over
