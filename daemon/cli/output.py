"""What commands print and ask, and the codes that they exit with."""

import json
import sys

import click
import msgspec

from ...handlers.base.errors import RefusalError, WardenError
from ...handlers.base.masking import mask_data
from ...handlers.base.text import printable
from ...handlers.messages import message, t

FAILED = 1
CANNOT_EVALUATE = 2
INTERRUPTED = 130
EXIT_CODE_OF_RESULT = {"PASS": 0, "FAIL": FAILED, "ERROR": CANNOT_EVALUATE}


def confirm(question: str, yes: bool) -> None:
    """Asks the question unless --yes was given, and raises on any answer but yes."""
    try:
        if not (yes or click.confirm(printable(question), err=True)):
            raise RefusalError(message("cli.declined"))
    except click.Abort:
        if sys.stdin.isatty():
            raise
        warn()
        raise WardenError(message("cli.no_answer")) from None


def agrees(question: str) -> bool:
    """Asks a question that --yes does not answer, and after which the command goes on."""
    try:
        confirm(question, yes=False)
    except RefusalError:
        return False
    return True


def agrees_to_run(question: str, yes: bool) -> bool:
    """Asks before a run that spends quota or has no sandbox. Without a terminal, nobody agrees."""
    return yes or (sys.stdin.isatty() and click.confirm(printable(question), err=True))


def confirm_at_terminal(question: str, yes: bool) -> None:
    """Asks as `confirm` does, but takes no answer from a pipe."""
    if not (yes or sys.stdin.isatty()):
        raise WardenError(message("cli.no_answer"))
    confirm(question, yes)


def say(text: str = "") -> None:
    click.echo(printable(text))


def warn(text: str = "") -> None:
    click.echo(printable(text), err=True)


def show_error(cause: object) -> None:
    warn(t("cli.error", message=cause))


def print_json(value: object, indent: int | None = 2) -> None:
    # In ASCII, so that no character in it can act on a terminal.
    click.echo(json.dumps(mask_data(msgspec.to_builtins(value, enc_hook=str)), indent=indent))
