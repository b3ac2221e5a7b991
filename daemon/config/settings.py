"""The settings, and where they come from. config.toml explains each one."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct, field, structs

from ...handlers.base.errors import MissingFileError, WardenError
from ...handlers.base.files import real_path
from ...handlers.base.schedule import check_schedule
from ...handlers.base.schema import convert_table, read_toml
from ...handlers.base.text import short_path
from ...handlers.catalog.homes import default_homes, homes_at, with_later_homes
from ...handlers.catalog.library import Library
from ...handlers.checks.settings import CheckSettings
from ...handlers.judge.settings import JudgeSettings
from ...handlers.messages import Language, message
from ...handlers.notify.quiet_hours import parse_quiet_hours
from ...handlers.platform.folders import default_config, default_state
from ...handlers.skills.folders import distinct
from ...handlers.suites.definition import Suite, read_suites
from ...handlers.triggers.settings import TriggerSettings
from .projects import read_choices, seen_projects

WEEKLY = "0 9 * * mon"

Seconds = Annotated[float, Meta(gt=0, le=1e7)]


class Watch(Struct, frozen=True):
    agent_homes: list[Path] = field(default_factory=default_homes)
    workspaces: list[Path] = []
    feedback_files: list[Path] = []


class Notify(Struct, frozen=True):
    desktop: bool = True
    command: list[str] = []
    command_timeout: Seconds = 30
    quiet_hours: str = ""
    snooze_hours: Annotated[float, Meta(gt=0, le=10_000)] = 24
    digest: str = WEEKLY

    def validate(self, source: Path) -> None:
        hours = self.quiet_hours
        if hours and not parse_quiet_hours(hours):
            raise WardenError(message("config.bad_quiet_hours", path=source, value=hours))
        if self.digest not in ("", WEEKLY):
            check_schedule(self.digest, source, "notify.digest")


class Usage(Struct, frozen=True):
    enabled: bool = True
    ask: bool = True
    ask_after_minutes: Annotated[float, Meta(gt=0, le=1440)] = 10


class Reports(Struct, frozen=True):
    dir: Path | None = None


class Agents(Struct, frozen=True):
    daily_runs: Annotated[int, Meta(ge=0)] = 50
    daily_cost_usd: Annotated[float, Meta(ge=0)] = 5.0
    pause_after_errors: Annotated[int, Meta(ge=1)] = 3


class Retention(Struct, frozen=True):
    days: Annotated[float, Meta(gt=0, le=1e6)] = 365
    runs: Annotated[int, Meta(ge=1)] = 500
    notifications: Annotated[int, Meta(ge=1)] = 5000
    versions_mb: Annotated[float, Meta(gt=0, le=1e6)] = 500


class Settings(Struct, frozen=True):
    """The keys of the file."""

    state_dir: Path = field(default_factory=default_state)
    language: Language | None = None
    watch: Watch = field(default_factory=Watch)
    notify: Notify = field(default_factory=Notify)
    reports: Reports = field(default_factory=Reports)
    checks: CheckSettings = field(default_factory=CheckSettings)
    triggers: TriggerSettings = field(default_factory=TriggerSettings)
    judge: JudgeSettings = field(default_factory=JudgeSettings)
    usage: Usage = field(default_factory=Usage)
    agents: Agents = field(default_factory=Agents)
    retention: Retention = field(default_factory=Retention)
    # Read one by one later, so that a broken suite does not stop the others.
    suite: list[dict[str, Any]] = []


def first_settings(projects: Sequence[Path]) -> str:
    """Returns the TOML that `init` writes."""
    import tomli_w

    watch = {"workspaces": list(map(short_path, projects)), "feedback_files": []}
    notify = {"desktop": Notify().desktop, "command": Notify().command}
    return tomli_w.dumps({"watch": watch, "notify": notify})


class Config(Settings, frozen=True, kw_only=True):
    path: Path
    added_projects: list[Path] = []
    # The projects that transcripts showed, and that were not removed.
    seen_projects: list[Path] = []

    @property
    def reports_dir(self) -> Path:
        return self.reports.dir or self.state_dir / "reports"

    @property
    def notifications_file(self) -> Path:
        return self.state_dir / "notifications.jsonl"

    @property
    def answers_dir(self) -> Path:
        return self.state_dir / "answers"

    @property
    def baselines_dir(self) -> Path:
        return self.state_dir / "baselines"

    @property
    def versions_dir(self) -> Path:
        return self.state_dir / "versions"

    @property
    def journal_dir(self) -> Path:
        return self.state_dir / "changes"

    @property
    def own_folders(self) -> list[Path]:
        return [self.state_dir, self.reports_dir]

    def suites(self) -> tuple[dict[str, Suite], dict[str, WardenError]]:
        return read_suites(self.suite, self.path)

    def with_projects(self) -> "Config":
        """Returns the config with the projects that are kept outside the config file."""
        choices = read_choices(self.path)
        removed = set(map(real_path, choices.removed))
        seen = [each for each in seen_projects(self.state_dir) if each not in removed]
        return structs.replace(self, added_projects=choices.workspaces, seen_projects=seen)

    def library(self) -> Library:
        projects = distinct(self.watch.workspaces + self.added_projects + self.seen_projects)
        return Library(homes_at(with_later_homes(self.watch.agent_homes)), projects)


class ConfigSource(Struct, frozen=True):
    path: Path
    # A file that someone named must exist. The default one need not.
    named: bool

    @classmethod
    def choose(cls, option: Path | None) -> "ConfigSource":
        if named := option or os.environ.get("SKILLWARDEN_CONFIG"):
            return cls(Path(named).expanduser().absolute(), named=True)
        return cls(default_config(), named=False)

    def load(self) -> Config:
        return self.load_settings().with_projects()

    def load_settings(self) -> Config:
        """Reads the config file alone, without the projects that `workspace add` has added."""
        try:
            table = read_toml(self.path)
        except MissingFileError as error:
            if self.named:
                raise WardenError(message("config.missing", path=self.path)) from error
            table = {}
        settings = convert_table(table, Settings, self.path)
        for section in (settings.notify, settings.checks, settings.triggers, settings.judge):
            section.validate(self.path)
        return Config(**structs.asdict(settings), path=self.path)
