"""A daily span, such as 22:00-08:00, in which notifications wait."""

import re
from datetime import datetime
from unicodedata import normalize

_TIME = r"([01]?\d|2[0-4])(?::([0-5]\d))?"
_SPAN = re.compile(rf"{_TIME}\s*(?:[-–—~〜]|to)\s*{_TIME}")


def parse_quiet_hours(written: str) -> tuple[int, int] | None:
    """Returns the span's start and end in minutes of the day, or None if it is invalid."""
    if not (found := _SPAN.fullmatch(normalize("NFKC", written).strip())):
        return None
    start, end = (int(found[n]) * 60 + int(found[n + 1] or 0) for n in (1, 3))
    return (start, end) if start != end and max(start, end) <= 24 * 60 else None


def is_quiet(written: str, now: datetime | None = None) -> bool:
    if not (span := parse_quiet_hours(written)):
        return False
    now = now or datetime.now().astimezone()
    (start, end), minute = span, now.hour * 60 + now.minute
    return start <= minute < end if start < end else not end <= minute < start
