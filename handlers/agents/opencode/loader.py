"""Which skills OpenCode offers its model."""

import os
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from ...base.text import one_line, short_path
from ...skills.folders import is_repository
from ..agent import SHARED_FOLDER
from ..listing import Listing, Root, Sighting, Start, Visibility, entry_size
from ..refusals import withheld
from ..settings_files import SettingsFiles, dig, texts
from ..skill_files import SkillFiles
from .config import OWN_FOLDER, Config, is_set
from .skill_file import read_skill

# OpenCode has no limit. This one only ends a walk that a link has led onto a whole disk.
DEPTH_LIMIT = 12

_ALL_OFF = "OPENCODE_DISABLE_EXTERNAL_SKILLS"
# The folders that it shares with other agents, and the variables that make it leave them.
_SHARED = {
    SHARED_FOLDER: (_ALL_OFF,),
    ".claude": (_ALL_OFF, "OPENCODE_DISABLE_CLAUDE_CODE", "OPENCODE_DISABLE_CLAUDE_CODE_SKILLS"),
}


def listing(start: Start) -> Listing:
    files, settings = start.files, SettingsFiles(start.planned)
    upward = folders_upward(start.folder)
    config = Config(start.home, upward, settings)
    roots = list(_roots(start, upward, config))
    sightings: dict[Path, Sighting] = {}
    namesakes: dict[str, list[Path]] = defaultdict(list)
    for root in sorted(roots, key=lambda each: (bool(each.stop), each.origin != "project")):
        is_shared = root.path.name == "skills" and root.path.parent.name in _SHARED
        for folder in files.skills_under(root.path, DEPTH_LIMIT, with_dot_folders=is_shared):
            if (real := files.real(folder)) in sightings:
                continue
            name, description, refusal = read_skill(folder, files)
            if not (seen := root.stop or _denied(name, config) or refusal):
                namesakes[name].append(real)
                seen = withheld("hidden", "opencode.no_description")
                if description is not None:
                    seen = Visibility(characters=entry_size(name, description, folder))
            sightings[real] = root.sighting(folder, replace(seen, name=name), description or "")
    for copies in namesakes.values():
        if len(copies) > 1:
            sightings.update(zip(copies, _racing([sightings[c] for c in copies]), strict=True))
    return Listing(
        sightings=list(sightings.values()),
        roots=list(dict.fromkeys(root.path for root in roots)),
        settings=list(dict.fromkeys(settings.paths)),
        faults=settings.faults,
    )


def reading_of(folder: Path, files: SkillFiles) -> Visibility:
    name, _, refusal = read_skill(folder, files)
    return replace(refusal or Visibility(), name=name)


def folders_upward(start: Path) -> list[Path]:
    upward = [start, *start.parents]
    root = next(filter(is_repository, upward), upward[-1])
    return upward[: upward.index(root) + 1]


def _roots(start: Start, upward: list[Path], config: Config) -> Iterator[Root]:
    real, home = start.files.real, Path.home()
    projects = [each for each in upward if real(each) != real(home)]

    def root(path: Path, owner: Path, stop: Visibility | None = None) -> Root:
        if owner in projects:
            return Root(path, "project", owner, stop=stop)
        return Root(path, "personal", stop=stop)

    for folder in (start.home, *config.folders):
        owner = folder.parent if folder.name == OWN_FOLDER else home
        yield from (root(folder / name, owner) for name in ("skills", "skill"))
    if is_set(variable := "OPENCODE_DISABLE_PROJECT_CONFIG"):
        yield from (root(each / OWN_FOLDER / "skills", each, _left(variable)) for each in projects)
    for name, variables in _SHARED.items():
        stop = next(map(_left, filter(is_set, variables)), None)
        yield from (root(each / name / "skills", each, stop) for each in (*projects, home))
    for text in texts(dig(config.merged, "skills", "paths")):
        path = home / text[2:] if text.startswith("~/") else start.folder / text
        is_relative = not text.startswith(("~/", "/"))
        yield root(Path(os.path.normpath(path)), start.folder if is_relative else home)


def _left(variable: str) -> Visibility:
    return withheld("unread", "opencode.folder_off", variable=variable)


def _denied(name: str, config: Config) -> Visibility | None:
    if denial := config.denial(name):
        return withheld("disabled", "opencode.denied", pattern=one_line(denial[0]), path=denial[1])
    return None


def _racing(copies: list[Sighting]) -> Iterator[Sighting]:
    """Yields the namesakes with their rivals. The first stands for the one that is listed."""
    listed = next((each for each in copies if each.visibility.offered), None)
    for copy in copies:
        seen, rivals = copy.visibility, [each.folder for each in copies if each is not copy]
        if seen.offered:
            race = withheld("racing", "opencode.races", rivals=", ".join(map(short_path, rivals)))
            seen = replace(seen, reason=race.reason, fix=race.fix)
            if copy is not listed:
                seen = replace(seen, cause=race.cause, characters=0)
        yield replace(copy, visibility=replace(seen, rivals=rivals))
