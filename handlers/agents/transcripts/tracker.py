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

from ...base.files import real_path
from ...base.times import parse_time
from .corrections import is_correction
from .shell import Effects
from .touches import mentioned_paths, skill_holding, skills_quoted
from .use import LinePlace, Observed, ScriptRun, Trouble, Use, after_run, worst

# The working folder of one of skillwarden's own runs.
_OWN_RUN = re.compile(r"/skillwarden-\w{8}/work(/|$)")
_ASKS_NOTHING = re.compile(
    r"(\W*(thanks?|thank you|thx|ok(ay)?|yes|no|great|good|nice|perfect|hi|hello"
    r"|ありがとう(ございます)?|はい|いいえ|了解(です)?|こんにちは))+\W*",
    re.IGNORECASE,
)
# The agents' tools for files, in lower case.
_READING_TOOLS = {"read", "view", "read_file", "grep", "rg", "grep_search"}
_EDITING_TOOLS = {"edit", "multiedit", "write", "create", "write_file", "replace", "apply_patch"}
_PATCHED = re.compile(r"\*\*\* (?:Update|Add|Delete) File: (.+?)(?:\\n|$)", re.MULTILINE)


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
    # The uses of the turn before, as long as the next request may still be about them.
    earlier_uses: list[Use] = []
    edited: list[str] = []  # folders
    # The skills in which any file was changed, and when each other one was last looked into.
    changed: list[str] = []
    opened: dict[str, float] = {}
    # By the id of a call that has not ended: for each program that decides its exit status,
    # the folder of the skill that holds it, or "".
    running: dict[str, list[str]] = {}
    ran_at: float = 0  # when a subagent last started a program


class Memory(Struct, omit_defaults=True):
    """The state that is carried from one chunk of a transcript to the next."""

    conversation: str | None = None
    project: str | None = None
    model: str | None = None
    prompted: bool = False
    # Whether the prompts come from another agent, and not from the user.
    delegated: bool = False
    turn: Turn = field(default_factory=Turn)
    loaded: dict[str, str] = {}  # the folder of each skill so far, by name
    # The names and folders that the model was offered, as checksums to keep this small.
    offered: list[int] | None = None


class Tracker:
    def __init__(self, agent: str, file: Path, memory: Memory, *, by_reading: bool = False) -> None:
        """`by_reading` is for an agent that has no other way to load a skill than to read it."""
        self.agent = agent
        self.by_reading = by_reading
        # Of the line that is being read.
        self.offset = 0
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
        uses = list(last.uses.values()) or ([] if last.answered else last.earlier_uses)
        if uses and asks and not self.memory.delegated and is_correction(request):
            place = None if offset is None else LinePlace(self.file, offset)
            for use in uses:
                trouble = worst(use.trouble, "corrected")
                self._amend(use, trouble=trouble, corrected=True, correction=place)
        waiting = [] if request else uses
        self.turn = self.memory.turn = Turn(
            offset, asks, earlier_request=earlier, earlier_uses=waiting
        )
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
        """Records a changed file. A skill that was read only to be edited was not used."""
        if skill := self._skill_at(file):
            self._take_back(skill)
            self.turn.changed = sorted({*self.turn.changed, skill})
        if not (part := re.fullmatch(r"(.+)/(SKILL\.md|(scripts|references)/.+)", file)):
            return
        folder = self.real_path(part[1])
        if part[2] == "SKILL.md" and folder not in self.turn.edited:
            self.turn.edited.append(folder)
        use = self.turn.uses.get(folder) if self.by_reading else None
        # A skill that was run first and mended afterwards was used.
        if use and use.started_by == "model" and not use.script_worked and not use.trouble:
            del self.turn.uses[folder]
            self.observed.uses.pop(use.key, None)
            self.observed.withdrawn.add(use.key)
            self.turn.edited.append(folder)

    def opened(self, file: str, timestamp: str) -> None:
        """Records a look into a file or a folder, which touches the skill that holds it."""
        if skill := self._touch(self._skill_at(file), timestamp):
            if self.turn.opened.get(skill) != (time := _time(timestamp)):
                self._take_back(skill)
            self.turn.opened[skill] = time

    def command(self, effects: Effects, timestamp: str) -> None:
        """Records what a command does to the files of skills."""
        if effects.ran and self.memory.delegated:
            self.turn.ran_at = _time(timestamp)
        for file in effects.ran:
            # A script that is mended afterwards was still run.
            self.turn.opened.pop(self._touch(self._skill_at(file), timestamp) or "", None)
        for file in effects.opened:
            self.opened(file, timestamp)
        for file in effects.written:
            if _is_source(file):
                self.edit(file)

    def file_tool(self, tool: str, arguments: object, cwd: str, timestamp: str) -> None:
        """Records a call of one of the agent's own tools, if that reads or changes a file."""
        named = arguments if isinstance(arguments, dict) else {"input": arguments}
        found = [named.get(key) for key in ("file_path", "filePath", "path", "paths")]
        paths = [path for each in found for path in (each if isinstance(each, list) else [each])]
        if tool == "apply_patch":
            paths += _PATCHED.findall("\n".join(map(str, named.values())))
        for file in (_absolute(path, cwd) for path in paths if isinstance(path, str)):
            if tool.lower() in _READING_TOOLS:
                self.opened(file, timestamp)
            elif tool.lower() in _EDITING_TOOLS:
                self.edit(file)

    def context(self, text: str, timestamp: str, *, by_hand: bool = False) -> None:
        """Records text for the model that may hold a skill or point to one with `@`.

        It comes from a hook or a file of instructions, or `by_hand` from the user, who may be
        asking for an edit.
        """
        project = self.memory.project or "/"
        files = [_absolute(path, project) for path in mentioned_paths(text)]
        if by_hand:
            for file in files:
                self.opened(file, timestamp)
        skills = [] if by_hand else list(map(self._skill_at, files))
        if "\n" in text or not by_hand:
            skills += map(self._resolved, skills_quoted(text, self._homes(project)))
        for skill in skills:
            self._touch(skill, timestamp)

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
        if status is None or status < 0 or (status and len(owners) > 1):
            return
        failure = LinePlace(self.file, self.offset) if status else None
        for folder in filter(None, owners):
            if use := self.turn.uses.get(folder):
                self.turn.uses[folder] = self.observed.uses[use.key] = after_run(use, failure)
            elif self.memory.delegated and (conversation := self.memory.conversation):
                self.observed.runs.append(
                    ScriptRun(folder, conversation, self.turn.ran_at, failure)
                )

    def real_path(self, path: str) -> str:
        if path not in self._real_paths:
            self._real_paths[path] = path if "\0" in path else _storable_real_path(path)
        return self._real_paths[path]

    def _skill_at(self, path: str) -> str | None:
        return (skill := skill_holding(path)) and self._resolved(skill)

    def _resolved(self, skill: str) -> str:
        return self.real_path(skill) if os.path.isabs(skill) else skill

    def _touch(self, skill: str | None, timestamp: str) -> str | None:
        """Records a touch and returns its skill, unless the turn has loaded or changed that."""
        if not skill or skill in self.turn.uses or skill in self.turn.changed:
            return None
        self.observed.touches[skill, _time(timestamp)] = True
        return skill

    def _take_back(self, skill: str) -> None:
        if time := self.turn.opened.pop(skill, None):
            self.observed.touches[skill, time] = False

    def _homes(self, project: str) -> tuple[str, ...]:
        """Returns the folders whose skills and plugins the conversation may have had."""
        above = [str(each) for each in Path(self.file).parents if self.agent in each.name.lower()]
        names = {f".{self.agent}", ".agents", ".claude", ".github"}
        return (*above, *(f"{top}/{name}" for top in (Path.home(), project) for name in names))

    def _owner(self, program: str) -> str:
        """Returns the folder of the skill in use that holds the program, or ""."""
        if not program:
            return ""
        # The file itself may be a link that leads out of the skill.
        parent = self.real_path(os.path.dirname(program)) + "/"
        holders = [folder for folder in self.turn.uses if parent.startswith(folder + "/")]
        # A subagent may work for a use that its parent's transcript holds.
        if not holders and self.memory.delegated:
            holders = [skill for skill in [self._skill_at(program) or ""] if os.path.isabs(skill)]
        return max(holders, key=len, default="")

    def _amend(self, use: Use, **changes: Any) -> None:
        amended = replace(use, **changes)
        if amended != use:
            self.turn.uses[use.folder] = self.observed.uses[use.key] = amended


def checksum(text: str) -> int:
    return zlib.crc32(text.encode())


def _absolute(path: str, cwd: str) -> str:
    in_home = f"{Path.home()}{path[1:]}" if path.startswith("~/") else path
    return os.path.normpath(os.path.join(cwd, in_home))


def _is_source(file: str) -> bool:
    """Returns whether a file in a skill's folder is part of the skill, unlike a script's output."""
    return bool(re.search(r"/(SKILL\.md$|scripts/|references/)|\.(py|sh|js|ts)$", file))


def _storable_real_path(path: str) -> str:
    return os.fsencode(real_path(path)).decode(errors="replace")


def _time(timestamp: str) -> float:
    time = parse_time(timestamp)
    if time is None:
        raise DriftError
    return time
