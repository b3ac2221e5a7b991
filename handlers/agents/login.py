"""Lends a run the user's login without letting it log the user out.

A refresh token works once. Were it spent in a throw-away copy, the user's own would be dead.
"""

import json
import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from ..base.errors import WardenError
from ..base.files import signature, write_atomically
from ..base.locks import FolderLock, acquire
from ..base.subprocesses import Cancelled
from .launch import Invocation, Login, read_settings

# The CLIs renew a token some minutes before it ends.
_MARGIN_SECONDS = 600


@contextmanager
def lend(login: Login | None, invocation: Invocation) -> Iterator[Callable[[], None]]:
    """Copies the login into the sandbox, and yields a function that hands renewed tokens back."""
    if not login or not login.file.exists():
        yield lambda: None
        return
    until = time.time() + invocation.task.timeout + _MARGIN_SECONDS
    own_lock = login.own_lock and FolderLock(login.own_lock)
    with ExitStack() as held:
        if _needs_renewal(login, read_settings(login.file), until):
            # Locking the folder itself leaves no lock file among the user's own.
            folder = os.open(login.file.parent, os.O_RDONLY)
            held.callback(os.close, folder)
            _wait_for(lambda: acquire(folder, 0), invocation)
            if own_lock:
                held.callback(own_lock.release)
                _wait_for(own_lock.acquire, invocation)
        # Read again, because the run that held the lock has probably renewed it.
        content = read_settings(login.file)
        lent = {key: content[key] for key in (login.section, *login.other_keys) if key in content}
        if _needs_renewal(login, content, until):
            write_atomically(login.copy, json.dumps(lent))
            loan = _Loan(login, content, own_lock)
            held.callback(loan.hand_back)
            yield loan.hand_back
        else:
            held.close()
            if _refresh_token(login, lent):
                lent[login.section] = {**lent[login.section], login.refresh_key: ""}
            write_atomically(login.copy, json.dumps(lent))
            yield lambda: None


def _wait_for(take: Callable[[], bool], invocation: Invocation) -> None:
    while not take():
        if invocation.cancel.wait(0.05):
            raise Cancelled


class _Loan:
    def __init__(self, login: Login, content: dict[str, Any], own_lock: FolderLock | None) -> None:
        self._own_lock = own_lock
        self._login = login
        self._tokens = content[login.section]
        self._seen = signature(login.copy)

    def hand_back(self) -> None:
        login = self._login
        now = signature(login.copy)
        is_link = login.copy.resolve() != login.copy
        if now == self._seen or is_link:
            return
        with suppress(WardenError, OSError):  # half written: the next call tries again
            renewed, current = read_settings(login.copy), read_settings(login.file)
            # The user may have logged in again meanwhile, and a failed CLI may blank its copy.
            if _refresh_token(login, renewed) and current.get(login.section) == self._tokens:
                keys = (login.section, *login.other_keys)
                current.update({key: renewed[key] for key in keys if key in renewed})
                write_atomically(login.file, json.dumps(current), durable=True)
                self._tokens = renewed[login.section]
                if self._own_lock:
                    self._own_lock.release()
            self._seen = now


def _refresh_token(login: Login, content: dict[str, Any]) -> Any:
    tokens = content.get(login.section)
    return tokens.get(login.refresh_key) if isinstance(tokens, dict) else None


def _needs_renewal(login: Login, content: dict[str, Any], until: float) -> bool:
    if not _refresh_token(login, content):
        return False
    try:
        return login.expiry(content[login.section]) < until
    except (LookupError, TypeError, ValueError, AttributeError):
        return True
