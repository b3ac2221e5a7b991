"""Writes a first config file."""

from pathlib import Path

import click
import tomli_w

from ...handlers.base.errors import WardenError
from ...handlers.base.files import write_atomically
from ...handlers.base.text import command_line, short_path
from ...handlers.messages import message, t
from ..config.settings import Settings
from .options import Folder
from .output import say
from .scope import config_source


@click.command("init", help=t("cli.init"))
@click.option("--workspace", "workspaces", type=Folder, multiple=True, help=t("cli.init_workspace"))
def command(workspaces: tuple[Path, ...]) -> None:
    source, defaults = config_source(), Settings()
    if source.path.exists():
        raise WardenError(message("config.exists", path=short_path(source.path)))
    settings = {
        "watch": {
            "workspaces": [short_path(path) for path in workspaces],
            "feedback_files": [],
        },
        "notify": {"desktop": defaults.notify.desktop, "command": defaults.notify.command},
    }
    text = f"{t('config.header')}\n\n{tomli_w.dumps(settings)}"
    write_atomically(source.path, text, durable=True)
    say(t("config.written", path=short_path(source.path)))
    say(t("config.start_hint", command=command_line("run")))
