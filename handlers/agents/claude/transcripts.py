"""Reads the use of skills from the transcripts of Claude Code and its subagents."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from msgspec import Raw, Struct, field, json

from ...base.errors import WardenError
from ...base.files import open_regular, read_bytes
from ..transcripts.lines import LineReader, Typed, line_start, parse, parse_known, parse_or_none
from ..transcripts.shell import effects_of
from ..transcripts.tracker import DriftError, Memory, Tracker
from ..transcripts.use import Observed, Use

# Without a group, it matches a line that never matters.
_KIND = line_start(
    r'\{(?:"type":"(?!user"|assistant"|attachment")'
    r'|"parentUuid":[^,]++,"isSidechain":\w++(?:,"(?:promptId|agentId)":"[^"]*+")*+,"(?:'
    r'attachment":\{"type":"(?!skill_listing")'
    r'|type":"(?:system|progress)"'
    r'|(?P<reply>message":\{"(?:id|model)")'
    r'|(?P<result>type":"user","message":\{"role":"user","content":\[\{'
    r'"(?:tool_use_id"|type":"tool_result"))))'
).match
_LOADED = re.compile(r"Base directory for this skill: ([^\r\n]+)")
_REPEATED = re.compile(r"Skill /(\S+) is already loaded above")
_TAGGED_COMMAND = re.compile(r"(?s)\s*(?=<command-).{0,400}?<command-name>/?([^<\s]+)<")
_PLAIN_COMMAND = re.compile(r"/([\w:.-]+)(?:\s|$)")
_EXIT_CODE = re.compile(rb'(?:\[[^\]]{0,40}?"text": ?)?"Exit code (\d{1,4})')
_ROWS = {"user", "assistant", "attachment"}
_PARENT_LINE_LIMIT = 1 << 20


class _Block(Typed):
    text: str = ""
    id: str = ""
    name: str = ""
    input: Raw = Raw(b"{}")
    tool_use_id: str = ""
    is_error: bool | None = None
    content: Raw = Raw(b'""')


class _Message(Struct):
    content: str | list[_Block]
    model: str | None = None

    def blocks(self) -> list[_Block]:
        return [_Block("text", self.content)] if isinstance(self.content, str) else self.content

    def text(self) -> str:
        return "\n".join(block.text for block in self.blocks() if block.text)


class _Decision(Struct):
    decision: str | None = None


class _Row(Typed, rename="camel"):
    message: _Message | None = None
    attachment: Raw = Raw(b"null")
    uuid: str = ""
    timestamp: str = ""
    session_id: str | None = None
    cwd: str | None = None
    is_meta: bool | None = None
    is_sidechain: bool | None = None
    is_compact_summary: bool | None = None
    turn_origin: str | None = None
    source_call: str | None = field(default=None, name="sourceToolUseID")
    tool_use_result: Raw = Raw(b"null")
    tool_denial_kind: str | None = None
    tool_denial_by_person: bool | None = None
    permission_decision: _Decision | None = None


class _Listing(Typed):
    names: list[str] | None = None
    content: str | None = None


class _Input(Struct):
    skill: str | None = None
    command: str | None = None
    run_in_background: Any = None


class _SkillResult(Struct):
    status: str | None = None


class _Subagent(Struct, rename="camel"):
    is_whole_turn: bool = False


class _Memory(Memory):
    command: str | None = None  # the /NAME that began the turn, until the model answers
    # Names, by the id of a call whose load has not come.
    skill_calls: dict[str, str] = field(default_factory=dict)
    # The names whose load must come before the model's next reply.
    due: list[str] = field(default_factory=list)


def roots(home: Path) -> list[Path]:
    return [home / "projects"]


def is_transcript(path: Path) -> bool:
    # Beside a session's subagents lie other files, such as a tool's long output.
    return path.suffix == ".jsonl" and (
        path.parent.parent.name == "projects" or _parent_of(path) is not None
    )


def read(
    file: Path, lines: Iterable[tuple[int, bytes]], memory: bytes | None
) -> tuple[Observed, bytes]:
    return _Reader(file, json.decode(memory or b"{}", type=_Memory)).read(lines)


def prompt_in(line: bytes) -> str | None:
    row = parse_or_none(_Row, line)
    if not row or row.type != "user" or row.is_meta or not row.message:
        return None
    text = row.message.text()
    if command := _TAGGED_COMMAND.match(text):
        arguments = text.partition("<command-args>")[2].partition("</command-args>")[0]
        return f"/{command[1]} {arguments}".strip()
    return text or None


def _parent_of(file: Path) -> Path | None:
    """Returns the transcript of the session that started a subagent, or None for other files."""
    if not file.name.startswith("agent-"):
        return None
    sessions = [folder.parent for folder in file.parents if folder.name == "subagents"]
    return Path(f"{sessions[0]}.jsonl") if sessions else None


class _Reader(LineReader):
    def __init__(self, file: Path, memory: _Memory) -> None:
        self.file = file
        self.parent = _parent_of(file)
        self.memory = memory
        self.tracker = Tracker("claude", file, memory)

    def can_skip(self, line: bytes) -> bool:
        if not (start := _KIND(line)):
            return False
        if not (kind := start.lastgroup):
            return True
        memory = self.memory
        turn = memory.turn
        if kind == "reply":
            if memory.due or not turn.answered or b'"Skill"' in line:
                return False
            return not turn.uses or b'"Bash"' not in line
        if memory.skill_calls or turn.running:
            return False
        return not turn.uses or b'"is_error"' not in line

    def parse_line(self, offset: int, line: bytes) -> bool:
        if not (row := parse_known(_Row, line, _ROWS)):
            return False
        if row.type == "attachment":
            return self._attachment(row)
        if not row.message:
            raise DriftError
        self.memory.conversation = self.memory.conversation or row.session_id
        self.memory.project = self.memory.project or row.cwd
        blocks = row.message.blocks()
        if row.type == "assistant":
            self._reply(row, row.message)
        elif results := [block for block in blocks if block.type == "tool_result"]:
            for result in results:
                self._result(row, result)
        elif row.is_meta or row.source_call:
            self._injected(row, blocks)
        else:
            self._prompt(offset, row, row.message.text())
        return True

    def _attachment(self, row: _Row) -> bool:
        if not (listing := parse_known(_Listing, row.attachment, {"skill_listing"})):
            return False
        names = listing.names or re.findall(r"(?m)^- (\S+?)(?:: |$)", listing.content or "")
        if listing.names is None and not names:
            raise DriftError
        self.tracker.offer(tuple(names), row.timestamp)
        return True

    def _prompt(self, offset: int, row: _Row, text: str) -> None:
        memory = self.memory
        if text.startswith("[Request interrupted by user"):
            self.tracker.trouble("interrupted")
            return
        tagged = _TAGGED_COMMAND.match(text)
        command = tagged or _PLAIN_COMMAND.match(text)
        if row.turn_origin is None:
            # Older versions mark no prompt. What the CLI itself writes begins with a tag.
            is_prompt = command or not (row.is_compact_summary or text.startswith("<"))
        else:
            is_prompt = row.turn_origin in ("human", "sdk")
        if self.parent or row.is_sidechain or not is_prompt:
            memory.prompted = True
            return
        self.tracker.prompt(offset, "" if command else text)
        memory.command = command[1] if command else None
        memory.skill_calls, memory.due = {}, [tagged[1]] if tagged else []

    def _reply(self, row: _Row, message: _Message) -> None:
        if message.model == "<synthetic>":
            return  # The CLI's own report of an error.
        memory = self.memory
        overdue, memory.due, memory.command = memory.due, [], None
        for block in message.blocks():
            if block.type == "tool_use" and block.name == "Skill":
                if not (name := parse(_Input, block.input).skill):
                    raise DriftError
                memory.skill_calls[block.id] = name.strip().removeprefix("/")[:200]
            elif block.type == "tool_use" and block.name == "Bash" and memory.turn.uses:
                call = parse_or_none(_Input, block.input)
                if call and call.command and not call.run_in_background:
                    self.tracker.start_command(block.id, effects_of(call.command, row.cwd or "/"))
        if not memory.turn.answered:
            self.tracker.reply(message.model)
        if any(map(self._has_folder, overdue)):
            raise DriftError

    def _has_folder(self, name: str) -> bool:
        """Returns whether the name is a skill on disk, unlike a built-in skill or a command."""
        home = (self.parent or self.file).parent.parent.parent
        homes = (str(home), f"{self.memory.project}/.claude")
        return any(os.path.isfile(f"{each}/skills/{name}/SKILL.md") for each in homes)

    def _result(self, row: _Row, result: _Block) -> None:
        memory, call, status = self.memory, result.tool_use_id, None
        decision = row.permission_decision and row.permission_decision.decision
        if not result.is_error:
            status = 0
        elif row.tool_denial_by_person or decision == "reject":
            self.tracker.trouble("denied")
        elif row.tool_denial_kind == "user-rejected":
            self.tracker.trouble("interrupted")
        elif exited := _EXIT_CODE.match(memoryview(result.content)):
            status = int(exited[1])
        self.tracker.end_command(call, status)
        if call in memory.skill_calls:
            outcome = parse_or_none(_SkillResult, row.tool_use_result)
            if result.is_error:
                del memory.skill_calls[call]
            elif outcome and outcome.status == "forked":
                # The use is counted from the subagent's transcript, which names the folder.
                del memory.skill_calls[call]
                memory.turn.is_request = False
            else:
                memory.due.append(memory.skill_calls[call])

    def _injected(self, row: _Row, blocks: list[_Block]) -> None:
        memory = self.memory
        is_first, memory.prompted = not memory.prompted, True
        texts = [block.text for block in blocks[:2]]
        if loaded := next(filter(None, map(_LOADED.match, texts)), None):
            folder = loaded[1].rstrip()
        elif repeated := next(filter(None, map(_REPEATED.match, texts)), None):
            folder = memory.loaded.get(repeated[1], "")
        else:
            return
        by = "model"
        if row.source_call:
            name = memory.skill_calls.pop(row.source_call, None)
        elif preloaded := _TAGGED_COMMAND.match(texts[0]):
            name = preloaded[1]
        elif self.parent and is_first:
            self.tracker.add(self._forked_use(row, folder, self.parent))
            return
        else:
            name, by = memory.command, "model" if self.parent else "user"
        memory.due = [due for due in memory.due if due != name]
        if folder:
            self.tracker.load(row.uuid, row.timestamp, name or os.path.basename(folder), folder, by)

    def _forked_use(self, row: _Row, folder: str, parent: Path) -> Use:
        """Returns the use of a `context: fork` skill. The parent's transcript says who began it."""
        reader = _ParentReader(parent, until=row.timestamp)
        with suppress(OSError, WardenError):
            reader.read(reader.lines())
        state, name = reader.memory, os.path.basename(folder)
        called = [each for each in state.skill_calls.values() if each.split(":")[-1] == name]
        by = "model"
        if state.command and not called:
            name, by = state.command, "user"
        elif called:
            name = called[0]
        elif self._is_whole_turn():
            # The user's line is written only when the subagent ends.
            by = "user"
            reader.tracker.prompt(None)
        state.conversation, state.project = self.memory.conversation, self.memory.project
        return reader.tracker.load(row.uuid, row.timestamp, name, folder, by)

    def _is_whole_turn(self) -> bool:
        try:
            content = read_bytes(self.file.with_suffix(".meta.json"), _PARENT_LINE_LIMIT)
        except (OSError, WardenError):
            return False
        subagent = parse_or_none(_Subagent, content)
        return bool(subagent and subagent.is_whole_turn)


class _ParentReader(_Reader):
    """Reads a session's transcript as far as the moment at which it started a subagent."""

    def __init__(self, file: Path, until: str) -> None:
        super().__init__(file, _Memory())
        self.until = until
        self.is_done = False

    def lines(self) -> Iterator[tuple[int, bytes]]:
        # The pieces of a longer line are not JSON, and so are skipped.
        with open_regular(self.file) as stream:
            for line in iter(partial(stream.readline, _PARENT_LINE_LIMIT), b""):
                if self.is_done:
                    return
                yield stream.tell() - len(line), line

    def parse_line(self, offset: int, line: bytes) -> bool:
        row = parse_known(_Row, line, _ROWS)
        self.is_done = bool(row and not row.is_meta and row.timestamp > self.until)
        return not self.is_done and super().parse_line(offset, line)
