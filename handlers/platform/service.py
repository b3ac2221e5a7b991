"""The systemd user service: its unit file, systemctl, and the daemon's reports to systemd."""

import os
import re
import socket
import sys
from contextlib import suppress
from importlib.resources import files
from pathlib import Path

from ..base.errors import WardenError
from ..base.subprocesses import StartError, run_process
from ..base.text import one_line
from ..messages import message
from .folders import USER_FOLDERS, default_config

UNIT = "skillwarden.service"
_SYSTEMCTL_SECONDS = 120


def unit_path() -> Path:
    return USER_FOLDERS.user_config_path / "systemd/user" / UNIT


def login_link() -> Path:
    """Returns the link with which `systemctl enable` has the unit start at login."""
    return unit_path().parent / "default.target.wants" / UNIT


def daemon_command(config: Path) -> list[str]:
    script = Path(sys.argv[0]).absolute()
    is_script = script.name == "skillwarden" and os.access(script, os.X_OK)
    program = [str(script)] if is_script else [sys.executable, "-m", "skillwarden.daemon.cli"]
    return [*program, *(["--config", str(config)] if config.exists() else []), "run"]


def render_unit(config: Path, variables: dict[str, str]) -> str:
    program, *arguments = daemon_command(config)
    words = [program, *(argument.replace("$", "$$") for argument in arguments)]
    lines = [f"ExecStart={' '.join(map(_quoted, words))}"]
    lines += [f"Environment={_quoted(f'{name}={value}')}" for name, value in variables.items()]
    return re.sub(r"(?m)^ExecStart=.*", lambda _: "\n".join(lines), _template())


def is_foreign(path: Path) -> bool:
    """Returns whether the path holds a unit that `service install` did not write."""
    first_line = _template().partition("\n")[0].encode()
    return path.exists() and not path.read_bytes().startswith(first_line)


def runs_config(path: Path, config: Path) -> bool:
    """Returns whether the unit is skillwarden's own and runs this config."""
    if not path.exists() or is_foreign(path):
        return False
    unit = path.read_text(encoding="utf-8")
    if " --config " not in unit:
        return config == default_config()
    return f" --config {_quoted(str(config).replace('$', '$$'))} run\n" in unit


def systemctl(*arguments: str) -> str:
    """Runs `systemctl --user` and returns its output. Raises WardenError if it fails."""
    command = ["systemctl", "--user", *arguments]
    try:
        ended = run_process(command, timeout=_SYSTEMCTL_SECONDS)
    except StartError as error:
        said = error.cause
    else:
        if ended.status == 0:
            return ended.stdout.strip()
        said = one_line(ended.stderr or ended.stdout, 300).rstrip(".")
        if ended.timed_out:
            said = message("service.timed_out", seconds=_SYSTEMCTL_SECONDS)
    raise WardenError(message("service.failed", command=" ".join(command), cause=said))


def is_active() -> bool:
    """Returns whether the service runs. Raises WardenError where there is no systemd."""
    return systemctl("show", "--property=ActiveState", "--value", UNIT) in ("active", "reloading")


def _template() -> str:
    return files("skillwarden.systemd").joinpath(UNIT).read_text(encoding="utf-8")


def _quoted(word: str) -> str:
    if re.fullmatch(r"[\w/.:=+@-]+", word, re.ASCII):
        return word
    escaped = re.sub(r'["\\\x00-\x1f]', lambda found: f"\\x{ord(found[0]):02x}", word)
    return '"' + escaped.replace("%", "%%") + '"'


class Supervisor:
    """Sends Type=notify messages to systemd, if systemd started this process."""

    def __init__(self) -> None:
        # Taken out of the environment, so that no child speaks for the daemon.
        address = os.environ.pop("NOTIFY_SOCKET", "")
        self._address = "\0" + address[1:] if address.startswith("@") else address
        microseconds = os.environ.pop("WATCHDOG_USEC", "")
        self.patience = int(microseconds) / 1e6 if microseconds.isdecimal() else 0

    def say(self, message: str) -> None:
        if self._address:
            with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
                channel.sendto(message.encode(), socket.MSG_DONTWAIT, self._address)
