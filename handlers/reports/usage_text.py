"""Renders the use of skills, for the terminal and as JSON."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from msgspec import structs

from ..agents.transcripts.use import Use
from ..base.columns import aligned
from ..base.text import command_line, one_line, short_path
from ..base.times import format_time, local_time
from ..messages import t
from ..usage.coverage import Coverage, describe_coverage
from ..usage.skill_usage import SkillUsage
from ..usage.summary import TroubleCounts, UsageSummary
from .phrases import trouble_text

_COLUMNS = ("skill", "uses", "by_model", "by_user", "missed", "last_used", "trouble")
_PROMPT_LIMIT = 400
_MOST_IDLE_ROWS = 10


def usage_as_json(usage: SkillUsage, error: str | None) -> dict[str, object]:
    counts: dict[str, Any] = dict.fromkeys(UsageSummary.__struct_fields__)
    counts["trouble"] = dict.fromkeys(TroubleCounts.__struct_fields__)
    if summary := usage.summary:
        last_used = None if summary.last_used is None else format_time(summary.last_used)
        counts = structs.asdict(summary) | {"last_used": last_used}
    touched = usage.touched and format_time(usage.touched)
    rest = {"complete": usage.complete, "touched": touched, "script_error": error}
    return {"name": usage.name, "path": usage.path, **counts, **rest}


def render_usage(
    skills: Sequence[SkillUsage], coverage: Mapping[str, Coverage], errors: Mapping[Path, str]
) -> str:
    """`errors` has the error line of each skill whose script last failed."""
    history = [
        describe_coverage(name, each) for name, each in coverage.items() if each.is_worth_telling
    ]
    notes = list(map(str, history)) or [t("usage.no_transcripts")]
    if any(not each.complete for each in _with_rows(skills)):
        notes.append(t("usage.legend"))
    if any(use.missed for each in skills for use in each.uses):
        notes.append(t("usage.see_missed", command=command_line("usage", "--missed")))
    if any(each.touched for each in skills):
        notes.append(t("usage.touched_legend"))
    failures = [
        f"{one_line(each.name, 64)}: {t('usage.script_error', line=errors[each.path])}"
        for each in skills
        if each.path in errors
    ]
    return "\n\n".join("\n".join(lines) for lines in (_counts(skills), failures, notes) if lines)


def render_missed(missed: Sequence[tuple[SkillUsage, Use, str | None]]) -> str:
    """Renders missed triggers, each paired with its masked prompt, or None if that is lost."""
    lines = []
    for skill, use, prompt in missed:
        lines.append(f"{one_line(skill.name, 64)}  {local_time(use.time)}  {use.agent}")
        lines.append(f"  > {one_line(prompt, _PROMPT_LIMIT)}" if prompt else f"  {t('usage.gone')}")
    return "\n".join(lines) or t("usage.none_missed")


def _with_rows(skills: Sequence[SkillUsage]) -> Sequence[SkillUsage]:
    """Chooses the skills that get a row, since many rows of zeros would hide the used ones."""
    used = [each for each in skills if each.uses or each.touched]
    return used if len(skills) - len(used) > _MOST_IDLE_ROWS else skills


def _counts(skills: Sequence[SkillUsage]) -> list[str]:
    if not skills:
        return [t("usage.no_skills")]
    shown = _with_rows(skills)
    if len(shown) == len(skills):
        return _table(skills)
    lines = [*_table(shown), ""] if shown else []
    known = Counter(each.complete for each in skills if not (each.uses or each.touched))
    if known[True]:
        lines.append(t("usage.idle", count=known[True]))
    if known[False]:
        lines.append(t("usage.idle_unknown", count=known[False]))
    return [*lines, t("usage.see_idle")]


def _table(skills: Sequence[SkillUsage]) -> list[str]:
    names = Counter(each.name for each in skills)
    rows = [[t(f"usage.column_{column}") for column in _COLUMNS], *map(_cells, skills)]
    if any(each.touched for each in skills):
        times = [local_time(each.touched) if each.touched else "-" for each in skills]
        for row, time in zip(rows, [t("usage.column_touched"), *times], strict=True):
            row.insert(-1, time)
    if max(names.values()) > 1:
        folders = [one_line(short_path(s.path.parent)) if names[s.name] > 1 else "" for s in skills]
        for row, folder in zip(rows, [t("usage.column_folder"), *folders], strict=True):
            row.insert(1, folder)
    return aligned(rows)


def _cells(skill: SkillUsage) -> list[str]:
    name, summary = one_line(skill.name), skill.summary
    if summary is None:
        return [name, "?", "", "", "", "", ""]
    return [
        name,
        f"{summary.uses}{'' if skill.complete else '+'}",
        *(str(count or "-") for count in (summary.by_model, summary.by_user, summary.missed)),
        "-" if summary.last_used is None else local_time(summary.last_used),
        trouble_text(summary),
    ]
