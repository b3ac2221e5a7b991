"""What the check lane stores, and the topics of its concerns."""

from pathlib import Path

import msgspec

from ...handlers.agents.listing import Budget
from ...handlers.catalog.catalog import Place, Skill
from ...handlers.checks.finding import Checked, Finding
from ...handlers.messages import Message
from ...handlers.notify.notice import Concern
from ...handlers.skills.folders import identity
from .collection import Collection, Records
from .concerns import Topic
from .database import Database

# About a folder's path.
FINDINGS = Topic("check")
UNLISTABLE = Topic("unlistable")
# About the path of an agent's settings file.
SETTINGS_FAULTS = Topic("agent_settings")


class TriggerStamp(msgspec.Struct, frozen=True):
    inputs: str  # the description and the eval sets
    rules: str  # the program's version and settings
    true_inputs: str = ""  # as `inputs`, but never a value kept from release 0.1.0


class FolderRecord(msgspec.Struct):
    # Of all that the result depends on: while this holds, the folder need not be read.
    stamp: str
    content: str
    checked: Checked
    checked_at: float
    linked_folders: list[str]
    trigger_stamp: TriggerStamp
    edits: list[float] = []
    looked_for: list[str] = []  # by the check, besides the folder's own files


class Change(msgspec.Struct):
    """A skill that was checked, because its stored result no longer held."""

    skill: Skill
    record: FolderRecord
    # The urgent findings that it did not have before.
    new_findings: list[Finding]
    is_new: bool


class Inspection(msgspec.Struct):
    """How the library differs from what is stored."""

    changes: list[Change]
    # By the folder under which a record is stored. Format 1 stored no catalog, hence None.
    departed: dict[Path, Skill | None]
    unlistable: dict[Path, Message]
    settings_faults: dict[Path, Message]
    # What to watch.
    trees: list[Path]
    settings: list[Path]
    # Whether no catalog was stored before.
    is_first: bool
    # The agents that the person has.
    present: list[str]
    drifts: list[Concern] = []
    budgets: dict[str, Budget] = {}


def key_of(folder: Path) -> tuple[str, str]:
    return str(folder.parent), folder.name


class StoredCatalog:
    """The catalog as the check lane last saw it."""

    def __init__(self, database: Database) -> None:
        self.by_path = Collection(database, "skill", Skill)
        # By each of a skill's names, and its path.
        self._by_name = Collection(database, "skill_name", bool)
        # The agents that the person has. It holds nothing until a whole catalog is stored.
        self.present = Collection(database, "present_agents", list[str])
        # By agent, as it starts outside any project.
        self.budgets = Collection(database, "listing_budgets", dict[str, Budget])

    def all(self) -> list[Skill]:
        return list(self.by_path.within().values())

    def at(self, folder: Path) -> Skill | None:
        return self.by_path.get(name=str(identity(folder)))

    def named(self, name: str) -> list[Skill]:
        return list(filter(None, (self.by_path.get(name=p) for p in self._by_name.names(name))))

    def put(self, skill: Skill) -> Skill | None:
        """Returns what it replaced."""
        former = self.by_path.get(name=str(skill.path))
        for name in set(former.names if former else ()).difference(skill.names):
            self._by_name.delete(name, str(skill.path))
        self.by_path.put(skill, name=str(skill.path))
        for name in skill.names:
            self._by_name.put(True, name, str(skill.path))
        return former

    def delete(self, skill: Skill) -> None:
        self.by_path.delete(name=str(skill.path))
        for name in skill.names:
            self._by_name.delete(name, str(skill.path))


class _TriggerStampOnly(msgspec.Struct):
    trigger_stamp: TriggerStamp


class _StampOnly(msgspec.Struct):
    stamp: str


class _PlacesOnly(msgspec.Struct):
    places: list[Place]


class CheckRecords(Records):
    def __init__(self, database: Database) -> None:
        super().__init__(database)
        self.catalog = StoredCatalog(database)
        # By the folder that holds the skill, and its name.
        self.folders = Collection(database, "folder", FolderRecord)
        self.departed_folders = Collection(database, "departed_folder", FolderRecord)
        # By path.
        self.roots_seen = Collection(database, "root_seen", bool)

    def verify(self) -> None:
        super().verify()
        self.catalog.all()

    def stamps(self) -> dict[Path, str]:
        """By real folder: differs whenever the skill has been checked anew."""
        records = Collection(self.database, "folder", _StampOnly).everything()
        skills = Collection(self.database, "skill", _PlacesOnly).within().items()
        found = ((path, records.get(key_of(each.places[0].folder))) for path, each in skills)
        return {Path(path): record.stamp for path, record in found if record}

    def trigger_stamps(self) -> dict[Path, TriggerStamp]:
        """By skill folder. It leaves the findings undecoded, as they can be many."""
        records = Collection(self.database, "folder", _TriggerStampOnly).everything()
        return {Path(*key): each.trigger_stamp for key, each in records.items()}
