"""Follows the turns of one transcript: which skills were used, what went wrong, what was missed.

Each agent's reader turns its own lines into the calls here, so the rules are the same for all.
"""

import os
import re
import zlib
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct, field
from msgspec.structs import replace

from ...base.times import parse_time
from .shell import Effects
from .use import LinePlace, Observed, Trouble, Use, worst

# The working folder of one of skillwarden's own runs.
_OWN_RUN = re.compile(r"/skillwarden-\w{8}/work(/|$)")
_ASKS_NOTHING = re.compile(
    r"(\W*(thanks?|thank you|thx|ok(ay)?|yes|no|great|good|nice|perfect|hi|hello"
    r"|ありがとう(ございます)?|はい|いいえ|了解(です)?|こんにちは))+\W*",
    re.IGNORECASE,
)


class DriftError(Exception):
    """A line of a known type does not have the known shape."""


class Turn(Struct, omit_defaults=True):
    """One prompt, and all that follows it before the next."""

    prompt: int | None = None  # its offset
    is_request: bool = False  # whether it asks for something in the user's own words
    answered: bool = False
    # The offset of the request before this one, if the model answered it.
    earlier_request: int | None = None
    uses: dict[str, Use] = {}  # the latest of each folder
    edited: list[str] = []  # folders
    # By the id of a call that has not ended: for each program that decides its exit status,
    # the folder of the skill that holds it, or "".
    running: dict[str, list[str]] = {}


class Memory(Struct, omit_defaults=True):
    """The state that is carried from one chunk of a transcript to the next."""

    conversation: str | None = None
    project: str | None = None
    model: str | None = None
    prompted: bool = False
    turn: Turn = field(default_factory=Turn)
    loaded: dict[str, str] = {}  # the folder of each skill so far, by name
    # The names and folders that the model was offered, as checksums to keep this small.
    offered: list[int] | None = None


class Tracker:
    def __init__(self, agent: str, file: Path, memory: Memory) -> None:
        self.agent = agent
        self.file = str(file)
        self.memory = memory
        self.turn = memory.turn
        self.observed = Observed()
        self._real_paths: dict[str, str] = {}
        # When each listing came. An agent may repeat the same long one with every prompt.
        self._listings: dict[tuple[tuple[str, ...], tuple[str, ...]], list[float]] = {}

    def result(self) -> Observed:
        observed, project = self.observed, self.memory.project
        if project and _OWN_RUN.search(project):
            return Observed(understood=observed.understood, drifted=observed.drifted)
        observed.project, observed.conversation = project, self.memory.conversation
        for (names, _), times in self._listings.items():
            span = (min(times), max(times))
            for name in names:
                first, last = observed.offered.get(name, span)
                observed.offered[name] = (min(first, span[0]), max(last, span[1]))
        return observed

    def prompt(self, offset: int | None, request: str = "") -> None:
        """Begins a turn. `request` is the prompt's text, or "" for a command."""
        last = self.turn
        if last.is_request:
            # A request that another skill served was not passed over, unless the user stopped it.
            served = any(use.trouble in (None, "script_failed") for use in last.uses.values())
            earlier = last.prompt if last.answered and not served else None
        else:
            # A command that never reaches the model, such as /skills, does not come between.
            earlier = None if last.answered or last.uses else last.earlier_request
        asks = bool(request) and not (len(request) < 40 and _ASKS_NOTHING.fullmatch(request))
        self.turn = self.memory.turn = Turn(offset, asks, earlier_request=earlier)
        self.memory.prompted = True

    def late_prompt(self, offset: int) -> None:
        """Records the prompt of a turn that began with the skill that the prompt invokes."""
        self.turn.prompt = offset
        for use in list(self.turn.uses.values()):
            self._amend(use, request=use.request or LinePlace(self.file, offset))

    def reply(self, model: str | None) -> None:
        self.turn.answered = True
        self.memory.model = model or self.memory.model
        for use in list(self.turn.uses.values()):
            self._amend(use, model=self.memory.model)
        if not self.memory.prompted:
            raise DriftError  # Prompts must have taken a form that is not recognised.

    def offer(self, names: tuple[str, ...], timestamp: str, folders: tuple[str, ...] = ()) -> None:
        time, listing = _time(timestamp), (names, folders)
        if listing not in self._listings:
            checksums = map(checksum, (*names, *folders))
            self.memory.offered = sorted({*(self.memory.offered or ()), *checksums})
        self._listings.setdefault(listing, []).append(time)

    def load(
        self, key: str, timestamp: str, name: str, folder: str, by: Literal["model", "user"]
    ) -> Use:
        if not key or not os.path.isabs(folder):
            raise DriftError
        memory, turn, folder = self.memory, self.turn, self.real_path(folder)
        missed = (
            by == "user"
            and turn.earlier_request is not None
            # The model cannot pass over a skill that it already has, or was never shown.
            and folder not in memory.loaded.values()
            and (memory.offered is None or checksum(name) in memory.offered)
        )
        request = turn.earlier_request if missed else turn.prompt
        use = Use(
            agent=self.agent,
            key=key,
            time=_time(timestamp),
            name=name,
            folder=folder,
            started_by=by,
            conversation=memory.conversation or self.file,
            model=memory.model,
            project=memory.project,
            missed=missed,
            request=None if request is None else LinePlace(self.file, request),
        )
        self.add(use)
        return use

    def add(self, use: Use) -> None:
        self.turn.uses[use.folder] = self.observed.uses[use.key] = use
        self.memory.loaded[use.name] = use.folder

    def read(self, key: str, timestamp: str, name: str, folder: str) -> None:
        """Records a read of a SKILL.md. A further read, or one after an edit, is no new use."""
        folder = self.real_path(folder)
        if folder not in self.turn.uses and folder not in self.turn.edited:
            self.load(key, timestamp, name, folder, "model")

    def edit(self, file: str) -> None:
        """Records a changed file. A skill that was read only to be edited loses that use."""
        if not (part := re.fullmatch(r"(.+)/(SKILL\.md|(scripts|references)/.+)", file)):
            return
        folder = self.real_path(part[1])
        if part[2] == "SKILL.md" and folder not in self.turn.edited:
            self.turn.edited.append(folder)
        use = self.turn.uses.get(folder)
        # A skill that was run first and mended afterwards was used.
        if use and use.started_by == "model" and not use.script_worked and not use.trouble:
            del self.turn.uses[folder]
            self.observed.uses.pop(use.key, None)
            self.observed.withdrawn.add(use.key)
            self.turn.edited.append(folder)

    def trouble(self, trouble: Trouble) -> None:
        for use in list(self.turn.uses.values()):
            self._amend(use, trouble=worst(use.trouble, trouble))

    def start_command(self, call: str, effects: Effects) -> None:
        """Remembers a command until it ends, if its status can speak of a skill in use."""
        owners = [self._owner(program) for program in effects.deciding]
        if any(owners):
            self.turn.running[call] = owners

    def end_command(self, call: str, status: int | None) -> None:
        """Records a command's exit status, which is None if it did not run to its end."""
        owners = set(self.turn.running.pop(call, ()))
        for folder in owners & self.turn.uses.keys():
            use = self.turn.uses[folder]
            if status == 0:
                self._amend(use, script_worked=True)
            elif status is not None and status > 0 and len(owners) == 1:
                self._amend(use, trouble=worst(use.trouble, "script_failed"))

    def real_path(self, path: str) -> str:
        if path not in self._real_paths:
            self._real_paths[path] = path if "\0" in path else _storable_real_path(path)
        return self._real_paths[path]

    def _owner(self, program: str) -> str:
        """Returns the folder of the skill in use that holds the program, or ""."""
        if not program:
            return ""
        # The file itself may be a link that leads out of the skill.
        parent = self.real_path(os.path.dirname(program)) + "/"
        holders = [folder for folder in self.turn.uses if parent.startswith(folder + "/")]
        return max(holders, key=len, default="")

    def _amend(self, use: Use, **changes: Any) -> None:
        amended = replace(use, **changes)
        if amended != use:
            self.turn.uses[use.folder] = self.observed.uses[use.key] = amended


def checksum(text: str) -> int:
    return zlib.crc32(text.encode())


def _storable_real_path(path: str) -> str:
    return os.fsencode(os.path.realpath(path)).decode(errors="replace")


def _time(timestamp: str) -> float:
    time = parse_time(timestamp)
    if time is None:
        raise DriftError
    return time
