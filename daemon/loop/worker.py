"""Runs each slow job in a process of its own, at low priority.

A thread would compete with verdicts for the interpreter, and keep the job's imports in memory.
"""

import asyncio
import gc
import os
import pickle
import signal
import socket
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar, TypeVarTuple

from ...handlers.base.errors import WardenError, describe_os_error
from ...handlers.messages import language, message, program, set_language, set_program

_CLEAN_UP_SECONDS = 10
_STDERR = 2
Arguments = TypeVarTuple("Arguments")
Result = TypeVar("Result")


async def in_worker(
    job: Callable[[threading.Event, *Arguments], Result], *arguments: *Arguments
) -> Result:
    """Calls a module's function in a new process. Any failure is raised as a WardenError.

    The job's first argument is an event that is set when it should stop. The daemon imports the
    job's module too, so a job imports what is heavy inside the function.
    """
    # A socket carries the job and its result, so that a stray print corrupts neither.
    ours, theirs = socket.socketpair()
    reader, writer = await asyncio.open_unix_connection(sock=ours)
    with theirs:
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", __name__),
            stdin=theirs.fileno(),
            stdout=_STDERR,
            start_new_session=True,
        )
    answer = b""
    try:
        writer.write(pickle.dumps((language(), program(), job, arguments)))
        with suppress(ConnectionError):
            answer = await reader.read()
    finally:
        # The worker stops when this closes, which also happens if the daemon is killed.
        writer.close()
        try:
            async with asyncio.timeout(_CLEAN_UP_SECONDS):
                await process.wait()
        except TimeoutError:
            process.kill()
    if process.returncode or not answer:
        raise WardenError(message("daemon.worker_died", status=process.returncode))
    result = pickle.loads(answer)
    if isinstance(result, WardenError):
        raise result
    return result


def _serve() -> None:
    os.nice(10)
    # A job builds many objects and little garbage, and all is freed when it ends.
    gc.set_threshold(100_000)
    cancel = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: cancel.set())
    # Moved off stdin, so that no program that the job starts inherits it.
    channel = socket.socket(fileno=os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    chosen_language, chosen_program, job, arguments = pickle.load(channel.makefile("rb"))
    set_language(chosen_language)
    set_program(chosen_program)

    def stop_when_closed() -> None:
        with suppress(ConnectionError):
            channel.recv(1)
        cancel.set()

    threading.Thread(target=stop_when_closed, daemon=True).start()
    try:
        result = job(cancel, *arguments)
    except WardenError as error:
        result = WardenError(error.message)
    except OSError as error:
        result = WardenError(describe_os_error(error))
    except Exception:
        if cancel.is_set():
            return
        raise
    with suppress(ConnectionError):
        channel.sendall(pickle.dumps(result))
    # The exit would otherwise collect it all.
    gc.freeze()


if __name__ == "__main__":
    _serve()
