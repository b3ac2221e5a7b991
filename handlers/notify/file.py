"""The file notifications.jsonl, which holds one notification on each line."""

import json
import os
import re
from collections import deque
from collections.abc import Iterable
from pathlib import Path

import msgspec

from ..base.files import open_private, write_atomically
from ..base.times import parse_time
from .notice import Notice

# Far more than any line: titles and bodies are cut to a few hundred characters.
_LONGEST_LINE = 1 << 16
_ID = re.compile(rb'^\{"id": "(\w+)"', re.MULTILINE)
_TIME = re.compile(rb'"time": ?"([\w:.+-]+)"')


def notice_json(notice: Notice) -> bytes:
    fields = msgspec.structs.asdict(notice) | {"severity": notice.severity.name.lower()}
    del fields["covers"]
    return json.dumps(fields, ensure_ascii=False).encode(errors="replace") + b"\n"


def append_notices(path: Path, notices: Iterable[Notice]) -> None:
    try:
        with open(path, "ab", opener=open_private) as file:
            file.write(b"".join(map(notice_json, notices)))
    except OSError as error:
        error.filename = path  # a failed write names no file
        raise


def trim_notices(path: Path, oldest: float, most: int) -> None:
    """Keeps the last `most` lines, except for notices from before `oldest`."""
    if not path.is_file():
        return
    with path.open("rb") as file:
        kept = deque(file, maxlen=most)
        size = file.tell()
    while (
        kept and (found := _TIME.search(kept[0])) and (parse_time(found[1].decode()) or 0) < oldest
    ):
        kept.popleft()
    if sum(map(len, kept)) < size:
        write_atomically(path, b"".join(kept), durable=True)


def ids_at_end(path: Path, lines: int) -> set[str]:
    """Returns the ids of at least the last `lines` lines, and removes a torn last line."""
    if not lines or not path.exists():
        return set()
    with path.open("r+b") as file:
        start = file.seek(max(0, file.seek(0, os.SEEK_END) - (lines + 1) * _LONGEST_LINE))
        end = file.read()
        whole = end[: end.rfind(b"\n") + 1]
        file.truncate(start + len(whole))
    return {found.decode() for found in _ID.findall(whole)}
