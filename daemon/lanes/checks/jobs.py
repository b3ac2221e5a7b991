"""The worker's job: rebuilds the catalog, and checks each skill whose result no longer holds."""

import threading
from pathlib import Path

from ....handlers.base.errors import describe_os_error
from ....handlers.base.files import real_path
from ....handlers.catalog.catalog import Skill
from ....handlers.catalog.scanning import scan
from ....handlers.checks.concerns import newly_urgent, project_fault, settings_fault
from ....handlers.checks.finding import Finding
from ....handlers.checks.placement import Placements
from ....handlers.checks.settings import PROJECT_FILE
from ....handlers.skills.folders import dangling_links, listing_error
from ...config.settings import Config
from ...store.checks import Change, CheckRecords, FolderRecord, Inspection
from ...store.database import reading
from .drift import find_drifts
from .examiner import Examiner


def inspect_library(cancel: threading.Event, config: Config) -> Inspection:
    catalog = scan(config.library())
    with reading(config.state_dir) as database:
        records = CheckRecords(database)
        known = {skill.folder: skill for skill in records.catalog.all()}
        stored = {Path(*key): record for key, record in records.folders.everything().items()}
        set_aside = {
            Path(*key): each for key, each in records.departed_folders.everything().items()
        }
    # A skill keeps its past when its first link goes, and when its plugin is updated.
    moved = {_lineage(skill): stored.get(folder) for folder, skill in known.items()}
    placements = Placements(catalog, config.checks.agents)
    changes: list[Change] = []
    trees = dict.fromkeys(catalog.roots)
    for skill in catalog.skills:
        if cancel.is_set():
            break
        record = stored.get(skill.folder)
        examiner = Examiner(skill, placements.of(skill), config.checks)
        if record is None or not examiner.confirms(record):
            before = record or set_aside.get(skill.folder) or moved.get(_lineage(skill))
            record = examiner.examine(before)
            new = newly_urgent(record.checked, _told(before, is_format_1=not known))
            changes.append(Change(skill, record, new, is_new=before is None))
        trees |= dict.fromkeys(map(Path, record.linked_folders))
    # What a dead link leads to may come back, as when a drive is mounted.
    trees |= {real_path(link): None for root in catalog.roots for link in dangling_links(root)}
    errors = {root: listing_error(root) for root in catalog.roots}
    unlistable = {root: describe_os_error(error) for root, error in errors.items() if error}
    current = {skill.folder: skill.path for skill in catalog.skills}
    gone = stored.keys() - current.keys()
    gone |= {folder for folder, skill in known.items() if current.get(folder) != skill.path}
    # The skills of a root that cannot be listed stay as last seen.
    departed = {f: known.get(f) for f in gone if unlistable.keys().isdisjoint(f.parents)}
    drifts, sources = find_drifts(config.library())
    trees |= {each: None for each in sources if trees.keys().isdisjoint(each.parents)}
    faults = {path: settings_fault(cause) for path, cause in catalog.faults.items()}
    faults |= {path: project_fault(cause) for path, cause in placements.faults.items()}
    expected = [workspace / PROJECT_FILE for workspace in config.library().workspaces]
    return Inspection(
        changes,
        departed,
        unlistable,
        faults,
        list(trees),
        list(dict.fromkeys([*catalog.settings, *expected, *placements.project_files])),
        not known,
        catalog.present,
        drifts=drifts,
        budgets=catalog.budgets,
    )


def _told(record: FolderRecord | None, *, is_format_1: bool) -> list[Finding]:
    """The findings that have been announced. Format 1 had no catalog, and announced every error."""
    findings = record.checked.findings if record else []
    return [each for each in findings if (each.is_serious if is_format_1 else each.is_urgent)]


def _lineage(skill: Skill) -> object:
    return skill.name if skill.origin == "plugin" else skill.path
