"""Edits a settings file in TOML. It is apart from JSON's editor, as tomlkit is slow to import."""

import tomllib
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from functools import reduce
from operator import getitem
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from ..base.errors import WardenError
from ..messages import message
from .settings_edits import Keys, SettingsText, essence


class Toml(SettingsText):
    def _parse(self, text: str) -> Any:
        return tomllib.loads(text)

    def _with_value(self, keys: Keys, value: object) -> str:
        return self._edited(keys, value)

    def _without(self, keys: Keys) -> str:
        return self._edited(keys, None)

    def _is_bare(self, keys: Keys) -> bool:
        # A header or an empty list that is still there was written by the person.
        return False

    def _edited(self, keys: Keys, value: object) -> str:
        """Returns the first of the candidate texts that means what was asked for."""
        wanted = deepcopy(self.value)
        _apply(wanted, keys, value)
        is_open = self._text and not self._text.endswith("\n")
        with suppress(TOMLKitError, UnicodeError):
            for text in self._candidates(self._text + self._newline * bool(is_open), keys, value):
                with suppress(tomllib.TOMLDecodeError):
                    if repr(essence(tomllib.loads(text))) == repr(essence(wanted)):
                        text.encode()
                        return text.removesuffix(self._newline) if is_open else text
        setting = ".".join(map(str, keys))
        raise WardenError(message("settings.not_editable", path=self.path, setting=setting))

    def _candidates(self, text: str, keys: Keys, value: object) -> Iterator[str]:
        # Whole tables come and go as blocks of text, as tomlkit moves the lines around them.
        block = self.get(keys) if value is None else value
        for key in reversed(keys):
            block = {key: block} if isinstance(key, str) else [block]
        assert isinstance(block, dict)
        block = tomlkit.dumps(block).replace("\n", self._newline)
        if block.startswith("[") and value is not None:
            yield text + self._newline * bool(text) + block
        elif block.startswith("["):
            yield text.replace("\n" + self._newline + block, "\n", 1)
            yield text.replace(block + self._newline, "", 1)
            yield text.replace(block, "", 1)
        is_crlf = text.count("\r\n") == text.count("\n") > 0
        document = tomlkit.parse(text.replace("\r\n", "\n") if is_crlf else text)
        _apply(document, keys, value)
        yield document.as_string().replace("\n", "\r\n" if is_crlf else "\n")


def _apply(document: Any, keys: Keys, value: object) -> None:
    parent, key = reduce(getitem, keys[:-1], document), keys[-1]
    if value is None:
        del parent[key]
    elif key == len(parent):
        parent.append(value)
    else:
        parent[key] = value
