"""Hands a notification to a command of the user's choice."""

import asyncio
import shlex
import threading
from collections.abc import Sequence

from ..base.errors import WardenError
from ..base.masking import mask
from ..base.subprocesses import run_process
from ..base.text import one_line
from ..messages import message

# The cause of a failure is usually at the end.
_STDERR_TAIL = 400


async def run_notify_command(command: Sequence[str], payload: bytes, timeout: float) -> None:
    """Runs the command, without a shell, with the payload on its standard input."""
    cancel = threading.Event()
    try:
        ended = await asyncio.to_thread(
            run_process,
            command,
            timeout=timeout,
            cancel=cancel,
            stdin=payload,
            allow_background=True,
        )
    finally:
        # Cancelling the task does not reach the thread.
        cancel.set()
    name = one_line(shlex.join(command), 200)
    if ended.status is None:
        raise WardenError(message("notify_command.timed_out", command=name, seconds=timeout))
    if ended.status != 0:
        stderr = one_line(mask(ended.stderr)[-_STDERR_TAIL:])
        said = message("notify_command.said", stderr=stderr) if stderr else ""
        key = "notify_command.failed" if ended.status > 0 else "notify_command.killed"
        raise WardenError(message(key, command=name, number=abs(ended.status), said=said))
