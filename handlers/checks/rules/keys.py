"""Rules on the frontmatter as a whole, and on its optional keys."""

import re
from collections.abc import Iterator
from difflib import get_close_matches

from ...messages import t
from ...skills.frontmatter import DEPTH_LIMIT, SIZE_LIMIT, VALUE_LIMIT
from ..finding import Hit
from ..rule import SkillSource, rule

COMPATIBILITY_LIMIT = 500
_SPECIFIED_KEYS = ("name", "description", "license", "compatibility", "metadata", "allowed-tools")
# The keys that any supported agent documents.
_AGENT_KEYS = (
    *("when_to_use", "argument-hint", "arguments", "disable-model-invocation", "user-invocable"),
    *("disallowed-tools", "model", "effort", "context", "agent", "background", "hooks", "paths"),
    "shell",
)
# Whoever writes one of these expects an effect, and no agent gives it one in a skill.
_INERT_KEYS = ("trigger", "triggers", "when", "globs", "alwaysApply", "disabled", "permissions")
# Lists that catalogues keep, which only look like misspellings.
_CATALOGUE_KEYS = ("agents", "models")
# No agent acts on these keys, or on these values.
_LABELS = ("license", "compatibility", "metadata")
_DEFAULTS = (("user-invocable", "true"), ("disable-model-invocation", "false"))
_KINDS = {
    "license": ("text",),
    "compatibility": ("text",),
    "metadata": ("mapping",),
    "allowed-tools": ("text", "list"),
    "argument-hint": ("text",),
    "when_to_use": ("text",),
}
_ODD_SPACE = re.compile(r" *+(?:\t|(?:[\w-]++:)?[\xa0\u3000]|[\w-]++：)")
_LATE_FENCE = re.compile(r"\s++---")


@rule("FM_BOM", default="error", strict="error")
def byte_order_mark(skill: SkillSource) -> Iterator[Hit]:
    if skill.entry and skill.entry.has_bom:
        yield Hit(skill.entry_name)


@rule("FM_NO_FRONTMATTER", default="error", strict="error")
def no_frontmatter(skill: SkillSource) -> Iterator[Hit]:
    if skill.entry is None or skill.entry_name in skill.contents.undecodable:
        return
    if skill.front.problem and skill.front.problem.fault == "absent":
        text = skill.entry.text
        variant = "late" if _LATE_FENCE.match(text) else "cr" if text[:4] == "---\r" else None
        yield Hit(skill.entry_name, variant=variant)


@rule("FM_INVALID_YAML", default="error", strict="error")
def invalid_yaml(skill: SkillSource) -> Iterator[Hit]:
    problem = skill.front.problem
    if problem is None or problem.fault == "absent":
        return
    if line := problem.missing_fence_line:
        yield Hit(skill.entry_name, line, variant="unclosed")
        return
    variant = None if problem.fault == "syntax" else problem.fault
    if problem.fault == "syntax" and problem.detail.startswith("mapping values are not allowed"):
        variant = "colon"
    lines = skill.entry.text.split("\n", problem.line) if skill.entry else []
    if _ODD_SPACE.match("".join(lines[problem.line - 1 : problem.line])):
        variant = "space"
    limits = {"size": SIZE_LIMIT, "depth": DEPTH_LIMIT, "limit": VALUE_LIMIT}
    yield Hit(skill.entry_name, problem.line, {"detail": problem.detail, **limits}, variant=variant)


@rule("FM_UNKNOWN_KEY", default="warning", strict="error")
def unknown_key(skill: SkillSource) -> Iterator[Hit]:
    known = _SPECIFIED_KEYS + (() if skill.profile == "strict" else _AGENT_KEYS)
    unknown = [key for key in skill.front.fields if key not in known]
    if not unknown or (skill.front.problem and skill.front.problem.missing_fence_line):
        return
    unused = [key for key in known if key not in skill.front.fields]
    keys = ", ".join(unknown)
    for key in unknown[:20]:
        if key in _AGENT_KEYS + _CATALOGUE_KEYS:
            continue
        if near := get_close_matches(key.lower()[:40], unused, 1, 0.8):
            is_harmless = (near[0], skill.front.text(key).lower()) in _DEFAULTS or near[
                0
            ] in _LABELS
            severity = skill.lowered("info") if is_harmless else None
            yield skill.hit_at(key, "misspelt", severity, keys=keys, key=key, replacement=near[0])
            return
    if inert := next((key for key in unknown if key in _INERT_KEYS), None):
        # The other keys are as often a library's own convention, which its own tools read.
        is_relied_on = inert == "disabled" and skill.front.text(inert).lower() == "true"
        severity = None if is_relied_on else skill.lowered("info")
        yield skill.hit_at(inert, "inert", severity, keys=keys, key=inert)
        return
    variant = "agent" if set(unknown) <= set(_AGENT_KEYS) else None
    yield skill.hit_at(unknown[0], variant, skill.lowered("info"), keys=keys)


@rule("FM_FIELD_TYPE", default="warning", strict="error")
def wrong_type(skill: SkillSource) -> Iterator[Hit]:
    for key, kinds in _KINDS.items():
        value = skill.front.fields.get(key)
        if value and value.kind not in (*kinds, "null"):
            found, wanted = t(f"checks.kind_{value.kind}"), t(f"checks.kind_{kinds[0]}")
            variant = "mapping" if kinds == ("mapping",) else None
            severity = skill.lowered("info") if key in _LABELS else None
            yield skill.hit_at(key, variant, severity, key=key, found=found, wanted=wanted)


@rule("COMPAT_LENGTH", default="error", strict="error")
def compatibility_length(skill: SkillSource) -> Iterator[Hit]:
    value = skill.front.fields.get("compatibility")
    length = len(skill.front.text("compatibility"))
    if value and value.kind in ("text", "null") and not 1 <= length <= COMPATIBILITY_LIMIT:
        yield skill.hit_at("compatibility", length=length, limit=COMPATIBILITY_LIMIT)


@rule("META_NOT_STRINGS", default="info", strict="warning")
def metadata_not_strings(skill: SkillSource) -> Iterator[Hit]:
    metadata = skill.front.fields.get("metadata")
    if metadata and (keys := [k for k, value in metadata.entries.items() if value.kind != "text"]):
        yield Hit(skill.entry_name, metadata.entries[keys[0]].line, {"keys": ", ".join(keys)})


@rule("META_NO_VERSION", default="info", strict="warning")
def no_version(skill: SkillSource) -> Iterator[Hit]:
    if skill.front.problem is None and not skill.front.metadata("version"):
        yield skill.hit_at("metadata")
