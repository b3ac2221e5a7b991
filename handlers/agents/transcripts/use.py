"""One use of a skill. It holds no text of a prompt, a reply or a tool."""

from typing import Literal

from msgspec import Struct, structs

Trouble = Literal["denied", "interrupted", "script_failed"]
# A refusal also leaves the marks of an interruption, and an interruption those of a failure.
_WORST_FIRST: tuple[Trouble, ...] = ("denied", "interrupted", "script_failed")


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
    # The worst that happened before the next prompt.
    trouble: Trouble | None = None
    # Whether one of the skill's own scripts ran without failing.
    script_worked: bool = False
    # The model passed the skill over, and the user's next prompt invoked it by hand.
    missed: bool = False
    # The prompt that led to it. For a missed trigger, the one that the model passed over.
    request: LinePlace | None = None


def reconcile(stored: Use, seen: Use) -> Use:
    """One use that was seen twice: further on in its transcript, or in a fork or a moved file."""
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
    )


def worst(*troubles: Trouble | None) -> Trouble | None:
    return next((trouble for trouble in _WORST_FIRST if trouble in troubles), None)
