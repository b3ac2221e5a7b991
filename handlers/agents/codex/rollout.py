"""The shapes of the lines in Codex's rollout files, and the words that a line holds."""

import re
from typing import Any

from msgspec import Raw, Struct, field

from ..transcripts.lines import Typed, parse_or_none, strings_in, type_of

# In code mode the model calls the shell from JavaScript.
_JS_ARGUMENT = re.compile(
    r"""\b(cmd|workdir)["']?\s*:\s*(["'`])((?:(?!\2)[^\\]|\\.)*+)\2|exec_command""", re.DOTALL
)


class Line(Typed):
    payload: Raw = Raw(b"null")
    timestamp: str = ""


class Session(Struct):
    id: str
    cwd: str
    parent_thread_id: str | None = None
    forked_from_id: str | None = None
    history_mode: str | None = None


class TurnContext(Struct):
    cwd: str | None = None
    model: str | None = None


class _Listing(Struct):
    body: str | None = None


class _State(Struct):
    host_skills: _Listing | None = None


class World(Struct):
    state: _State


class _Block(Struct):
    text: str = ""


class _Origin(Struct):
    content_item_kinds: Any = None


class Payload(Typed):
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


class UserMessage(Struct):
    content: list[_Block]


class Command(Struct):
    id: str
    command: list[str] | str
    status: str
    cwd: str | None = None
    exit_code: int | None = None
    aggregated_output: str | None = None


class FileChange(Struct):
    changes: dict[str, Raw]
    status: str = "completed"


class OtherItem(Struct):
    command: Any = None


class OldArguments(Struct):
    cmd: str | None = None
    command: list[str] | str | None = None
    workdir: str | None = None


class _CodeOutput(Struct):
    exit_code: int
    output: str = ""


def prompt_in(line: bytes) -> str | None:
    payload = _payload_of(line)
    if payload and payload.type == "user_message":
        return payload.message
    if payload and type_of(payload.item) == "UserMessage":
        message = parse_or_none(UserMessage, payload.item)
        return text_of(message.content) if message else None
    return None


def reply_in(line: bytes) -> str | None:
    payload = _payload_of(line)
    return text_of(payload.content or []) if payload and payload.role == "assistant" else None


def output_in(line: bytes) -> str | None:
    if not (payload := _payload_of(line)):
        return None
    command = parse_or_none(Command, payload.item)
    return command.aggregated_output if command else old_output(payload).partition("Output:\n")[2]


def _payload_of(line: bytes) -> Payload | None:
    parsed = parse_or_none(Line, line)
    return parse_or_none(Payload, parsed.payload) if parsed else None


def old_output(payload: Payload) -> str:
    """Returns a call's output, in code mode too, in the form that a plain call's has."""
    if isinstance(payload.output, str):
        return payload.output
    texts = [each for each in strings_in(payload.output) if each != "input_text"]
    ended = list(filter(None, (parse_or_none(_CodeOutput, each.encode()) for each in texts)))
    if not ended:
        return "\n".join(texts)
    output = "\n".join(each.output for each in ended)
    return f"Exit code: {ended[-1].exit_code}\nOutput:\n{output}"


def commands_in(code: str) -> list[dict[str, str]]:
    """Returns the literal arguments of each call of the shell in a piece of JavaScript."""
    calls: list[dict[str, str]] = [{}]
    for key, _, literal in _JS_ARGUMENT.findall(code):
        if not key or key in calls[-1]:
            calls.append({})
        if key:
            calls[-1][key] = re.sub(r"\\(.)", lambda m: "\n" if m[1] == "n" else m[1], literal)
    return [call for call in calls if "cmd" in call]


def text_of(blocks: list[_Block]) -> str:
    return "\n".join(block.text for block in blocks if block.text)
