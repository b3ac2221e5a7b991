"""Rules on the paths and tasks that a project's skill names, and that the project has lost."""

from collections.abc import Callable, Iterator

from msgspec.structs import replace

from ..document import Document
from ..finding import WORST_FIRST, Finding, Hit
from ..links import SPECIMEN
from ..project.context import SkillInProject
from ..project.gone_paths import gone_paths
from ..project.gone_tasks import gone_tasks
from ..rule import SkillSource, rule

_Finder = Callable[[SkillInProject, list[Document]], Iterator[Hit]]
_RELATED = ("REF_BROKEN", "XREF_BROKEN", "RUN_")


@rule("STALE_PATH", default="warning", strict="warning")
def stale_path(skill: SkillSource) -> Iterator[Hit]:
    return _search(skill, gone_paths)


@rule("STALE_TASK", default="warning", strict="warning")
def stale_task(skill: SkillSource) -> Iterator[Hit]:
    return _search(skill, gone_tasks)


def _search(skill: SkillSource, find: _Finder) -> Iterator[Hit]:
    if skill.placement.project and skill.entry and not skill.placement.is_inner:
        cited = (path for path in skill.links.cited if not SPECIMEN.search(path))
        paths = {skill.entry_name, *cited}
        documents = [each for each in skill.documents if each.path in paths]
        yield from find(SkillInProject(skill, skill.placement.project), documents)


def without_repeats(findings: list[Finding]) -> list[Finding]:
    """Leaves one finding where a stale reference is also a broken link or a failing command."""
    kept = dict.fromkeys(findings)
    for stale in (each for each in findings if each.is_stale):
        same = [each for each in kept if each.code.startswith(_RELATED) and _overlap(each, stale)]
        del kept[stale]
        # A rule on running says what fails, but only the memory can say what has changed.
        if not stale.reference and any(each.code.startswith("RUN_") for each in same):
            continue
        for each in same:
            del kept[each]
        severity = min((each.severity for each in (stale, *same)), key=WORST_FIRST.index)
        stops_working = any(each.stops_working for each in same)
        kept[replace(stale, severity=severity, stops_working=stops_working)] = None
    return list(kept)


def _overlap(one: Finding, other: Finding) -> bool:
    def marked(finding: Finding) -> str:
        return finding.excerpt[finding.column - 1 :][: finding.width]

    is_same_text = marked(one) in marked(other) or marked(other) in marked(one)
    return (one.file, one.line) == (other.file, other.line) and is_same_text
