"""Finds what a version of a skill, or the plugin around it, is able to do."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path

from ..agents.registry import AGENTS
from ..agents.settings_files import dig, parse_json, texts
from ..base.errors import WardenError
from ..base.files import MB, read_bytes, real_path
from ..base.text import is_storable, one_line
from ..checks.copies import neutral
from ..checks.document import SYNTAXES
from ..checks.security.hosts import URL, is_loopback, is_only_read_about
from ..skills.content import digest_of_bytes, list_tree
from ..skills.folders import SKILL_FILE, is_skill
from ..skills.frontmatter import Frontmatter, Value, parse_frontmatter
from .content import Content, File
from .neutral import essence, is_text
from .timeline import Power, PowerKind

# By a digest that differs whenever the power does.
Powers = dict[str, Power]
_LONGEST = 120
_TOOL = re.compile(r"[^\s,()]+(?:\([^)]*\))?")
_RUN_AT_LOAD = re.compile(r"(?ms)(?<!\S)!`([^`]+)`|^[ \t]*```![ \t]*\n(.*?)```")
_MCP_DEPENDENCY = re.compile(r"""type: *["']?mcp["']?\s+value: *["']?([\w.-]+)""")
_PROSE = (".md", ".mdx", ".txt", ".rst")
_DATA = (*_PROSE, ".json", ".yaml", ".yml", ".toml", ".csv", ".xml", ".xsd", ".png", ".svg")
_CONFIGURATION = re.compile(r"(?:^|/)(?:hooks/[^/]*|\.?(?:hooks|mcp[\w-]*|plugin))\.json$")


def gained(before: Content, after: Content, installed: Content) -> list[Power]:
    """Returns the new powers. `installed` is the version that the installer last wrote."""
    had, known = powers_of(before), powers_of(installed)
    tools = [each.what for each in had.values() if each.kind == "tool"]
    found = [
        power
        for key, power in powers_of(after).items()
        if key not in had
        # A script that only lost the person's edit is one that they have had.
        and not (power.kind == "script" and key in known)
        and not (power.kind == "tool" and any(_covers(tool, power.what) for tool in tools))
    ]
    return found + [Power("model", each) for each in sorted(_closed_by(before) - _closed_by(after))]


def powers_of(content: Content) -> Powers:
    found = (each for path, file in content.files.items() for each in _in_file(path, file))
    return {
        digest_of_bytes(ascii((kind, what, detail)).encode()): Power(kind, one_line(what, _LONGEST))
        for kind, what, detail in found
    }


def plugin_powers(plugin: Path) -> Powers:
    """Returns the powers of the plugin's scripts and settings outside its skills."""
    tree = list_tree(plugin, "none", skip=lambda p: not is_storable(p) or is_skill(plugin / p))
    files = {}
    for path in () if is_skill(plugin) else tree.files:
        with suppress(WardenError, OSError):
            if _CONFIGURATION.search(path) or not path.endswith(_DATA):
                data = read_bytes(plugin / path, 16 * MB)
                file = File(digest_of_bytes(data), os.stat(plugin / path).st_mode, data)
                if _CONFIGURATION.search(path) or _is_script(path, file):
                    files[path] = file
    return powers_of(Content(files | dict(_named_in_manifests(plugin, files))))


def _named_in_manifests(plugin: Path, files: dict[str, File]) -> Iterator[tuple[str, File]]:
    """Yields the files of hooks and servers that have unusual names, each under a usual one."""
    for manifest in (file for path, file in files.items() if path.endswith("plugin.json")):
        for key, usual in (("hooks", "hooks.json"), ("mcpServers", "mcp.json")):
            with suppress(ValueError, RecursionError, WardenError):
                for path in texts(dig(parse_json(manifest.data.decode("utf-8-sig")), key)):
                    if real_path(plugin / path).is_relative_to(plugin):
                        data = read_bytes(plugin / path, MB)
                        yield f"{path}/{usual}", File(digest_of_bytes(data), data=data)


def _in_file(path: str, file: File) -> Iterator[tuple[PowerKind, str, object]]:
    """Yields each power's kind and name, and whatever else tells it from its like."""
    if _is_script(path, file):
        yield "script", path, essence(path, file)
    if not is_text(file):
        return
    text = neutral(path, file.data).decode(errors="replace")
    if path == SKILL_FILE:
        yield from _in_instructions(parse_frontmatter(text))
    elif _CONFIGURATION.search(path):
        with suppress(ValueError, RecursionError):
            yield from _in_configuration(path, parse_json(text))
    elif path.endswith(".yaml"):
        for name in _MCP_DEPENDENCY.findall(text):
            yield "mcp", name, None
    # A manifest's addresses are those of its authors.
    for url in URL().finditer(text) if "://" in text and not path.endswith("plugin.json") else ():
        host = url["host"].lower().rstrip(".")
        is_reference = is_only_read_about(host, url["rest"]) and not _is_script(path, file)
        if host and not (is_loopback(host) or is_reference):
            yield "host", host, None


def _in_instructions(front: Frontmatter) -> Iterator[tuple[PowerKind, str, object]]:
    fields = {key: _as_data(value) for key, value in front.fields.items()}
    tools = fields.get("allowed-tools", "")
    for text in map(str, tools if isinstance(tools, list) else [tools]):
        for tool in _TOOL.findall(text):
            yield "tool", tool, None
    for inline, fenced in _RUN_AT_LOAD.findall(front.body):
        yield "command", inline or fenced, None
    yield from _in_configuration(SKILL_FILE, fields)


def _in_configuration(path: str, data: object) -> Iterator[tuple[PowerKind, str, object]]:
    hooks = dig(data, "hooks")
    hooks = dig(hooks, "hooks") or hooks
    if isinstance(hooks, dict):
        for event, entries in hooks.items():
            for entry in entries if isinstance(entries, list) else [entries]:
                inner = dig(entry, "hooks")
                for hook in inner if isinstance(inner, list) else [entry]:
                    keys = ("command", "bash", "powershell", "url", "prompt")
                    action = next(filter(None, (dig(hook, key) for key in keys)), hook)
                    yield "hook", f"{event}: {action}", dig(entry, "matcher")
    elif hooks and path == SKILL_FILE:
        yield "hook", str(hooks), None
    bare = data if "mcp" in path.rpartition("/")[2] else None
    servers = dig(data, "mcpServers") or dig(data, "mcp-servers") or dig(data, "servers") or bare
    if isinstance(servers, dict):
        for name in filter(servers.get, servers):
            yield "mcp", name, servers[name]
    elif servers and path == SKILL_FILE:
        yield "mcp", str(servers), None


def _as_data(value: Value) -> object:
    if value.kind == "mapping":
        return {key: _as_data(each) for key, each in sorted(value.entries.items())}
    return [_as_data(each) for each in value.items] if value.kind == "list" else value.text


def _is_script(path: str, file: File) -> bool:
    if path.endswith(_DATA):
        return False
    name = path.rpartition("/")[2]
    is_placed = path.startswith(("scripts/", "bin/", "hooks/")) and not name.startswith(".")
    is_program = file.data.startswith((b"#!", b"\x7fELF"))
    return is_placed or is_program or Path(name).suffix[1:].lower() in SYNTAXES


def _covers(allowed: str, tool: str) -> bool:
    name, _, pattern = allowed.removesuffix(")").partition("(")
    other, _, arguments = tool.removesuffix(")").partition("(")
    wide = pattern.replace("[", "[[]").replace(":*", " *") or "*"
    return fnmatchcase(other, name) and fnmatchcase(arguments.replace(":*", " *"), wide)


def _closed_by(content: Content) -> set[str]:
    """Returns the settings in a skill's files that keep the skill from an agent's model."""

    def text(path: str) -> str:
        file = content.files.get(path)
        return neutral(path, file.data).decode(errors="replace") if file else ""

    markers = filter(None, (agent.manual_marker for agent in AGENTS.values()))
    found = {path for path, pattern in markers if re.search(pattern, text(path))}
    is_hidden = parse_frontmatter(text(SKILL_FILE)).is_hidden_from_model
    return found | {"disable-model-invocation"} if is_hidden else found
