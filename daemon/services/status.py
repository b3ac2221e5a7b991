"""What `status` shows, whether or not the daemon runs."""

import os
from collections import Counter
from contextlib import suppress
from itertools import chain
from pathlib import Path

import msgspec

from ...handlers.base.errors import WardenError
from ...handlers.base.files import real_path
from ...handlers.base.times import format_time
from ...handlers.catalog.catalog import Skill
from ...handlers.catalog.homes import Home
from ...handlers.catalog.skills import Library
from ...handlers.feedback.evaluation import Evaluation
from ...handlers.feedback.events import BrokenLines
from ...handlers.notify.notice import Concern, worst_first
from ...handlers.skills.content import walk
from ...handlers.skills.folders import skills_in
from ...handlers.snapshot.health import Value, count_health
from ..attention.snoozes import snoozed_slots
from ..config.settings import Config
from ..lanes.feedback.offline import evaluate_offline
from ..lanes.suites.schedule import NextRun, next_runs_of
from ..lanes.versions.undoing import is_undone
from ..store.checks import CheckRecords, key_of
from ..store.concerns import ConcernKey, ConcernTable
from ..store.database import Database, reading
from ..store.feedback import TOPICS as FEEDBACK_TOPICS
from ..store.feedback import FeedbackRecords, LogPosition
from ..store.instance import running_daemon
from ..store.process import RUNNING_TOPICS
from ..store.versions import HARMFUL_EDIT
from .health import Assessor, by_name

# By the home's path, and the skill's name.
Evaluations = dict[tuple[str, str], Evaluation]


class HomeOverview(msgspec.Struct):
    path: str
    label: str
    exists: bool
    skills: int
    broken_lines: BrokenLines


class Overview(msgspec.Struct):
    running: bool
    pid: int | None
    started: str | None
    state_dir: str
    reports_dir: str
    homes: list[HomeOverview]
    # How many skills the last check found outside the homes: by folder, and in plugins.
    shared_folders: dict[str, int]
    plugin_skills: int
    workspaces: list[str]
    feedback_files: list[str]
    # Whether any check has run. Until then there is no `health`.
    checked: bool
    health: dict[Value, int] | None
    # The skills that are new or changed since, which `health` leaves out.
    unchecked: int
    attention: list[Concern]
    next_runs: list[NextRun]
    # By a concern's slot: until when.
    snoozed: dict[str, str]


def take_overview(config: Config) -> Overview:
    library, daemon = config.library(), running_daemon(config.state_dir)
    with reading(config.state_dir) as database:
        records, stored = FeedbackRecords(database), _stored_concerns(config, database)
        next_runs, snoozes = next_runs_of(config, database), snoozed_slots(database)
        # A daemon that is still on its first read has stored nothing to show.
        if daemon and records.rendered_for.everything():
            homes = [_as_stored(home, records) for home in library.homes]
            concerns, evaluations = list(stored.values()), records.evaluations.everything()
        else:
            homes, concerns, evaluations = _as_on_disk(records, library)
            outdated = {topic.name for topic in (*FEEDBACK_TOPICS, *RUNNING_TOPICS)}
            concerns += [each for key, each in stored.items() if key.topic not in outdated]
        with database.snapshot():
            skills = CheckRecords(database).catalog.all()
            skills = [skill for skill in skills if daemon or os.path.lexists(skill.folder)]
            health, unchecked = _health(
                database, library, skills, evaluations, is_followed=bool(daemon)
            )
    return Overview(
        running=daemon is not None,
        pid=daemon.pid if daemon else None,
        started=format_time(daemon.started) if daemon else None,
        state_dir=str(config.state_dir),
        reports_dir=str(config.reports_dir),
        homes=homes,
        shared_folders=_shared_folders(skills, library),
        plugin_skills=sum(skill.origin == "plugin" for skill in skills),
        workspaces=[str(path) for path in library.workspaces],
        feedback_files=[str(path) for path in config.watch.feedback_files],
        checked=health is not None,
        health=health,
        unchecked=unchecked,
        attention=worst_first(concerns),
        next_runs=next_runs,
        snoozed={slot: format_time(end) for slot, end in snoozes.items()},
    )


def _stored_concerns(config: Config, database: Database) -> dict[ConcernKey, Concern]:
    """Leaves out those about an edit that has been undone."""
    return {
        key: concern
        for key, concern in ConcernTable(database).by_key().items()
        if not (key.topic == HARMFUL_EDIT.name and is_undone(config, database, Path(key.subject)))
    }


def _as_stored(home: Home, records: FeedbackRecords) -> HomeOverview:
    position = records.log_positions.get(str(home.path)) or LogPosition()
    return _home_overview(home, set(records.evaluations.names(str(home.path))), position.broken)


def _as_on_disk(
    records: FeedbackRecords, library: Library
) -> tuple[list[HomeOverview], list[Concern], Evaluations]:
    homes: list[HomeOverview] = []
    concerns: list[Concern] = []
    everything: Evaluations = {}
    for home in library.homes:
        evaluations, broken, found = evaluate_offline(records, library, home)
        homes.append(_home_overview(home, set(evaluations), broken))
        concerns += found
        everything |= {(each.home, name): each for name, each in evaluations.items()}
    return homes, concerns, everything


def _shared_folders(skills: list[Skill], library: Library) -> dict[str, int]:
    folders = (skill.folder for skill in skills if skill.origin == "personal")
    outside = (f for f in folders if not any(f.is_relative_to(h.path) for h in library.homes))
    return dict(Counter(str(folder.parent) for folder in outside))


def _health(
    database: Database,
    library: Library,
    skills: list[Skill],
    evaluations: Evaluations,
    *,
    is_followed: bool,
) -> tuple[dict[Value, int] | None, int]:
    """The counts by the stored checks, and how many skills those do not cover. It checks none."""
    records = CheckRecords(database)
    present = records.catalog.present.get()
    assessor = Assessor(
        database,
        library,
        present,
        by_name(skills).__getitem__,
        lambda home, name: evaluations.get((str(home.path), name)),
    )
    known = {place.folder for skill in skills for place in skill.places}
    found = (folder for root in library.roots() for folder in skills_in(root))
    unchecked = len({real_path(folder) for folder in found if folder not in known})
    if present is None:
        return None, unchecked
    values: list[Value] = []
    for skill in skills:
        record = records.folders.get(*key_of(skill.folder))
        if record and (is_followed or not _changed_since(skill.folder, record.checked_at)):
            values.append(assessor.of_skill(skill, record.checked.findings).value)
        else:
            unchecked += 1
    homes = {str(home.path) for home in library.homes}
    absent = (e for e in evaluations.values() if e.home in homes and not assessor.owners(e))
    found_nowhere = (assessor.of_history(each).value for each in absent)
    values.extend(value for value in found_nowhere if value == "missing")
    return count_health(values), unchecked


def _changed_since(folder: Path, time: float) -> bool:
    # The check has already said so of a dead link, or of too many files.
    with suppress(OSError, WardenError):
        return any(path.stat().st_ctime > time for path in chain([folder], walk(folder)))
    return False


def _home_overview(home: Home, registered: set[str], broken: BrokenLines) -> HomeOverview:
    names = registered | {folder.name for folder in skills_in(home.skills)}
    return HomeOverview(str(home.path), home.label, home.path.is_dir(), len(names), broken)
