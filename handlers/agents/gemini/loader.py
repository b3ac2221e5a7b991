"""Which skills Gemini CLI offers its model."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from ...base.text import short_path
from ...messages import message
from ..agent import SHARED_FOLDER
from ..listing import Listing, Root, Sighting, Start, Visibility, entry_size
from ..refusals import shadowed, switched_off, withheld
from ..settings_files import SettingsFiles, dig, matches, setting, text_at, texts
from ..skill_files import SkillFiles
from . import AGENT
from .skill_file import read_skill

_TRUST_VARIABLE = "GEMINI_CLI_TRUST_WORKSPACE"
_TRUST_LEVELS = ("TRUST_FOLDER", "TRUST_PARENT", "DO_NOT_TRUST")


def listing(start: Start) -> Listing:
    files, settings = start.files, SettingsFiles(start.planned)
    user_file, project_file = start.home / "settings.json", start.folder / ".gemini/settings.json"
    tables = {user_file: settings.json(user_file)}
    roots = [Root(start.home / "skills", "personal")]
    if start.home.name == AGENT.home:
        roots.insert(0, Root(start.home.with_name(SHARED_FOLDER) / "skills", "personal"))
    trust = Visibility()
    if files.real(start.folder) != files.real(start.home.parent):
        trust = _trust(start, tables[user_file], settings)
        if trust.offered:
            tables[project_file] = settings.json(project_file)
        own = (start.folder / each / "skills" for each in (SHARED_FOLDER, AGENT.home))
        stop = None if trust.offered else trust
        roots[:0] = [Root(path, "project", start.folder, stop=stop) for path in own]
    roots += reversed(list(_extension_roots(start, settings)))

    winners: dict[str, Path] = {}
    sightings: list[Sighting] = []
    for root in roots:
        for folder in _skill_folders(root.path, files):
            name, description, refusal = read_skill(folder, files)
            seen = root.stop or _off_by_settings(name, folder, tables) or refusal
            if seen is None and (winner := winners.setdefault(name, folder)) != folder:
                if files.real(winner) == files.real(folder):
                    continue
                seen = shadowed(AGENT, winner)
            if seen is None:
                # The tool that loads a skill repeats every name twice.
                size = entry_size(name, description, folder) + len(f"'{name}', \"{name}\",")
                seen = replace(trust if root.project else Visibility(), characters=size)
            sightings.append(root.sighting(folder, replace(seen, name=name), description))
    return Listing(
        sightings=sightings,
        roots=[root.path for root in roots],
        settings=list(dict.fromkeys(settings.paths)),
        faults=settings.faults,
    )


def reading_of(folder: Path, files: SkillFiles) -> Visibility:
    name, _, refusal = read_skill(folder, files)
    return replace(refusal or Visibility(), name=name)


def _skill_folders(root: Path, files: SkillFiles) -> Iterator[Path]:
    children = (each for each in files.children(root) if each.name != "node_modules")
    return filter(files.is_skill, [*children, root])


def _off_by_settings(
    name: str, folder: Path, tables: dict[Path, dict[str, Any]]
) -> Visibility | None:
    # The project's `skills.enabled` overrides the user's, but their lists of names add up.
    switches = [(path, dig(table, "skills", "enabled")) for path, table in tables.items()]
    chosen = [(path, value) for path, value in switches if value is not None]
    if chosen and not chosen[-1][1]:
        return withheld("disabled", "gemini.all_off", path=chosen[-1][0])
    for path, table in tables.items():
        if name.lower() in map(str.lower, texts(dig(table, "skills", "disabled"))):
            return switched_off("gemini.switched_off", folder, path)
    return None


def _trust(start: Start, user: dict[str, Any], settings: SettingsFiles) -> Visibility:
    """Returns how trust leaves the working folder's skills. Without a rule, the CLI asks."""
    for variable, value in (("GEMINI_RESTRICTED_MODE", "true"), (_TRUST_VARIABLE, "false")):
        if os.environ.get(variable) == value:
            return withheld("untrusted", "gemini.restricted", variable=variable)
    is_checked = dig(user, "security", "folderTrust", "enabled") is not False
    if os.environ.get(_TRUST_VARIABLE) == "true" or not is_checked:
        return Visibility()
    named = os.environ.get("GEMINI_CLI_TRUSTED_FOLDERS_PATH")
    path = start.folder / named if named else start.home / "trustedFolders.json"
    rules, real = settings.json(path), start.files.real
    for rule in sorted(texts(list(rules)), key=len, reverse=True):
        ruled = start.folder / rule
        ruled = ruled.parent if rules[rule] == "TRUST_PARENT" else ruled
        if rules[rule] in _TRUST_LEVELS and real(start.folder).is_relative_to(real(ruled)):
            if rules[rule] == "DO_NOT_TRUST":
                return withheld("untrusted", "gemini.untrusted", folder=ruled, path=path)
            return Visibility()
    return Visibility(reason=message("gemini.asks_for_trust", folder=short_path(start.folder)))


def _extension_roots(start: Start, settings: SettingsFiles) -> Iterator[Root]:
    store = start.home / "extensions"
    enablement = store / "extension-enablement.json"
    switches = settings.json(enablement)
    place = str(start.files.real(start.folder)).rstrip("/") + "/"
    for folder in start.files.children(store):
        install = settings.json(folder / ".gemini-extension-install.json")
        source = folder / text_at(install, "source") if install.get("type") == "link" else folder
        manifest = settings.json(source / "gemini-extension.json")
        name, stop = text_at(manifest, "name"), None
        overrides = texts(setting(switches, list, name, "overrides"))
        matching = [each for each in overrides if matches(each.removeprefix("!"), place)]
        if not (name and manifest.get("version")):
            stop = withheld("unread", "gemini.no_manifest", path=source / "gemini-extension.json")
        elif matching and matching[-1].startswith("!"):
            stop = withheld("disabled", "gemini.extension_off", name=name, path=enablement)
        yield Root(source / "skills", "plugin", plugin=name or folder.name, stop=stop)
