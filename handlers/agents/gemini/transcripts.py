"""Reads the use of skills from Gemini CLI's chat files.

A message is appended again whenever it changes. The lines that take messages out of the history
are not applied, since they would take a refusal with them.
"""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec import Struct, field, json

from ...base.errors import WardenError
from ...base.files import MB, read_text
from ..settings_files import dig, setting
from ..transcripts.lines import LineReader, Typed, line_start, parse_known, parse_or_none
from ..transcripts.shell import effects_of
from ..transcripts.tracker import DriftError, Memory, Tracker, checksum
from ..transcripts.use import Observed

_EDIT = line_start(r'\{"\$').match
_FOLDER = re.compile(r"`(/[^`\n]*)`")
_ID_OF_USERS_CALL = re.compile(r"activate_skill-\d+-\w+")
_EXIT_CODE = re.compile(r"^Exit Code: (\d{1,3})$", re.MULTILINE)
_OUTPUT = re.compile(r"^Output: (.*)^Exit Code: ", re.MULTILINE | re.DOTALL)
# Headless, a tool that is not allowed is absent.
_DENIAL = re.compile(
    r'User denied execution|denied by policy|^Tool "(run_shell_command|write_file|replace)" not f'
)
_CUT_SHORT = re.compile(r"^(Signal: |Command was .*cancelled)", re.MULTILINE)
_ENDED = ("success", "error", "cancelled")
_REMEMBERED = 200


class _Header(Struct, rename="camel"):
    session_id: str | None = None
    kind: str = "main"


class _Call(Struct, rename="camel"):
    id: str
    name: str
    status: str
    args: Any = None
    timestamp: str = ""
    result: Any = None
    result_display: Any = None

    def response(self, key: str) -> str:
        parts = self.result if isinstance(self.result, list) else [self.result]
        return "".join(setting(part, str, "functionResponse", "response", key) for part in parts)


class _Message(Typed, rename="camel"):
    id: str
    timestamp: str
    content: str | list[Any] = ""
    display_content: str | list[Any] | None = None
    model: str | None = None
    tool_calls: list[_Call] = field(default_factory=list)

    @property
    def text(self) -> str:
        """What the person typed, or the model said, without what the CLI added."""
        return _text_of(self.display_content or self.content)


class _Memory(Memory):
    # It counts as a conversation only once it has a prompt. `gemini skills list` leaves none.
    session: str | None = None
    # A typed /NAME writes the skill's call first, and the prompt after it.
    prompt_due: bool = False
    # Checksums of the latest prompts and ended calls, and of the skill calls that were scheduled.
    seen: list[int] = field(default_factory=list)


def roots(home: Path) -> list[Path]:
    return [home / "tmp"]


def is_transcript(path: Path) -> bool:
    return path.suffix == ".jsonl" and "chats" in path.parts[-3:-1]


def read(
    file: Path, lines: Iterable[tuple[int, bytes]], memory: bytes | None
) -> tuple[Observed, bytes]:
    return _Reader(file, json.decode(memory or b"{}", type=_Memory)).read(lines)


def prompt_in(line: bytes) -> str | None:
    message = parse_or_none(_Message, line)
    return message.text if message and message.type == "user" else None


def reply_in(line: bytes) -> str | None:
    message = parse_or_none(_Message, line)
    return message.text if message and message.type == "gemini" and message.model else None


def output_in(line: bytes) -> str | None:
    message = parse_or_none(_Message, line)
    calls = reversed(message.tool_calls if message else ())
    return next((found[1] for c in calls if (found := _OUTPUT.search(c.response("output")))), None)


def _text_of(content: str | list[Any]) -> str:
    if isinstance(content, str):
        return content
    spoken = (part for part in content if not dig(part, "thought"))
    return "".join(setting(part, str, "text") for part in spoken)


class _Reader(LineReader):
    def __init__(self, file: Path, memory: _Memory) -> None:
        self.file = file
        self.memory = memory
        self.tracker = Tracker("gemini", file, memory)

    def can_skip(self, line: bytes) -> bool:
        return bool(_EDIT(line))

    def parse_line(self, offset: int, line: bytes) -> bool:
        header = None if self.memory.session else parse_or_none(_Header, line)
        if header and header.session_id:
            self._begin(header)
            return True
        message = parse_known(_Message, line, ("user", "gemini", "info"))
        if not message:
            return False
        if message.type == "user":
            self._prompt(offset, message)
        elif message.type == "gemini":
            self.memory.model = message.model or self.memory.model
            for call in message.tool_calls:
                self._call(call, call.timestamp or message.timestamp)
            # A reply that names no model was written by the CLI itself.
            if message.model and not (self.memory.prompt_due or self.tracker.turn.answered):
                self.tracker.reply(message.model)
        elif message.text == "Request cancelled." and self._is_new(message.id):
            self.tracker.trouble("interrupted")
        return True

    def _begin(self, header: _Header) -> None:
        memory, folder = self.memory, self.file.parent
        memory.session = header.session_id
        if folder.name != "chats" and header.kind != "main":
            memory.session, memory.delegated, memory.prompted = folder.name, True, True
        slug = folder.parent if folder.name == "chats" else folder.parent.parent
        with suppress(WardenError):
            memory.project = read_text(slug / ".project_root", MB).strip() or None

    def _is_new(self, key: str) -> bool:
        if is_new := checksum(key) not in self.memory.seen:
            self.memory.seen = [*self.memory.seen[-_REMEMBERED:], checksum(key)]
        return is_new

    def _prompt(self, offset: int, message: _Message) -> None:
        text, parts = message.text, message.content
        is_result = isinstance(parts, list) and any(dig(p, "functionResponse") for p in parts)
        if not text or is_result or not self._is_new(message.id):
            return
        if text.startswith("<session_context>"):
            self.tracker.context(text, message.timestamp)
            return
        if self.memory.prompt_due:
            self.tracker.late_prompt(offset)
        else:
            self.tracker.prompt(offset, "" if text.startswith("/") else text)
        self.memory.prompt_due, self.memory.conversation = False, self.memory.session
        self.tracker.context(text, message.timestamp, by_hand=True)

    def _call(self, call: _Call, timestamp: str) -> None:
        is_skill = call.name == "activate_skill"
        is_first_sign = is_skill and self._is_new(f"scheduled {call.id}")
        if call.status not in _ENDED or not self._is_new(call.id):
            return
        cwd = self.memory.project or "/"
        if call.status != "success":
            if _DENIAL.search(call.response("error")):
                self.tracker.trouble("denied")
            elif call.status == "cancelled":
                self.tracker.trouble("interrupted")
        elif is_skill:
            is_typed = is_first_sign and _ID_OF_USERS_CALL.fullmatch(call.id)
            self._load(call, timestamp, by_hand=bool(is_typed))
        elif call.name == "run_shell_command":
            folder = os.path.join(cwd, setting(call.args, str, "dir_path"))
            effects = effects_of(setting(call.args, str, "command"), os.path.normpath(folder))
            codes = _EXIT_CODE.findall(output := call.response("output"))
            has_ended = not (dig(call.args, "is_background") or _CUT_SHORT.search(output))
            self.tracker.command(effects, timestamp)
            self.tracker.start_command(call.id, effects)
            self.tracker.end_command(call.id, int(codes[-1]) if codes else 0 if has_ended else None)
        else:
            self.tracker.file_tool(call.name, call.args, cwd, timestamp)

    def _load(self, call: _Call, timestamp: str, *, by_hand: bool) -> None:
        name, folder = setting(call.args, str, "name"), _FOLDER.search(str(call.result_display))
        if not (name and folder):
            raise DriftError
        if by_hand:
            self.tracker.prompt(None)
        self.memory.prompt_due, self.memory.conversation = by_hand, self.memory.session
        self.tracker.load(call.id, timestamp, name, folder[1], "user" if by_hand else "model")
