"""Applies fixes to an overlay until none is left, and gives up each that does not stand a check."""

import copy
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct, structs

from ...agents.listing import Visibility
from ...agents.registry import AGENTS
from ...agents.skill_files import SkillFiles
from ...base.errors import WardenError
from ...base.files import is_read_only, real_path
from ...catalog.catalog import id_of
from ...catalog.views import readings_of
from ...messages import Message, message
from ...skills.content import digest_of_bytes
from ...skills.folders import SKILL_FILE
from ..contents import Lookups
from ..finding import Finding, Hit, Profile
from ..overlay import NO_EDITS, Overlay
from ..placement import Placement
from ..rule import SkillSource
from . import files, frontmatter, quoting, spans
from .fix import Fix, UnsafeFixError, content_of

# In the order in which they are tried, since an earlier fault hides the later ones.
FIXES: dict[str, Fix] = {
    "FILE_NAME_CASE": files.entry_renamed,
    "LOAD_MISPLACED": files.put_in_place,
    "RUN_LINK_AS_TEXT": files.linked,
    "FILE_ENCODING": files.as_utf8,
    "FM_BOM": files.without_bom,
    "FM_NO_FRONTMATTER": frontmatter.fence_first,
    "FM_INVALID_YAML": quoting.values_quoted,
    "FM_UNKNOWN_KEY": frontmatter.key_corrected,
    "NAME_MISSING": frontmatter.named,
    "NAME_FORMAT": frontmatter.retyped,
    "DESC_MISSING": frontmatter.retyped,
    "FM_FIELD_TYPE": frontmatter.retyped,
    "LOAD_REFUSED": frontmatter.retyped,
    "REF_BROKEN": spans.replaced,
    "STALE_PATH": spans.replaced,
    "STALE_TASK": spans.replaced,
    "RUN_SKILL_RENAMED": spans.replaced,
    "RUN_FOREIGN_HOME": spans.pointed_at_bundled,
    "RUN_OLD_PATH": spans.pointed_at_bundled,
    "RUN_UNSET_VARIABLE": spans.pointed_at_bundled,
    "RUN_DOLLAR_ARGUMENT": spans.dollar_escaped,
    "RUN_CRLF": files.with_lf,
    "RUN_NOT_EXECUTABLE": files.executable,
    "RUN_HOOK_BROKEN": files.executable,
}
_MOST_STEPS = 60


class CheckedSource(NamedTuple):
    skill: SkillSource
    findings: list[Finding]
    # By a finding's identity.
    hits: dict[str, Hit]

    def fault(self, finding: Finding) -> tuple[str, str, object]:
        """Returns what tells a finding from others, and outlasts edits to the rest of its line."""
        hit = self.hits[finding.identity]
        file = SKILL_FILE if finding.file == self.skill.entry_name else finding.file
        return finding.code, file, hit.subject or hit.values.get("path") or hit.values.get("text")


class Repair(Struct, frozen=True, kw_only=True):
    # The skill's findings as it is, each marked if the overlay cures it.
    findings: list[Finding]
    overlay: Overlay = NO_EDITS
    # The digest of each file that the overlay rewrites, as it was read.
    digests: dict[str, str] = {}
    # By the code of what is cured, the files that change for it.
    fixed: dict[str, list[str]] = {}
    # The findings that remain, each with the reason if a fix for it was given up.
    left: list[tuple[Finding, Message | None]] = []


class _Step(NamedTuple):
    code: str
    cured: list[Finding]
    before: CheckedSource
    after: CheckedSource


def repair(skill: SkillSource, inspect: Callable[[SkillSource], CheckedSource]) -> Repair:
    first = inspect(skill)
    if skill.placement.lies_in_plugin:
        why = message("fix.of_plugin")
        return Repair(findings=first.findings, left=[(each, why) for each in first.findings])
    search = _Search(first, inspect)
    steps = search.steps()
    last = steps[-1].after if steps else first
    remaining = set(map(last.fault, last.findings))
    cured = {each.identity for step in steps for each in step.cured}
    cured |= {each.identity for each in first.findings if first.fault(each) not in remaining}
    findings = [
        structs.replace(each, fixable=each.severity != "info" and each.identity in cured)
        for each in first.findings
    ]
    fixed: dict[str, list[str]] = {}
    for step in steps:
        fixed[step.code] = sorted({*fixed.get(step.code, ()), *_files_changed(step)})
    for each in findings:
        # One edit may cure several faults, as when the misspelt key was the description.
        if each.fixable and each.code not in fixed:
            fixed[each.code] = [first.fault(each)[1]]
    # `fix` still plans the edit, so that its error can name the read-only file.
    overlay = last.skill.overlay
    if any(is_read_only(overlay.on_disk(skill.folder, path)) for path in overlay.rewritten):
        findings = first.findings
    return Repair(
        findings=findings,
        overlay=overlay,
        digests=search.digests,
        fixed=fixed,
        left=[(each, search.why_left(last, each)) for each in last.findings],
    )


class _Search:
    """Finds the steps that lead from a skill as it is to one in which nothing can be fixed."""

    def __init__(
        self, first: CheckedSource, inspect: Callable[[SkillSource], CheckedSource]
    ) -> None:
        self._first, self._inspect = first, inspect
        self._reasons: dict[object, Message] = {}
        # The codes whose fix brought a fault that no later fix cured, or did half the job.
        self._banned: dict[str, Message] = {}
        self.digests: dict[str, str] = {}

    def why_left(self, state: CheckedSource, finding: Finding) -> Message | None:
        return self._banned.get(finding.code) or self._reasons.get(state.fault(finding))

    def steps(self) -> list[_Step]:
        while True:
            steps, state = [], self._first
            while len(steps) < _MOST_STEPS and (step := self._next_step(state)):
                steps.append(step)
                state = step.after
            if unfinished := dict(_half_mended(steps, state)):
                self._banned |= unfinished
                continue
            if not (brought := _brought(self._first, state)):
                return steps
            culprit = next((s for s in steps if brought.code in _codes(s.after)), steps[-1])
            why = message("fix.brings", code=brought.code, finding=brought.message)
            self._banned[culprit.code] = why

    def _next_step(self, state: CheckedSource) -> _Step | None:
        present = _codes(state) - self._banned.keys()
        steps = (self._try(state, code) for code in FIXES if code in present)
        return next(filter(None, steps), None)

    def _try(self, state: CheckedSource, code: str) -> _Step | None:
        """Mends all the findings with the code that can be, and checks the result."""
        draft, mended = copy.copy(state.skill), []
        findings = [f for f in state.findings if f.code == code and f.severity != "info"]
        # From the end, so that no edit moves a later one's span.
        findings.sort(key=lambda f: (f.line, state.hits[f.identity].span or (0, 0)), reverse=True)
        for finding in findings:
            try:
                overlay = FIXES[code](draft, state.hits[finding.identity])
                if overlay and overlay != draft.overlay:
                    self._read_originals(draft, overlay)
                    draft.overlay = overlay
                    mended.append(finding)
            except WardenError as error:
                self._reasons[state.fault(finding)] = error.message
        if not mended:
            return None
        step = _Step(code, mended, state, self._inspect_with(draft.overlay))
        if objection := _objection(step):
            self._reasons |= dict.fromkeys(map(state.fault, mended), objection)
            return None
        return step

    def _read_originals(self, skill: SkillSource, overlay: Overlay) -> None:
        on_disk = copy.copy(skill)
        on_disk.overlay = structs.replace(overlay, rewritten={})
        for path in (*overlay.rewritten, *overlay.executable):
            real = real_path(overlay.on_disk(skill.folder, path))
            if id_of(real) != str(real):
                raise UnsafeFixError("of_plugin")
            if path not in self.digests and path not in self._first.skill.overlay.rewritten:
                self.digests[path] = digest_of_bytes(content_of(on_disk, path))

    def _inspect_with(self, overlay: Overlay) -> CheckedSource:
        skill = self._first.skill
        trial = edited(
            skill.folder, skill.profile, skill.lookups.for_trial(), skill.placement, overlay
        )
        # A link to a whole skills folder leads to skills that are each checked by themselves.
        if "." in overlay.links and not trial.contents.entry_name:
            return CheckedSource(trial, [], {})
        return self._inspect(trial)


def edited(
    folder: Path, profile: Profile, lookups: Lookups, placement: Placement, overlay: Overlay
) -> SkillSource:
    """Returns the skill after the edits, placed as the agents would then read it."""
    folder = overlay.folder_after(folder)
    trial = SkillSource(folder, profile, lookups, placement, overlay)
    trial.placement = placement.with_readings(folder, _readings(trial), is_moved=overlay.is_moved)
    return trial


def _codes(state: CheckedSource) -> set[str]:
    return {each.code for each in state.findings if each.severity != "info"}


def _readings(skill: SkillSource) -> dict[str, Visibility]:
    if skill.contents.entry_name != SKILL_FILE:
        return {}
    supposed = SkillFiles()
    with suppress(WardenError):
        supposed.suppose(skill.folder, content_of(skill, SKILL_FILE))
    return readings_of(skill.folder, supposed)


def _objection(step: _Step) -> Message | None:
    def place(state: CheckedSource, finding: Finding) -> object:
        return state.fault(finding), finding.line, state.hits[finding.identity].span

    remaining = set(map(partial(place, step.after), step.after.findings))
    if any(place(step.before, each) in remaining for each in step.cured):
        return message("fix.not_cured")
    old, new = step.before.skill, step.after.skill
    if old.entry == new.entry:
        return None
    after, views = _readings(new), old.placement.agents if old.placement.is_installed else {}
    for agent, before in _readings(old).items():
        view, title = views.get(agent), AGENTS[agent].title
        if before.cause == "refused" or (views and (not view or view.cause == "unread")):
            continue
        if after[agent].cause not in (None, before.cause):
            return message("fix.stops_offering", agent=title)
        # Through a link of another name, an agent may know the skill by that name.
        known = {before.name, view.name} if view and view.name else {before.name}
        is_renamed = old.front.text("name") != new.front.text("name")
        if is_renamed and {str(each).rpartition(":")[2] for each in known} != {after[agent].name}:
            return message("fix.renames", agent=title, name=after[agent].name)
    return None


def _half_mended(steps: list[_Step], last: CheckedSource) -> Iterator[tuple[str, Message]]:
    """Yields the codes whose fixes leave the old folder on other lines, each with the reason."""
    for step in (each for each in steps if FIXES[each.code] is spans.pointed_at_bundled):
        for finding in step.cured:
            if why := spans.half_mended(last.skill, step.before.hits[finding.identity]):
                yield step.code, why


def _brought(first: CheckedSource, last: CheckedSource) -> Finding | None:
    """Returns a serious finding that the fixes brought."""
    known = Counter(each.code for each in first.findings)
    serious = [each for each in last.findings if each.is_serious and not each.is_tolerated]
    counts = Counter(each.code for each in serious)
    # An agent names only its first reason to refuse a skill, and no step adds a refusal.
    if first.skill.contents.entry_name == SKILL_FILE:
        del counts["LOAD_REFUSED"]
    return next((each for each in serious if counts[each.code] > known[each.code]), None)


def _files_changed(step: _Step) -> set[str]:
    old, new = step.before.skill.overlay, step.after.skill.overlay
    if old.entry_from != new.entry_from:
        return {SKILL_FILE}
    rewritten = {path for path, each in new.rewritten.items() if old.rewritten.get(path) != each}
    return rewritten | (new.links.keys() - old.links.keys()) | (new.executable - old.executable)
