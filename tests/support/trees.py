"""Comparing folder trees, and killing a process between two of its writes."""

import itertools
import os
import signal
import sys
import traceback

WRITES = ("os.rename", "os.remove", "os.link", "os.mkdir", "os.chmod", "os.rmdir", "os.symlink")


def tree(folder):
    """Every path with its mode and content."""
    return {
        str(path.relative_to(folder)): (
            path.lstat().st_mode,
            os.readlink(path) if path.is_symlink() else path.is_file() and path.read_bytes(),
        )
        for path in folder.rglob("*")
    }


def killed_at(step, action):
    """Runs the action in a child that dies before that many writes. False if it ended first."""
    if (pid := os.fork()) == 0:
        count = itertools.count()

        def hook(event, arguments):
            opens = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
            if (opens or event in WRITES) and next(count) == step:
                os.kill(os.getpid(), signal.SIGKILL)

        try:
            sys.addaudithook(hook)
            action()
            os._exit(0)
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(1)
    status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    assert status in (0, -signal.SIGKILL)
    return status != 0
