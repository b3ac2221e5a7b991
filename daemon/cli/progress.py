"""Long work on a terminal: a progress bar, and a clean stop."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from ...handlers.agents.process import Cancelled


@contextmanager
def progress_bar(label: str, total: int) -> Iterator[Callable[[], None]]:
    """Yields a function that advances it. It shows only on a terminal."""
    console = Console(stderr=True)
    text = TextColumn("{task.description}", markup=False)
    columns = (text, BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task(label, total=total)
        yield lambda: bar.advance(task)


@contextmanager
def interruptible() -> Iterator[threading.Event]:
    """Yields the event that Ctrl-C sets. Raising there instead could cut a clean-up short."""
    cancel = threading.Event()
    signals = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    earlier = {number: signal.signal(number, lambda *_: cancel.set()) for number in signals}
    try:
        yield cancel
    except Cancelled:
        raise KeyboardInterrupt from None
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
    if cancel.is_set():
        raise KeyboardInterrupt
