"""What is stored of the transcripts. None of it is their text."""

from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from ...handlers.agents.registry import AGENTS
from ...handlers.agents.transcripts.use import ScriptRun, Use, with_runs
from ...handlers.catalog.catalog import SkillId
from ...handlers.usage.coverage import Coverage, CoverageState, find_fault
from ...handlers.usage.cursor import TranscriptCursor
from ...handlers.usage.sources import TranscriptSource, has_format, sources_in
from ...handlers.usage.tail import TranscriptChunk
from ..config.settings import Config
from .collection import Collection, Records, SkillCollection, decoder
from .database import Database

# By agent and its name for a skill: when its model was first and last offered that.
Offers = dict[tuple[str, str], tuple[float, float]]

decode_use = decoder(Use)
_decode_cursor = decoder(TranscriptCursor)


class Progress(Struct, frozen=True):
    # The roots whose backfill is over.
    backfilled: list[str] = []
    summary_due: bool = False
    # Nothing from before this time is stored again.
    forgotten_at: float = 0
    # By agent: a folder of transcripts that cannot be listed.
    unlistable: dict[str, str] = {}
    # Whether some transcripts lie behind a link, where the daemon's watch does not reach.
    has_links: bool = False
    # An upgrade has dropped the cursors, and not every transcript has been read again.
    rereading: bool = False


class Shown(Struct, frozen=True):
    """The coverage that the reports were last written from."""

    coverage: dict[str, Coverage]
    forgotten_at: float = 0


class Backlog(Struct):
    """How the transcripts on disk differ from their cursors."""

    sources: list[TranscriptSource]
    # The agent and path of each that is left to read. The newest is last, and is read first.
    files: list[tuple[str, str]] = []
    gone: list[str] = []
    unlistable: dict[str, str] = {}
    has_links: bool = False
    # The roots that have too many folders to watch, and their latest transcripts.
    wide: dict[Path, list[str]] = {}
    # Those in which conversations ran.
    folders: set[str] = set()


class Batch(Struct):
    """What was read in one go, and what is left."""

    backlog: Backlog
    chunks: list[TranscriptChunk] = []
    # Taken out of the chunks and merged, as each conversation repeats them all.
    offers: Offers = {}
    # Those that hold skills, once nothing is left.
    projects: list[Path] = []
    # The agent, name and time of each last use by an agent's own count.
    counted: list[tuple[str, str, float]] = []


class UsageRecords(Records):
    def __init__(self, database: Database) -> None:
        super().__init__(database)
        self._execute = database.execute
        self.stored_progress = Collection(database, "usage_progress", Progress)
        self.stored_shown = Collection(database, "usage_shown", Shown)
        # Oldest first. They are kept apart, since a subagent may be read before its parent.
        self.runs = SkillCollection(database, "subagent_runs", list[ScriptRun])

    def uses(self, skill: SkillId, *, since: float = 0, live_only: bool = False) -> list[Use]:
        """Returns the uses, oldest first. `live_only` leaves out those from the first reading."""
        query = "SELECT body FROM uses WHERE skill = ? AND time >= ? AND live >= ?"
        rows = self._execute(f"{query} ORDER BY time, rowid", (skill, since, live_only))
        uses = [decode_use(body) for (body,) in rows]
        return uses and with_runs(uses, self.runs.get(skill) or ())

    def times(self, skill: SkillId) -> list[float]:
        query = "SELECT time FROM uses WHERE skill = ? ORDER BY time"
        return [time for (time,) in self._execute(query, (skill,))]

    def counts(self, since: float = 0) -> list[tuple[SkillId, int]]:
        """Returns each skill that was used, with its number of uses."""
        query = "SELECT skill, count(*) FROM uses WHERE time >= ? GROUP BY skill"
        return self._execute(query, (since,)).fetchall()

    def conversations_between(self, agent: str, first: float, last: float) -> set[str]:
        query = "SELECT id FROM conversations WHERE agent = ? AND last >= ? AND first <= ?"
        return {each for (each,) in self._execute(query, (agent, first, last))}

    def shown(self) -> Shown:
        return self.stored_shown.get() or Shown(dict.fromkeys(AGENTS, Coverage("reading")))

    def offers(self) -> Offers:
        rows = self._execute("SELECT agent, name, first, last FROM offers")
        return {(agent, name): (first, last) for agent, name, first, last in rows}

    def last_active(self, agent: str, conversation: str) -> float | None:
        query = "SELECT max(last) FROM conversations WHERE agent = ? AND id = ?"
        return self._execute(query, (agent, conversation)).fetchone()[0]

    def coverage(self, config: Config) -> dict[str, Coverage]:
        """Tells for every agent whether its usage is known, and from how much history."""
        sources = sources_in(config.library().homes)
        query = "SELECT min(first), max(last), count(*) FROM conversations WHERE agent = ?"
        found = {}
        for agent in AGENTS:
            first, last, count = self._execute(query, (agent,)).fetchone()
            state, example = self._obstacle(agent, config, sources)
            state = state or ("known" if count else "no_history")
            found[agent] = Coverage(state, first, last, count, example)
        return found

    def progress(self) -> Progress:
        return self.stored_progress.get() or Progress()

    def cursor(self, file: str) -> TranscriptCursor | None:
        row = self._execute("SELECT body FROM transcripts WHERE path = ?", (file,)).fetchone()
        return _decode_cursor(row[0]) if row else None

    def cursors(self, agent: str) -> Iterator[tuple[str, TranscriptCursor]]:
        """Yields each transcript's path and cursor, the most recently written first."""
        query = "SELECT path, body FROM transcripts WHERE agent = ? ORDER BY modified DESC"
        return ((path, _decode_cursor(body)) for path, body in self._execute(query, (agent,)))

    def verify(self) -> None:
        super().verify()
        for (body,) in self._execute("SELECT body FROM uses"):
            decode_use(body)
        for (body,) in self._execute("SELECT body FROM transcripts"):
            _decode_cursor(body)

    def _obstacle(
        self, agent: str, config: Config, sources: list[TranscriptSource]
    ) -> tuple[CoverageState | None, str | None]:
        progress = self.progress()
        if not has_format(agent):
            return "unsupported", None
        if not config.usage.enabled:
            return "off", None
        roots = {str(each.root) for each in sources if each.agent == agent and each.exists()}
        if all(source.agent != agent for source in sources):
            return "no_history", None
        if not roots.issubset(progress.backfilled) or (roots and progress.rereading):
            return "reading", None
        if agent in progress.unlistable:
            return "unreadable", progress.unlistable[agent]
        # However old it is, it may hold a skill's only use.
        query = "SELECT path FROM transcripts WHERE agent = ? AND instr(body, ?)"
        if row := self._execute(query, (agent, b'"unreadable":true')).fetchone():
            return "unreadable", row[0]
        return find_fault(self.cursors(agent)) or (None, None)
