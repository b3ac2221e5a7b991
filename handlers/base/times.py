"""Times as files hold them, and as people read them."""

from datetime import UTC, datetime

_LAST_TIME = datetime(9999, 1, 1, tzinfo=UTC).timestamp()


def parse_time(timestamp: str | None, *, local: bool = False) -> float | None:
    """Returns an ISO 8601 time in epoch seconds, or None. No zone means UTC, unless `local`."""
    try:
        moment = datetime.fromisoformat((timestamp or "").strip().upper())
        seconds = (moment if moment.tzinfo or local else moment.replace(tzinfo=UTC)).timestamp()
    except (ValueError, OverflowError):
        return None
    return seconds if 0 <= seconds < _LAST_TIME else None


def format_time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat()


def local_time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).astimezone().strftime("%Y-%m-%d %H:%M")
