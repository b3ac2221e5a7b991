"""What an agent did, gathered from its JSON Lines as they arrive."""

import json
import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from ..base.json_values import is_amount, load_json, well_formed
from .task import Activity, FailureCause

T = TypeVar("T")

# The second try covers a token being renewed, or a passing burst of requests.
_TRIES = 2
_EVENT_START = re.compile(r'\s*\{\s*"')


class Failure(NamedTuple):
    cause: FailureCause
    detail: str


@dataclass(kw_only=True)
class Stream(Activity, ABC):
    skills_listed: list[str] | None = None  # None where the CLI does not say
    failure: Failure | None = None
    # The first event that was not as expected. It may have been the one that used the skill.
    unreadable: str | None = None
    completed: bool = False
    out_of_turns: bool = False
    hopeless: bool = False  # the CLI would only go on retrying
    _refusals: Counter[FailureCause] = field(default_factory=Counter)

    def feed(self, line: str) -> None:
        if not _EVENT_START.match(line):
            return  # warnings come between the events
        kind = "?"
        try:
            event = load_json(line)
            kind = expect(str, event["type"])
            self.read(kind, event)
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            self.unreadable = self.unreadable or f"{kind}: {type(error).__name__} {error}"

    @abstractmethod
    def read(self, kind: str, event: dict[str, Any]) -> None:
        """Reads an event. Skips an unknown kind, and raises for a known kind of another shape."""

    def read_exit(self, status: int | None) -> None:
        """Adds what the CLI's exit status says and its stream does not."""

    def read_leftovers(self, home: Path) -> None:
        """Adds what the finished CLI wrote to its home but not to its stream."""

    def structured_answer(self) -> Any:
        return json_in(self.text)

    def note_skill(self, name: str) -> None:
        if expect(str, name) not in self.skills_used:
            self.skills_used.append(name)

    def note_refusal(self, cause: FailureCause, detail: str) -> None:
        """Counts a request that failed and that the CLI means to send again."""
        self._refusals[cause] += 1
        if cause in ("login", "rate_limit") and self._refusals[cause] >= _TRIES:
            self.give_up(cause, detail)

    def note_answer(self) -> None:
        self._refusals.clear()

    def give_up(self, cause: FailureCause, detail: str) -> None:
        self.failure = Failure(cause, detail)
        self.hopeless = True


def expect(kind: type[T], value: object) -> T:
    if not isinstance(value, kind):
        raise TypeError(type(value).__name__)
    return value


def as_amount(value: Any) -> Any:
    if not is_amount(value):
        raise TypeError(type(value).__name__)
    return value


def cause_of_status(status: object) -> FailureCause:
    if status in (401, 403):
        return "login"
    return "rate_limit" if status == 429 else "api"


def describe_call(tool: str, arguments: Any) -> str:
    """Returns a tool call as plain words, since JSON's escapes would hide a path from a search."""
    return " ".join([tool, *_leaves(arguments)])


def describe_denial(tool: str, arguments: Any) -> str:
    """Describes a refused tool call, without the content of a whole file."""
    if isinstance(arguments, dict):
        keys = ("file_path", "filePath", "path", "command")
        subjects = [arguments[key] for key in keys if key in arguments]
        arguments = subjects or arguments
    return describe_call(tool, arguments)


def json_in(text: str) -> Any:
    """Returns the largest JSON object or list in a reply, even amid other text, or None."""
    decoder = json.JSONDecoder()
    found, end = [], 0
    for start, character in enumerate(text):
        if start >= end and character in "{[":
            try:
                value, end = decoder.raw_decode(text, start)
                value = well_formed(value)
            except json.JSONDecodeError as error:
                end = error.pos  # a piece of a broken answer is not the answer
            except (ValueError, RecursionError):
                return None
            else:
                found.append((end - start, value))
    return max(found, key=lambda each: each[0])[1] if found else None


def _leaves(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _leaves(each)
    elif value is not None:
        yield str(value)
