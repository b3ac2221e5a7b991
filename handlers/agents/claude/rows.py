"""The shapes of the rows in Claude Code's transcripts, and the words that a row holds."""

import re
from typing import Any

from msgspec import Raw, Struct, field

from ..transcripts.lines import Typed, line_start, parse, parse_or_none

# Without a group, it matches a line that never matters.
line_kind = line_start(
    r'\{(?:"type":"(?!user"|assistant"|attachment")'
    r'|"parentUuid":[^,]++,"isSidechain":\w++(?:,"(?:promptId|agentId)":"[^"]*+")*+,"(?:'
    r'attachment":\{"type":"(?!(?:skill_listing|hook_\w+|instructions|nested_memory|file)")'
    r'|type":"(?:system|progress)"'
    r'|(?P<reply>message":\{"(?:id|model)")'
    r'|(?P<result>type":"user","message":\{"role":"user","content":\[\{'
    r'"(?:tool_use_id"|type":"tool_result"))))'
).match
TAGGED_COMMAND = re.compile(r"(?s)\s*(?=<command-).{0,400}?<command-name>/?([^<\s]+)<")


class Block(Typed):
    text: str = ""
    id: str = ""
    name: str = ""
    input: Raw = Raw(b"{}")
    tool_use_id: str = ""
    is_error: bool | None = None
    content: Raw = Raw(b'""')


class RowMessage(Struct):
    content: str | list[Block]
    model: str | None = None

    def blocks(self) -> list[Block]:
        return [Block("text", self.content)] if isinstance(self.content, str) else self.content

    def text(self) -> str:
        return "\n".join(block.text for block in self.blocks() if block.text)


class _Decision(Struct):
    decision: str | None = None


class Row(Typed, rename="camel"):
    message: RowMessage | None = None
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


class SkillListing(Typed):
    names: list[str] | None = None
    content: str | None = None


class Context(Typed):
    content: Any = None
    # The files that were put into the conversation, under the key that each type has for them.
    files: list[dict[str, Any]] = field(default_factory=list)
    path: str | None = None
    filename: str | None = None


class Input(Struct):
    skill: str | None = None
    command: str | None = None
    run_in_background: Any = None


class SkillResult(Struct):
    status: str | None = None


class Subagent(Struct, rename="camel"):
    is_whole_turn: bool = False


def prompt_in(line: bytes) -> str | None:
    row = parse_or_none(Row, line)
    if not row or row.type != "user" or row.is_meta or not row.message:
        return None
    text = row.message.text()
    if command := TAGGED_COMMAND.match(text):
        arguments = text.partition("<command-args>")[2].partition("</command-args>")[0]
        return f"/{command[1]} {arguments}".strip()
    return text or None


def reply_in(line: bytes) -> str | None:
    row = parse_or_none(Row, line)
    return row.message.text() if row and row.type == "assistant" and row.message else None


def output_in(line: bytes) -> str | None:
    row = parse_or_none(Row, line)
    for block in row.message.blocks() if row and row.message else ():
        if block.is_error:
            return parse(RowMessage, b'{"content":%b}' % bytes(block.content)).text()
    return None
