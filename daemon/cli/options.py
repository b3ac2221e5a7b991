"""The arguments and options that several commands take."""

from collections.abc import Callable
from functools import partial, wraps
from pathlib import Path
from typing import Any

import click

from ...handlers.base.errors import WardenError
from ...handlers.base.text import file_name
from ...handlers.messages import t
from ..config.settings import ConfigSource
from ..services.scope import Scope
from .scope import load_config

ExistingPath = click.Path(path_type=Path, exists=True)
File = click.Path(path_type=Path, dir_okay=False)
Folder = click.Path(path_type=Path, exists=True, file_okay=False, resolve_path=True)


def _is_plain(name: str) -> bool:
    return all(file_name(part) == part for part in name.split(":"))


def complete_skill(context: click.Context, _: click.Parameter, typed: str) -> list[str]:
    try:
        config = ConfigSource.choose(context.find_root().params.get("config")).load()
    except WardenError:
        return []
    skills = Scope(config, Path.cwd()).library.catalog.skills
    # Bash would expand anything else in a name.
    plain = {skill.name for skill in skills if _is_plain(skill.name)}
    return sorted(name for name in plain if name.startswith(typed))


def without_slash(_context: click.Context, _: click.Parameter, name: str | None) -> str | None:
    """Removes the slash that a shell leaves when it completes a folder's name."""
    return name and name.rstrip("/")


skill_argument = click.argument("name", shell_complete=complete_skill, callback=without_slash)
skill_option = partial(
    click.option, "--skill", "name", metavar="NAME", shell_complete=complete_skill
)
yes_option = click.option("--yes", "-y", is_flag=True, help=t("cli.yes"))
dry_run_option = click.option("--dry-run", is_flag=True, help=t("change.dry_run"))
json_option = click.option("--json", "as_json", is_flag=True, help=t("cli.json"))
home_option = click.option("--home", metavar="HOME", help=t("cli.home"))
workspace_option = click.option("--workspace", type=Folder, help=t("cli.workspace_option"))


def optional_skill(help: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Gives the command a `name`, which may be typed bare or after --skill."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @wraps(command)
        def with_name(bare: str | None, name: str | None, **others: Any) -> None:
            if bare and name and bare != name:
                raise click.UsageError(t("cli.two_names"))
            command(name=bare or name, **others)

        argument = click.argument(
            "bare", metavar="[NAME]", required=False, shell_complete=complete_skill
        )
        return argument(skill_option(help=help)(with_name))

    return decorate


def scope_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds --home and --workspace, and passes the chosen scope as the command's first argument."""

    @wraps(command)
    def with_scope(home: str | None, workspace: Path | None, **others: Any) -> None:
        scope = Scope(load_config(), Path.cwd(), home, workspace, others.get("name"))
        if home:
            scope.library.home_called(home)
        command(scope, **others)

    return home_option(workspace_option(with_scope))
