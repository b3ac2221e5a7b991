"""Promoting and refining, for commands and buttons alike. Each looks at the files as they are."""

import threading
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ...handlers.base.errors import RefusalError, WardenError
from ...handlers.base.files import real_path, write_atomically
from ...handlers.base.text import command_line, one_line, short_path
from ...handlers.catalog.skills import Library, Registration
from ...handlers.changes.copies import copies_of, drift, loaders_of
from ...handlers.changes.destination import possible_roots
from ...handlers.changes.installation import clear_interrupted
from ...handlers.changes.promote import copy_in_the_way, plan_promotion, promote
from ...handlers.checks.checker import check_folder
from ...handlers.checks.concerns import beside_promotion, describe_finding
from ...handlers.feedback.batch import evaluate_skills
from ...handlers.feedback.rules import open_problems
from ...handlers.messages import Message, joined, message, t
from ...handlers.reports.brief import render_brief
from ...handlers.reports.ownership import MARK
from ...handlers.reports.paths import brief_path
from ...handlers.reports.skill_report import SkillReport
from ..config.settings import Config
from ..lanes.suites.section import suites_of
from ..lanes.triggers.jobs import estimate_roots
from ..lanes.usage.queries import UsageLookup
from ..store.database import reading
from ..store.feedback import FeedbackRecords
from ..store.triggers import TriggerRecords
from ..store.usage import UsageRecords
from .health import by_name
from .versions import suspect_in


def promote_skill(config: Config, library: Library, skill: Registration, *, force: bool) -> str:
    """Promotes the skill, if it is ready or forced, and returns what was done, for people."""
    caveats: list[Message | None] = []

    def approve(current: Registration) -> None:
        report = current_report(config, library, current)
        caveats.append(beside_promotion(report.findings))
        if not force:
            refuse_if_unready(report)

    done = promote(library, skill, approve)
    path = short_path(done.copies.installed)
    lines = [t("actions.promoted", name=one_line(skill.name), path=path)]
    lines += map(str, loaders_of(library, done.copies).lines())
    if done.backup:
        lines.append(t("actions.backup", path=short_path(done.backup)))
    if done.left_out:
        names = one_line(", ".join(path.name for path in done.left_out), 300)
        lines.append(t("actions.left_out", names=names))
    return str(joined(filter(None, [*lines, *caveats])))


def recover_promotions(library: Library) -> list[str]:
    """Clears what killed promotions left, and says where the copies that they replaced are."""
    backups = [b for root, home in possible_roots(library) for b in clear_interrupted(root, home)]
    return [t("actions.recovered", path=short_path(backup)) for backup in backups]


def refuse_if_unready(report: SkillReport) -> None:
    evaluation = report.evaluation
    reasons = [describe_finding(each) for each in report.findings if each.is_serious]
    reasons += [
        t("actions.suite_fails", name=one_line(name))
        for name, suite in report.suites.items()
        if suite.result == "FAIL"
    ]
    # A skill that is promoted again is installed already, and needs only to have no open problem.
    if evaluation.recommendation not in ("promote", "ok") or evaluation.promotion_held:
        reasons.insert(0, t("actions.not_recommended", reason=evaluation.reason))
    if reasons:
        listed = "".join(f"\n• {reason}" for reason in reasons)
        name = one_line(evaluation.name)
        raise RefusalError(message("actions.refused", name=name, reasons=listed))


def write_brief(
    config: Config, library: Library, skill: Registration, others: Sequence[Registration] = ()
) -> tuple[Path, str]:
    """`others` are the skill's entries in other homes, whose problems the brief holds too."""
    advice = [message("brief.of_plugin")] if library.is_plugins(skill) else []
    if copies := copies_of(library, skill):
        loaders = loaders_of(library, copies)
        skill = replace(skill, folder=skill.folder or loaders.copy_in_use)
        advice = [*loaders.lines(), *filter(None, [drift(library, skill)])]
        if skill.folder == copies.source:
            command = library.command("promote", skill.home, skill.name)
            advice.append(message("brief.promote_again", command=command))
    report = current_report(config, library, skill)
    folder = _folder(library, skill)
    if folder:
        with reading(config.state_dir) as database:
            probed = TriggerRecords(database).probes.get(str(folder.parent), folder.name)
            coverage, catalog = UsageRecords(database).coverage(config), library.catalog
            lookup = UsageLookup(database, by_name(catalog.skills).__getitem__)
            report.usage = lookup.of(catalog.at([folder])[0], coverage).tally(coverage)
        estimated = estimate_roots(threading.Event(), config, [folder.parent]).get(folder)
        report = replace(report, triggers=[each for each in (estimated, probed) if each])
    closing = library.command("mark-refined", skill.home, skill.name)
    elsewhere = [each for each in others if each.home != skill.home]
    problems = [problem for each in (*elsewhere, skill) for problem in open_problems(each.entry)]
    if elsewhere:
        # Without --home, it closes the problems of every home.
        closing = command_line("mark-refined", skill.name)
    suspect = suspect_in(config, library, folder) if folder else None
    text = render_brief(report, problems, folder, advice, closing, suspect)
    path = brief_path(config.reports_dir, skill.home, skill.name)
    write_atomically(path, f"{text}\n{MARK}")
    return path, text


def current_report(config: Config, library: Library, skill: Registration) -> SkillReport:
    """Evaluates and checks the skill afresh. Suites are not rerun: their last results stand."""
    folder = _folder(library, skill)
    with reading(config.state_dir) as database:
        observed = FeedbackRecords(database).refinements_observed()
        suites = suites_of(database, {real_path(folder)}) if folder else {}
    suites = {name: each for name, each in suites.items() if name in config.suites()[0]}
    [(_, evaluation)] = evaluate_skills([skill], observed).evaluations
    checks = [check_folder(folder, library.catalog, config.checks)] if folder else []
    return SkillReport(evaluation, checks=checks, suites=suites)


def press(
    _cancel: threading.Event, config: Config, action: str, home: str, name: str
) -> tuple[str, Path | None]:
    """Does what a popup's button asks. Returns what was done, and the file to open."""
    library = config.library()
    skill = library.narrowed(home).find(name)
    if action == "promote":
        if installed := copy_in_the_way(plan_promotion(library, skill)):
            place, command = short_path(installed), library.command("promote", skill.home, name)
            raise WardenError(message("actions.in_the_way", path=place, command=command))
        recovered = recover_promotions(library)
        return "\n".join([promote_skill(config, library, skill, force=False), *recovered]), None
    if not (open_problems(skill.entry) or skill.entry.pending_refinement):
        raise WardenError(message("actions.nothing_open", name=one_line(name)))
    path, _ = write_brief(config, library, skill)
    closing = library.command("mark-refined", skill.home, name)
    return t("actions.brief_written", path=short_path(path), command=closing), path


def _folder(library: Library, skill: Registration) -> Path | None:
    is_found = skill.folder or library.folders(skill.home, skill.entry)
    return library.only_folder(skill) if is_found else None
