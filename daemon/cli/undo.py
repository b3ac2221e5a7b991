"""Takes back a change that a command or a button made to the person's files."""

from itertools import takewhile

import click

from ...handlers.base.errors import RefusalError
from ...handlers.base.text import command_line, one_line, short_path
from ...handlers.base.times import format_time, local_time
from ...handlers.changes.change import Change
from ...handlers.changes.journal import Journal
from ...handlers.changes.receipt import Receipt
from ...handlers.messages import joined, message, t
from ...handlers.reports.change_text import describe_choices, render_change
from ..services.changes import undo_change
from .options import json_option, yes_option
from .output import confirm, print_json, say, warn
from .scope import load_config

_FILES_SHOWN = 3


@click.command("undo", help=t("cli.undo"))
@click.argument("change", required=False)
@click.option("--list", "listing", is_flag=True, help=t("change.list"))
@yes_option
@json_option
def command(change: str | None, listing: bool, yes: bool, as_json: bool) -> None:
    config = load_config()
    journal = Journal(config.journal_dir)
    if listing and change:
        raise click.UsageError(t("change.list_takes_none"))
    if listing and as_json:
        print_json([_as_json(each) for each in journal.receipts()])
    elif listing:
        say("\n".join(map(_describe, journal.receipts())) or t("change.none"))
    else:
        receipt = journal.find(change)
        reversal = _reversal(journal, receipt)
        journal.require_writable()
        if not (as_json and yes):
            (warn if as_json else say)(f"{_heading(receipt)}\n{render_change(reversal)}")
        confirm(t("change.ask_undo"), yes, from_pipe=False)
        undone = undo_change(config, receipt, reversal)
        if as_json:
            print_json(_as_json(undone))
        else:
            say(t("change.undid", change=receipt.id))


def _reversal(journal: Journal, receipt: Receipt) -> Change:
    """Plans the way back. If later changes stand in it, the refusal says how to undo them."""
    try:
        return receipt.reversal()
    except RefusalError as error:
        files, commands = set(receipt.files), []
        later = list(takewhile(lambda each: each.id != receipt.id, journal.receipts()))
        for each in reversed(later):
            if not each.undone and files.intersection(each.files):
                files.update(each.files)
                commands.insert(0, f"  {command_line('undo', each.id)}")
        advice = [message("change.undo_later"), *commands] if commands else []
        raise RefusalError(joined([error.message, *advice])) from error


def _as_json(receipt: Receipt) -> dict[str, object]:
    return {
        "change": receipt.id,
        "time": format_time(receipt.time),
        "command": receipt.command,
        "files": receipt.files,
        "undone": receipt.undone,
    }


def _heading(receipt: Receipt) -> str:
    heading = f"{receipt.id}  {local_time(receipt.time)}  {one_line(receipt.command)}"
    return f"{heading}  ({t('change.undone')})" if receipt.undone else heading


def _describe(receipt: Receipt) -> str:
    files = receipt.files
    lines = [_heading(receipt), *(f"  {one_line(short_path(f))}" for f in files[:_FILES_SHOWN])]
    if len(files) > _FILES_SHOWN:
        lines.append(t("change.more_files", count=len(files) - _FILES_SHOWN))
    return "\n".join([*lines, *describe_choices(receipt.choices)])
