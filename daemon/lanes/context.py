"""Holds the objects that all the daemon's lanes share."""

from dataclasses import dataclass

from ...handlers.catalog.library import Library
from ..attention.concerns import Attention
from ..config.settings import Config
from ..loop.scheduler import Scheduler
from ..loop.watcher import Watcher
from ..services.evidence import StoredEvidence
from ..services.publisher import Publisher
from ..store.database import Database


@dataclass
class Context:
    """A reload replaces `config` and `library`, so lanes read them from here each time."""

    # Whether the daemon ends once it has caught up, as with `run --once`.
    single_pass: bool
    config: Config
    library: Library
    database: Database
    watcher: Watcher
    attention: Attention
    scheduler: Scheduler

    def evidence(self) -> StoredEvidence:
        return StoredEvidence(self.config, self.library, self.database)

    def publisher(self) -> Publisher:
        return Publisher(self.evidence(), self.attention)
