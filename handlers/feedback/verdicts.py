"""The values that the log and the registry share."""

from unicodedata import normalize

OK = "ok"
NEEDS_IMPROVEMENT = "needs-improvement"
BROKEN = "broken"
VERDICTS = (OK, NEEDS_IMPROVEMENT, BROKEN)


def normal_verdict(written: str) -> str:
    if written in VERDICTS:
        return written
    return "-".join(normalize("NFKC", written).lower().replace("_", " ").split()).rstrip(".")
