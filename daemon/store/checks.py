"""The catalog as the daemon last saw it, and the results of the static checks."""

from msgspec import Struct, field

from ...handlers.agents.listing import Budget
from ...handlers.catalog.catalog import Skill, SkillId
from ...handlers.checks.contents import Memory
from ...handlers.snapshot.evidence import FolderCheck
from .collection import Collection, Records, SkillCollection
from .concerns import Topic
from .database import Database

# About a folder that cannot be listed, and about a settings file that cannot be read.
UNLISTABLE = Topic("unlistable")
SETTINGS_FAULTS = Topic("agent_settings")
_MOST_REMEMBERED = 5000


class CheckRecord(FolderCheck, kw_only=True):
    # A digest of all that the result depends on. While it holds, the folder need not be read.
    stamp: str
    # The part of that which covers the skill's own files.
    files_stamp: str = ""
    checked_at: float
    # The paths outside the folder that the rules looked for, and that links lead to.
    looked_for: list[str] = field(default_factory=list)
    linked_folders: list[str] = field(default_factory=list)
    # The paths in its project that the daemon watches for it, as they were, and where its
    # references have resolved.
    watched: dict[str, str] = field(default_factory=dict)
    resolved: dict[str, str] = field(default_factory=dict)
    # A digest of the description and the trigger sets.
    trigger_inputs: str = ""
    has_trigger_set: bool = False


class CheckStamps(Struct):
    """The stamps of a `CheckRecord`, which are quicker to read than its findings."""

    files_stamp: str = ""
    trigger_inputs: str = ""


class CheckRecords(Records):
    def __init__(self, database: Database) -> None:
        super().__init__(database)
        # By id.
        self.catalog = Collection(database, "skill", Skill)
        # A digest of what versions and copies depend on beside the checked files.
        self.surroundings = Collection(database, "version_surroundings", str)
        # The agents that the person has. It holds nothing until a whole catalog is stored.
        self.agents = Collection(database, "present_agents", list[str])
        self.budgets = Collection(database, "listing_budgets", dict[str, Budget])
        # A record outlasts its skill, which may come back with a switch of git branch.
        self.by_daemon = SkillCollection(database, "check", CheckRecord)
        # Kept apart, so that the daemon still announces what a command found first.
        self.by_commands = SkillCollection(database, "check_by_command", CheckRecord)
        # Where references have resolved. The daemon and the commands share this memory.
        self.resolved = SkillCollection(database, "resolved_references", dict[str, str])
        # When each broken reference was last announced or seen again, by a digest of its finding.
        self.breaks = SkillCollection(database, "announced_breaks", dict[str, float])
        # By path.
        self.roots_seen = Collection(database, "root_seen", bool)

    def remember(self, memory: Memory) -> None:
        stored = self.resolved.all() if any(memory.values()) else {}
        if news := {key: each for key, each in memory.items() if each and each != stored.get(key)}:
            with self.database.transaction():
                for skill, resolved in news.items():
                    self.resolved.put(skill, dict(list(resolved.items())[-_MOST_REMEMBERED:]))

    def stamps(self) -> dict[SkillId, CheckStamps]:
        """Returns the stamps of the catalog's skills."""
        stamps, listed = (
            SkillCollection(self.database, "check", CheckStamps).all(),
            self.catalog.names(),
        )
        return {skill: stamps[skill] for skill in map(SkillId, listed) if skill in stamps}
