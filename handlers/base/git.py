"""Asks git about a repository that anyone may have written, without running any of its programs.

Callers keep to plumbing commands that compare no file in the work tree, since such a comparison
runs the repository's filters, and a porcelain command obeys its settings for diffs and signatures.
"""

import os
import subprocess
from pathlib import Path

_SECONDS = 10
_OPTIONS = ("--literal-pathspecs", "-c", "core.fsmonitor=", "-c", "core.hooksPath=/dev/null")
# A partial clone fetches what it lacks, through a program that the repository may name.
_ENVIRONMENT = {"GIT_ALLOW_PROTOCOL": "", "GIT_NO_LAZY_FETCH": "1", "GIT_OPTIONAL_LOCKS": "0"}


def git(folder: str | Path, *arguments: str, stdin: str = "") -> str | None:
    """Returns git's output, or None if git is missing, fails or takes too long."""
    # Inside a hook, GIT_DIR and GIT_INDEX_FILE would point git at another repository.
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("GIT_") or "CONFIG" in k}
    # check-ignore takes its paths literally, and refuses to be told so.
    options = _OPTIONS[1:] if arguments[0] == "check-ignore" else _OPTIONS
    try:
        finished = subprocess.run(
            ["git", *options, *arguments],
            cwd=folder,
            env=inherited | _ENVIRONMENT,
            input=os.fsencode(stdin),
            capture_output=True,
            timeout=_SECONDS,
        )
    except (OSError, ValueError, subprocess.TimeoutExpired):
        return None
    # check-ignore exits with 1 when it has found nothing.
    is_answer = finished.returncode in ((0, 1) if arguments[0] == "check-ignore" else (0,))
    return os.fsdecode(finished.stdout) if is_answer else None
