"""Writes the daemon's log to stderr, as text on a terminal and as JSON lines elsewhere."""

import logging
import sys

import structlog
from structlog.typing import EventDict, FilteringBoundLogger, Processor

from ...handlers.base.masking import mask_data
from ...handlers.base.text import printable

log: FilteringBoundLogger = structlog.get_logger()


def configure_logging(level: int = logging.INFO) -> None:
    renderers: list[Processor] = [structlog.processors.JSONRenderer()]
    stamp = structlog.processors.TimeStamper(fmt="iso")
    if sys.stderr.isatty():
        console = structlog.dev.ConsoleRenderer(pad_event_to=12)
        renderers = [_without_routine, _without_control_characters, console]
        stamp = structlog.processors.TimeStamper(fmt="%H:%M:%S", utc=False)
    structlog.configure(
        processors=[structlog.processors.add_log_level, stamp, _masked, *renderers],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=structlog.WriteLoggerFactory(sys.stderr),
        cache_logger_on_first_use=True,
    )


def _masked(_logger: object, _method: str, event: EventDict) -> EventDict:
    return mask_data(event)


def _without_routine(_logger: object, _method: str, event: EventDict) -> EventDict:
    """Drops routine events, which would scroll the important lines off the screen."""
    if event.pop("routine", False):
        raise structlog.DropEvent
    return event


def _without_control_characters(_logger: object, _method: str, event: EventDict) -> EventDict:
    return {key: printable(v) if isinstance(v, str) else v for key, v in event.items()}
