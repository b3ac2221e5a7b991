"""The uses of skills that a transcript shows. They hold no text of a prompt, reply or tool."""

from bisect import bisect_right
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal, Protocol, runtime_checkable

from msgspec import Struct, field, structs

Trouble = Literal["denied", "interrupted", "script_failed", "corrected"]
# A refusal also leaves the marks of an interruption, and an interruption those of a failure.
_WORST_FIRST: tuple[Trouble, ...] = ("denied", "interrupted", "script_failed", "corrected")
# A skill's folder or else its name, and the time of a sign of use that is not counted as a load.
Touch = tuple[str, float]


class LinePlace(Struct, frozen=True):
    """Where a line of a transcript lies, so that it can be read again when a person asks."""

    file: str
    offset: int


class Use(Struct, frozen=True, kw_only=True):
    agent: str
    # The agent's own id for the event. A fork's copy of it has the same one.
    key: str
    time: float
    # The skill as the agent named it, and the folder that it loaded, with links resolved.
    name: str
    folder: str
    started_by: Literal["model", "user"]
    conversation: str
    model: str | None = None
    project: str | None = None
    # The worst that happened up to the next prompt.
    trouble: Trouble | None = None
    # Whether one of the skill's own scripts ran without failing.
    script_worked: bool = False
    # The model passed the skill over, and the user's next prompt invoked it by hand.
    missed: bool = False
    # The prompt that led to it. For a missed trigger, the one that the model passed over.
    request: LinePlace | None = None
    # The output of the last run of the skill's scripts, if that run failed.
    failure: LinePlace | None = None
    # Whether the next prompt seems to say that the job was done wrongly, and that prompt.
    corrected: bool = False
    correction: LinePlace | None = None

    @property
    def ends_in_failure(self) -> bool:
        """Whether the last run of the skill's scripts failed."""
        return bool(self.failure) or (self.trouble == "script_failed" and not self.script_worked)


def reconcile(stored: Use, seen: Use) -> Use:
    """Merges two records of one use, as from a later read, a fork or a moved file."""
    # A fork's copy may have a later time, and may end before the trouble came.
    is_original = (seen.time, seen.conversation != stored.conversation) <= (stored.time, False)
    original, other = (seen, stored) if is_original else (stored, seen)
    return structs.replace(
        original,
        # Its link may lead elsewhere by now.
        folder=stored.folder,
        model=original.model or other.model,
        trouble=worst(stored.trouble, seen.trouble),
        script_worked=stored.script_worked or seen.script_worked,
        request=original.request or other.request,
        corrected=stored.corrected or seen.corrected,
        correction=original.correction or other.correction,
    )


def worst(*troubles: Trouble | None) -> Trouble | None:
    return next((trouble for trouble in _WORST_FIRST if trouble in troubles), None)


class ScriptRun(Struct, frozen=True):
    """A subagent's run of a script of a skill that the subagent did not load itself."""

    folder: str
    conversation: str
    time: float
    failure: LinePlace | None


def after_run(use: Use, failure: LinePlace | None) -> Use:
    """Returns the use after a run of one of its scripts, which worked unless there is a failure."""
    if failure:
        return structs.replace(use, trouble=worst(use.trouble, "script_failed"), failure=failure)
    return structs.replace(use, script_worked=True, failure=None)


def with_runs(uses: list[Use], runs: Iterable[ScriptRun]) -> list[Use]:
    """Gives each run to the latest use before it in its conversation. Both come oldest first."""
    for run in runs:
        for index in reversed(range(bisect_right(uses, run.time, key=lambda use: use.time))):
            if uses[index].conversation == run.conversation:
                uses[index] = after_run(uses[index], run.failure)
                break
    return uses


class Observed(Struct):
    """What one chunk of a transcript showed."""

    # By key. A use comes again when more is known of it, and the later one replaces the earlier.
    uses: dict[str, Use] = field(default_factory=dict)
    # The keys of what had looked like a use, and turned out to be an edit.
    withdrawn: set[str] = field(default_factory=set)
    # True for a touch, and False for one that turned out to be part of an edit.
    touches: dict[Touch, bool] = field(default_factory=dict)
    runs: list[ScriptRun] = field(default_factory=list)
    # For each skill that the model was offered, by the agent's name for it: when, first and last.
    offered: dict[str, tuple[float, float]] = field(default_factory=dict)
    # The folder in which the conversation ran, and its id.
    project: str | None = None
    conversation: str | None = None
    # How many lines were recognised, and how many of a known type no longer had the known shape.
    understood: int = 0
    drifted: int = 0


class TranscriptFormat(Protocol):
    def roots(self, home: Path) -> list[Path]:
        """Returns the folders that hold the agent's transcripts, or else its database files."""
        ...

    def is_transcript(self, path: Path) -> bool: ...

    def read(
        self, file: Path, lines: Iterable[tuple[int, bytes]], memory: bytes | None
    ) -> tuple[Observed, bytes]:
        """Reads on through whole lines, each given with its offset.

        `memory` is what the last call for this file returned: ids and positions, and no text.
        """
        ...

    def prompt_in(self, line: bytes) -> str | None:
        """Returns the user's words in the line that a use's `request` points to."""
        ...

    def reply_in(self, line: bytes) -> str | None:
        """Returns the model's words to the user, if the line holds some."""
        ...

    def output_in(self, line: bytes) -> str | None:
        """Returns the command's output in the line that a use's `failure` points to."""
        ...


class TranscriptDatabase(Protocol):
    """The `DATABASE` in the transcripts.py of an agent that keeps its conversations in one file.

    Each conversation is then a transcript called FILE/ID. A failure raises OSError.
    """

    def stamps(self, file: Path, conversation: str | None = None) -> dict[str, tuple[int, ...]]:
        """Returns a stamp for every conversation, or for one. Its third number is a time in ns."""
        ...

    def settled_until(self, file: Path, conversation: str) -> int:
        """Returns the offset before which no line will change any more."""
        ...

    def lines(
        self, file: Path, conversation: str, start: int, stop: int = ...
    ) -> Iterable[tuple[int, bytes]]: ...

    def written_since(self, file: Path, mark: Any) -> tuple[list[str] | None, Any]:
        """Returns the conversations that may have changed, or None if any may, and a new mark."""
        ...


@runtime_checkable
class UseCounter(Protocol):
    """What the transcripts.py of an agent that counts uses by itself also provides."""

    def last_uses(self, home: Path) -> dict[str, float]:
        """Returns when each skill was last used, by the agent's name for the skill."""
        ...
