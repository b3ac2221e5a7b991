"""Records how far one transcript has been read, and how well its lines were understood."""

from msgspec import Struct

# Older lines count for less from here on, as an agent can be updated within a conversation.
_RECENT_LINES = 100


class ParseStats(Struct, frozen=True):
    """Counts a transcript's lines, and how many of the recently parsed ones were understood."""

    lines: int = 0
    understood: int = 0
    drifted: int = 0

    def followed_by(self, later: "ParseStats") -> "ParseStats":
        room = max(0, _RECENT_LINES - later.understood - later.drifted)
        kept = min(1, room / max(1, self.understood + self.drifted))
        return ParseStats(
            self.lines + later.lines,
            int(self.understood * kept) + later.understood,
            int(self.drifted * kept) + later.drifted,
        )


class TranscriptCursor(Struct, frozen=True, kw_only=True, omit_defaults=True):
    # The file's stamp when it was read to its end. An unchanged file is not opened again.
    stamp: tuple[int, ...] | None = None
    modified: float = 0
    inode: int = 0
    offset: int = 0
    # A checksum of the bytes just before `offset`, which tells a rewritten file from a grown one.
    anchor: int = 0
    # What the agent's reader needs in order to go on.
    memory: bytes | None = None
    project: str | None = None
    conversation: str | None = None
    grasp: ParseStats = ParseStats()
    unreadable: bool = False

    @property
    def is_faulty(self) -> bool:
        return self.grasp.drifted > 0 or not self.grasp.understood
