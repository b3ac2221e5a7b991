"""The command line. A command's module is imported only when it is called."""

import atexit
import gc
import signal
import sys
from pathlib import Path
from typing import Any

import click

from ...handlers.base.errors import RefusalError, WardenError, describe_os_error
from ...handlers.messages import t
from .group import LazyGroup, Resolved
from .output import CANNOT_EVALUATE, FAILED, INTERRUPTED, show_error, warn

# In the order of --help. Each command is the module of that name beside this one.
SECTIONS = {
    "start": ["status", "fix", "undo", "report", "service"],
    "see": ["list", "usage", "check", "history", "diff"],
    "change": ["disable", "enable", "restore", "improve"],
    "verdicts": ["record", "withdraw", "evaluate", "review", "promote", "refine", "mark-refined"],
    "test": ["trigger", "simulate", "draft", "suite"],
    "daemon": ["run", "stop", "snooze", "doctor"],
    "setup": ["integrate", "init", "workspace", "completion", "uninstall"],
}
COMMANDS = [name for names in SECTIONS.values() for name in names]


class _RootGroup(LazyGroup):
    """Turns the errors of every command into a message and an exit code."""

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, COMMANDS))
        for section, names in SECTIONS.items():
            with formatter.section(t(f"cli.section_{section}")):
                formatter.write_dl([(name.ljust(width), self.describe(name)) for name in names])

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Resolved:
        if args[0] == "run":
            # A reload would kill the daemon until it listens for one, and its imports take a while.
            signal.signal(signal.SIGHUP, signal.SIG_IGN)
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (KeyboardInterrupt, click.Abort, EOFError):
            warn()
            raise SystemExit(INTERRUPTED) from None
        except RefusalError as error:
            warn(str(error))
            raise SystemExit(FAILED) from None
        except WardenError as error:
            show_error(error)
        except OSError as error:
            show_error(describe_os_error(error))
        raise SystemExit(CANNOT_EVALUATE)


def _session_start(ctx: click.Context, _: click.Parameter, agent: str | None) -> None:
    if agent is None or ctx.resilient_parsing:
        return
    from .session_start import announce

    ctx.obj = ctx.params.get("config")
    announce(agent)
    ctx.exit()


@click.group(
    cls=_RootGroup,
    package=__name__,
    names=COMMANDS,
    key_prefix="cli.",
    help=t("cli.about"),
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.option(
    "--config", type=click.Path(path_type=Path, dir_okay=False), is_eager=True, help=t("cli.config")
)
@click.option("--session-start", hidden=True, expose_value=False, callback=_session_start)
@click.version_option(package_name="skillwarden", help=t("cli.version"))
@click.pass_context
def skillwarden(ctx: click.Context, config: Path | None) -> None:
    ctx.obj = config
    # The command is imported by now. No collection needs to walk its modules.
    gc.freeze()
    # Only the daemon lives long enough for its garbage to matter.
    gc.set_threshold(20_000 if ctx.invoked_subcommand == "run" else 100_000)
    gc.enable()


def main() -> None:
    # A terminal that cannot show a character should not cost the rest of the output.
    sys.stdout.reconfigure(errors="replace")  # pyright: ignore[reportAttributeAccessIssue]
    # Importing makes many objects and no garbage, so collection waits until the command is loaded.
    gc.disable()
    # Nor is anything collected at the exit, which would walk all that the command has loaded.
    atexit.register(gc.freeze)
    skillwarden(prog_name="skillwarden")
