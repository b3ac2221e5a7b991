"""The message catalogue: all text for people, in English and Japanese.

`t("files.missing", path=p)` reads `missing.en` or `missing.ja` from `files.toml` beside this
module. An agent's own messages are in its folder, as messages.toml.
A message with a `count` may add `en_one` for the singular. What is raised or stored is a
`Message` instead, which is put into words only when it is shown.
"""

import os
import tomllib
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any, Literal

Language = Literal["en", "ja"]
PROGRAM = "skillwarden"
# How 0.2 began the key that is now AGENT.login.
_FORMER_LOGIN_KEY = "agents.login_"

_chosen: Language | None = None
_program = PROGRAM


def set_language(chosen: Language | None) -> None:
    """Chooses the language of the whole process; None follows the locale."""
    global _chosen
    _chosen = chosen


def language() -> Language:
    return _chosen or locale_language()


def locale_language() -> Language:
    variables = ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")
    locale = next(filter(None, map(os.environ.get, variables)), "")
    return "ja" if locale.startswith("ja") else "en"


def set_program(words: str) -> None:
    """Chooses how every suggested command begins, so that it names the config that is in use."""
    global _program
    _program = words


def program() -> str:
    return _program


def t(key: str, /, **values: object) -> str:
    area, name = key.split(".")
    forms = catalogue(area)[name]
    form = language()
    if values.get("count") == 1 and f"{form}_one" in forms:
        form = f"{form}_one"
    text = forms[form]
    if _program != PROGRAM:
        text = text.replace(f"`{PROGRAM} ", "`{_program} ")
        values["_program"] = _program
    return text.format(**values)


@cache
def catalogue(area: str) -> dict[str, dict[str, str]]:
    # One file an area, read on first use, keeps short commands quick.
    path = Path(__file__).with_name(f"{area}.toml")
    if not path.exists():
        path = path.parent.with_name("agents") / area / "messages.toml"
    return tomllib.loads(path.read_text(encoding="utf-8"))


class Message:
    """A key of the catalogue and its values. `str` gives its words in the current language.

    It is no struct, so that each encoder chooses: the database keeps the key, and JSON the words.
    """

    def __init__(self, key: str | None, values: dict[str, Any]) -> None:
        # Without a key, it is `values["parts"]` joined by `values["separator"]`.
        self.key = key
        self.values = values

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Message) and (self.key, self.values) == (other.key, other.values)

    def __bool__(self) -> bool:
        return bool(self.key or self.values["parts"])

    def __hash__(self) -> int:
        return hash(self.key)

    def __repr__(self) -> str:
        return f"Message({self.key!r}, {self.values!r})"

    def __str__(self) -> str:
        if self.key is None:
            return self.values["separator"].join(map(str, self.values["parts"]))
        try:
            return t(self.key, **self.values)
        except (LookupError, FileNotFoundError):
            # Stored by a release whose catalogue differed.
            return f"{self.key}: {', '.join(map(str, self.values.values()))}"

    def to_stored(self) -> dict[str, Any]:
        return {"key": self.key, "values": self.values}

    @staticmethod
    def from_stored(stored: dict[str, Any]) -> "Message":
        values = {name: _restored(value) for name, value in stored["values"].items()}
        key = stored["key"]
        if key and key.startswith(_FORMER_LOGIN_KEY):
            key = f"{key.removeprefix(_FORMER_LOGIN_KEY)}.login"
        return Message(key, values)


def message(key: str, /, **values: object) -> Message:
    """Returns a message that is put into words later, for what is raised or stored."""
    return Message(key, {name: _storable(value) for name, value in values.items()})


def joined(parts: Iterable[object], separator: str = "\n") -> Message:
    """Returns one message made of others, and of text that is the same in every language."""
    return Message(None, {"parts": [_storable(part) for part in parts], "separator": separator})


def _storable(value: object) -> object:
    if isinstance(value, Exception) and value.args and isinstance(value.args[0], Message):
        return value.args[0]
    if isinstance(value, Message | int | float):
        return value
    # A file name may hold bytes that JSON and SQLite refuse.
    return str(value).encode(errors="replace").decode()


def _restored(value: Any) -> Any:
    if isinstance(value, list):
        return [_restored(each) for each in value]
    return Message.from_stored(value) if isinstance(value, dict) else value
