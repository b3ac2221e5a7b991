"""Which skills Codex offers its model."""

import os
from collections import Counter
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from ...base.text import short_path
from ...messages import joined, message
from ...skills.folders import SKILL_FILE
from ..agent import shared_root
from ..listing import Budget, Listing, Origin, Sighting, Start, Visibility
from ..refusals import withheld
from ..settings_files import SettingsFiles, setting
from ..skill_files import SkillFiles
from . import AGENT, budget
from .config import Config
from .plugins import Plugin, Plugins
from .skill_file import forbids_implicit_use, read_skill

DEPTH_LIMIT = 6


class _Root(Struct, frozen=True):
    path: Path
    origin: Origin
    project: Path | None = None
    plugin: Plugin | None = None


def listing(start: Start) -> Listing:
    files, settings = start.files, SettingsFiles(start.planned)
    path = start.home / "config.toml"
    content = settings.toml(path)
    config, plugins = Config(path, content, start), Plugins(files, settings)
    roots = [_Root(start.home / "skills", "personal"), _Root(shared_root(), "personal")]
    upward = _project_folders(start.folder, config.markers)
    for folder in upward:
        roots += [
            _Root(folder / own / "skills", "project", folder) for own in AGENT.project_folders
        ]
    projects = setting(content, dict, "projects")
    levels = {setting(projects, str, str(folder), "trust_level") for folder in upward}
    own = [folder / ".codex/config.toml" for folder in upward if levels - {""} == {"trusted"}]
    layers = {each: settings.toml(each) for each in own} | {path: content}
    for plugin in plugins.cached(start.home / "plugins/cache", content, layers):
        roots += [_Root(path, "plugin", plugin=plugin) for path in plugin.roots]

    found: dict[Path, tuple[Sighting, _Root]] = {}
    for root in roots:
        for folder in files.skills_under(root.path, DEPTH_LIMIT):
            if (real := files.real(folder)) not in found:
                found[real] = _sighting(folder, root, files, config, plugins), root
                if "agents" in files.entries(folder).folders:
                    settings.paths.append(folder / "agents/openai.yaml")
    sightings, spent = _within_budget(list(found.values()), config, start)
    return Listing(
        sightings=sightings,
        roots=list(dict.fromkeys(root.path for root in roots)),
        settings=list(dict.fromkeys(settings.paths)),
        budget=spent,
        names_only=config.how_to_list_descriptions(),
        faults=settings.faults,
    )


def reading_of(folder: Path, files: SkillFiles) -> Visibility:
    name, _, refusal = read_skill(folder, files)
    return replace(refusal or Visibility(), name=name)


def _project_folders(folder: Path, markers: list[str]) -> list[Path]:
    upward = [folder, *folder.parents]
    for count, each in enumerate(upward, 1):
        if any(os.path.exists(each / marker) for marker in markers):
            return upward[:count]
    return [folder]


def _sighting(
    folder: Path, root: _Root, files: SkillFiles, config: Config, plugins: Plugins
) -> Sighting:
    name, description, refusal = read_skill(folder, files)
    prefix = root.plugin.name if root.plugin else plugins.name_above(files.real(folder))
    name = f"{prefix}:{name}" if prefix else name
    if root.plugin and not root.plugin.is_enabled:
        visibility = withheld(
            "disabled",
            "codex.plugin_off",
            plugin=root.plugin.key,
            path=root.plugin.decided_in or config.path,
        )
    elif SKILL_FILE in files.entries(folder).links:
        visibility = withheld("misplaced", "codex.linked_file")
    elif stop := config.refusal_to_list(name, folder) or refusal:
        visibility = stop
    elif forbids_implicit_use(folder, files):
        visibility = withheld("hidden", "codex.explicit_only")
    else:
        visibility = Visibility()
    return Sighting(
        folder=folder,
        origin=root.origin,
        visibility=replace(visibility, name=name),
        project=root.project,
        plugin=root.plugin.name if root.plugin else None,
        listed_text=description if config.lists_descriptions else "",
    )


def _within_budget(
    found: list[tuple[Sighting, _Root]], config: Config, start: Start
) -> tuple[list[Sighting], Budget]:
    bundled = [
        budget.bundled(name, config.lists_descriptions)
        for name in budget.BUNDLED
        if config.lists_bundled
        and not config.refusal_to_list(name, start.home / "skills/.system" / name)
    ]
    shown = [(each, root) for each, root in found if each.visibility.offered]
    counts = Counter(each.plugin for each, _ in shown)
    # A plugin's only skill gets no root of its own, so its path costs more.
    bases = {
        root.path: root.plugin.market if root.plugin and counts[each.plugin] == 1 else root.path
        for each, root in shown
    }
    offered = [(each, _entry(each, bases[root.path])) for each, root in shown]
    offered.sort(key=lambda pair: (pair[0].origin != "project", pair[1].name, pair[0].folder))
    entries = bundled + [entry for _, entry in offered]
    named = {*bases.values(), start.home / "skills/.system"}
    table_size = budget.table_size(map(start.files.real, named))
    table = budget.table_tokens(table_size)
    lengths = budget.fit(entries, config.tokens - table)
    lines = (e.line(kept) for e, kept in zip(entries, lengths, strict=True) if kept is not None)
    in_use = [
        root.plugin
        for each, root in found
        if root.plugin and (each.visibility.offered or root.plugin.has_tools)
    ]
    sent = table_size + sum(map(len, lines)) + budget.PLUGIN_INSTRUCTIONS * bool(in_use)
    sightings = [
        _as_listed(sighting, entry, kept, config)
        for (sighting, entry), kept in zip(offered, lengths[len(bundled) :], strict=True)
    ]
    sightings += [each for each, _ in found if not each.visibility.offered]
    basis = message(
        "codex.basis", tokens=config.tokens, most=budget.MOST_TOKENS, path=short_path(config.path)
    )
    if fix := config.how_to_list_descriptions():
        basis = joined([message("codex.names_only"), fix, basis], " ")
    wanted = (table + sum(entry.tokens() for entry in entries)) * budget.BYTES_PER_TOKEN
    return sightings, Budget(config.tokens * budget.BYTES_PER_TOKEN, wanted, basis, sent)


def _entry(sighting: Sighting, base: Path) -> budget.ListedSkill:
    file = sighting.folder.relative_to(base) / SKILL_FILE
    return budget.ListedSkill(sighting.visibility.name or "", sighting.listed_text, str(file))


def _as_listed(
    sighting: Sighting, entry: budget.ListedSkill, kept: int | None, config: Config
) -> Sighting:
    full = entry.tokens() * budget.BYTES_PER_TOKEN
    if kept is None:
        left_out = withheld("over_budget", "codex.over_budget", path=config.path)
        left_out = replace(left_out, name=entry.name, full_characters=full)
        return replace(sighting, visibility=left_out, listed_text="")
    visibility = replace(
        sighting.visibility, characters=len(entry.line(kept)), full_characters=full
    )
    if not config.lists_descriptions:
        visibility = replace(
            visibility, description="never_listed", fix=config.how_to_list_descriptions()
        )
    elif kept < len(entry.description):
        visibility = replace(visibility, description="shortened" if kept else "dropped")
    return replace(sighting, visibility=visibility, listed_text=entry.description[:kept])
