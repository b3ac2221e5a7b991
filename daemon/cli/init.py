"""Writes a first config file."""

from pathlib import Path

import click

from ...handlers.base.errors import WardenError
from ...handlers.base.files import write_atomically
from ...handlers.base.text import command_line, short_path
from ...handlers.messages import message, t
from ..config.settings import first_settings
from .options import Folder
from .output import say
from .scope import config_source


@click.command("init", help=t("cli.init"))
@click.option("--workspace", "workspaces", type=Folder, multiple=True, help=t("cli.init_workspace"))
def command(workspaces: tuple[Path, ...]) -> None:
    source = config_source()
    if source.path.exists():
        raise WardenError(message("config.exists", path=short_path(source.path)))
    text = f"{t('config.header')}\n\n{first_settings(workspaces)}"
    write_atomically(source.path, text, durable=True)
    say(t("config.written", path=short_path(source.path)))
    say(t("config.start_hint", command=command_line("run")))
