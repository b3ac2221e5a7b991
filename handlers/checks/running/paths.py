"""Rules on paths in the instructions that cannot lead to the file that they mean."""

import os
import re
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

from ...skills.folders import repository_of
from ..commands.mentions import Mention, path_mentions
from ..finding import Hit, Level
from ..rule import SkillSource, rule

_VARIABLE = re.compile(r"\$\{(\w+)\}/|\$(\w+)/|\{(baseDir)\}/")
_CLAUDE_VARIABLES = {f"CLAUDE_{each}" for each in ("SKILL_DIR", "PROJECT_DIR", "PLUGIN_ROOT")}
_SHELL_VARIABLES = {"HOME", "PWD", "OLDPWD", "TMPDIR", "USERPROFILE", "ARGUMENTS"}
_SKILL_VARIABLE_NAME = re.compile(r"SKILL|PLUGIN|CODEX_HOME|baseDir", re.IGNORECASE)
_USER_HOME = re.compile(r"(?:(?:/mnt)?/c|[A-Za-z]:)?[/\\]+(?:Users|home)[/\\]+(\w[\w.-]*)(?=[/\\])")
_STAND_IN_USER = re.compile(
    r"(?:your|my|some|the|test|example|demo|x+)?[-_]?(?:user)?[-_]?(?:name)?\d?|you|me|someone|foo"
    r"|alice|bob|(?:john|jane)[._]?(?:doe|smith)?|jdoe|dev(?:eloper)?|admin|shared|public|default"
    # The accounts of servers, containers and sandboxes, which are not meant to be on this machine.
    r"|runner|ubuntu|ec2-user|node|app(?:user)?|deploy|git|pi|site|www|jovyan|vscode|linuxbrew"
    r"|claude|agent|sandbox|oai|coder|workspace|project|\w",
    re.IGNORECASE,
)
_INSTALLED = re.compile(
    r"(?:^|/)(?:\.[\w-]+|opencode|mnt)/(?:skills/(?:(?:user|public|examples)/)?|plugins/)[\w.-]+/"
)
_SAMPLE_LABEL = re.compile(r"(?i)\bexamples?\b|^\W*(?:correct|good|right)\b|[✅✓]")
_SHOWN = re.compile(r"(?:^\W*→ `| ['\"]\w+ )[^`'\"]*$")
_SCRIPT_SUFFIXES = (".sh", ".bash", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl")


@rule("RUN_NOT_EXECUTABLE", default="warning", strict="warning", stops_working=True)
def not_executable(skill: SkillSource) -> Iterator[Hit]:
    seen: set[str] = set()
    is_interpreted = cache(partial(_is_interpreted, skill))
    for mention in skill.mentions if skill.files[1:] else ():
        is_relative = skill.surroundings.has(mention.path)
        if is_relative:
            script = os.path.normpath(mention.path)
        else:
            script = skill.surroundings.bundled_tail(mention.path)
        if script in seen or not (script and (file := skill.by_path.get(script))):
            continue
        has_shebang = file.text.startswith("#!")
        if not (has_shebang or script.endswith(_SCRIPT_SUFFIXES)) or not mention.is_run_directly:
            continue
        if mention.is_illustration or not mention.is_ordered or _is_made_executable(skill, script):
            continue
        if skill.surroundings.lacks_execute_bit(str(skill.folder / script)):
            # Without a #! line, only a shell script runs once it has the bit.
            is_enough = has_shebang or script.endswith(".sh")
            # Told only to "run `scripts/a.py`", a model puts the interpreter in front by itself.
            before, after = mention.around
            is_sentence = not (mention.fence or mention.raw[0] == "." or before.endswith("!`"))
            is_name = (is_relative and after.startswith("`")) or not has_shebang
            is_loose = is_name and script.endswith(_SCRIPT_SUFFIXES[2:])
            if not (is_sentence and (is_loose or is_interpreted(script))):
                seen.add(script)
                yield mention.hit(None if is_enough else "no_shebang", script=script)


def _is_interpreted(skill: SkillSource, script: str) -> bool:
    runs = (each for each in skill.mentions if each.path.endswith(script) and each.is_run)
    return any(not each.is_run_directly for each in runs)


def _is_made_executable(skill: SkillSource, script: str) -> bool:
    lines = re.findall(r"chmod .*", skill.body.text)
    return any(os.path.basename(script) in line or "*" in line or "-R" in line for line in lines)


@rule("RUN_UNSET_VARIABLE", default="warning", strict="warning", stops_working=True)
def unset_variable(skill: SkillSource) -> Iterator[Hit]:
    names: set[str] = set()
    is_defined = cache(partial(_is_defined, skill))
    for mention in skill.mentions:
        if not (found := _VARIABLE.match(mention.path)):
            continue
        name, rest = found[found.lastindex or 0], mention.path[found.end() :]
        bundled = skill.surroundings.bundled_tail(mention.path)
        if not (bundled or (name in _CLAUDE_VARIABLES and name not in names)):
            continue
        severity = _unset_severity(skill, name, is_braced=bool(found[1]))
        if not severity or not (mention.is_run if name == "baseDir" else mention.is_needed):
            continue
        if is_defined(name):
            continue
        # A model that reads a file works the path out, but a shell does not.
        severity = severity if mention.is_run or mention.fence else "info"
        names.add(name)
        variable = found[0][:-1]
        if name == "CLAUDE_PROJECT_DIR" and skill.surroundings.has_variables:
            yield mention.hit(
                "replace", severity, variable=variable, replacement=f"${{{name}}}/{rest}"
            )
        elif bundled and name != "CLAUDE_PROJECT_DIR":
            correction = skill.surroundings.correction(mention, bundled)
            yield mention.hit("replace", severity, variable=variable, **correction)
        else:
            yield mention.hit(None, severity, variable=variable)


def _unset_severity(skill: SkillSource, name: str, *, is_braced: bool) -> Level | None:
    """Returns None if the variable has a value, and info if that depends on the installation."""
    around, is_installed = skill.surroundings, skill.placement.is_installed
    if name in _SHELL_VARIABLES or not (
        name in _CLAUDE_VARIABLES or _SKILL_VARIABLE_NAME.search(name)
    ):
        return None
    if name == "CLAUDE_PLUGIN_ROOT" and around.plugin_roots:
        return None if is_braced else "warning"
    if name in ("CLAUDE_SKILL_DIR", "CLAUDE_PROJECT_DIR") and is_braced:
        return None if around.has_variables else "warning"
    if name == "CODEX_HOME" and name in os.environ:
        return None
    is_filled_somewhere = name in ("CLAUDE_PLUGIN_ROOT", "CODEX_HOME", "baseDir")
    return "info" if is_filled_somewhere and not (is_installed or around.project) else "warning"


def _is_defined(skill: SkillSource, name: str) -> bool:
    """Returns whether the instructions set or explain the variable, and do not only use it."""
    apart = re.compile(rf"""(?<!\w){name}(?!\w|\}}?"?/)""")
    if name in _CLAUDE_VARIABLES:
        apart = re.compile(rf"(?<!\w){name}(?::?=|:-)|(?i:replace|substitute)\b.{{0,40}}{name}")
    lines = (line for each in (skill.body, *skill.cited) for line in each.text.split("\n"))
    return any(name in line and apart.search(line) for line in lines)


@rule("RUN_FOREIGN_HOME", default="warning", strict="warning", stops_working=True)
def foreign_home(skill: SkillSource) -> Iterator[Hit]:
    in_scripts = (
        mention
        for script in skill.scripts
        if any(part in script.text for part in ("/Users/", "/home/", "\\Users\\"))
        for mention in path_mentions(script)
    )
    homes: set[tuple[str, str]] = set()
    for mention in (*skill.mentions, *in_scripts):
        if not (home := _USER_HOME.match(mention.path)) or _STAND_IN_USER.fullmatch(home[1]):
            continue
        if skill.lookups.exists(home[0]):
            continue
        if not mention.document.is_prose:
            is_needed, bundled = _is_used_in_script(mention), None
        else:
            is_needed, bundled = mention.is_needed, skill.surroundings.bundled_tail(mention.path)
        if is_needed and bundled:
            correction = skill.surroundings.correction(mention, bundled)
            yield mention.hit("bundled", None, home=home[0], **correction)
        elif _is_in_sample(mention):
            continue
        elif is_needed and (mention.document.path, home[0]) not in homes:
            homes.add((mention.document.path, home[0]))
            yield mention.hit(home=home[0])


def _is_in_sample(mention: Mention) -> bool:
    """Returns whether the path is only shown, as a pattern to imitate or inside a quotation."""
    if not mention.document.is_prose:
        return False
    if not mention.fence:
        above = mention.document.text[max(mention.start - 600, 0) : mention.start]
        heading = above.rpartition("\n#")[2].partition("\n")[0] if "\n#" in above else ""
        return bool(_SAMPLE_LABEL.search(heading) or _SHOWN.search(mention.around[0]))
    above = mention.document.text[max(mention.fence.start - 400, 0) : mention.fence.start - 1]
    label = above.rpartition("\n")[0].rstrip().rpartition("\n")[2]
    return bool(_SAMPLE_LABEL.search(label))


def _is_used_in_script(mention: Mention) -> bool:
    before = mention.around[0]
    is_remark = re.search(r"#|//|^\s*\*|(?i:help|usage|example|e\.g|echo|print|assert|ssh)", before)
    is_value = re.search(r"""(?:[=(]|\b(?:cd|source|cat)) *r?["']?$""", before)
    return bool(is_value) and not (is_remark or mention.document.is_in_docstring(mention.start))


@rule("RUN_OLD_PATH", default="warning", strict="warning", stops_working=True)
def old_install_path(skill: SkillSource) -> Iterator[Hit]:
    around, stale, found = skill.surroundings, [], set[str | None]()
    for mention in skill.mentions:
        if not (path := mention.path).startswith(("~", "$", ".", "/")) and path[1:2] != ":":
            continue
        home = _USER_HOME.match(path)
        # After $(…), a slash only goes on from what the command prints.
        if (home and not skill.lookups.exists(home[0])) or mention.around[0].endswith(")"):
            continue
        is_installed = bool(_INSTALLED.search(path))
        if not (is_installed or home or path.startswith(("~/", "$HOME/", "/opt/", "/root/"))):
            continue
        place, bundled = around.on_disk(path), around.bundled_tail(path)
        is_own = f"/{skill.folder.name}/" in path
        if (place and skill.lookups.exists(place)) or _works_once_installed(skill, path, bundled):
            found.add(bundled)
        elif (
            not (place or path.startswith("."))
            or not mention.is_needed
            or (bundled and _works_in_clone(skill, path, bundled))
        ):
            continue
        elif bundled and (is_own or is_installed or (mention.is_run and "/" in bundled)):
            if not _works_in_clone(skill, path, bundled):
                stale.append((mention, bundled))
        elif is_installed and skill.placement.is_installed and mention.is_run and place:
            # The paths of a project's other skills are checked with the rest of the project.
            is_projects = around.project and Path(place).is_relative_to(around.project)
            if is_own or not is_projects:
                yield mention.hit("gone")
    # A skill may list the place that it has under each agent.
    for mention, bundled in stale:
        if bundled not in found:
            yield mention.hit(None, None, **around.correction(mention, bundled))


def _works_once_installed(skill: SkillSource, path: str, bundled: str | None) -> bool:
    """Returns whether the path is right once the author's tree is installed or uploaded."""
    if not (_INSTALLED.search(path) and skill.surroundings.is_in_source_tree):
        return False
    if skill.surroundings.project and not path.startswith("/mnt/"):
        return False
    owner = os.path.basename(path.removesuffix(f"/{bundled}"))
    is_own = any(f"/{name}/" in path for name in (skill.folder.name, skill.front.text("name")))
    return is_own or bool(bundled and skill.lookups.exists(f"{skill.folder}/../{owner}/{bundled}"))


def _works_in_clone(skill: SkillSource, path: str, bundled: str) -> bool:
    """Returns whether the path ends in the file's place in the author's repository."""
    if _INSTALLED.search(path) or not skill.surroundings.is_in_source_tree:
        return False
    real = skill.real_folder
    top = repository_of(real) or real.parent
    return path.endswith(f"/{(real / bundled).relative_to(top)}")
