"""Promoting and refining, for commands and buttons alike. Each looks at the files as they are."""

from dataclasses import dataclass
from pathlib import Path

from ...handlers.base.errors import RefusalError, WardenError
from ...handlers.base.files import real_path
from ...handlers.base.text import command_line, one_line, short_path
from ...handlers.catalog.catalog import Place, Skill
from ...handlers.catalog.names import choose, lies_in_project
from ...handlers.changes.change import Change
from ...handlers.changes.copies import Copies, copies_of, loaders_of
from ...handlers.changes.promote import plan_copy, plan_promotion, plan_registration
from ...handlers.checks.concerns import beside_promotion, describe_finding
from ...handlers.feedback.evaluation import hiding_reason
from ...handlers.feedback.shadowing import hidden_by_copy
from ...handlers.messages import Message, joined, message, t
from ...handlers.reports.brief import render_brief
from ...handlers.reports.ownership import write_generated
from ...handlers.reports.paths import brief_beside
from ...handlers.snapshot.snapshot import SkillState
from ...handlers.versions.results import verdict_times
from ...handlers.versions.store import VersionStore
from ...handlers.versions.suspect import Suspect, suspect_of
from .changes import apply_change
from .current import CurrentEvidence


def skill_to_promote(evidence: CurrentEvidence, name: str) -> Skill:
    """Returns the project's copy that a name stands for, even where a personal skill hides it."""
    here, matches = evidence.library.here, evidence.matches(name)
    on_trial = [
        skill for skill in matches if skill.origin == "project" and evidence.listed(skill.id)
    ]
    if local := [skill for skill in on_trial if here and lies_in_project(skill, here)]:
        return choose(name, local, evidence.library)
    promoted = [skill for skill in matches if copies_of(evidence.ledger.history(skill))]
    return (
        choose(name, on_trial, evidence.library)
        if on_trial and not promoted
        else evidence.find(name)
    )


@dataclass(frozen=True)
class Promotion:
    name: str
    copies: Copies
    change: Change
    # What the person should know once it is done.
    notes: list[Message]

    @property
    def written(self) -> list[Skill]:
        """The installed copy, whose first version is the base of a later merge."""
        installed = self.copies.installed
        return [Skill(real_path(installed.parent) / installed.name, [Place(installed, "personal")])]


def prepare_promotion(evidence: CurrentEvidence, copies: Copies, *, force: bool) -> Promotion:
    """Plans the change, and refuses a skill that is neither ready nor forced."""
    # It is judged afresh, because the person may have taken a while to choose it.
    fresh = evidence.anew(evidence.scope.including(copies.source))
    source = fresh.state(fresh.catalog.at([copies.source])[0])
    history, change = fresh.ledger.history(source.skill), Change("promote")
    homes = [home for home in fresh.library.homes if home.skills == copies.installed.parent]
    hidden = hidden_by_copy(source.skill, homes, fresh.ledger.namesakes(source.name))
    if not force:
        reasons = [hiding_reason(hidden)] if hidden and not history.entry.would_hide else []
        if history.stays_in_project:
            reasons.append(message("actions.stays", name=one_line(source.name)))
        # An earlier promotion handed the verdicts on to the installed copy.
        earlier = (each.account for each in history.registered)
        installed = [a.skill_with(a.installed) for a in earlier if a.was_promoted(source.skill)]
        _refuse_if_unready(source, fresh.states(installed), reasons)
    uncopied = {} if copies.is_in_place else plan_copy(change, copies)
    plan_registration(change, history, copies)
    notes = [message("actions.hides", path=short_path(folder)) for folder in hidden]
    for path, target in uncopied.items():
        if target:
            notes.append(message("actions.linked", name=path, target=short_path(target)))
    if left_out := [str(path) for path, target in uncopied.items() if not target]:
        notes.append(message("actions.left_out", names=one_line(", ".join(left_out), 300)))
    notes += filter(None, [beside_promotion(source.findings)])
    return Promotion(source.name, copies, change, notes)


def describe_promotion(evidence: CurrentEvidence, done: Promotion, change_id: str | None) -> str:
    path = short_path(done.copies.installed)
    lines = [message("actions.promoted", name=one_line(done.name), path=path)]
    lines += [*loaders_of(evidence.library, done.copies).lines(), *done.notes]
    if change_id:
        lines.append(message("change.undo_hint", command=command_line("undo", change_id)))
    return str(joined(lines))


def _refuse_if_unready(
    source: SkillState, installed: list[SkillState], others: list[Message]
) -> None:
    reasons = [*others, *(describe_finding(each) for each in source.findings if each.is_serious)]
    failed = (name for name, suite in source.suites.items() if suite.result == "FAIL")
    reasons += [t("actions.suite_fails", name=one_line(name)) for name in failed]
    # A skill that is promoted again needs only to have no open problem.
    for evaluation in (state.evaluation for state in (source, *installed)):
        if evaluation.recommendation not in ("promote", "ok") or evaluation.promotion_held:
            reasons.insert(0, t("actions.not_recommended", reason=evaluation.reason))
    if reasons:
        listed = "".join(f"\n• {reason}" for reason in reasons)
        raise RefusalError(message("actions.refused", name=one_line(source.name), reasons=listed))


def write_brief(evidence: CurrentEvidence, skill: Skill) -> tuple[Path, str]:
    evidence.with_log = evidence.with_overlaps = True
    state = evidence.state(skill)
    folder = skill.folder if state.health.value != "missing" else None
    advice = [message("brief.of_plugin")] if skill.is_from_plugin else []
    if copies := copies_of(evidence.ledger.history(skill)):
        loaders = loaders_of(evidence.library, copies)
        folder, advice = loaders.copy_in_use, [*loaders.lines(), *filter(None, [state.drift])]
        if folder == copies.source:
            command = command_line("promote", *state.address)
            advice.append(message("brief.promote_again", command=command))
    suspect, path = _suspect(evidence, state), brief_beside(state.report)
    if not evidence.database.is_copy:
        write_generated(path, render_brief(state, folder, advice, suspect))
    return path, render_brief(state, folder, advice, suspect, evidence.script_error(state.usage))


def brief_written(evidence: CurrentEvidence, skill: Skill) -> tuple[str, Path]:
    """Writes the brief, and returns the words that say so with its path."""
    path, _ = write_brief(evidence, skill)
    closing = command_line("mark-refined", *evidence.address(skill))
    return t("actions.brief_written", path=short_path(path), command=closing), path


def press(evidence: CurrentEvidence, action: str, skill: Skill) -> tuple[str, Path | None]:
    """Does what a popup's button asks. Returns what was done, and the file to open."""
    if action == "promote":
        copies = plan_promotion(evidence.library, evidence.ledger.history(skill))
        if copies.is_in_the_way:
            command = command_line("promote", *evidence.address(skill))
            place = short_path(copies.installed)
            raise WardenError(message("actions.in_the_way", path=place, command=command))
        promotion = prepare_promotion(evidence, copies, force=False)
        change_id = apply_change(evidence.config, promotion.change, promotion.written, "promote")
        return describe_promotion(evidence, promotion, change_id), None
    if evidence.state(skill).evaluation.recommendation != "refine":
        raise WardenError(message("actions.nothing_open", name=one_line(skill.name)))
    return brief_written(evidence, skill)


def _suspect(evidence: CurrentEvidence, state: SkillState) -> Suspect | None:
    """Returns None also if the versions cannot be read, since a brief is of use without them."""
    timed = zip(verdict_times(state.verdicts, state.usage.uses), state.verdicts, strict=True)
    problems = [time for time, verdict in timed if time and verdict.is_open]
    try:
        archive = VersionStore(evidence.config.versions_dir).get(state.skill.path)
        return archive and suspect_of(archive, state.observations, problems)
    except WardenError:
        return None
