"""Turns a table that a person typed into a struct, or says which key is wrong."""

import os
import re
import tomllib
import typing
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from ..messages import Message, joined, message
from .errors import WardenError
from .files import MB, read_text
from .text import one_line

TOML_LIMIT = MB
_LONGEST_NAME = 255
_LONGEST_PATH = 3500  # leaves room for the files in a folder
_LARGEST_INTEGER = 2**53

T = TypeVar("T", bound=msgspec.Struct)


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path, TOML_LIMIT))
    except (ValueError, RecursionError) as error:
        raise WardenError(message("config.not_toml", path=path, cause=error)) from error


def convert_table(table: dict[str, Any], shape: type[T], source: Path, prefix: str = "") -> T:
    """Converts a table whose paths are relative to `source`. Errors put `prefix` before a key."""
    problems = list(_unknown_keys(table, shape, prefix, shape, prefix))
    if problems:
        raise WardenError(joined(joined([source, problem], ": ") for problem in problems))

    def decode_path(_: type, written: object) -> Path:
        if not isinstance(written, str) or not written.strip() or "\0" in written:
            raise ValueError(message("config.not_a_path"))
        path = Path(os.path.abspath(source.parent / os.path.expanduser(written)))
        if (
            len(bytes(path)) > _LONGEST_PATH
            or max(map(len, bytes(path).split(b"/"))) > _LONGEST_NAME
        ):
            raise ValueError(message("config.not_a_path"))
        return path

    try:
        converted = msgspec.convert(table, shape, dec_hook=decode_path)
    except msgspec.ValidationError as error:
        cause, _, place = str(error).partition(" - at `$.")
        key = (prefix + place.rstrip("`")).rstrip(".")
        choices = _choices(shape, re.sub(r"\[.*?\]", "", place.rstrip("`")).split("."))
        fix = message("config.choose" if choices else "config.correct", choices=", ".join(choices))
        problem = message("config.bad_value", path=source, key=key, cause=one_line(cause), fix=fix)
        raise WardenError(problem) from error
    for key in _impossible_keys(converted, prefix):
        raise WardenError(message("config.impossible_value", path=source, key=key))
    return converted


def _impossible_keys(struct: msgspec.Struct, prefix: str) -> Iterator[str]:
    """Yields the keys whose values TOML can spell, but no program or database would take."""
    for name, value in msgspec.structs.asdict(struct).items():
        if isinstance(value, msgspec.Struct):
            yield from _impossible_keys(value, f"{prefix}{name}.")
        for each in value if isinstance(value, list) else [value]:
            too_large = isinstance(each, int) and abs(each) > _LARGEST_INTEGER
            if too_large or (isinstance(each, str) and "\0" in each):
                yield prefix + name


def _field_types(shape: Any) -> dict[str, Any]:
    is_struct = isinstance(shape, type) and issubclass(shape, msgspec.Struct)
    return {f.encode_name: f.type for f in msgspec.structs.fields(shape)} if is_struct else {}


def _all_keys(shape: Any, prefix: str) -> Iterator[str]:
    for name, inner in _field_types(shape).items():
        yield prefix + name
        yield from _all_keys(inner, f"{prefix}{name}.")


def _unknown_keys(
    table: Any, shape: Any, prefix: str, top: Any, top_prefix: str
) -> Iterator[Message]:
    fields = _field_types(shape)
    if not fields or not isinstance(table, dict):
        return
    for name, value in table.items():
        if name in fields:
            yield from _unknown_keys(value, fields[name], f"{prefix}{name}.", top, top_prefix)
            continue
        # The right name under the wrong heading is the likeliest slip in TOML.
        misplaced = [key for key in _all_keys(top, top_prefix) if key.split(".")[-1] == name]
        spelt_alike = get_close_matches(name.lower(), fields, n=1, cutoff=0)
        nearest = misplaced[0] if misplaced else prefix + spelt_alike[0]
        yield message("config.unknown_key", key=one_line(prefix + name), nearest=nearest)


def _choices(shape: Any, names: list[str]) -> list[str]:
    for name in names:
        shape = _field_types(shape).get(name)
    return [
        f'"{choice}"'
        for option in (shape, *typing.get_args(shape))
        if typing.get_origin(option) is typing.Literal
        for choice in typing.get_args(option)
    ]
