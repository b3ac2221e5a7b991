"""Renders a skill's versions and the library's latest changes, for the terminal and as JSON."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from ..base.text import command_line, one_line, short_path
from ..base.times import format_time, local_time
from ..messages import t
from ..versions.blame import blame_of
from ..versions.concerns import changed_files, describe_declines
from ..versions.news import update_lines
from ..versions.results import Observations, Results, results_of
from ..versions.timeline import Period, Timeline
from .phrases import result_word, verdict_word


def history_as_json(timeline: Timeline, seen: Observations, *, is_gone: bool) -> list[object]:
    last = (timeline.stays_of(version)[-1] for version in timeline.versions)
    return periods_as_json(timeline, seen, list(last), is_gone=is_gone)


def periods_as_json(
    timeline: Timeline, seen: Observations, periods: list[Period], *, is_gone: bool = False
) -> list[object]:
    found, blame = [], blame_of(timeline, seen)
    for last in periods:
        version = last.version
        stays, results = timeline.stays_of(version), results_of(version, timeline, seen)
        found.append(
            {
                "name": timeline.name,
                "path": timeline.path,
                "version": version,
                "first_seen": format_time(stays[0].since),
                "since": format_time(last.since),
                "current": last is timeline.latest and not is_gone,
                "cause": last.cause,
                "update": last.update,
                "changed": last.changed,
                "left_out": last.left_out,
                "emptied": bool(last.emptied_from),
                "worse_than": blame.good_version if blame and blame.edit is last else None,
                "verdicts": results.verdicts,
                "uses": results.uses if seen.uses_are_known else None,
                "failed_scripts": results.failed_scripts if seen.uses_are_known else None,
                "findings": _findings(stays),
                "triggers": {
                    each.mode: {"passed": each.passed, "failed": each.failed}
                    for each in results.triggers
                },
                "suite_runs": results.suite_runs,
            }
        )
    return found


def render_history(
    timeline: Timeline, seen: Observations, address: list[str], *, is_gone: bool
) -> str:
    lines = [f"{one_line(timeline.name)}  {one_line(short_path(timeline.path))}"]
    blame = blame_of(timeline, seen)
    for version in timeline.versions:
        stays = timeline.stays_of(version)
        last = stays[-1]
        cause = _cause(last)
        mark = f"  ({t('versions.current')})" if last is timeline.latest and not is_gone else ""
        details = list(result_lines(results_of(version, timeline, seen)))
        details = (details or [t("versions.no_results")]) + list(_content_lines(stays))
        details = [*map(str, update_lines(last.update) if last.update else ()), *details]
        if blame and blame.edit is last:
            details.append(t("versions.worse_than", version=blame.good_version))
            details += [f"  {each}" for each in describe_declines(blame)]
        lines += ["", f"{version}  {local_time(last.since)}  {cause}{mark}", *_indented(details)]
    if earlier := list(result_lines(results_of(None, timeline, seen))):
        lines += ["", t("versions.earlier"), *_indented(earlier)]
    if timeline.damaged_file:
        lines += ["", t("versions.set_aside", path=short_path(timeline.damaged_file))]
    if is_gone and not timeline.is_plugin:
        command = command_line("restore", *address, timeline.latest.version)
        lines += ["", t("versions.is_gone", command=command)]
    elif len(timeline.periods) > 1:
        good = [blame.good_version] if blame else []
        lines += ["", t("notify.next", command=command_line("diff", *address, *good))]
    return "\n".join(lines)


def render_changes(changes: Sequence[tuple[Timeline, Period]]) -> str:
    lines = []
    for timeline, period in changes:
        who = _cause(period)
        if period.cause == "edit":
            who = t("updates.by_person", files=changed_files(period))
        name = one_line(timeline.name, 64)
        if any(other.name == timeline.name and other.path != timeline.path for other, _ in changes):
            name += f" ({one_line(short_path(timeline.path.parent))})"
        lines.append(f"{local_time(period.since)}  {period.version}  {name}  {who}")
        lines += _indented([*map(str, update_lines(period.update) if period.update else ())])
    return "\n".join(lines) or t("updates.no_changes")


def _cause(period: Period) -> str:
    if period.update:
        return t("updates.by_update", source=period.update.source)
    return t(f"versions.cause_{period.cause}", files=changed_files(period))


def result_lines(results: Results) -> Iterator[str]:
    if any(results.verdicts.values()):
        yield t("versions.verdicts", counts=_counts(results.verdicts, verdict_word))
    if results.uses:
        key = "uses_and_failures" if results.failed_scripts else "uses"
        yield t(f"versions.{key}", uses=results.uses, failed=results.failed_scripts)
    for each in results.triggers:
        key = "estimate" if each.mode == "heuristic" else "triggers"
        yield t(
            f"versions.{key}", agent=each.mode, passed=each.passed, total=each.passed + each.failed
        )
    if any(results.suite_runs.values()):
        yield t("versions.suite_runs", counts=_counts(results.suite_runs, result_word))


def _content_lines(stays: list[Period]) -> Iterator[str]:
    if findings := _findings(stays):
        yield t("versions.findings", counts=_counts(findings))
    if stays[-1].emptied_from:
        yield t("versions.is_emptied")
    for path, why in stays[-1].left_out.items():
        yield t("versions.lacks", path=one_line(path), why=t(f"versions.{why}"))


def _findings(stays: list[Period]) -> dict[str, int] | None:
    return next((each.findings for each in reversed(stays) if each.findings is not None), None)


def _counts(counts: Mapping[str, int], name: Callable[[str], str] = str) -> str:
    return ", ".join(f"{count} {name(value)}" for value, count in counts.items() if count)


def _indented(lines: list[str]) -> list[str]:
    return [f"  {line}" for line in lines]
