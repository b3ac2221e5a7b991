"""Runs one program with a time limit and bounded output, and leaves nothing of it running."""

import os
import selectors
import shutil
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from ..messages import message
from .errors import WardenError
from .files import MB
from .text import one_line

OUTPUT_LIMIT = 4 * MB
LINE_LIMIT = 16 * MB

_POLL_SECONDS = 0.02
_PIPE_BYTES = MB

LineCallback = Callable[[str], bool]


class Cancelled(Exception):
    """The caller asked for the run to end."""


class StartError(WardenError):
    """The program could not be started."""

    def __init__(self, program: str | Path, cause: str, *, missing: bool = False) -> None:
        key = "agents.no_program" if missing else "agents.cannot_start"
        super().__init__(message(key, program=one_line(str(program), 200), cause=cause))
        self.cause = cause


@dataclass(frozen=True)
class Finished:
    status: int | None  # None when it timed out or `on_line` ended it; negative for a signal
    stdout: str
    stderr: str
    timed_out: bool
    truncated: bool
    seconds: float


class _Output:
    """Keeps the head and the tail of a stream, and offers each line until one ends the run."""

    def __init__(self, on_line: LineCallback | None = None) -> None:
        self.stopped = False
        self.truncated = False
        self._on_line = on_line
        self._kept = bytearray()
        self._line = bytearray()

    def add(self, chunk: bytes) -> None:
        self._kept += chunk
        if len(self._kept) > OUTPUT_LIMIT:
            del self._kept[OUTPUT_LIMIT // 2 : -OUTPUT_LIMIT // 2]
            self.truncated = True
        if self._on_line:
            *ended, rest = chunk.split(b"\n")
            for piece in ended:
                self._extend_line(piece)
                self._offer_line()
            self._extend_line(rest)

    def finish(self) -> str:
        if self._line:
            self._offer_line()
        if self.truncated:
            self._kept[OUTPUT_LIMIT // 2 : OUTPUT_LIMIT // 2] = "\n[…]\n".encode()
        return self._kept.decode(errors="replace")

    def _extend_line(self, piece: bytes) -> None:
        self._line += piece[: LINE_LIMIT - len(self._line)]

    def _offer_line(self) -> None:
        if self._on_line and not self.stopped:
            self.stopped = bool(self._on_line(self._line.decode(errors="replace")))
        self._line.clear()


def run_process(
    argv: Sequence[str | Path],
    *,
    timeout: float,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    cancel: threading.Event | None = None,
    stdin: bytes = b"",
    on_line: LineCallback | None = None,
    allow_background: bool = False,
) -> Finished:
    """Runs a program without a shell, and waits for it. Raises WardenError if it cannot start.

    `on_line` gets each line of stdout, and returns True to end the run.
    `allow_background` spares the children of a program that exits by itself. Stdout is then
    discarded, because writing to a closed pipe would end them.
    """
    cancel = cancel or threading.Event()
    if cancel.is_set():
        raise Cancelled
    started = time.monotonic()
    stdout, stderr = _Output(on_line), _Output()
    exited = False
    process = _start(argv, cwd, env, stdin, keep_stdout=not allow_background)
    with process, _ended_with_us(process), selectors.DefaultSelector() as pipes:
        try:
            for pipe, output in ((process.stdout, stdout), (process.stderr, stderr)):
                if pipe:
                    pipes.register(pipe, selectors.EVENT_READ, output)
            while not (exited or stdout.stopped) and time.monotonic() - started < timeout:
                if cancel.is_set():
                    raise Cancelled
                _read_ready(pipes, _POLL_SECONDS)
                exited = _has_exited(process)
        finally:
            if not (exited and allow_background):
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)
        # One read empties a pipe. Reading to its end would wait on a child that left the group.
        _read_ready(pipes, 0)
    out, err = stdout.finish(), stderr.finish()
    return Finished(
        status=process.returncode if exited and not stdout.stopped else None,
        stdout=out,
        stderr=err,
        timed_out=not (exited or stdout.stopped),
        truncated=stdout.truncated or stderr.truncated,
        seconds=time.monotonic() - started,
    )


@contextmanager
def _ended_with_us(process: subprocess.Popen[bytes]) -> Iterator[None]:
    """Has a shell kill the program's group if this process is killed, which closes the pipe."""
    script = f"read line; kill -s KILL -- -{process.pid}"
    try:
        guard = subprocess.Popen(
            ["/bin/sh", "-c", script],
            env={},
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
    except OSError:
        os.killpg(process.pid, signal.SIGKILL)
        raise
    with guard:
        try:
            yield
        finally:
            guard.kill()


def _start(
    argv: Sequence[str | Path],
    cwd: Path | None,
    env: Mapping[str, str] | None,
    stdin: bytes,
    keep_stdout: bool,
) -> subprocess.Popen[bytes]:
    if not argv:
        raise WardenError(message("agents.empty_command"))
    try:
        # Unlike a pipe, a file takes input of any size from a program that never reads it.
        with tempfile.TemporaryFile() as file:
            file.write(stdin)
            file.seek(0)
            return subprocess.Popen(
                argv,
                cwd=cwd,
                env=env,
                stdin=file,
                stdout=subprocess.PIPE if keep_stdout else subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                start_new_session=True,
            )
    except (OSError, ValueError) as error:
        # A script whose #! interpreter is missing gives a FileNotFoundError too.
        exists = shutil.which(argv[0]) or os.path.exists(os.path.join(cwd or "", argv[0]))
        missing = isinstance(error, FileNotFoundError) and not exists
        cause = getattr(error, "strerror", None) or str(error)
        raise StartError(argv[0], cause, missing=missing) from error


def _read_ready(pipes: selectors.BaseSelector, seconds: float) -> None:
    for key, _ in pipes.select(seconds):
        if chunk := os.read(key.fd, _PIPE_BYTES):
            key.data.add(chunk)
        else:
            pipes.unregister(key.fileobj)


def _has_exited(process: subprocess.Popen[bytes]) -> bool:
    if not hasattr(os, "waitid"):  # on a Mac before Python 3.13
        return process.poll() is not None
    # Left unreaped, its id cannot pass to another process before the group is killed.
    return bool(os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT))
