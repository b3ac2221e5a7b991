"""Shows a change, asks about it and applies it, in the same way for every command."""

from collections.abc import Sequence

from ...handlers.base.errors import WardenError, describe_os_error
from ...handlers.base.text import command_line, one_line
from ...handlers.catalog.catalog import Skill
from ...handlers.changes.change import Change
from ...handlers.changes.journal import Journal
from ...handlers.changes.writer import refuse_read_only
from ...handlers.messages import t
from ...handlers.reports.change_text import render_change
from ...handlers.versions.timeline import Cause
from ..config.settings import Config
from ..services.changes import apply_change
from .output import confirm, say, warn


def confirm_and_apply(
    config: Config,
    change: Change,
    question: str | None = None,
    *,
    yes: bool,
    from_pipe: bool = False,
    dry_run: bool = False,
    as_json: bool = False,
    skills: Sequence[Skill] = (),
    cause: Cause = "edit",
) -> str | None:
    """Returns the change's id, or None after a dry run or if there is nothing to write."""
    if not change:
        return None
    # Whoever is asked must see the change, also when stdout is kept for JSON.
    show = warn if as_json else say
    if not (as_json and (yes or dry_run)):
        show(render_change(change, whole=dry_run))
    for note in change.notes:
        warn(note)
    if dry_run:
        return None
    # Refuse first, so as not to ask a question whose answer cannot matter.
    refuse_read_only(change.edits)
    Journal(config.journal_dir).require_writable()
    confirm(question or t("change.ask"), yes, from_pipe=from_pipe)
    return apply_change(config, change, skills, cause)


def undo_hint(change_id: str) -> str:
    return t("change.undo_hint", command=command_line("undo", change_id))


def roll_back_interrupted(config: Config) -> None:
    """Rolls back a killed change. A failure only warns, so that commands that read still run."""
    try:
        if receipt := Journal(config.journal_dir).recover():
            command = "undo" if receipt.undone else receipt.command
            warn(t("change.rolled_back", command=one_line(command)))
    except (WardenError, OSError) as error:
        cause = describe_os_error(error) if isinstance(error, OSError) else error
        warn(t("change.not_rolled_back", cause=cause))
