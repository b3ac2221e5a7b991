"""Reads the use of skills from Codex's rollout files."""

import os
import re
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from urllib.parse import unquote

from msgspec import Raw, field, json

from ..transcripts.lines import (
    LineReader,
    line_start,
    parse,
    parse_known,
    parse_or_none,
    type_of,
)
from ..transcripts.shell import Effects, effects_of, effects_of_code
from ..transcripts.touches import may_lead_to_skill
from ..transcripts.tracker import DriftError, Memory, Tracker, checksum
from ..transcripts.use import Observed
from .rollout import (
    Command,
    FileChange,
    Line,
    OldArguments,
    OtherItem,
    Payload,
    Session,
    TurnContext,
    UserMessage,
    World,
    commands_in,
    old_output,
    output_in,
    prompt_in,
    reply_in,
    text_of,
)

__all__ = ["is_transcript", "output_in", "prompt_in", "read", "reply_in", "roots"]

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
_OLD_STATUS = re.compile(r'(?:Process exited with code |Exit code: |"exit_code": ?)(-?\d{1,4})')

_LINES = {"session_meta", "turn_context", "world_state", "event_msg", "response_item"}
_READ_LINES = {kind.encode() for kind in _LINES}
_REPLIES = {b"function_call", b"custom_tool_call", b"reasoning", b"message"}
_OLD_OUTPUTS = {b"function_call_output", b"custom_tool_call_output"}
_OLD_PAYLOADS = {b"function_call", b"custom_tool_call", b"user_message", *_OLD_OUTPUTS}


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
        self.tracker = Tracker("codex", file, memory, by_reading=True)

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
            if detail in (b"CommandExecution", b"FileChange"):
                return not may_lead_to_skill(line)
            return detail not in (None, b"UserMessage") and b"SKILL.md" not in line
        if payload == b"message":
            if detail == b"user":
                return b"skill" not in line
            return detail == b"assistant" and turn.answered
        if not turn.answered and payload in _REPLIES:
            return False
        if not self.memory.has_items and payload in _OLD_PAYLOADS:
            if payload in _OLD_OUTPUTS:
                return not (turn.uses or self.memory.reading)
            return payload != b"user_message" and not (turn.uses or may_lead_to_skill(line))
        return payload != b"turn_aborted"

    def parse_line(self, offset: int, line: bytes) -> bool:
        if not (parsed := parse_known(Line, line, _LINES)):
            return False
        memory = self.memory
        if parsed.type == "session_meta":
            self._session(parse(Session, parsed.payload))
        elif parsed.type == "turn_context":
            context = parse(TurnContext, parsed.payload)
            memory.cwd, memory.model = context.cwd or memory.cwd, context.model or memory.model
        elif parsed.type == "world_state":
            listing = parse(World, parsed.payload).state.host_skills
            if listing and listing.body:
                self._listing(listing.body, parsed.timestamp)
        elif payload := parse_known(Payload, parsed.payload, _PAYLOADS):
            self._payload(offset, payload, parsed.timestamp)
        elif not type_of(parsed.payload):
            raise DriftError
        return True

    def _session(self, session: Session) -> None:
        memory = self.memory
        if memory.conversation:
            return  # A subagent's file may go on with a copy of its parent's.
        memory.conversation = session.parent_thread_id or session.id
        memory.project = memory.cwd = session.cwd
        memory.has_items = session.history_mode == "paginated"
        # The prompt of a subagent or a fork may lie in its parent's file.
        memory.prompted = bool(session.parent_thread_id or session.forked_from_id)
        memory.delegated = bool(session.parent_thread_id)

    def _listing(self, body: str, timestamp: str) -> None:
        names, folders, renamed = _listed_in(body)
        self.tracker.offer(names, timestamp, folders)
        for folder, name in renamed:
            self.memory.names[self.tracker.real_path(folder)] = name

    def _payload(self, offset: int, payload: Payload, timestamp: str) -> None:
        if payload.type == "item_completed":
            self._item(offset, payload.item, payload.turn_id, timestamp)
        elif payload.type == "turn_aborted":
            if payload.reason == "interrupted":
                self.tracker.trouble("interrupted")
        elif payload.type == "message" and payload.role != "assistant":
            if payload.role == "user":
                self._injected(payload, timestamp)
            else:
                self.tracker.context(text_of(payload.content or []), timestamp)
        else:
            if not self.memory.has_items:
                self._old_payload(offset, payload, timestamp)
            if payload.type.encode() in _REPLIES and not self.tracker.turn.answered:
                self.tracker.reply(None)

    def _injected(self, message: Payload, timestamp: str) -> None:
        if message.content is None:
            raise DriftError
        text = text_of(message.content)
        kinds = str(message.origin and message.origin.content_item_kinds)
        if not text.startswith("<skill>") and "skills.selected_skill_instructions" not in kinds:
            if text.startswith("# AGENTS.md"):
                self.tracker.context(text, timestamp)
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
            self._prompt(offset, text_of(parse(UserMessage, item).content), timestamp)
        elif kind == "CommandExecution":
            self._command(parse(Command, item), turn, timestamp)
        elif kind == "FileChange":
            change = parse(FileChange, item)
            for file in change.changes:
                self.tracker.edit(self._absolute(file))
            if change.status == "declined":
                self.tracker.trouble("denied")
        elif not kind or "SKILL.md" in str(parse(OtherItem, item).command):
            raise DriftError  # Commands have another name now.

    def _prompt(self, offset: int, text: str, timestamp: str) -> None:
        self.memory.reading.clear()
        self.tracker.prompt(offset, "" if _MENTION.match(text) else text)
        self.tracker.context(text, timestamp, by_hand=True)

    def _command(self, command: Command, turn: str | None, timestamp: str) -> None:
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
        self.tracker.command(effects, timestamp)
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

    def _old_payload(self, offset: int, payload: Payload, timestamp: str) -> None:
        tracker, call, cwd = self.tracker, payload.call_id, self.memory.cwd or "/"
        if payload.type == "user_message":
            self._prompt(offset, payload.message, timestamp)
        elif payload.type == "custom_tool_call":
            tracker.file_tool("apply_patch", payload.input, cwd, timestamp)
            commands = commands_in(payload.input)
            for each in commands:
                effects = self._old_call(call, each["cmd"], each.get("workdir"), timestamp)
                if len(commands) == 1:  # Of several, the output does not say which one failed.
                    tracker.start_command(call, effects)
            is_literal = commands and not any("${" in each["cmd"] for each in commands)
            if "exec_command" in payload.input and not is_literal:
                tracker.command(effects_of_code(payload.input, cwd), timestamp)
        elif payload.type == "function_call":
            arguments = parse_or_none(OldArguments, payload.arguments.encode())
            if arguments and (command := arguments.cmd or arguments.command):
                effects = self._old_call(call, command, arguments.workdir, timestamp)
                tracker.start_command(call, effects)
        elif payload.type.encode() in _OLD_OUTPUTS:
            output = old_output(payload)
            found = _OLD_STATUS.search(output)
            status = int(found[1]) if found else None
            if not found and "rejected by user" in output[:200]:
                tracker.trouble("denied")
            self._read(call, timestamp, self.memory.reading.pop(call, []), status, output)
            tracker.end_command(call, status)

    def _old_call(
        self, call: str, command: str | list[str], workdir: str | None, timestamp: str
    ) -> Effects:
        effects = effects_of(command, self._absolute(workdir or ""))
        if effects.read:
            self.memory.reading.setdefault(call, []).extend(effects.read)
            # The output will tell whether these are loads.
            effects.opened = [f for f in effects.opened if os.path.dirname(f) not in effects.read]
        self.tracker.command(effects, timestamp)
        return effects

    def _absolute(self, path: str) -> str:
        if path.startswith("file://"):
            path = unquote(path.removeprefix("file://"))
        return os.path.normpath(os.path.join(self.memory.cwd or "/", path))
