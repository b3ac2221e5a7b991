"""Builds the two style sheets from which an open page learns that it is out of date.

A page that was opened as a file may not read another file, but it may load a style sheet and look
at the values that this sets. Unlike a script, a style sheet can do nothing else.
"""

import hashlib
from collections.abc import Mapping

from ..ownership import MARK

PAGES_SHEET = "skillwarden-pages.css"
DAEMON_SHEET = "skillwarden-daemon.css"


def stamp_of(text: str) -> str:
    return "s" + hashlib.blake2b(text.encode(errors="replace"), digest_size=6).hexdigest()


def pages_sheet(stamps: Mapping[str, str]) -> str:
    """Returns the sheet that has each page's stamp, and tells any other page that it is gone."""
    rules = [f"[data-page={stamp_of(page)}]{{--stamp:{each}}}" for page, each in stamps.items()]
    return "\n".join(["html{--stamp:gone}", *rules, MARK])


def daemon_sheet(until: float, *, is_catching_up: bool = False) -> str:
    """Returns the sheet that says a daemon runs. It expires, because a daemon may be killed."""
    state = "starting" if is_catching_up else "live" if until else "unkept"
    return f"html{{--kept-until:{until:.0f};--daemon:{state}}}\n{MARK}"
