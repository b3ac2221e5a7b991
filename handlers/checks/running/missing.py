"""Finds the bundled files that the instructions name behind a prefix, or in another letter case."""

import os
import posixpath
import re
from collections.abc import Iterator
from itertools import islice

from msgspec.structs import replace

from ..commands.mentions import Mention
from ..commands.surroundings import COMMON_NAME
from ..finding import Hit
from ..links import SKILL_ROOT, local_path
from ..rule import SkillSource

_PLUGIN_ROOT = "${CLAUDE_PLUGIN_ROOT}/"
_SUFFIX = re.compile(r"\.[A-Za-z]\w{0,5}$")
_LONGER = re.compile(r"[\w/-]|\.\w")
_OWNER = re.compile(r"(\w+)_SKILL_")
_WRITING_PLUGINS = re.compile(
    r"(?i)CLAUDE_PLUGIN_ROOT"
    r"|\b(?:creat|writ|scaffold|develop|author|build)\w* (?:\w+ ){0,3}plugins?\b"
)
_MOST_FILES = 300


def missing_behind_prefix(skill: SkillSource) -> Iterator[Hit]:
    seen = {local_path(link.target) for link in skill.body.possible_links}
    for mention in (each for each in skill.mentions if each.raw[:1] in "${<"):
        if root := SKILL_ROOT.match(mention.path):
            # A SKILL.md that is a link was written for the folder in which it really lies.
            written_in = os.path.dirname(os.path.realpath(skill.folder / skill.entry_name))
            bases, prefix = [skill.folder, written_in], root[0]
        elif mention.path.startswith(_PLUGIN_ROOT):
            bases, prefix = skill.surroundings.plugin_roots, _PLUGIN_ROOT
        else:
            continue
        path = local_path(mention.path.removeprefix(prefix))
        if not (bases and path) or path in seen or (root and skill.links.case_twin(path)):
            continue
        if any(skill.lookups.exists(f"{base}/{path}") for base in bases):
            continue
        is_file = _SUFFIX.search(path) or mention.is_run
        if not (is_file and mention.is_needed) or _is_made(skill, path):
            continue
        if root and _points_elsewhere(skill, prefix.strip("${}/")):
            continue
        # A skill that teaches how to write plugins shows the paths of the plugin to be written.
        if not root and mention.fence and _teaches_plugins(skill):
            continue
        seen.add(path)
        if root and (namesake := skill.links.namesake(path)):
            hit = mention.hit("named_moved", namesake=namesake)
        else:
            hit = mention.hit("named")
        yield replace(hit, subject=path, stops_working=True)


def _teaches_plugins(skill: SkillSource) -> bool:
    return bool(_WRITING_PLUGINS.search(skill.front.text("description")))


def _points_elsewhere(skill: SkillSource, variable: str) -> bool:
    """Returns whether the variable is named after another skill, or only set to another folder."""
    own_words = {"claude", "codex", "agent", "this", "current", *skill.folder.name.split("-")}
    if (owner := _OWNER.match(variable)) and not own_words >= {*owner[1].lower().split("_")}:
        return True
    values = re.findall(rf"\b{re.escape(variable)}=(.*/.*)", skill.body.text)
    own = re.compile(rf"(?:/{re.escape(skill.folder.name)}|SKILL_DIR\}}?|>)/?(?![\w/-])|dirname")
    return bool(values) and not any(map(own.search, values))


def _is_made(skill: SkillSource, path: str) -> bool:
    """Returns whether the file is one that the skill or the person makes after installing."""
    name = posixpath.basename(path)
    samples = (each for each in skill.contents.paths if re.search("example|sample|template", each))
    if any(posixpath.basename(each).startswith(name.partition(".")[0] + ".") for each in samples):
        return True
    making = r"\b(?i:creat|writ|generat|sav|build|compil)\w*\b[^.\n]{0,60}|> ?|(?:-o|--output) "
    is_data = not path.endswith((".md", ".py", ".sh", ".js", ".mjs", ".ts"))
    if is_data and any(name in script.text for script in skill.scripts):
        return True
    return bool(re.search(rf"(?:{making})\S{{0,60}}{re.escape(name)}", skill.body.text)) and (
        is_data or path.endswith(".md")
    )


def in_another_case(skill: SkillSource) -> Iterator[Hit]:
    if not (page := skill.page):
        return
    for path in skill.contents.paths[:_MOST_FILES]:
        if path == skill.entry_name or "." not in path:
            continue
        for start in islice(_offsets(page.lower, path.lower(), skill.body_start), 50):
            written = page.text[start : start + len(path)]
            # SCRIPTS/run.py has a placeholder for its folder.
            if skill.surroundings.has(written) or written.rpartition("/")[0].isupper():
                continue
            before = page.around(start, start)[0]
            prefix = re.split(r"""[\s`'"(\[*]""", before)[-1]
            is_rooted = SKILL_ROOT.fullmatch(prefix) or prefix.endswith(f"/{skill.folder.name}/")
            if not (is_rooted or prefix in ("", "./")) or before.endswith(("[", "[`")):
                continue
            mention = Mention(page, start - len(prefix), prefix + written)
            is_certain = is_rooted or "/" in path or before.removesuffix(prefix).endswith("](")
            is_users = COMMON_NAME.fullmatch(path) or re.search(r"(?i)project|repo|user", before)
            if is_certain or (mention.is_needed and not is_users and path not in page.text):
                hit = page.hit(start, start + len(path), "case", path=written, replacement=path)
                yield replace(hit, subject=written, stops_working=True)


def _offsets(text: str, path: str, start: int) -> Iterator[int]:
    """Yields each place where the path stands, and is not the start of a longer one."""
    while (start := text.find(path, start)) >= 0:
        if not _LONGER.match(text, start + len(path)):
            yield start
        start += len(path)
