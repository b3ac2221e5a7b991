"""Reads the use of skills from Copilot's events.jsonl."""

import os
import re
from collections.abc import Iterable
from html import unescape
from pathlib import Path
from typing import Any, Literal

from msgspec import Raw, Struct, json

from ..transcripts.lines import (
    LineReader,
    Typed,
    line_start,
    parse,
    parse_known,
    parse_or_none,
    strings_in,
)
from ..transcripts.shell import effects_of
from ..transcripts.touches import may_lead_to_skill
from ..transcripts.tracker import DriftError, Memory, Tracker
from ..transcripts.use import Observed

_TYPE = line_start(r'\{"type":"([\w.]+)"').match
_LISTED = re.compile(r"<skill>\s*<name>([^<]+)</name>")
_INSTRUCTIONS = re.compile(r"(?s)<custom_instruction>(.*?)</custom_instruction>")


class _Event(Typed, rename="camel"):
    data: Raw = Raw(b"null")
    id: str = ""
    timestamp: str = ""
    agent_id: str | None = None


class _Context(Struct):
    cwd: str | None = None


class _Session(Struct, rename="camel"):
    session_id: str | None = None
    selected_model: str | None = None
    context: _Context | None = None


class _Message(Struct):
    content: str
    attachments: Any = None


class _Hook(Struct):
    output: Any = None


class _Reply(Struct):
    model: str | None = None


class _Skill(Struct):
    name: str
    path: str
    trigger: str | None = None


class _Call(Struct, rename="camel"):
    tool_call_id: str
    tool_name: str
    arguments: Any = None


class _Error(Struct):
    code: str | None = None


class _Execution(Struct, rename="camel"):
    exit_code: int | None = None


class _Output(Struct):
    result: _Message


class _Result(Struct, rename="camel"):
    tool_call_id: str
    success: bool
    error: _Error | None = None
    shell_execution: _Execution | None = None


class _Abort(Struct):
    reason: str = "user"


class _Memory(Memory):
    cwd: str | None = None
    # A typed /NAME writes the skill's event first, and the prompt after it.
    prompt_due: bool = False
    # The `skill` tool: its call, and then its success, which the skill's event must follow.
    skill_call: str | None = None
    skill_due: bool = False


_DATA: dict[str, type[Struct]] = {
    "session.start": _Session,
    "session.resume": _Session,
    "user.message": _Message,
    "system.message": _Message,
    "assistant.message": _Reply,
    "skill.invoked": _Skill,
    "skill.invoked_ref": _Skill,
    "tool.execution_start": _Call,
    "tool.execution_complete": _Result,
    "hook.end": _Hook,
    "abort": _Abort,
}
_KNOWN = {kind.encode() for kind in _DATA}


def roots(home: Path) -> list[Path]:
    return [home / "session-state"]


def is_transcript(path: Path) -> bool:
    return path.name == "events.jsonl"


def read(
    file: Path, lines: Iterable[tuple[int, bytes]], memory: bytes | None
) -> tuple[Observed, bytes]:
    return _Reader(file, json.decode(memory or b"{}", type=_Memory)).read(lines)


def prompt_in(line: bytes) -> str | None:
    return _words_in(line, "user.message")


def reply_in(line: bytes) -> str | None:
    return _words_in(line, "assistant.message")


def output_in(line: bytes) -> str | None:
    event = parse_or_none(_Event, line)
    output = parse_or_none(_Output, event.data) if event else None
    return output.result.content if output else None


def _words_in(line: bytes, kind: str) -> str | None:
    event = parse_or_none(_Event, line)
    if not event or event.type != kind or event.agent_id:
        return None
    message = parse_or_none(_Message, event.data)
    return message.content if message else None


class _Reader(LineReader):
    def __init__(self, file: Path, memory: _Memory) -> None:
        self.memory = memory
        self.tracker = Tracker("copilot", file, memory)

    def can_skip(self, line: bytes) -> bool:
        if not (start := _TYPE(line)):
            return False
        kind = start[1]
        if kind not in _KNOWN:
            return True
        turn = self.tracker.turn
        if kind == b"assistant.message":
            return turn.answered and not self.memory.skill_due
        if kind == b"tool.execution_start":
            return not (turn.uses or line.find(b'"skill"', 0, 300) >= 0 or may_lead_to_skill(line))
        if kind == b"tool.execution_complete":
            if turn.running or self.memory.skill_call:
                return False
            return not turn.uses or b'"error"' not in line
        return False

    def parse_line(self, offset: int, line: bytes) -> bool:
        if not (event := parse_known(_Event, line, _DATA)):
            return False
        match data := parse(_DATA[event.type], event.data):
            case _Session():
                self._session(data)
            case _Message() if event.type == "system.message":
                self._listing(data.content, event.timestamp)
                for instructions in _INSTRUCTIONS.findall(data.content):
                    self.tracker.context(instructions, event.timestamp)
            case _Message() if not event.agent_id:
                self._prompt(offset, data.content)
                self.tracker.context(data.content, event.timestamp, by_hand=True)
                for path in filter(os.path.isabs, strings_in(data.attachments)):
                    self.tracker.opened(path, event.timestamp)
            case _Hook() if data.output:
                self.tracker.context("\n".join(strings_in(data.output)), event.timestamp)
            case _Reply():
                self._reply(data)
            case _Skill():
                self._skill(event, data)
            case _Call():
                self._call(data, event.timestamp)
            case _Result():
                self._result(data)
            case _Abort() if data.reason.startswith("user"):
                self.tracker.trouble("interrupted")
        return True

    def _session(self, session: _Session) -> None:
        memory = self.memory
        memory.conversation = memory.conversation or session.session_id
        memory.model = session.selected_model or memory.model
        memory.cwd = (session.context and session.context.cwd) or memory.cwd
        memory.project = memory.project or memory.cwd

    def _listing(self, text: str, timestamp: str) -> None:
        _, found, listing = text.rpartition("<available_skills>")
        if found:
            self.tracker.offer(tuple(map(unescape, _LISTED.findall(listing))), timestamp)

    def _prompt(self, offset: int, text: str) -> None:
        if self.memory.prompt_due:
            self.tracker.late_prompt(offset)
        else:
            self.tracker.prompt(offset, "" if text.startswith("/") else text)
        self.memory.prompt_due = False

    def _reply(self, reply: _Reply) -> None:
        overdue = self.memory.skill_due
        self.memory.prompt_due = self.memory.skill_due = False
        if not self.tracker.turn.answered:
            self.tracker.reply(reply.model)
        if overdue:
            raise DriftError

    def _skill(self, event: _Event, skill: _Skill) -> None:
        memory = self.memory
        memory.skill_call, memory.skill_due = None, False
        by: Literal["model", "user"] = "user" if skill.trigger == "user-invoked" else "model"
        if by == "user" and not event.agent_id and not memory.prompt_due:
            self.tracker.prompt(None)
            memory.prompt_due = True
        if skill.path:  # A skill that is no file has no folder to count for.
            folder = os.path.join(memory.cwd or "", os.path.dirname(skill.path))
            self.tracker.load(event.id, event.timestamp, skill.name, folder, by)

    def _call(self, call: _Call, timestamp: str) -> None:
        cwd = self.memory.cwd or "/"
        if call.tool_name == "skill":
            self.memory.skill_call = call.tool_call_id
        elif call.tool_name == "bash" and isinstance(call.arguments, dict):
            command = call.arguments.get("command")
            if isinstance(command, str):
                effects = effects_of(command, cwd)
                self.tracker.command(effects, timestamp)
                self.tracker.start_command(call.tool_call_id, effects)
        else:
            self.tracker.file_tool(call.tool_name, call.arguments, cwd, timestamp)

    def _result(self, result: _Result) -> None:
        if result.tool_call_id == self.memory.skill_call:
            self.memory.skill_call, self.memory.skill_due = None, result.success
        if result.error and result.error.code in ("rejected", "denied"):
            self.tracker.trouble("denied")
        status = result.shell_execution.exit_code if result.shell_execution else None
        self.tracker.end_command(result.tool_call_id, status)
