"""Reads the use of skills from Codex's rollout files."""

import os
import re
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from msgspec import Raw, Struct, field, json

from ..transcripts.lines import (
    LineReader,
    Typed,
    line_start,
    parse,
    parse_known,
    parse_or_none,
    type_of,
)
from ..transcripts.shell import Effects, effects_of
from ..transcripts.tracker import DriftError, Memory, Tracker, checksum
from ..transcripts.use import Observed

# The line's type, its payload's type, and then the type of an item or the role of a message.
_TYPES = line_start(
    r'\{"timestamp":"[^"]*+"(?:,"ordinal":\d++)?,"type":"(\w++)","payload":\{'
    r'(?:"type":"(\w++)"(?:(?:,"thread_id":"[^"]*+","turn_id":"[^"]*+","item":\{"type"'
    r'|(?:,"id":"[^"]*+")?,"role"):\ ?"(\w++)")?)?'
).match
_SKILL = re.compile(r"<skill>\s*<name>(.+?)</name>\s*<path>(.+?)</path>")
_ROOT = re.compile(r"^- `(\w+)` = `(.+)`$", re.MULTILINE)
_LISTED = re.compile(r"^- (.+?): .*\(file: (.+)/SKILL\.md\)$", re.MULTILINE)
_MENTION = re.compile(r"\s*\[?\$[\w-]")
_PATCHED = re.compile(r"^\*\*\* (?:Update|Add|Delete) File: (.+)$", re.MULTILINE)
_OLD_STATUS = re.compile(r'(?:Process exited with code |Exit code: |"exit_code": ?)(-?\d{1,4})')

_LINES = {"session_meta", "turn_context", "world_state", "event_msg", "response_item"}
_READ_LINES = {kind.encode() for kind in _LINES}
_REPLIES = {b"function_call", b"custom_tool_call", b"reasoning", b"message"}
_OLD_PAYLOADS = {b"function_call", b"function_call_output", b"custom_tool_call", b"user_message"}


class _Line(Typed):
    payload: Raw = Raw(b"null")
    timestamp: str = ""


class _Session(Struct):
    id: str
    cwd: str
    parent_thread_id: str | None = None
    forked_from_id: str | None = None
    history_mode: str | None = None


class _TurnContext(Struct):
    cwd: str | None = None
    model: str | None = None


class _Listing(Struct):
    body: str | None = None


class _State(Struct):
    host_skills: _Listing | None = None


class _World(Struct):
    state: _State


class _Block(Struct):
    text: str = ""


class _Origin(Struct):
    content_item_kinds: Any = None


class _Payload(Typed):
    id: str | None = None
    role: str | None = None
    content: list[_Block] | None = None
    turn_id: str | None = None
    item: Raw = Raw(b"null")
    reason: str | None = None
    origin: _Origin | None = field(default=None, name="internal_chat_message_metadata_passthrough")
    # Older versions have these in place of items.
    message: str = ""
    call_id: str = ""
    arguments: str = ""
    input: str = ""
    output: Any = None


class _UserMessage(Struct):
    content: list[_Block]


class _Command(Struct):
    id: str
    command: list[str] | str
    status: str
    cwd: str | None = None
    exit_code: int | None = None
    aggregated_output: str | None = None


class _FileChange(Struct):
    changes: dict[str, Raw]
    status: str = "completed"


class _OtherItem(Struct):
    command: Any = None


class _OldArguments(Struct):
    cmd: str | None = None
    command: list[str] | str | None = None
    workdir: str | None = None


class _Memory(Memory):
    cwd: str | None = None
    # Whether the file records prompts and commands as items, which older versions did not.
    has_items: bool = False
    # By folder, where a skill is not named as its folder is.
    names: dict[str, str] = field(default_factory=dict)
    # The folders that an older version's calls read, until their output comes.
    reading: dict[str, list[str]] = field(default_factory=dict)


_PAYLOADS = {
    kind.decode() for kind in (*_REPLIES, *_OLD_PAYLOADS, b"item_completed", b"turn_aborted")
}


def roots(home: Path) -> list[Path]:
    return [home / "sessions", home / "archived_sessions"]


def is_transcript(path: Path) -> bool:
    return path.name.startswith("rollout-") and path.name.endswith((".jsonl", ".jsonl.zst"))


def read(
    file: Path, lines: Iterable[tuple[int, bytes]], memory: bytes | None
) -> tuple[Observed, bytes]:
    return _Reader(file, json.decode(memory or b"{}", type=_Memory)).read(lines)


def prompt_in(line: bytes) -> str | None:
    parsed = parse_or_none(_Line, line)
    payload = parse_or_none(_Payload, parsed.payload) if parsed else None
    if payload and payload.type == "user_message":
        return payload.message
    if payload and type_of(payload.item) == "UserMessage":
        message = parse_or_none(_UserMessage, payload.item)
        return _text(message.content) if message else None
    return None


def _text(blocks: list[_Block]) -> str:
    return "\n".join(block.text for block in blocks if block.text)


@lru_cache(maxsize=32)
def _listed_in(body: str) -> tuple[tuple[str, ...], tuple[str, ...], list[tuple[str, str]]]:
    """Returns a listing's names, its folders, and the (folder, name) pairs that differ."""
    aliases, listed = dict(_ROOT.findall(body)), {}
    for name, path in _LISTED.findall(body):
        alias, _, rest = path.partition("/")
        listed[f"{aliases.get(alias, alias)}/{rest}"] = name
    renamed = [(folder, name) for folder, name in listed.items() if not folder.endswith(f"/{name}")]
    return tuple(listed.values()), tuple(listed), renamed


class _Reader(LineReader):
    def __init__(self, file: Path, memory: _Memory) -> None:
        self.memory = memory
        self.tracker = Tracker("codex", file, memory)

    def can_skip(self, line: bytes) -> bool:
        if not (start := _TYPES(line)):
            return False
        kind, payload, detail = start.groups()
        if payload is None:
            return kind not in _READ_LINES
        turn = self.memory.turn
        if payload == b"item_completed":
            if turn.uses and detail in (b"CommandExecution", b"FileChange"):
                return False
            return detail not in (None, b"UserMessage") and b"SKILL.md" not in line
        if payload == b"message":
            if detail == b"user":
                return b"skill" not in line
            return detail == b"developer" or (detail == b"assistant" and turn.answered)
        if not turn.answered and payload in _REPLIES:
            return False
        if not self.memory.has_items and payload in _OLD_PAYLOADS:
            if payload == b"function_call_output":
                return not (turn.uses or self.memory.reading)
            return payload != b"user_message" and not turn.uses and b"SKILL.md" not in line
        return payload != b"turn_aborted"

    def parse_line(self, offset: int, line: bytes) -> bool:
        if not (parsed := parse_known(_Line, line, _LINES)):
            return False
        memory = self.memory
        if parsed.type == "session_meta":
            self._session(parse(_Session, parsed.payload))
        elif parsed.type == "turn_context":
            context = parse(_TurnContext, parsed.payload)
            memory.cwd, memory.model = context.cwd or memory.cwd, context.model or memory.model
        elif parsed.type == "world_state":
            listing = parse(_World, parsed.payload).state.host_skills
            if listing and listing.body:
                self._listing(listing.body, parsed.timestamp)
        elif payload := parse_known(_Payload, parsed.payload, _PAYLOADS):
            self._payload(offset, payload, parsed.timestamp)
        elif not type_of(parsed.payload):
            raise DriftError
        return True

    def _session(self, session: _Session) -> None:
        memory = self.memory
        if memory.conversation:
            return  # A subagent's file may go on with a copy of its parent's.
        memory.conversation = session.parent_thread_id or session.id
        memory.project = memory.cwd = session.cwd
        memory.has_items = session.history_mode == "paginated"
        # The prompt of a subagent or a fork may lie in its parent's file.
        memory.prompted = bool(session.parent_thread_id or session.forked_from_id)

    def _listing(self, body: str, timestamp: str) -> None:
        names, folders, renamed = _listed_in(body)
        self.tracker.offer(names, timestamp, folders)
        for folder, name in renamed:
            self.memory.names[self.tracker.real_path(folder)] = name

    def _payload(self, offset: int, payload: _Payload, timestamp: str) -> None:
        if payload.type == "item_completed":
            self._item(offset, payload.item, payload.turn_id, timestamp)
        elif payload.type == "turn_aborted":
            if payload.reason == "interrupted":
                self.tracker.trouble("interrupted")
        elif payload.type == "message" and payload.role != "assistant":
            if payload.role == "user":
                self._injected(payload, timestamp)
        else:
            if not self.memory.has_items:
                self._old_payload(offset, payload, timestamp)
            if payload.type.encode() in _REPLIES and not self.tracker.turn.answered:
                self.tracker.reply(None)

    def _injected(self, message: _Payload, timestamp: str) -> None:
        if message.content is None:
            raise DriftError
        text = _text(message.content)
        kinds = str(message.origin and message.origin.content_item_kinds)
        if not text.startswith("<skill>") and "skills.selected_skill_instructions" not in kinds:
            return
        if not (skill := _SKILL.match(text)):
            raise DriftError
        # Older versions give the message no id.
        key = message.id or f"{self.memory.conversation}:{timestamp}:{skill[1]}"
        if os.path.isabs(skill[2]):  # A skill that is no file has no folder to count for.
            self.tracker.load(key, timestamp, skill[1], os.path.dirname(skill[2]), "user")

    def _item(self, offset: int, item: Raw, turn: str | None, timestamp: str) -> None:
        kind = type_of(item)
        if kind == "UserMessage":
            self.memory.has_items = True
            self._prompt(offset, _text(parse(_UserMessage, item).content))
        elif kind == "CommandExecution":
            self._command(parse(_Command, item), turn, timestamp)
        elif kind == "FileChange":
            change = parse(_FileChange, item)
            for file in change.changes:
                self.tracker.edit(self._absolute(file))
            if change.status == "declined":
                self.tracker.trouble("denied")
        elif not kind or "SKILL.md" in str(parse(_OtherItem, item).command):
            raise DriftError  # Commands have another name now.

    def _prompt(self, offset: int, text: str) -> None:
        self.memory.reading.clear()
        self.tracker.prompt(offset, "" if _MENTION.match(text) else text)

    def _command(self, command: _Command, turn: str | None, timestamp: str) -> None:
        if command.status == "completed" and command.exit_code is None:
            raise DriftError
        if command.status == "declined" or (command.status, command.exit_code) == ("failed", None):
            self.tracker.trouble("denied")
            return
        effects = effects_of(command.command, self._absolute(command.cwd or ""))
        output = command.aggregated_output or ""
        self._edit(effects)
        # The model's provider makes the id, and some count from zero in every conversation.
        self._read(f"{turn}:{command.id}", timestamp, effects.read, command.exit_code, output)
        self.tracker.start_command(command.id, effects)
        self.tracker.end_command(command.id, command.exit_code)

    def _edit(self, effects: Effects) -> None:
        for file in effects.written:
            self.tracker.edit(file)

    def _read(
        self, call: str, timestamp: str, folders: list[str], status: int | None, output: str
    ) -> None:
        # In a chain of commands the status is the last one's, so the output has a say too.
        if status != 0 and not re.search(r"(?m)^---\r?\n(.*\n){0,20}?name:", output):
            return
        for index, folder in enumerate(folders):
            name = os.path.basename(folder)
            missing = rf"(?m)(?:[ '/]{re.escape(name)}/|[ '])SKILL\.md'?(?: for reading)?: No such"
            if ": No such" in output and re.search(missing, output):
                continue
            if self._is_skill(folder):
                name = self.memory.names.get(self.tracker.real_path(folder), name)
                self.tracker.read(f"{call}:{index}" if index else call, timestamp, name, folder)

    def _is_skill(self, folder: str) -> bool:
        """Returns whether Codex may know the folder as a skill, unlike a sample in a project."""
        offered = self.memory.offered
        return offered is None or "/skills/" in folder or checksum(folder) in offered

    def _old_payload(self, offset: int, payload: _Payload, timestamp: str) -> None:
        tracker, call = self.tracker, payload.call_id
        if payload.type == "user_message":
            self._prompt(offset, payload.message)
        elif payload.type == "custom_tool_call":
            for file in _PATCHED.findall(payload.input):
                tracker.edit(self._absolute(file))
        elif payload.type == "function_call":
            arguments = parse_or_none(_OldArguments, payload.arguments.encode())
            if arguments and (command := arguments.cmd or arguments.command):
                effects = effects_of(command, self._absolute(arguments.workdir or ""))
                self._edit(effects)
                tracker.start_command(call, effects)
                if effects.read:
                    self.memory.reading[call] = effects.read
        elif payload.type == "function_call_output" and isinstance(payload.output, str):
            found = _OLD_STATUS.search(payload.output)
            status = int(found[1]) if found else None
            if not found and "rejected by user" in payload.output[:200]:
                tracker.trouble("denied")
            self._read(call, timestamp, self.memory.reading.pop(call, []), status, payload.output)
            tracker.end_command(call, status)

    def _absolute(self, path: str) -> str:
        if path.startswith("file://"):
            path = unquote(path.removeprefix("file://"))
        return os.path.normpath(os.path.join(self.memory.cwd or "/", path))
