"""Reads the use of skills from the transcripts of Claude Code and its subagents."""

import os
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import BinaryIO, NamedTuple

from msgspec import field, json

from ...base.errors import WardenError
from ...base.files import open_regular, read_bytes
from ..transcripts.lines import (
    LineReader,
    parse,
    parse_known,
    parse_or_none,
    strings_in,
)
from ..transcripts.shell import effects_of
from ..transcripts.touches import may_lead_to_skill
from ..transcripts.tracker import DriftError, Memory, Tracker
from ..transcripts.use import Observed, Use
from .counter import last_uses
from .rows import (
    TAGGED_COMMAND,
    Block,
    Context,
    Input,
    Row,
    RowMessage,
    SkillListing,
    SkillResult,
    Subagent,
    line_kind,
    output_in,
    prompt_in,
    reply_in,
)

__all__ = ["is_transcript", "last_uses", "output_in", "prompt_in", "read", "reply_in", "roots"]

_LOADED = re.compile(r"Base directory for this skill: ([^\r\n]+)")
_REPEATED = re.compile(r"Skill /(\S+) is already loaded above")
_PLAIN_COMMAND = re.compile(r"/([\w:.-]+)(?:\s|$)")
_EXIT_CODE = re.compile(rb'(?:\[[^\]]{0,40}?"text": ?)?"Exit code (\d{1,4})')
_ROWS = {"user", "assistant", "attachment"}
_PARENT_LINE_LIMIT = 1 << 20
_CHECKPOINT_BYTES = 16 << 10
_ATTACHMENTS = {
    *("skill_listing", "hook_success", "hook_additional_context"),
    *("instructions", "nested_memory", "file"),
}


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


def _parent_of(file: Path) -> Path | None:
    """Returns the transcript of the session that started a subagent, or None for other files."""
    if not file.name.startswith("agent-"):
        return None
    sessions = [folder.parent for folder in file.parents if folder.name == "subagents"]
    return Path(f"{sessions[0]}.jsonl") if sessions else None


class _Reader(LineReader):
    # An untagged "/word" may be the user's own text, which a stored memory must not hold.
    keeps_plain_commands = False

    def __init__(self, file: Path, memory: _Memory) -> None:
        self.file = file
        self.parent = _parent_of(file)
        self.memory = memory
        memory.delegated = self.parent is not None
        self.tracker = Tracker("claude", file, memory)

    def can_skip(self, line: bytes) -> bool:
        if not (start := line_kind(line)):
            return False
        if not (kind := start.lastgroup):
            return True
        memory = self.memory
        turn = memory.turn
        if kind == "reply":
            if memory.due or not turn.answered or b'"Skill"' in line:
                return False
            if b'"tool_use"' not in line:
                return True
            return not (may_lead_to_skill(line) or (turn.uses and b'"Bash"' in line))
        if memory.skill_calls or turn.running:
            return False
        return not turn.uses or b'"is_error"' not in line

    def parse_line(self, offset: int, line: bytes) -> bool:
        if not (row := parse_known(Row, line, _ROWS)):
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

    def _attachment(self, row: Row) -> bool:
        if not (found := parse_known(Context, row.attachment, _ATTACHMENTS)):
            return False
        if found.type != "skill_listing":
            self.memory.project = self.memory.project or row.cwd
            self._context(found, row.timestamp)
            return True
        listing = parse(SkillListing, row.attachment)
        names = listing.names or re.findall(r"(?m)^- (\S+?)(?:: |$)", listing.content or "")
        if listing.names is None and not names:
            raise DriftError
        self.tracker.offer(tuple(names), row.timestamp)
        return True

    def _context(self, context: Context, timestamp: str) -> None:
        if context.filename:
            self.tracker.opened(context.filename, timestamp)
            return
        paths = filter(None, [context.path, *(file.get("path") for file in context.files)])
        parts = [*(f'@"{path}"' for path in paths), *strings_in([context.content, context.files])]
        if parts := list(filter(None, parts)):
            self.tracker.context("\n".join(parts), timestamp)

    def _prompt(self, offset: int, row: Row, text: str) -> None:
        memory = self.memory
        if text.startswith("[Request interrupted by user"):
            self.tracker.trouble("interrupted")
            return
        tagged = TAGGED_COMMAND.match(text)
        command = tagged or _PLAIN_COMMAND.match(text)
        if row.turn_origin is None:
            # Older versions mark no prompt. What the CLI itself writes begins with a tag.
            is_prompt = command or not (row.is_compact_summary or text.startswith("<"))
        else:
            is_prompt = row.turn_origin in ("human", "sdk")
        if self.parent or row.is_sidechain or not is_prompt:
            memory.prompted = True
        else:
            self.tracker.prompt(offset, "" if command else text)
            name = command if self.keeps_plain_commands else tagged
            memory.command = name[1] if name else None
            memory.skill_calls, memory.due = {}, [tagged[1]] if tagged else []
        if text.startswith("<bash-input>"):
            typed = text.removeprefix("<bash-input>").partition("</bash-input>")[0]
            self.tracker.command(effects_of(typed, row.cwd or "/"), row.timestamp)
        elif is_prompt:
            self.tracker.context(text, row.timestamp, by_hand=True)

    def _reply(self, row: Row, message: RowMessage) -> None:
        if message.model == "<synthetic>":
            return  # The CLI's own report of an error.
        memory = self.memory
        overdue, memory.due, memory.command = memory.due, [], None
        for block in message.blocks():
            if block.type == "tool_use" and block.name == "Skill":
                if not (name := parse(Input, block.input).skill):
                    raise DriftError
                memory.skill_calls[block.id] = name.strip().removeprefix("/")[:200]
            elif block.type == "tool_use":
                self._call(block, row.cwd or "/", row.timestamp)
        if not memory.turn.answered:
            self.tracker.reply(message.model)
        if any(map(self._has_folder, overdue)):
            raise DriftError

    def _call(self, block: Block, cwd: str, timestamp: str) -> None:
        if block.name != "Bash":
            self.tracker.file_tool(block.name, parse_or_none(dict, block.input), cwd, timestamp)
        elif (call := parse_or_none(Input, block.input)) and call.command:
            effects = effects_of(call.command, cwd)
            self.tracker.command(effects, timestamp)
            if not call.run_in_background:
                self.tracker.start_command(block.id, effects)

    def _has_folder(self, name: str) -> bool:
        """Returns whether the name is a skill on disk, unlike a built-in skill or a command."""
        home = (self.parent or self.file).parent.parent.parent
        homes = (str(home), f"{self.memory.project}/.claude")
        return any(os.path.isfile(f"{each}/skills/{name}/SKILL.md") for each in homes)

    def _result(self, row: Row, result: Block) -> None:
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
            outcome = parse_or_none(SkillResult, row.tool_use_result)
            if result.is_error:
                del memory.skill_calls[call]
            elif outcome and outcome.status == "forked":
                # The use is counted from the subagent's transcript, which names the folder.
                del memory.skill_calls[call]
                memory.turn.is_request = False
            else:
                memory.due.append(memory.skill_calls[call])

    def _injected(self, row: Row, blocks: list[Block]) -> None:
        memory = self.memory
        is_first, memory.prompted = not memory.prompted, True
        texts = [block.text for block in blocks[:2]]
        if loaded := next(filter(None, map(_LOADED.match, texts)), None):
            folder = loaded[1].rstrip()
        elif repeated := next(filter(None, map(_REPEATED.match, texts)), None):
            folder = memory.loaded.get(repeated[1], "")
        else:
            # A command of the user's own may bring a skill's text with it.
            self.tracker.context("\n".join(texts), row.timestamp)
            return
        by = "model"
        if row.source_call:
            name = memory.skill_calls.pop(row.source_call, None)
        elif preloaded := TAGGED_COMMAND.match(texts[0]):
            name = preloaded[1]
        elif self.parent and is_first:
            self.tracker.add(self._forked_use(row, folder, self.parent))
            return
        else:
            name, by = memory.command, "model" if self.parent else "user"
        memory.due = [due for due in memory.due if due != name]
        if folder:
            self.tracker.load(row.uuid, row.timestamp, name or os.path.basename(folder), folder, by)

    def _forked_use(self, row: Row, folder: str, parent: Path) -> Use:
        """Returns the use of a `context: fork` skill. The parent's transcript says who began it."""
        reader = _ParentReader(parent, until=row.timestamp)
        with suppress(OSError, WardenError):
            reader.catch_up()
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
        subagent = parse_or_none(Subagent, content)
        return bool(subagent and subagent.is_whole_turn)


class _Checkpoint(NamedTuple):
    latest: str  # the greatest timestamp before the offset
    offset: int
    memory: bytes


@lru_cache(maxsize=16)
def _checkpoints(file: Path, inode: int, start: bytes) -> list[_Checkpoint]:
    """Returns the list that a session's readers share, so that not each of them reads it all."""
    return [_Checkpoint("", 0, b"{}")]


class _ParentReader(_Reader):
    """Reads a session's transcript as far as the moment at which it started a subagent."""

    keeps_plain_commands = True

    def __init__(self, file: Path, until: str) -> None:
        super().__init__(file, _Memory())
        self.until = until
        self.latest = ""

    def catch_up(self) -> None:
        with open_regular(self.file) as stream:
            known = _checkpoints(self.file, os.fstat(stream.fileno()).st_ino, stream.read(512))
            start = known[bisect_right(known, self.until, key=lambda each: each.latest) - 1]
            super().__init__(self.file, json.decode(start.memory, type=_Memory))
            self.latest = start.latest
            stream.seek(start.offset)
            self.read(self._lines(stream, known))

    def _lines(self, stream: BinaryIO, known: list[_Checkpoint]) -> Iterator[tuple[int, bytes]]:
        offset = stream.tell()
        # The pieces of a longer line are not JSON, and so are skipped.
        for line in iter(partial(stream.readline, _PARENT_LINE_LIMIT), b""):
            if offset >= known[-1].offset + _CHECKPOINT_BYTES:
                known.append(_Checkpoint(self.latest, offset, json.encode(self.memory)))
            yield offset, line
            if self.latest > self.until:
                return
            offset += len(line)

    def parse_line(self, offset: int, line: bytes) -> bool:
        if (row := parse_known(Row, line, _ROWS)) and not row.is_meta:
            self.latest = max(self.latest, row.timestamp)
        return self.latest <= self.until and super().parse_line(offset, line)
