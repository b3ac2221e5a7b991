"""Rebuilds the catalog in the worker, and checks each skill whose result no longer holds."""

import os
import threading
from dataclasses import dataclass
from pathlib import Path

from ....handlers.agents.listing import Budget
from ....handlers.base.files import real_path
from ....handlers.catalog.catalog import Skill, SkillId
from ....handlers.changes.copies import copies_in
from ....handlers.checks.concerns import newly_urgent
from ....handlers.checks.finding import Finding
from ....handlers.checks.settings import PROJECT_FILE
from ....handlers.feedback.files import FilesOnDisk
from ....handlers.notify.notice import Concern
from ....handlers.skills.content import content_hash, folder_stamp
from ....handlers.skills.folders import dangling_links
from ....handlers.versions.installers import Installers
from ...config.settings import Config
from ...services.ledger import open_ledger
from ...store.checks import UNLISTABLE, CheckRecord, CheckRecords
from ...store.concerns import ConcernKey
from ...store.skills import SkillRecords
from ...store.state import updating


@dataclass
class Recheck:
    skill: Skill
    record: CheckRecord
    # The urgent findings that the skill did not have before.
    new_findings: list[Finding]
    # Those of them that a change around the skill has caused, such as a switch of branch.
    breaks: list[Finding]
    is_new: bool


@dataclass
class Inspection:
    """Describes how the library on disk differs from the stored catalog and results."""

    # The agents that the person has, and the room in each agent's listing.
    agents: list[str]
    budgets: dict[str, Budget]
    rechecks: list[Recheck]
    departed: list[SkillId]
    faults: dict[ConcernKey, Concern]
    # A digest of the installers' records, the catalog and the sources of promoted skills.
    surroundings: str
    # The folders and files whose change calls for another inspection.
    trees: list[Path]
    files: list[Path]
    # What the skills depend on in their projects, with the state in which the checks found it.
    dependencies: dict[str, str]


def inspect_library(cancel: threading.Event, config: Config) -> Inspection:
    from ....handlers.checks.placement import Placements
    from ...services.checker import SkillChecker, check_all, library_faults

    library = config.library()
    catalog = library.catalog
    with updating(config.state_dir) as database:
        SkillRecords(database).follow(catalog.skills, catalog.roots)
        records = CheckRecords(database)
        known, stored = records.catalog.within(), records.by_daemon.all()
        memory = records.resolved.all()
        accounts = open_ledger(library, database, FilesOnDisk()).accounts()
        sources = [copies.source for copies in map(copies_in, accounts) if copies]

    placements, due = Placements(catalog, config.checks.agents), []
    for skill in catalog.skills:
        checker = SkillChecker(skill, placements.of(skill), config.checks, memory.get(skill.id))
        record = stored.get(skill.id)
        if not (record and skill.id in known and checker.confirms(record)):
            due.append((checker, record))
    rechecks = []
    for (checker, before), record in zip(due, check_all(due), strict=True):
        if cancel.is_set():
            break
        new = newly_urgent(record.checked, before.checked.findings if before else [])
        is_unedited = before is not None and before.content == record.content
        breaks = [each for each in new if each.reference or (each.stops_working and is_unedited)]
        rechecks.append(Recheck(checker.skill, record, new, breaks, is_new=before is None))
        stored[checker.skill.id] = record

    faults = library_faults(catalog, placements)
    # The skills of a root that cannot be listed stay as last seen.
    unlistable = {Path(key.subject) for key in faults if key.topic == UNLISTABLE.name}
    gone = known.keys() - {skill.id for skill in catalog.skills}
    departed = [SkillId(each) for each in gone if unlistable.isdisjoint(known[each].folder.parents)]
    current = [stored[skill.id] for skill in catalog.skills if skill.id in stored]
    linked = (record.linked_folders for record in current)
    trees = dict.fromkeys([*catalog.roots, *(Path(each) for paths in linked for each in paths)])
    # What a dead link leads to may come back, as when a drive is mounted.
    trees |= {real_path(link): None for root in catalog.roots for link in dangling_links(root)}
    trees |= {each: None for each in sources if trees.keys().isdisjoint(each.parents)}
    expected = [project / PROJECT_FILE for project in library.projects]
    installers = Installers()
    surroundings: dict[str, str] = {skill.id: installers.stamp(skill) for skill in catalog.skills}
    surroundings |= {f"{source}/": folder_stamp(source) for source in sources}
    # Only a lock that exists can record an update, and each watch has a cost.
    locks = filter(os.path.exists, installers.locks)
    files = dict.fromkeys([*catalog.settings, *expected, *placements.project_files, *locks])
    return Inspection(
        catalog.present,
        catalog.budgets,
        rechecks,
        departed,
        faults,
        content_hash(surroundings),
        list(trees),
        list(files),
        {path: state for record in current for path, state in record.watched.items()},
    )
