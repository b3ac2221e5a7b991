"""Findings as a notification says them."""

from collections import Counter
from collections.abc import Sequence

from ..base.text import command_line, one_line
from ..messages import Message, joined, message
from ..notify.notice import Concern, Severity, first_lines
from .finding import WORST_FIRST, Checked, Finding

_FINDINGS_NAMED = 3


def tally(findings: Sequence[Finding]) -> Message:
    counts = Counter(finding.severity for finding in findings)
    levels = [level for level in WORST_FIRST if counts[level]]
    return joined((message(f"check.{level}", count=counts[level]) for level in levels), ", ")


def describe_finding(finding: Finding) -> str:
    place = "" if finding.is_stray else f" {finding.file}:{finding.line}"
    return one_line(f"{finding.code}{place}: {finding.message}", 200)


def beside_promotion(findings: Sequence[Finding]) -> Message | None:
    """Returns a warning to show before a promotion, or None if every finding is `info`."""
    notable = [finding for finding in findings if finding.severity != "info"]
    if not notable:
        return None
    codes = list(dict.fromkeys(finding.code for finding in notable))
    named = ", ".join(codes[:_FINDINGS_NAMED]) + (", …" if codes[_FINDINGS_NAMED:] else "")
    return message("check.beside_promotion", tally=tally(notable), codes=named)


def settings_fault(cause: Message) -> Message:
    return message("check.settings_fault", cause=cause)


def project_fault(cause: Message) -> Message:
    return message("check.project_fault", cause=cause)


def newly_urgent(now: Checked, told: Sequence[Finding]) -> list[Finding]:
    # A broken reference is no news again when git comes to show where it went.
    known = {each.reference or each.identity for each in told if each.is_urgent}
    return [f for f in now.findings if f.is_urgent and (f.reference or f.identity) not in known]


def check_concern(
    checked: Checked, address: Sequence[str], new: Sequence[Finding] = ()
) -> Concern | None:
    """Returns the concern about the findings that need attention, new and urgent ones first."""
    serious = [each for each in checked.findings if each.needs_attention or each.is_serious]
    serious.sort(key=lambda each: (each not in new, each.rank))
    if not serious:
        return None
    harmful = any(finding.severity == "high" for finding in serious)
    title = "title"
    if serious[0].is_stale and not harmful:
        title = "names_what_is_gone"
    elif serious[0].is_urgent and not harmful:
        title = "does_not_load" if serious[0].stops_loading else "does_not_work"
    # A dead link does not exist, which --path requires.
    how = [] if any(finding.is_stray for finding in serious) else ["--path"]
    command = command_line("check", *how, checked.path)
    # A skill that may do harm is to be read before it is made to work.
    is_fixable = not harmful and serious[0].fixable
    return Concern(
        kind="check",
        severity=Severity.CRITICAL if harmful else Severity.WARNING,
        title=message(f"check.{title}", name=one_line(checked.name, 64), tally=tally(serious)),
        reason=first_lines([describe_finding(finding) for finding in serious], _FINDINGS_NAMED),
        command=command_line("fix", *address) if is_fixable else command,
        is_fixable=is_fixable,
        is_quiet=not serious[0].is_urgent,
    )
