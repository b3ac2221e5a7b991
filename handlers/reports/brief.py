"""What an agent needs to know to refine a skill."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from msgspec import structs

from ..base.text import command_line, markdown, note_text, shorten
from ..feedback.evaluation import Note
from ..feedback.registry import Feedback
from ..messages import Message, t
from ..versions.diffs import as_unified
from ..versions.suspect import Suspect
from .markdown import bullets, code_block, document
from .phrases import advice_lines
from .skill_markdown import notes_table, result_sections
from .skill_report import SkillReport

MOST_NOTES = 200
MOST_DIFF_LINES = 300
_GUIDELINES = ("generalise", "trim", "explain", "bundle", "describe")


def render_brief(
    report: SkillReport,
    problems: Sequence[Feedback],
    folder: Path | None,
    about_folder: Sequence[Message],
    closing_command: str,
    suspect: Suspect | None,
) -> str:
    evaluation = report.evaluation
    notes = [Note(p.timestamp, p.verdict, note_text(p.note or "", 4000)) for p in problems]
    advice = advice_lines(evaluation)
    return document(
        [
            f"# {t('brief.title', name=markdown(evaluation.name))}",
            t("brief.task" if folder else "brief.task_without_folder"),
            code_block(str(folder)) if folder else None,
            bullets(about_folder) if about_folder else None,
            t("brief.evidence"),
            f"## {t('report.problems')}",
            notes_table(notes[-MOST_NOTES:], len(notes)) if notes else t("feedback.reason_ok"),
            f"## {t('report.advice')}" if advice or notes else None,
            bullets(advice) if advice else None,
            t("brief.no_pattern") if notes and not evaluation.advice else None,
            *(_suspect_blocks(suspect, folder) if suspect and folder else ()),
            *result_sections(_without_info(report)),
            f"## {t('brief.how')}",
            "\n".join(f"{n}. {t(f'brief.{key}')}" for n, key in enumerate(_GUIDELINES, 1)),
            f"## {t('brief.when_done')}",
            t("brief.close"),
            code_block(closing_command),
        ]
    )


def _without_info(report: SkillReport) -> SkillReport:
    """An agent carries out every fix that it is shown, also "copy it to another agent's home"."""
    checks = [
        structs.replace(checked, findings=[f for f in checked.findings if f.severity != "info"])
        for checked in report.checks
    ]
    return replace(report, checks=checks)


def _suspect_blocks(suspect: Suspect, folder: Path) -> Iterator[str]:
    lines = list(as_unified(suspect.diffs))
    yield f"## {t('versions.suspect')}"
    yield f"{suspect.reason} {t('versions.suspect_is_evidence')}"
    yield bullets(suspect.evidence)
    yield code_block("\n".join(shorten(line, 2000) for line in lines[:MOST_DIFF_LINES]))
    if len(lines) > MOST_DIFF_LINES:
        command = markdown(command_line("diff", folder, suspect.old, suspect.new))
        yield t("versions.suspect_cut", count=len(lines) - MOST_DIFF_LINES, command=command)
