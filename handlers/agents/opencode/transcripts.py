"""Reads the use of skills from OpenCode's sessions, which database.py gives as lines."""

import os
import re
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from msgspec import Struct, field, json

from ..settings_files import setting
from ..transcripts.lines import LineReader, parse, parse_or_none
from ..transcripts.shell import effects_of
from ..transcripts.tracker import DriftError, Memory, Tracker, checksum
from ..transcripts.use import Observed
from . import DENIAL_STARTS, data_folder, database

DATABASE = database

# What follows a skill's body in the prompt that /NAME turns into, and then the user's own words.
_TYPED_SKILL = re.compile(
    r"^Base directory for this skill: (/.*)\n(?:Relative paths in this skill.*\n*)?", re.MULTILINE
)


class _Session(Struct):
    id: str
    directory: str
    parent: str | None


class _Time(Struct):
    created: float = 0
    start: float = 0


class _Message(Struct):
    role: str
    time: _Time
    model_id: str | None = field(default=None, name="modelID")
    error: Any = None


class _State(Struct):
    status: str
    input: Any = None
    output: Any = None
    error: str = ""
    metadata: dict[str, Any] = {}
    time: _Time = field(default_factory=_Time)


class _Part(Struct):
    type: str
    text: str = ""
    synthetic: bool = False
    url: str = ""
    tool: str = ""
    call_id: str = field(default="", name="callID")
    state: _State | None = None


class _Line(Struct):
    session: _Session
    id: str
    message: _Message
    part: _Part | None


class _Memory(Memory):
    prompt_id: str | None = None


def roots(home: Path) -> list[Path]:
    """Returns the database files. A preview build has one of its own."""
    named = os.environ.get("OPENCODE_DB", "").replace(":memory:", "")
    folder = data_folder()
    return [folder / (named or "opencode.db"), *sorted(folder.glob("opencode*.db"))]


def is_transcript(path: Path) -> bool:
    """Returns False, since every transcript is in the database."""
    return False


def read(
    file: Path, lines: Iterable[tuple[int, bytes]], memory: bytes | None
) -> tuple[Observed, bytes]:
    return _Reader(file, json.decode(memory or b"{}", type=_Memory)).read(lines)


def prompt_in(line: bytes) -> str | None:
    text = _text_in(line, "user")
    if text and (typed := _TYPED_SKILL.search(text)):
        return f"/{os.path.basename(typed[1])} {text[typed.end() :]}".strip()
    return text


def reply_in(line: bytes) -> str | None:
    return _text_in(line, "assistant")


def output_in(line: bytes) -> str | None:
    parsed = parse_or_none(_Line, line)
    state = parsed and parsed.part and parsed.part.state
    return setting(state.output, str) if state else None


def _text_in(line: bytes, role: str) -> str | None:
    parsed = parse_or_none(_Line, line)
    if not (parsed and parsed.message.role == role and parsed.part and parsed.part.type == "text"):
        return None
    # `opencode run` puts quotation marks around an argument that has spaces.
    return re.sub(r'\A"([^"]* [^"]*)"\Z', r"\1", parsed.part.text)


def _timestamp(milliseconds: float) -> str:
    if not 0 < milliseconds < 1e14:
        raise DriftError
    return datetime.fromtimestamp(milliseconds / 1000, UTC).isoformat()


class _Reader(LineReader):
    def __init__(self, file: Path, memory: _Memory) -> None:
        self.memory = memory
        self.tracker = Tracker("opencode", file, memory)

    def can_skip(self, line: bytes) -> bool:
        return False

    def parse_line(self, offset: int, line: bytes) -> bool:
        parsed, memory = parse(_Line, line), self.memory
        session, message, part = parsed.session, parsed.message, parsed.part
        memory.conversation, memory.project = session.parent or session.id, session.directory
        memory.delegated = bool(session.parent)
        if message.role == "user":
            memory.prompted = True
            if part:
                self._users_part(offset, parsed, part)
        elif message.role == "assistant":
            if part and not self.tracker.turn.answered:
                self.tracker.reply(message.model_id)
            if part and part.type == "tool":
                self._call(part)
            if setting(message.error, str, "name") == "MessageAbortedError":
                self.tracker.trouble("interrupted")
        return message.role in ("user", "assistant")

    def _users_part(self, offset: int, line: _Line, part: _Part) -> None:
        created = line.message.time.created
        timestamp = _timestamp(created)
        if part.url.startswith("file:"):
            self.tracker.opened(unquote(urlsplit(part.url).path), timestamp)
        if part.type != "text" or part.synthetic:
            return
        typed = _TYPED_SKILL.search(part.text)
        if self.memory.prompt_id != line.id:
            self.memory.prompt_id = line.id
            self.tracker.prompt(offset, "" if typed else part.text)
        if typed:
            # A fork's copy has another id, but the same time.
            key, name = f"{created:.0f} {checksum(typed[1])}", os.path.basename(typed[1])
            self.tracker.load(key, timestamp, name, typed[1], "user")
        else:
            self.tracker.context(part.text, timestamp, by_hand=True)

    def _call(self, part: _Part) -> None:
        if not (state := part.state):
            raise DriftError
        if state.status == "error" and state.error.startswith(DENIAL_STARTS):
            self.tracker.trouble("denied")
        if state.status != "completed":
            return
        timestamp, cwd = _timestamp(state.time.start), self.memory.project or "/"
        # A fork's copy keeps the call's id and its start. Some providers repeat an id.
        key = f"{part.call_id} {state.time.start:.0f}"
        if part.tool == "skill":
            name, folder = (setting(state.metadata, str, each) for each in ("name", "dir"))
            # A bundled skill has no folder to count for.
            if os.path.isabs(folder) or not (name and folder):
                self.tracker.load(key, timestamp, name, folder, "model")
        elif part.tool == "bash":
            folder = os.path.normpath(os.path.join(cwd, setting(state.input, str, "workdir")))
            effects = effects_of(setting(state.input, str, "command"), folder)
            status = state.metadata.get("exit")
            self.tracker.command(effects, timestamp)
            self.tracker.start_command(key, effects)
            self.tracker.end_command(key, status if isinstance(status, int) else None)
        else:
            self.tracker.file_tool(part.tool, state.input, cwd, timestamp)
