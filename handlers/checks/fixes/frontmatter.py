"""Fixes of the frontmatter's keys and values, which edit its lines and never write YAML anew."""

import re
from difflib import SequenceMatcher

from ...base.files import real_path
from ...skills.frontmatter import Value, parse_frontmatter
from ..finding import Hit
from ..overlay import Overlay
from ..rule import SkillSource
from .fix import Lines, UnsafeFixError, content_of, with_content
from .quoting import TEXT_KEYS, quoted

_SWITCHES = ("disable-model-invocation", "user-invocable")
_BOOLEANS = {"yes": "true", "on": "true", "1": "true", "no": "false", "off": "false", "0": "false"}
_ONE_LINE = re.compile(
    r"(?P<key>[\w-]++ *+:)(?P<gap>[ \t]*+)(?P<value>(?!#).*?|)(?:\s*+(?<=\s)#.*|\s*)"
)
_NAME = re.compile(r"[a-z0-9]++(?:-[a-z0-9]++)*+")
# A shorter key is one letter away from other words, as `context` is from `content`.
_LONG_KEY = 11


def fence_first(skill: SkillSource, hit: Hit) -> Overlay | None:
    """Removes the blank lines that keep the frontmatter from being the first thing in the file."""
    content = content_of(skill, hit.file).lstrip()
    front = parse_frontmatter(content.decode(errors="replace").replace("\r\n", "\n"))
    is_meant = hit.variant == "late" and "description" in front.fields
    return with_content(skill, hit.file, content) if is_meant else None


def named(skill: SkillSource, hit: Hit) -> Overlay | None:
    name, file = skill.folder.name, Lines(skill, hit.file)
    declared = skill.front.fields.get("name")
    if not skill.front.text("description") or (declared and declared.kind in ("list", "mapping")):
        return None
    real = real_path(skill.overlay.on_disk(skill.folder, "."))
    if not _NAME.fullmatch(name) or real.name != name:
        raise UnsafeFixError("no_one_name")
    is_text = parse_frontmatter(f"---\nname: {name}\n---\n").fields["name"].kind == "text"
    # A name such as 2026-01-31 is a date to some agents.
    written = name if is_text and re.search("[a-z]", name) else quoted(name)
    if declared:
        return _with_value(file, skill.front.line("name"), written)
    file.insert(min(each.line for each in skill.front.fields.values()) - 1, f"name: {written}")
    return file.saved()


def key_corrected(skill: SkillSource, hit: Hit) -> Overlay | None:
    if hit.variant != "misspelt":
        return None
    key, meant = str(hit.values["key"]), str(hit.values["replacement"])
    if not _is_slip(key, meant):
        raise UnsafeFixError("other_word", key=key, meant=meant)
    file = Lines(skill, hit.file)
    file.lines[hit.line - 1] = file.lines[hit.line - 1].replace(key, meant, 1)
    return file.saved()


def _is_slip(key: str, meant: str) -> bool:
    """Returns whether the key can only be the known one mistyped, and no word of its own."""
    typed, right = (re.sub(r"[-_ ]", "", each.lower()) for each in (key, meant))
    if sorted(typed) == sorted(right) or (typed, right) == ("licence", "license"):
        return True
    shared = sum(block.size for block in SequenceMatcher(None, typed, right).get_matching_blocks())
    # `description_en` and `unallowed-tools` say something else than the key that they contain.
    has_affix = right in typed and typed not in (f"{right}s", right[0] + right, right + right[-1])
    return len(right) >= _LONG_KEY and len(typed) + len(right) - 2 * shared <= 2 and not has_affix


def retyped(skill: SkillSource, hit: Hit) -> Overlay | None:
    """Writes the value on the hit's line as the type that agents demand."""
    fields = skill.front.fields if hit.file == skill.entry_name else {}
    key = next((key for key, value in fields.items() if value.line == hit.line), None)
    if key is None or skill.front.problem:
        return None
    file = Lines(skill, hit.file)
    entry = _ONE_LINE.fullmatch(file.lines[hit.line - 1])
    written = entry and _as_demanded(key, fields[key], entry["value"])
    return _with_value(file, hit.line, written) if written else None


def _as_demanded(key: str, value: Value, source: str) -> str | None:
    if key in _SWITCHES and value.kind != "boolean":
        word = value.text.strip().lower()
        return word if word in ("true", "false") else _BOOLEANS.get(word)
    if key == "allowed-tools" and value.kind == "null":
        return "[]"
    if key not in TEXT_KEYS:
        return None
    if value.kind in ("number", "boolean") or re.fullmatch(r"\d{4}-\d\d-\d\d", source):
        return None if key == "description" else quoted(source)
    # `[file]` is a hint as people type it. With quotes or over several lines, it is a real list.
    is_bracketed = source[:1] + source[-1:] in ("[]", "{}") and source[1:-1].strip()
    is_typed = is_bracketed and not any(each.style for each in value.items)
    is_prose = key == "description" and len(value.items) == 1 and "TODO" not in source
    if key == "argument-hint" and value.kind != "text" and not is_typed:
        raise UnsafeFixError("real_list", key=key)
    return quoted(source) if is_typed and (key == "argument-hint" or is_prose) else None


def _with_value(file: Lines, number: int, written: str) -> Overlay | None:
    line = file.lines[number - 1]
    if not (entry := _ONE_LINE.fullmatch(line)):
        return None
    rest = line[entry.end("value") :] if entry["value"] else line[entry.end("key") :].rstrip()
    gap = entry["gap"] if entry["value"] else " "
    file.lines[number - 1] = f"{entry['key']}{gap}{written}{rest}"
    return file.saved()
