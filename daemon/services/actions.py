"""Promoting and refining, for commands and buttons alike. Each looks at the files as they are."""

from pathlib import Path

from ...handlers.base.errors import RefusalError, WardenError
from ...handlers.base.files import write_atomically
from ...handlers.base.text import command_line, one_line, short_path
from ...handlers.catalog.catalog import Skill
from ...handlers.catalog.library import Library
from ...handlers.catalog.names import choose, lies_in_project
from ...handlers.changes.copies import Copies, copies_of, loaders_of
from ...handlers.changes.destination import possible_roots
from ...handlers.changes.installation import clear_interrupted
from ...handlers.changes.promote import plan_promotion, promote
from ...handlers.checks.concerns import beside_promotion, describe_finding
from ...handlers.messages import joined, message, t
from ...handlers.reports.brief import render_brief
from ...handlers.reports.ownership import MARK
from ...handlers.reports.paths import brief_beside
from ...handlers.snapshot.snapshot import SkillState
from ...handlers.versions.results import verdict_times
from ...handlers.versions.store import VersionStore
from ...handlers.versions.suspect import Suspect, suspect_of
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


def promote_skill(evidence: CurrentEvidence, skill: Skill, copies: Copies, *, force: bool) -> str:
    """Promotes the skill if it is ready or forced, and returns what was done, in words."""
    # It is judged again, because the person may have taken a while to answer.
    fresh = evidence.anew(evidence.scope.including(copies.source))
    source = fresh.state(fresh.catalog.at([copies.source])[0])
    history = fresh.ledger.history(source.skill)
    if not force:
        # An earlier promotion handed the verdicts on to the installed copy.
        earlier = (each.account for each in history.registered)
        installed = [a.skill_with(a.installed) for a in earlier if a.was_promoted(source.skill)]
        refuse_if_unready(source, *fresh.states(installed))
    done = promote(history, copies)
    path = short_path(copies.installed)
    lines = [t("actions.promoted", name=one_line(skill.name), path=path)]
    lines += map(str, loaders_of(evidence.library, copies).lines())
    if done.backup:
        lines.append(t("actions.backup", path=short_path(done.backup)))
    if done.left_out:
        names = one_line(", ".join(path.name for path in done.left_out), 300)
        lines.append(t("actions.left_out", names=names))
    return str(joined(filter(None, [*lines, beside_promotion(source.findings)])))


def recover_promotions(library: Library) -> list[str]:
    """Clears what killed promotions left, and says where the copies that they replaced are."""
    backups = [b for root, home in possible_roots(library) for b in clear_interrupted(root, home)]
    return [t("actions.recovered", path=short_path(backup)) for backup in backups]


def refuse_if_unready(source: SkillState, *installed: SkillState) -> None:
    reasons = [describe_finding(each) for each in source.findings if each.is_serious]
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
    write_atomically(path, f"{render_brief(state, folder, advice, suspect)}\n{MARK}")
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
        recovered = recover_promotions(evidence.library)
        return "\n".join([promote_skill(evidence, skill, copies, force=False), *recovered]), None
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
