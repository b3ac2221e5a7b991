"""What `status` shows beside the snapshot: the daemon, and the places that it watches."""

from collections import Counter

import msgspec

from ...handlers.base.times import format_time
from ...handlers.catalog.homes import Home
from ...handlers.feedback.events import BrokenLines
from ...handlers.skills.folders import holds, skills_in
from ..store.feedback import FeedbackRecords, LogPosition
from .current import CurrentEvidence
from .suites.schedule import NextRun, next_runs_of


class HomeStatus(msgspec.Struct):
    path: str
    label: str
    exists: bool
    skills: int
    broken_lines: BrokenLines


class DaemonStatus(msgspec.Struct):
    running: bool
    pid: int | None
    started: str | None
    state_dir: str
    reports_dir: str
    homes: list[HomeStatus]
    # How many skills lie outside the homes: by folder, and in plugins.
    shared_folders: dict[str, int]
    plugin_skills: int
    projects: list[str] = msgspec.field(name="workspaces")
    feedback_files: list[str]
    next_runs: list[NextRun]


def daemon_status(evidence: CurrentEvidence) -> DaemonStatus:
    config, daemon, skills = evidence.config, evidence.daemon, evidence.catalog.skills
    homes = evidence.library.homes
    personal = (skill.folder for skill in skills if skill.origin == "personal")
    outside = (each for each in personal if not any(holds(str(h.path), str(each)) for h in homes))
    return DaemonStatus(
        running=daemon is not None,
        pid=daemon.pid if daemon else None,
        started=format_time(daemon.started) if daemon else None,
        state_dir=str(config.state_dir),
        reports_dir=str(config.reports_dir),
        homes=[_home_status(evidence, home) for home in homes],
        shared_folders=dict(Counter(str(folder.parent) for folder in outside)),
        plugin_skills=sum(skill.origin == "plugin" for skill in skills),
        projects=[str(path) for path in config.library().projects],
        feedback_files=[str(path) for path in config.watch.feedback_files],
        next_runs=next_runs_of(config, evidence.database),
    )


def _home_status(evidence: CurrentEvidence, home: Home) -> HomeStatus:
    names = {*evidence.files.names(home), *(folder.name for folder in skills_in(home.skills))}
    stored = FeedbackRecords(evidence.database).log_positions.get(str(home.path)) or LogPosition()
    broken = stored.broken if evidence.daemon else evidence.log_summary(home).broken
    return HomeStatus(str(home.path), home.label, home.path.is_dir(), len(names), broken)
