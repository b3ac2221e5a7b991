"""Plans putting skillwarden's own skill and hook into the agents, and taking them out again."""

import json
import os
import shlex
import sys
from collections.abc import Iterable
from pathlib import Path

from ..agents.agent import Agent
from ..agents.integration import Integration, hook_group
from ..agents.registry import AGENTS
from ..agents.settings_edits import SettingsText, StrictJson
from ..base.errors import RefusalError
from ..base.text import short_path
from ..catalog.catalog import Catalog
from ..messages import PROGRAM, message, program
from ..platform.folders import USER_FOLDERS
from .change import Change, is_folder
from .journal import Journal
from .settings import editing_settings

BUNDLED_SKILL = Path(__file__).parents[1] / "plugin/skills" / PROGRAM
_FLAG = "--session-start"
_HOOKS = ("hooks", "SessionStart")


def integrations() -> dict[Agent, Integration]:
    return {agent: agent.integration for agent in AGENTS.values() if agent.integration}


def installed_skill() -> Path:
    """Returns the one copy to which every agent gets a link. An upgrade moves the package."""
    return USER_FOLDERS.user_data_path / PROGRAM / "skills" / PROGRAM


def skill_link(agent: Agent) -> Path:
    return agent.current_home() / "skills" / PROGRAM


def hook_path(agent: Agent) -> Path:
    return agent.current_home() / integrations()[agent].hook_file


def has_skill(agent: Agent) -> bool:
    return _is_our_link(Change("integrate"), agent) and os.path.isdir(skill_link(agent))


def has_hook(agent: Agent, *, for_this_config: bool = False) -> bool:
    words = f"{program()} {_FLAG}" if for_this_config else _FLAG
    text = (Change("integrate").read(hook_path(agent)) or b"").decode(errors="replace")
    return any(json.dumps(words, ensure_ascii=each)[1:-1] in text for each in (True, False))


def has_plugin(agent: Agent, catalog: Catalog) -> bool:
    """Returns whether the agent has the same skill and hook from the marketplace."""
    ours = (skill for skill in catalog.skills if skill.places[0].plugin == PROGRAM)
    return any(skill.agents[agent.name].offered for skill in ours)


def plan_install(agents: Iterable[Agent]) -> Change:
    change = Change("integrate")
    for agent in agents:
        _copy_skill(change)
        link, integration = skill_link(agent), integrations()[agent]
        if change.node(link) and not _is_our_link(change, agent):
            raise RefusalError(message("integrate.name_taken", path=short_path(link)))
        change.link(link, installed_skill())
        if integration.manifest:
            path, text = integration.manifest
            change.write(agent.current_home() / path, text.encode())
        if integration.hook_text:
            change.write(hook_path(agent), integration.hook_text(_hook_command(agent)).encode())
            continue
        with editing_settings(change, hook_path(agent), StrictJson) as settings:
            group = hook_group(_hook_command(agent))
            # In place, because an agent may trust the hooks by their positions.
            for keys in _our_hooks(settings)[:1]:
                settings.set(keys, group["hooks"][0])
            if not _our_hooks(settings):
                settings.add(_HOOKS, group)
    return change


def plan_removal(agents: Iterable[Agent], journal: Journal) -> Change:
    change = Change("integrate --remove")
    receipts = (each for each in journal.receipts() if each.command == "integrate")
    made = {edit.path for each in receipts for edit in each.outline if not edit.before}
    for agent in agents:
        integration, file = integrations()[agent], hook_path(agent)
        if _is_our_link(change, agent):
            change.remove(skill_link(agent))
        if integration.manifest:
            change.remove(agent.current_home() / integration.manifest[0])
        if has_hook(agent) and (integration.hook_text or _take_hook_out(change, file, made)):
            change.remove(file)
    if not any(_is_our_link(change, agent) for agent in integrations()):
        change.remove(installed_skill())
    # Deepest first. The journal forgets, but a folder with skillwarden's name is its own anyway.
    parents = {parent for edit in change.edits for parent in edit.path.parents}
    for folder in sorted(parents, reverse=True):
        is_ours = folder in made or PROGRAM in f"{folder.parent.name}/{folder.name}"
        if is_ours and is_folder(change.node(folder)) and not change.children(folder):
            change.remove(folder)
    return change


def _copy_skill(change: Change) -> None:
    for file in sorted(BUNDLED_SKILL.rglob("*")):
        if file.is_file():
            change.write(installed_skill() / file.relative_to(BUNDLED_SKILL), file.read_bytes())


def _is_our_link(change: Change, agent: Agent) -> bool:
    """Returns whether the link is skillwarden's, even from another data folder or machine."""
    node = change.node(skill_link(agent))
    ending = os.fsencode(f"/{PROGRAM}/skills/{PROGRAM}")
    return node is not None and node.kind == "link" and node.data.endswith(ending)


def _hook_command(agent: Agent) -> str:
    """Returns a command that works when PATH lacks the program, and is silent if that is gone."""
    started = Path(sys.argv[0])
    folder = (started if started.name == PROGRAM else Path(sys.executable)).absolute().parent
    search = f'PATH={shlex.quote(str(folder))}:"$PATH"'
    return f"{search} {program()} {_FLAG} {agent.name} 2>/dev/null || true"


def _our_hooks(settings: SettingsText) -> list[tuple[str | int, ...]]:
    def items(*keys: str | int) -> list[tuple[str | int, ...]]:
        value = settings.get(keys)
        return [(*keys, number) for number in range(len(value) if isinstance(value, list) else 0)]

    hooks = (hook for group in items(*_HOOKS) for hook in items(*group, "hooks"))
    commands = {hook: str(settings.get([*hook, "command"])) for hook in hooks}
    return [hook for hook, command in commands.items() if PROGRAM in command and _FLAG in command]


def _take_hook_out(change: Change, file: Path, made: set[Path]) -> bool:
    """Returns whether the file was made for the hook, and now holds nothing."""
    with editing_settings(change, file, StrictJson) as settings:
        for keys in reversed(_our_hooks(settings)):
            settings.remove(keys)
    return settings.is_empty and Path(os.path.realpath(file.parent), file.name) in made
