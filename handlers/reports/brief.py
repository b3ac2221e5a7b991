"""Writes the brief, which tells an agent what it needs to know to refine a skill."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from ..base.text import command_line, markdown, note_text, shorten
from ..checks.finding import Finding
from ..feedback.evaluation import Note
from ..messages import Message, t
from ..snapshot.snapshot import SkillState
from ..usage.alerts import last_failure
from ..versions.diffs import as_unified
from ..versions.suspect import Suspect
from .markdown import bullets, code_block, document
from .phrases import advice_lines
from .skill_markdown import notes_table, result_sections

MOST_NOTES = 200
MOST_DIFF_LINES = 300
# The checks whose notes cannot explain why a script fails.
_NOT_ABOUT_RUNNING = (
    *("DESC_", "NAME_", "FM_", "META_", "LOAD_", "LISTING_", "EXTRA_", "BODY_NEAR", "BODY_TOO"),
    *("REF_NESTED", "REF_NO_TOC", "REF_LARGE", "REF_UNREFERENCED", "SEC_SCRIPT_EXISTS"),
)
_GUIDELINES = ("generalise", "trim", "explain", "bundle", "describe")


def render_brief(
    state: SkillState,
    folder: Path | None,
    about_folder: Sequence[Message],
    suspect: Suspect | None,
    error: str | None = None,
) -> str:
    """`error` is the error line of the skill's script, which a saved brief must not hold."""
    fails = bool(state.tally and last_failure(state.usage.uses))
    evaluation, problems = state.evaluation, [each for each in state.verdicts if each.is_open]
    notes = [Note(p.timestamp, p.verdict, note_text(p.note or "", 4000)) for p in problems]
    advice = advice_lines(evaluation)
    return document(
        [
            f"# {t('brief.title', name=markdown(evaluation.name))}",
            t("brief.task" if folder else "brief.task_without_folder"),
            code_block(str(folder)) if folder else None,
            bullets(about_folder) if about_folder else None,
            t("brief.evidence"),
            *(_failure_blocks(state, error) if fails else ()),
            f"## {t('report.problems')}" if notes or not fails else None,
            notes_table(notes[-MOST_NOTES:], len(notes)) if notes else None,
            None if notes or fails else t("feedback.reason_ok"),
            f"## {t('report.advice')}" if advice or notes else None,
            bullets(advice) if advice else None,
            t("brief.no_pattern") if notes and not evaluation.advice else None,
            *(_suspect_blocks(suspect, folder) if suspect and folder else ()),
            # An agent carries out every fix that it is shown, even "copy it to another home".
            *result_sections(
                state,
                [each for each in state.findings if _matters(each, fails=fails)],
                t("brief.unexplained") if fails else None,
            ),
            f"## {t('brief.how')}",
            "\n".join(f"{n}. {t(f'brief.{key}')}" for n, key in enumerate(_GUIDELINES, 1)),
            f"## {t('brief.when_done')}",
            t("brief.close"),
            code_block(command_line("mark-refined", *state.address)),
        ]
    )


def _matters(finding: Finding, *, fails: bool) -> bool:
    return finding.severity != "info" or (fails and not finding.code.startswith(_NOT_ABOUT_RUNNING))


def _failure_blocks(state: SkillState, error: str | None) -> Iterator[str]:
    yield f"## {t('brief.failure')}"
    yield t("brief.failure_said" if error else "brief.failure_unsaid")
    yield code_block(error or command_line("usage", "--skill", state.skill.folder))


def _suspect_blocks(suspect: Suspect, folder: Path) -> Iterator[str]:
    lines = list(as_unified(suspect.diffs))
    yield f"## {t('versions.suspect')}"
    yield f"{suspect.reason} {t('versions.suspect_is_evidence')}"
    yield bullets(suspect.evidence)
    yield code_block("\n".join(shorten(line, 2000) for line in lines[:MOST_DIFF_LINES]))
    if len(lines) > MOST_DIFF_LINES:
        command = markdown(command_line("diff", folder, suspect.old, suspect.new))
        yield t("versions.suspect_cut", count=len(lines) - MOST_DIFF_LINES, command=command)
