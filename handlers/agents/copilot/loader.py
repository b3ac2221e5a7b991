"""Which skills Copilot CLI offers its model."""

from collections import defaultdict
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from ...messages import Message, message
from ..listing import Budget, Listing, Sighting, Start, Visibility
from ..refusals import shadowed, switched_off, withheld
from ..settings_files import SettingsFiles, texts
from ..skill_files import SkillFiles
from . import AGENT, budget
from .roots import Root, local_settings, roots, skill_folders
from .skill_file import is_manual, read_skill


class _Copy(Struct):
    folder: Path
    root: Root
    own_name: str
    name: str  # with its plugin's before it, if that is needed
    description: str
    visibility: Visibility
    caveat: Message | None = None


def listing(start: Start) -> Listing:
    settings, path = SettingsFiles(start.planned), start.home / "settings.json"
    user = settings.json(path)
    searched = list(roots(start, user, settings))
    copies = _read_copies(searched, start.files)
    _settle_namesakes(copies)
    taken = {copy.own_name for copy in copies if copy.visibility.offered}
    disabled = set(texts(user.get("disabledSkills")))
    local = local_settings(start)
    # The root folder stands for no project.
    in_project = settings.json(local) if start.folder.name else {}
    disabled_here = set(texts(in_project.get("disabledSkills")))
    for copy in copies:
        front, plugin = start.files.read(copy.folder).front, copy.root.plugin
        names = {copy.own_name, f"{plugin.name}:{copy.own_name}" if plugin else copy.name}
        if copy.visibility.cause == "disabled":
            continue
        if disabled & names:
            copy.visibility = switched_off("copilot.switched_off", copy.folder, path)
        elif disabled_here & names:
            copy.visibility = switched_off("copilot.switched_off", copy.folder, local)
            copy.caveat = message("copilot.interactive_only")
        elif copy.visibility.offered and is_manual(front):
            line = front.line("disable-model-invocation")
            copy.visibility = withheld("hidden", "copilot.manual", line)
    bundled = [budget.bundled(name) for name in budget.BUNDLED if name not in taken | disabled]
    spent = _apply_budget(copies, bundled)
    return Listing(
        sightings=[_sighting(copy) for copy in copies],
        roots=list(dict.fromkeys(root.path for root in searched)),
        settings=list(dict.fromkeys(settings.paths)),
        budget=spent,
        faults=settings.faults,
    )


def reading_of(folder: Path, files: SkillFiles) -> Visibility:
    name, _, refusal = read_skill(folder, files)
    hidden = Visibility(cause="hidden") if is_manual(files.read(folder).front) else None
    return replace(refusal or hidden or Visibility(), name=name)


def _read_copies(searched: list[Root], files: SkillFiles) -> list[_Copy]:
    copies: dict[Path, _Copy] = {}
    for root in searched:
        for folder in skill_folders(root.path, files):
            earlier = copies.get(files.real(folder))
            if earlier and earlier.visibility.offered:
                continue
            name, description, refusal = read_skill(folder, files)
            if root.plugin and not root.plugin.is_enabled:
                refusal = withheld("disabled", "copilot.plugin_off", plugin=root.plugin.key)
            if not (earlier and refusal):
                copies.pop(files.real(folder), None)
                copy = _Copy(folder, root, name, name, description, refusal or Visibility())
                copies[files.real(folder)] = copy
    return list(copies.values())


def _settle_namesakes(copies: list[_Copy]) -> None:
    """Lets the first copy win. If it is a plugin's, other plugins keep theirs, with prefixes."""
    namesakes: dict[str, list[_Copy]] = defaultdict(list)
    for copy in copies:
        if copy.visibility.offered:
            namesakes[copy.name].append(copy)
    for first, *others in namesakes.values():
        kept = {first.root.plugin.name: first} if first.root.plugin else {}
        for copy in others:
            plugin = copy.root.plugin
            winner = kept.setdefault(plugin.name, copy) if kept and plugin else first
            if winner is not copy:
                copy.visibility = shadowed(AGENT, winner.folder)
        if len(kept) > 1:
            for prefix, copy in kept.items():
                copy.name = f"{prefix}:{copy.own_name}"


def _apply_budget(copies: list[_Copy], bundled: list[budget.ListedSkill]) -> Budget:
    offered = _in_listed_order([copy for copy in copies if copy.visibility.offered])
    entries = [
        budget.ListedSkill(copy.name, copy.description, copy.root.location) for copy in offered
    ]
    limit = budget.limit()
    whole, named = budget.fit(entries, limit)
    for position, (copy, entry) in enumerate(zip(offered, entries, strict=True)):
        if position < whole:
            copy.visibility = Visibility(characters=entry.size)
        elif position < whole + named:
            copy.visibility = Visibility(characters=entry.name_size, description="dropped")
            copy.description = ""
        else:
            copy.visibility = withheld("over_budget", "copilot.over_budget")
            copy.description = ""
        copy.visibility = replace(copy.visibility, full_characters=entry.size)
    wanted, sent = (
        sum(entry.size for entry in entries + bundled),
        budget.sent(entries + bundled, limit),
    )
    return Budget(limit, wanted, message("copilot.basis", limit=limit), sent)


def _in_listed_order(copies: list[_Copy]) -> list[_Copy]:
    """Sorts the copies by root and then by name. All plugins count as one root."""
    groups: dict[Path | None, list[_Copy]] = defaultdict(list)
    for copy in copies:
        groups[None if copy.root.plugin else copy.root.path].append(copy)
    return [copy for group in groups.values() for copy in sorted(group, key=lambda each: each.name)]


def _sighting(copy: _Copy) -> Sighting:
    return Sighting(
        folder=copy.folder,
        origin=copy.root.origin,
        visibility=replace(copy.visibility, name=copy.name),
        project=copy.root.project,
        plugin=copy.root.plugin.name if copy.root.plugin else None,
        listed_text=copy.description,
        caveat=copy.caveat,
    )
