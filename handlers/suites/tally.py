"""Sorts a report's findings into hits, misses and false positives, with the reason for each."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain

from msgspec import Struct

from ..base.errors import WardenError
from ..base.text import one_line
from ..messages import joined, message, t
from .ground_truth import GroundTruth
from .matching.agreement import Claim, Expectation, agreement_of
from .matching.comparison import Comparison, FindingIndex
from .results import ExtraFinding, Issue, Miss, ReportedIssue, TruePositive

_QUOTE_LIMIT = 100


class FindingTally(Struct):
    hits: list[TruePositive] = []
    misses: list[Miss] = []
    false_positives: list[ExtraFinding] = []
    uncounted: list[ExtraFinding] = []


def ensure_scorable(truth: GroundTruth) -> None:
    """Raises WardenError for a tricky fixture that could not fail without a judge."""
    problems = [
        message(
            "scoring.never_hit", path=truth.path, index=index, text=one_line(decoy.description, 80)
        )
        for index, decoy in enumerate(truth.non_issues)
        if truth.kind == "tricky" and not Expectation(decoy, is_decoy=True).can_be_hit
    ]
    if problems:
        raise WardenError(joined(problems))


def tally(findings: Sequence[ReportedIssue], truth: GroundTruth) -> FindingTally:
    """Classifies the findings, keeping the order of the ground truth or of the report."""
    if truth.kind == "clean":
        return FindingTally(
            false_positives=[ExtraFinding(f, t("scoring.in_clean_fixture")) for f in findings]
        )
    index = FindingIndex(findings)
    tallied = (_standard if truth.kind == "standard" else _tricky)(index, truth)
    place: dict[Issue | ReportedIssue, int] = {
        item: position for position, item in enumerate([*truth.issues, *findings])
    }
    tallied.hits.sort(key=lambda hit: place[hit.issue])
    tallied.misses.sort(key=lambda miss: place[miss.issue])
    tallied.false_positives.sort(key=lambda stray: place[stray.finding])
    tallied.uncounted.sort(key=lambda stray: place[stray.finding])
    return tallied


def _standard(index: FindingIndex, truth: GroundTruth) -> FindingTally:
    expected = Comparison(index, truth)
    tallied = FindingTally(uncounted=_repeats(expected, set(expected.pairs.values())))
    for entry, number in expected.pairs.items():
        issue, finding = expected.entries[entry].issue, index.claims[number].finding
        tallied.hits.append(TruePositive(issue, finding, _why_linked(expected, entry, number)))

    decoys = Comparison(index, truth, decoys=True)
    decoy_of = {number: entry for entry, number in decoys.links}
    for number in _unlinked(expected):
        claim = index.claims[number]
        if number in decoy_of:
            tallied.false_positives.append(_fell_for(decoys, decoy_of[number], number))
        else:
            tallied.false_positives.append(
                ExtraFinding(claim.finding, _why_unmatched(expected, claim))
            )
    tallied.misses = [
        Miss(each.issue, _why_missed(expected, entry))
        for entry, each in enumerate(expected.entries)
        if entry not in expected.pairs
    ]
    return tallied


def _tricky(index: FindingIndex, truth: GroundTruth) -> FindingTally:
    decoys = Comparison(index, truth, decoys=True)
    reported = _reported_decoys(decoys)
    tallied = FindingTally(
        false_positives=[_fell_for(decoys, entry, number) for entry, number in reported.items()],
        uncounted=_repeats(decoys, set(reported.values())),
    )
    for number in _unlinked(decoys):
        tallied.uncounted.append(ExtraFinding(index.claims[number].finding, t("scoring.no_decoy")))
    return tallied


def _reported_decoys(decoys: Comparison) -> dict[int, int]:
    """Maps each reported non-issue to its finding. One finding may report several non-issues."""
    reported = dict(decoys.pairs)
    spent = {number: set(decoys.links[entry, number].shared) for entry, number in reported.items()}
    for (entry, number), agreement in decoys.links.items():
        if entry not in reported and spent[number] and set(agreement.shared) - spent[number]:
            reported[entry] = number
            spent[number].update(agreement.shared)
    return reported


def _fell_for(decoys: Comparison, entry: int, number: int) -> ExtraFinding:
    finding, decoy = decoys.index.claims[number].finding, decoys.entries[entry].issue
    return ExtraFinding(finding, _why_linked(decoys, entry, number), decoy)


def _unlinked(comparison: Comparison) -> list[int]:
    linked = {number for _, number in comparison.links}
    return [number for number in range(len(comparison.index.claims)) if number not in linked]


def _repeats(comparison: Comparison, counted: set[int]) -> list[ExtraFinding]:
    repeated = {number: entry for entry, number in comparison.links if number not in counted}
    repeats = []
    for number, entry in repeated.items():
        text = one_line(comparison.entries[entry].issue.description, _QUOTE_LIMIT)
        why = t("scoring.repeat", text=text, evidence=_why_linked(comparison, entry, number))
        repeats.append(ExtraFinding(comparison.index.claims[number].finding, why))
    return repeats


def _why_linked(comparison: Comparison, entry: int, number: int) -> str:
    sought, claim = comparison.entries[entry], comparison.index.claims[number]
    agreement = comparison.links[entry, number]
    reasons = [t(agreement.basis, terms=_listed(agreement.shared))] if agreement.basis else []
    if sought.file:
        reasons.append(t("scoring.names_file", file=sought.issue.file))
    alias, category = claim.finding.category, sought.issue.category
    if alias and category and not sought.is_decoy and claim.category != sought.category:
        reasons.append(t("scoring.by_alias", alias=alias, category=category))
    return t("scoring.separator").join(reasons)


def _why_missed(comparison: Comparison, entry: int) -> str:
    sought, index = comparison.entries[entry], comparison.index
    if not index.claims:
        return t("scoring.no_findings")
    in_category = comparison.in_category(sought)
    in_file = index.naming(sought.file) if sought.file else set()
    closeness = Counter(chain(in_file, in_category & in_file if sought.file else in_category))
    for bucket in {term.bucket for term in sought.terms}:
        closeness.update([*index.by_term[bucket]] * 3)
    if sought.keywords:
        keyword = max(sought.keywords.values(), key=len)
        closeness.update([n for n, claim in enumerate(index.claims) if keyword in claim.folded] * 3)
    if not (near := closeness or Counter(in_category)):
        return t("scoring.nothing_near")
    claim = index.claims[max(sorted(near), key=near.__getitem__)]
    lack = _lack(comparison, sought, claim) or t("scoring.already_paired")
    return t("scoring.nearest_finding", text=one_line(claim.finding.text, _QUOTE_LIMIT), lack=lack)


def _why_unmatched(comparison: Comparison, claim: Claim) -> str:
    """Names the expected issue nearest to an unmatched finding, and why the two did not match."""
    buckets = sorted(claim.by_bucket, key=lambda bucket: claim.by_bucket[bucket][0].kind == "path")
    near = chain(*(comparison.naming[key] for key in [*buckets, claim.category]))
    if sought := next(near, None):
        text = one_line(sought.issue.description, _QUOTE_LIMIT)
        return t("scoring.nearest_issue", text=text, lack=_lack(comparison, sought, claim))
    if claim.finding.category is None:
        return t("scoring.no_issue_near")
    return t("scoring.category_unexpected", category=claim.finding.category)


def _lack(comparison: Comparison, sought: Expectation, claim: Claim) -> str:
    lacks = []
    if sought.issue.category and claim.category not in comparison.categories_of(sought):
        found, expected = claim.finding.category, sought.issue.category
        lacks.append(t("scoring.lacks_category", found=found, expected=expected))
    if sought.file and not claim.names_file(sought.file):
        lacks.append(t("scoring.lacks_file", file=sought.issue.file))
    if agreement_of(sought, claim) is None:
        if sought.keywords:
            absent = [word for word, key in sought.keywords.items() if not claim.has_keyword(key)]
        else:
            absent = [term.written for term in sought.terms if not claim.has(term)]
        lacks.append(
            t("scoring.lacks_terms", terms=_listed(absent)) if absent else t("scoring.lacks_words")
        )
    return t("scoring.separator").join(lacks)


def _listed(terms: Iterable[str]) -> str:
    return one_line(", ".join(terms), 2 * _QUOTE_LIMIT)
