"""Keeps other people's text inert and free of secrets in a terminal, a page or a command."""

import os
import re
import shlex
import zlib
from functools import lru_cache
from pathlib import Path

from ..messages import PROGRAM, Message, program
from .masking import mask

# Control characters, line separators, bidirectional overrides and lone surrogates.
_UNPRINTABLE = re.compile(
    "[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_MARKDOWN_SYNTAX = re.compile(r"[\\`*\[\]<>|~&$#!]|(?<![^\W_])_|_(?![^\W_])|(?<=\w):(?=//)")
# Not one with a backslash before a bar, which would end a table's cell in some readers.
_CODE_SPAN = re.compile(r"(?<!`)(`(?:[^`\\]|\\(?!\|))+`)(?!`)")
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_PLAIN_FILE_NAME = re.compile(r"\w[\w.-]{0,63}")


def one_line(text: str | Message, limit: int | None = None) -> str:
    """Returns the text as one printable line without secrets, cut to `limit` characters."""
    return unmasked_line(mask(str(text)), limit)


def unmasked_line(text: str, limit: int | None = None) -> str:
    """Returns one printable line with its secrets, for text that is compared before it is shown."""
    line = " ".join(_UNPRINTABLE.sub(" ", text).split())
    return line if limit is None else shorten(line, limit)


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else mask(text)[: limit - 1] + "…"


def printable(text: str) -> str:
    """Removes secrets and control characters, and keeps the lines and their indentation."""
    return "\n".join(_UNPRINTABLE.sub(" ", line).rstrip() for line in mask(text).split("\n"))


def without_colours(text: str) -> str:
    return _COLOUR.sub("", text)


def is_storable(path: str | Path) -> bool:
    """Returns whether the path is UTF-8. A name may hold any bytes, but JSON and SQLite may not."""
    return not re.search("[\ud800-\udfff]", str(path))


def markdown(text: str | Message) -> str:
    """Escapes text for a Markdown line or table cell. Only a `Message` keeps its code spans."""
    if isinstance(text, str):
        return _escaped_line(text)
    parts = _CODE_SPAN.split(printable(str(text)).replace("\n", " ").strip())
    return "".join(part if index % 2 else _escaped(part) for index, part in enumerate(parts))


# Most cells of a skill's report are also in the report of every other skill.
@lru_cache(maxsize=256)
def _escaped_line(text: str) -> str:
    return _escaped(one_line(text))


def _escaped(text: str) -> str:
    return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", text)


def note_text(text: str, limit: int) -> str:
    """Returns a person's note, printable and cut to `limit` characters, with its line breaks."""
    return shorten(printable(re.sub(r"\r\n?", "\n", text)).strip(), limit)


def percent(ratio: float | None) -> str:
    return "-" if ratio is None else f"{round(ratio * 100, 1):g}%"


def command_line(*arguments: str | Path) -> str:
    """Returns a skillwarden command that is safe to paste into a shell."""
    return " ".join([program(), *map(shell_word, arguments)])


def for_this_config(command: str) -> str:
    """Adds this process's --config to a stored command that was made without one."""
    if not command.startswith(f"{PROGRAM} ") or command.startswith(f"{PROGRAM} --config "):
        return command
    return program() + command.removeprefix(PROGRAM)


def shell_word(word: str | Path) -> str:
    """Quotes a word as one printable line that a shell reads back exactly, secrets apart."""
    text = mask(str(word))
    if not _UNPRINTABLE.search(text):
        return shlex.quote(text)
    escaped = _UNPRINTABLE.sub(_as_octal, text.replace("\\", "\\\\").replace("'", "\\047"))
    return f"$'{escaped}'"


def _as_octal(character: re.Match[str]) -> str:
    is_raw_byte = "\udc80" <= character[0] <= "\udcff"
    encoded = character[0].encode(errors="surrogateescape" if is_raw_byte else "replace")
    return "".join(f"\\{byte:03o}" for byte in encoded)


def file_name(name: str) -> str:
    """Returns one path segment for any name. A plain name stays as it is."""
    if _PLAIN_FILE_NAME.fullmatch(name) and len(name.encode()) < 200:
        return name
    readable = re.sub(r"[^A-Za-z0-9_-]+", "_", name)[:40]
    return f"{readable}~{zlib.crc32(name.encode(errors='backslashreplace')):08x}"


def short_path(path: str | Path) -> str:
    """Returns the path with the user's home folder written as ~."""
    home = os.path.expanduser("~").rstrip("/")
    text = str(path)
    return "~" + text[len(home) :] if home and text.startswith(home + "/") else text
