"""A question for a judge, with the prompt, the shape of the answer and a check of the answer."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import msgspec

from ..base.errors import WardenError
from ..base.masking import mask_data
from ..base.text import one_line
from ..messages import Message, message

Answer = TypeVar("Answer")


class UnusableAnswerError(WardenError):
    """The judge replied, but not with an answer to the question."""

    def __init__(self, cause: Message | str) -> None:
        super().__init__(message("judge.unusable", cause=cause))


@dataclass(frozen=True)
class JudgeQuestion(Generic[Answer]):
    prompt: str
    schema: dict[str, Any]
    shape: type[Answer]
    # Raises UnusableAnswerError for an answer that has the right shape and breaks a rule.
    check: Callable[[Answer], None] = lambda _: None
    # Its prompt holds text from a transcript, which the answer may repeat, so that is not kept.
    private: bool = False

    def read(self, value: Any) -> Answer:
        try:
            answer = msgspec.convert(value, self.shape)
        except (msgspec.ValidationError, UnicodeError) as error:
            raise UnusableAnswerError(one_line(str(error), 300)) from error
        self.check(answer)
        return answer


def quoted(data: object) -> str:
    """Returns the data as masked JSON that cannot start a line, close a tag or name a @file."""
    text = json.dumps(mask_data(data), ensure_ascii=False)
    for character in "<>@":
        text = text.replace(character, f"\\u{ord(character):04x}")
    return text.encode(errors="replace").decode()


def object_schema(**properties: Any) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }
