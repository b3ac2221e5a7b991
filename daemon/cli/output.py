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


def has_terminal() -> bool:
    return sys.stdin.isatty()


def agrees(question: str) -> bool:
    """Asks the question, and raises if the input ends without an answer."""
    try:
        return click.confirm(printable(question), err=True)
    except click.Abort:
        if has_terminal():
            raise
        warn()
        raise WardenError(message("cli.no_answer")) from None


def confirm(question: str, yes: bool, *, from_pipe: bool = True) -> None:
    """Asks the question unless --yes was given, and raises on any answer but yes."""
    if yes:
        return
    if not (from_pipe or has_terminal()):
        raise WardenError(message("cli.no_answer"))
    if not agrees(question):
        raise RefusalError(message("cli.declined"))


def say(text: str = "") -> None:
    click.echo(printable(text))


def warn(text: str = "") -> None:
    click.echo(printable(text), err=True)


def show_error(cause: object) -> None:
    warn(t("cli.error", message=cause))


def print_json(value: object, indent: int | None = 2) -> None:
    # In ASCII, so that no character in it can act on a terminal.
    click.echo(json.dumps(mask_data(msgspec.to_builtins(value, enc_hook=str)), indent=indent))
