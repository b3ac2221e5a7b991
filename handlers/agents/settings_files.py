"""Reads the settings behind one listing, and remembers which files were asked for."""

import json
import os
import re
import tomllib
from collections.abc import Callable, Mapping
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, Protocol, TypeVar

from ..base.errors import MissingFileError, WardenError
from ..base.files import MB, decode_text, read_bytes
from ..base.text import short_path
from ..messages import Message, message

T = TypeVar("T")

_STRING = r'("(?:[^"\\]|\\.)*+")'
_NOT_IN_PATHS = re.compile("[\0\ud800-\udfff]")
_COMMENT = re.compile(rf"{_STRING}|//[^\r\n]*+|/\*(?s:.*?)\*/")
_TRAILING_COMMA = re.compile(rf"{_STRING}|,(?=\s*+[\]}}])")


class _Planned(Protocol):
    @property
    def data(self) -> bytes: ...


class SettingsFiles:
    """Reads settings files. A missing or broken file reads as empty."""

    def __init__(self, planned: Mapping[Path, _Planned] | None = None) -> None:
        self._planned = planned
        self.paths: list[Path] = []
        self.faults: dict[Path, Message] = {}

    def json(self, path: Path) -> dict[str, Any]:
        """Reads JSON that may have comments and trailing commas."""
        return self._read(path, parse_json)

    def strict_json(self, path: Path) -> dict[str, Any]:
        return self._read(path, lambda text: json.loads(text.strip() or "{}"))

    def checked_json(self, path: Path, check: Callable[[object], None]) -> dict[str, Any]:
        """Reads strict JSON, as an agent does that ignores the whole file if `check` raises."""

        def parse(text: str) -> Any:
            check(content := json.loads(text.strip() or "{}"))
            return content

        return self._read(path, parse, "refusals.ignored_settings")

    def toml(self, path: Path) -> dict[str, Any]:
        return self._read(path, tomllib.loads)

    def _read(
        self, path: Path, parse: Callable[[str], Any], fault: str = "refusals.bad_settings"
    ) -> dict[str, Any]:
        self.paths.append(path)
        draft = self._planned.get(Path(os.path.realpath(path))) if self._planned else None
        try:
            content = parse(decode_text(draft.data if draft else read_bytes(path, 16 * MB), path))
        except MissingFileError:
            return {}
        except WardenError as error:
            self.faults[path] = error.message
            return {}
        except (ValueError, RecursionError) as error:
            self.faults[path] = message(fault, path=short_path(path), cause=str(error))
            return {}
        return content if isinstance(content, dict) else {}


def setting(table: object, kind: type[T], *keys: str) -> T:
    """Returns the value under the nested keys, or an empty `kind` if it has another type."""
    value = dig(table, *keys)
    return value if isinstance(value, kind) else kind()


def dig(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def text_at(value: Any, *keys: str) -> str:
    """Returns the string under the nested keys, or "" if it cannot be a name or a path."""
    return "".join(texts(setting(value, str, *keys)))


def texts(value: object) -> list[str]:
    """Returns the strings of a setting that holds one or many, less any that cannot be paths."""
    items = value if isinstance(value, list) else [value]
    return [
        item
        for item in items
        if isinstance(item, str) and _NOT_IN_PATHS.search(item) is None and item
    ]


def matches(pattern: str, text: str) -> bool:
    """Returns whether the text fits a pattern whose only wildcards are * and ?."""
    return fnmatchcase(text, pattern.replace("[", "[[]"))


def parse_json(text: str) -> Any:
    for pattern in (_COMMENT, _TRAILING_COMMA):
        text = pattern.sub(lambda found: found[1] or "\n" * found[0].count("\n"), text)
    return json.loads(text) if text.strip() else {}
