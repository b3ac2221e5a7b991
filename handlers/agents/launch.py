"""The interface of an agent's driver, and the helpers that the drivers share."""

import json
import os
import re
import threading
import tomllib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from ..base.errors import MissingFileError, WardenError
from ..base.files import MB, read_text
from ..base.subprocesses import run_process
from ..base.text import one_line
from ..base.trees import walk_tree
from ..messages import message
from ..platform.sandbox import Sandbox
from .settings_files import parse_json
from .stream import Stream
from .task import Task

_INTERPRETERS = {
    ".py": ("python", "python3", "uv run"),
    ".sh": ("bash", "sh"),
    ".js": ("node",),
    ".mjs": ("node",),
    ".cjs": ("node",),
    ".rb": ("ruby",),
}
_KEY_COMMAND_SECONDS = 60


class LoginError(WardenError):
    """The user's login or provider settings cannot be used."""


@dataclass(frozen=True)
class Invocation:
    task: Task
    sandbox: Sandbox
    readable: Sequence[Path]
    cancel: threading.Event


@dataclass(frozen=True)
class Launch:
    """The arguments, input and environment with which to start a CLI."""

    arguments: Sequence[str]
    prompt: str  # sent on stdin, where it cannot be taken for an option
    env: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Login:
    file: Path
    copy: Path
    section: str  # the key of the object that holds the tokens
    refresh_key: str
    expiry: Callable[[dict[str, Any]], float]  # of that object, in seconds since the epoch
    other_keys: tuple[str, ...] = ()
    # The lock that the CLI itself holds while it renews the login, if it has one.
    own_lock: Path | None = None


class Driver(Protocol):
    """What the driver.py in an agent's folder provides."""

    SKILLS: str  # where the CLI looks for skills, relative to HOME
    Output: type[Stream]

    def login(self, sandbox: Sandbox) -> Login | None:
        """Returns where the CLI keeps a login that it renews, or None if it keeps none."""
        ...

    def model_settings(self) -> object:
        """Returns the user's settings and variables that decide the model."""
        ...

    def prepare(self, invocation: Invocation) -> Launch:
        """Writes the CLI's settings into the sandbox, and returns how to start the CLI."""
        ...


def read_settings(path: Path) -> dict[str, Any]:
    """Reads TOML, or JSON that may have comments. A missing file reads as empty."""
    try:
        text = read_text(path, 16 * MB)
        if path.suffix == ".toml":
            return tomllib.loads(text)
        settings = parse_json(text)
    except MissingFileError:
        return {}
    except ValueError as error:
        raise LoginError(message("agents.bad_settings", path=path, cause=error)) from error
    return settings if isinstance(settings, dict) else {}


def fetch_key(command: str, invocation: Invocation) -> str:
    """Runs the user's key command outside the sandbox, as it may need the home or the keyring."""
    finished = run_process(
        ["/bin/sh", "-c", command],
        cwd=Path.home(),
        env=os.environ,
        timeout=min(invocation.task.timeout, _KEY_COMMAND_SECONDS),
        cancel=invocation.cancel,
    )
    if finished.status != 0 or not finished.stdout.strip():
        raise LoginError(message("agents.no_key", detail=one_line(finished.stderr, 200) or "-"))
    return finished.stdout.strip()


def scripts(skill: Path) -> Iterator[Path]:
    """Yields the skill's files that a permission rule can name without quotes or wildcards."""
    paths = (Path(folder, name) for folder, _, names in walk_tree(skill) for name in names)
    for path in sorted(paths):
        if path.is_file() and re.fullmatch(r"[\w./@+-]+", str(path)):
            yield path


def script_commands(skill: Path) -> Iterator[str]:
    """Yields commands for the scripts, by absolute path so as not to match the agent's files."""
    for path in scripts(skill):
        if os.access(path, os.X_OK):
            yield str(path)
        yield from (f"{program} {path}" for program in _INTERPRETERS.get(path.suffix, ()))


def scripts_hint(skill: Path) -> str:
    return (
        f"The skill is in {skill}. Run its scripts by their absolute paths, unquoted, without cd."
    )


def worded_prompt(task: Task, skill: Path | None, advice: str = "") -> str:
    """Returns the prompt for a CLI that takes a skill to use, or a schema, only in words."""
    if task.purpose == "judge":
        schema = json.dumps(task.schema or {"type": "object"}, ensure_ascii=False)
        return f"{task.prompt}\n\nReply with JSON alone, matching this JSON Schema:\n{schema}"
    if task.purpose == "work" and skill:
        hint = f"{scripts_hint(skill)} {advice}".strip()
        if task.invoke:
            return f"Use the {task.skill} skill. {hint}\n\n{task.prompt}"
        if any(script_commands(skill)):
            return f"{task.prompt}\n\nIf you use the {task.skill} skill: {hint}"
    return task.prompt
