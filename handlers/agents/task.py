"""What is asked of an agent, and what came of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from ..messages import Message

Purpose = Literal["work", "trigger", "judge"]
FailureCause = Literal[
    "missing", "login", "rate_limit", "timeout", "limit", "api", "crash", "no_answer"
]


@dataclass(frozen=True, kw_only=True)
class Task:
    purpose: Purpose
    prompt: str
    timeout: float
    skill: str | None = None  # its folder's name
    invoke: bool = True  # false leaves it to the agent whether to load the skill for its work
    model: str | None = None
    allow: Sequence[str] = ()  # extra permissions for work, in the CLI's own syntax
    extra_args: Sequence[str] = ()
    max_cost_usd: float | None = None
    schema: dict[str, Any] | None = None


@dataclass(kw_only=True)
class Activity:
    """What an agent said, did and spent."""

    text: str = ""
    skills_used: list[str] = field(default_factory=list)  # in order of first use
    denials: list[str] = field(default_factory=list)
    actions: list[str] = field(default_factory=list)  # the input of every tool call
    cost_usd: float | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None


@dataclass(kw_only=True)
class AgentRun(Activity):
    error: Message | None = None  # with the cause and the remedy
    cause: FailureCause | None = None
    structured: Any = None
    transcript: str = ""
    seconds: float = 0.0
