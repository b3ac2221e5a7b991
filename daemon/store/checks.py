"""The catalog as the daemon last saw it, and the results of the static checks."""

from msgspec import Struct, field

from ...handlers.agents.listing import Budget
from ...handlers.catalog.catalog import Skill, SkillId
from ...handlers.snapshot.evidence import FolderCheck
from .collection import Collection, SkillCollection
from .concerns import Topic
from .database import Database
from .references import ReferenceRecords

# About a folder that cannot be listed, and about a settings file that cannot be read.
UNLISTABLE = Topic("unlistable")
SETTINGS_FAULTS = Topic("agent_settings")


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


class CheckRecords(ReferenceRecords):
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
        # When each broken reference was last announced or seen again, by a digest of its finding.
        self.breaks = SkillCollection(database, "announced_breaks", dict[str, float])
        # By path.
        self.roots_seen = Collection(database, "root_seen", bool)

    def stamps(self) -> dict[SkillId, CheckStamps]:
        """Returns the stamps of the catalog's skills."""
        stamps, listed = (
            SkillCollection(self.database, "check", CheckStamps).all(),
            self.catalog.names(),
        )
        return {skill: stamps[skill] for skill in map(SkillId, listed) if skill in stamps}
