"""Under systemd, waits until the daemon can start, and tells the person why it cannot.

Exiting would only start it again every few seconds, and at login there is no desktop to tell yet.
"""

import asyncio
import signal
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from ...handlers.base.errors import WardenError, describe_os_error
from ...handlers.base.files import make_private_folder
from ...handlers.base.text import one_line
from ...handlers.messages import Message, message
from ...handlers.notify.file import append_notices
from ...handlers.notify.notice import Notice, announce, trouble
from ...handlers.platform.desktop import Desktop
from ...handlers.platform.service import Supervisor
from ..config.settings import Config, ConfigSource
from ..loop.logs import log
from ..store.instance import InstanceLock
from ..store.state import explain, is_damage, open_database

_RETRY_SECONDS = 2


def wait_until_startable(source: ConfigSource, supervisor: Supervisor) -> bool:
    """Returns True once the daemon can start, or False if a signal asks it to stop first."""
    return not _obstacle(source) or asyncio.run(_wait(source, supervisor))


def _obstacle(source: ConfigSource) -> Message | None:
    try:
        config = source.load()
        with closing(InstanceLock(config.state_dir, source.path)):
            open_database(config.state_dir).close()
    except WardenError as error:
        return error.message
    except OSError as error:
        return describe_os_error(error)
    except sqlite3.Error as error:
        # The daemon rebuilds a damaged database.
        return None if is_damage(error) else explain(error, source.load().state_dir).message
    return None


async def _wait(source: ConfigSource, supervisor: Supervisor) -> bool:
    stopped, loop = asyncio.Event(), asyncio.get_running_loop()
    loop.add_signal_handler(signal.SIGTERM, stopped.set)
    loop.add_signal_handler(signal.SIGINT, stopped.set)
    loop.add_signal_handler(signal.SIGHUP, lambda: None)
    desktop = Desktop(lambda *_: None, lambda _: None)
    listening = asyncio.create_task(desktop.run())
    told, unshown = None, None
    supervisor.say("READY=1")
    while not stopped.is_set() and (obstacle := _obstacle(source)):
        if obstacle != told:
            told, unshown = obstacle, _report(obstacle, source.path, supervisor)
        if unshown and await desktop.show(unshown, {}):
            unshown = None
        supervisor.say("WATCHDOG=1")
        with suppress(TimeoutError):
            await asyncio.wait_for(stopped.wait(), _RETRY_SECONDS)
    supervisor.say("STATUS=")
    await desktop.withdraw_all()
    listening.cancel()
    return not stopped.is_set()


def _report(obstacle: Message, config_path: Path, supervisor: Supervisor) -> Notice:
    title = message("daemon.cannot_start")
    log.error("cannot_start", cause=str(obstacle))
    supervisor.say(f"STATUS={title}: {one_line(obstacle, 300)}")
    notice = announce(trouble(title, message("daemon.cannot_start_reason", cause=obstacle)))
    # The config that would name another state folder may be what cannot be read.
    usual = Config(path=config_path)
    with suppress(OSError):
        make_private_folder(usual.state_dir)
        append_notices(usual.notifications_file, [notice])
    return notice
