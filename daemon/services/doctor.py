"""Diagnoses the config, the state, the homes and what the daemon needs from the system."""

import asyncio
import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, get_args

from msgspec import Struct

from ...handlers.agents.agent import Agent
from ...handlers.agents.registry import AgentName
from ...handlers.agents.runner import find_agent
from ...handlers.base.errors import WardenError, describe_os_error
from ...handlers.base.text import one_line, short_path
from ...handlers.catalog.homes import Home
from ...handlers.catalog.library import Library
from ...handlers.changes import integrate
from ...handlers.changes.repair import plan_repair
from ...handlers.checks.placement import Placements
from ...handlers.feedback.events import read_events
from ...handlers.feedback.registry import Registry
from ...handlers.messages import t
from ...handlers.platform.desktop import find_server
from ...handlers.platform.limits import bubblewrap_is_setuid, watch_limit
from ...handlers.platform.sandbox import best_isolation
from ...handlers.platform.service import is_active, unit_path
from ...handlers.skills.content import content_folders
from ...handlers.skills.folders import skills_in
from ...handlers.suites.plan import plan_suite
from ...handlers.usage.coverage import describe_coverage
from ..config.settings import Config
from ..store.feedback import FeedbackRecords
from ..store.instance import running_daemon
from ..store.records import verify
from ..store.state import reading, updating_if_possible
from ..store.usage import UsageRecords
from .usage.reader import catch_up

Status = Literal["ok", "warning", "error"]


class Diagnosis(Struct, frozen=True):
    area: str
    status: Status
    # It includes the remedy, unless the status is ok.
    message: str


def diagnose(config: Config, library: Library) -> Iterator[Diagnosis]:
    yield from _config(config)
    yield from _state(config)
    yield from _homes(library)
    yield from _settings(config, library)
    for home in (home for home in library.homes if home.path.is_dir()):
        yield from _registry(config, library, home)
    yield from _usage(config)
    yield from _desktop(config)
    yield _service(config)
    yield from _agents(config)
    yield from _integrations(library)
    yield _bubblewrap(config)
    yield _watches(library)


def last_good_registry(config: Config, home: Home) -> Registry | None:
    try:
        with reading(config.state_dir) as database:
            return FeedbackRecords(database).last_good_registry(home)
    except WardenError:
        # A damaged database has a diagnosis of its own.
        return None


def _diagnosis(area: str, status: Status, key: str, **values: object) -> Diagnosis:
    return Diagnosis(area, status, t(f"doctor.{key}", **values))


def _config(config: Config) -> Iterator[Diagnosis]:
    key = "config_read" if config.path.exists() else "no_config"
    yield _diagnosis("config", "ok", key, path=short_path(config.path))
    suites, broken = config.suites()
    for name, suite in suites.items():
        try:
            plan_suite(suite, config.path, everything=True, usual_judge=config.judge.agent)
        except WardenError as error:
            broken[name] = error
    yield from (Diagnosis("config", "error", str(error)) for error in broken.values())
    if (command := config.notify.command) and not shutil.which(command[0]):
        yield _diagnosis("config", "error", "no_command", program=one_line(command[0]))


def _state(config: Config) -> Iterator[Diagnosis]:
    for folder in config.own_folders:
        nearest = next(each for each in (folder, *folder.parents) if os.path.exists(each))
        writable = nearest.is_dir() and os.access(nearest, os.W_OK)
        if not (writable and shutil.disk_usage(nearest).free):
            yield _diagnosis("state", "error", "unwritable", path=folder)
            return
    try:
        with reading(config.state_dir) as database:
            verify(database)
    except WardenError as error:
        yield Diagnosis("state", "error", str(error))
    else:
        yield Diagnosis("state", "ok", short_path(config.state_dir))


def _homes(library: Library) -> Iterator[Diagnosis]:
    present = [home for home in library.homes if home.path.is_dir()]
    for home in present:
        path, count = short_path(home.path), len(skills_in(home.skills))
        folders = filter(Path.exists, (home.path, home.skills))
        if not all(os.access(folder, os.R_OK | os.X_OK) for folder in folders):
            yield _diagnosis("homes", "error", "unreadable_home", path=path)
        else:
            yield Diagnosis("homes", "ok", f"{path}: {t('status.skills', count=count)}")
    for link, cause in library.catalog.dead_links().items():
        yield Diagnosis("homes", "warning", f"{short_path(link)}: {cause}")
    if not present:
        yield _diagnosis("homes", "warning", "no_homes")
    for path in (path for path in library.projects if not path.is_dir()):
        yield _diagnosis("homes", "warning", "no_project", path=short_path(path))


def _settings(config: Config, library: Library) -> Iterator[Diagnosis]:
    catalog = library.catalog
    placements = Placements(catalog, config.checks.agents)
    # Placing a skill reads the settings of its project.
    for skill in catalog.skills:
        placements.of(skill)
    for cause in (*catalog.faults.values(), *placements.faults.values()):
        yield Diagnosis("settings", "error", str(cause))


def _registry(config: Config, library: Library, home: Home) -> Iterator[Diagnosis]:
    path = short_path(home.registry)
    try:
        repair = plan_repair(library, home, last_good_registry(config, home))
        _, broken = read_events(home)
    except WardenError as error:
        yield Diagnosis("registry", "error", str(error))
        return
    if repair.fault:
        yield _diagnosis("registry", "error", "invalid", path=path, cause=repair.fault)
    elif repair.restored:
        skills = one_line(", ".join(repair.restored), 160)
        count = sum(repair.restored.values())
        yield _diagnosis("registry", "error", "lost", path=path, count=count, skills=skills)
    elif repair.basis == "file":
        yield _diagnosis("registry", "ok", "agrees", path=path)
    if broken.count:
        counted = t("library.broken_lines", count=broken.count)
        yield Diagnosis("registry", "warning", "\n".join(map(str, [counted, *broken.listed[:3]])))


def _usage(config: Config) -> Iterator[Diagnosis]:
    try:
        with updating_if_possible(config.state_dir) as database:
            catch_up(config, database)
            coverage = UsageRecords(database).coverage(config)
    except (WardenError, OSError):
        # A damaged or unwritable state has a diagnosis of its own.
        return
    for agent, each in coverage.items():
        if each.is_worth_telling:
            status = "ok" if each.state in ("known", "off") else "warning"
            yield Diagnosis("usage", status, str(describe_coverage(agent, each)))


def _desktop(config: Config) -> Iterator[Diagnosis]:
    if not config.notify.desktop:
        yield _diagnosis("desktop", "ok", "desktop_off")
    elif not (server := asyncio.run(find_server())):
        yield _diagnosis("desktop", "warning", "no_desktop")
    else:
        yield Diagnosis("desktop", "ok", server)
        if not shutil.which("xdg-open"):
            yield _diagnosis("desktop", "warning", "no_opener")


def _service(config: Config) -> Diagnosis:
    daemon = running_daemon(config.state_dir)
    try:
        active = is_active()
    except WardenError:
        if daemon:
            return _diagnosis("service", "ok", "by_hand", pid=daemon.pid)
        return _diagnosis("service", "warning", "no_systemd")
    if daemon and active:
        return _diagnosis("service", "ok", "service_runs", pid=daemon.pid)
    if daemon:
        return _diagnosis("service", "warning", "not_a_service", pid=daemon.pid)
    if unit_path().exists():
        return _diagnosis("service", "error", "other_state" if active else "service_down")
    return _diagnosis("service", "warning", "no_service")


def _agents(config: Config) -> Iterator[Diagnosis]:
    suites = config.suites()[0].values()
    needed = {config.triggers.agent, *(a for suite in suites for a in (suite.agent, suite.judge))}
    unit = unit_path().read_text(errors="replace") if unit_path().is_file() else None
    for agent in get_args(AgentName):
        if not (path := find_agent(agent)):
            status = "error" if agent in needed else "ok"
            yield _diagnosis("agents", status, f"no_agent_{status}", agent=agent)
        elif agent in needed and unit and str(path.parent) not in unit:
            yield _diagnosis("agents", "warning", "agent_off_path", agent=agent)
        else:
            yield Diagnosis("agents", "ok", f"{agent}: {short_path(path)}")


def _integrations(library: Library) -> Iterator[Diagnosis]:
    for agent, integration in integrate.integrations().items():
        if not os.path.isdir(agent.current_home()):
            continue
        try:
            state = _integration_state(agent, library)
        except (WardenError, OSError) as error:
            cause = describe_os_error(error) if isinstance(error, OSError) else error
            yield Diagnosis("integration", "warning", str(cause))
            continue
        lines = [t(f"integrate.{state}", agent=agent.title)]
        if state == "has_both" and (note := integration.note(agent.current_home())):
            lines.append(str(note))
        status = "ok" if state.startswith("has_") else "warning"
        yield Diagnosis("integration", status, "\n".join(lines))


def _integration_state(agent: Agent, library: Library) -> str:
    skill, hook = integrate.has_skill(agent), integrate.has_hook(agent)
    if skill and hook:
        return "differs" if integrate.plan_install([agent]) else "has_both"
    if skill or hook:
        return "lacks_hook" if skill else "lacks_skill"
    return "has_plugin" if integrate.has_plugin(agent, library.catalog) else "has_neither"


def _bubblewrap(config: Config) -> Diagnosis:
    if bubblewrap_is_setuid() and unit_path().exists():
        return Diagnosis("bubblewrap", "warning", t("service.setuid_bubblewrap"))
    if best_isolation() == "bubblewrap":
        return _diagnosis("bubblewrap", "ok", "sandbox_works")
    insisted = any(suite.isolation == "bubblewrap" for suite in config.suites()[0].values())
    key = "sandbox_refused" if shutil.which("bwrap") else "no_sandbox"
    return _diagnosis("bubblewrap", "error" if insisted else "warning", key)


def _watches(library: Library) -> Diagnosis:
    """Checks that the system allows an inotify watch for every folder of the library."""
    trees = [*library.roots(), *(s for root in library.roots() for s in skills_in(root))]
    real = {os.path.realpath(tree) for tree in trees}
    tops = [tree for tree in real if os.path.dirname(tree) not in real]
    needed = sum(1 for top in tops for _ in content_folders(top))
    limit = watch_limit()
    counts = {"needed": needed, "limit": limit}
    # Editors and file managers draw on the same allowance.
    if needed > limit / 2:
        status = "error" if needed > limit else "warning"
        return _diagnosis("watches", status, "few_watches", **counts, wanted=4 * needed)
    return _diagnosis("watches", "ok", "watches", **counts)
