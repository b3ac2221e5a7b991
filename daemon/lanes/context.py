"""What the daemon's lanes share."""

from dataclasses import dataclass
from enum import Enum, auto

from ...handlers.catalog.skills import Library
from ..attention.concerns import Attention
from ..config.settings import Config
from ..loop.scheduler import Scheduler
from ..loop.watcher import Watcher
from ..store.database import Database


class Mode(Enum):
    FOR_GOOD = auto()
    ONCE = auto()
    REPORT = auto()  # once, and it runs no suite and no agent


@dataclass
class Context:
    """A reload replaces `config` and `library`, so lanes read them from here each time."""

    mode: Mode
    config: Config
    library: Library
    database: Database
    watcher: Watcher
    attention: Attention
    scheduler: Scheduler

    @property
    def single_pass(self) -> bool:
        return self.mode is not Mode.FOR_GOOD
