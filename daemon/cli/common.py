"""The options and the output that commands share."""

import json
from pathlib import Path

import click
import msgspec

from ...handlers.library.folders import enclosing_project
from ...handlers.library.skills import Library
from ...handlers.messages import set_language, t
from ...handlers.text import printable
from ..config import Config, ConfigSource

FAILED = 1

Folder = click.Path(path_type=Path, exists=True, file_okay=False, resolve_path=True)

json_option = click.option("--json", "as_json", is_flag=True, help=t("cli.json"))
home_option = click.option("--home", metavar="HOME", help=t("cli.home"))
workspace_option = click.option("--workspace", type=Folder, help=t("cli.workspace"))


def config_source() -> ConfigSource:
    return ConfigSource.choose(click.get_current_context().obj)


def load_config() -> Config:
    config = config_source().load()
    set_language(config.language)
    return config


def library_here(config: Config, home: str | None, workspace: Path | None) -> Library:
    """The configured library and the project that the command runs in, as far as chosen."""
    return config.library().with_workspace(enclosing_project(Path.cwd())).narrowed(home, workspace)


def say(text: str = "") -> None:
    click.echo(printable(text))


def warn(text: str) -> None:
    click.echo(printable(text), err=True)


def print_json(value: object) -> None:
    # In ASCII, so that no character in it can act on a terminal.
    click.echo(json.dumps(msgspec.to_builtins(value, enc_hook=str), indent=2))
