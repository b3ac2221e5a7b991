"""Decides whether a finding says what an entry of the ground truth says."""

import re
from collections import defaultdict
from typing import NamedTuple

from ..categories import category_key
from ..results import Issue, ReportedIssue
from . import places
from .terms import KeyTerm, name_key, normalise, read_terms, stem, words_of

WORD_OVERLAP = 0.5
# A name says more about the subject than a number, and a number more than a file.
_RANK = {"name": 2, "route": 2, "number": 1, "path": 0}


def fold(text: str) -> str:
    """Normalises a text for the search for keywords."""
    return " ".join(places.PARAMETER.sub("{}", normalise(text)).replace("`", "").lower().split())


class Expectation:
    """What a finding has to say to report an issue or a non-issue."""

    def __init__(self, issue: Issue, *, is_decoy: bool = False) -> None:
        self.issue = issue
        self.is_decoy = is_decoy
        self.category = category_key(issue.category)
        file = re.sub(r"(?::\d[\d:-]*|#L\d[\dL-]*)$", "", normalise(issue.file or ""))
        self.file = places.path_key(file)
        self.keywords = {keyword: fold(keyword).removeprefix("./") for keyword in issue.keywords}
        reading = read_terms(issue.description.replace(issue.file or "\0", " "))
        terms = [term for term in reading.terms if not self._is_given(term)]
        # The class that a file is named for is in every finding about that file.
        self.own_name = own_name = name_key(places.file_stem(self.file))
        self.terms = [term for term in terms if term.key != own_name] or terms
        self.plain = [term for term in reading.plain if term.key != own_name]
        self.words = words_of(reading.prose)
        self.only_commonplace = not self.words
        self.words = self.words or words_of(reading.prose, commonplace=True)
        # Where there is a name, a route or a version to share, shared words prove nothing.
        telling = (term for term in terms if term.kind != "path" and term.key != own_name)
        self.needs_term = is_decoy or any(term.strong for term in telling)
        is_named = bool(self.keywords) or any(term.kind != "number" for term in self.terms)
        # A non-issue that names only a file is hit by any finding there.
        self.is_whole_file = is_decoy and bool(self.file) and not is_named
        self.can_be_hit = is_named or self.is_whole_file

    def drop_terms(self, buckets: set[str]) -> None:
        """Drops the terms that a neighbouring entry has too, if a name or a route remains."""
        own = [term for term in self.terms if term.bucket not in buckets]
        if any(_RANK[term.kind] == 2 for term in own):
            self.terms = own

    def _is_given(self, term: KeyTerm) -> bool:
        if term.kind == "path":
            return bool(self.file) and places.same_path(term.key, self.file)
        return term.kind == "name" and category_key(term.written) == self.category


class Claim:
    """The terms, paths and words of a finding."""

    def __init__(self, finding: ReportedIssue) -> None:
        self.finding = finding
        self.category = category_key(finding.category)
        self.folded = fold(f"{finding.text} {finding.support}")
        reading, support = read_terms(finding.text), read_terms(finding.support)
        self.paths = reading.paths + support.paths
        self.terms = list(reading.terms)
        self.prose = reading.prose
        if not any(term.kind in ("name", "route") for term in self.terms):
            self.terms += support.terms
        self.by_bucket: dict[str, list[KeyTerm]] = defaultdict(list)
        for term in self.terms:
            self.by_bucket[term.bucket].append(term)
        self.plain = {term.key for term in reading.plain}
        self.words = words_of(reading.prose)
        self.all_words = words_of(reading.prose, commonplace=True)

    def writes(self, term: KeyTerm) -> bool:
        """Tells whether the finding has the term, marked as code and not as a plain word."""
        return any(term.same_as(own) for own in self.by_bucket.get(term.bucket, ()))

    def has(self, term: KeyTerm) -> bool:
        return self.writes(term) or (term.kind == "name" and term.key in self.plain)

    def has_keyword(self, folded: str) -> bool:
        """Tells whether the finding has the keyword or an inflection, as a whole word."""
        if folded not in self.folded:
            return False
        inflected = (word.islower() and word.startswith(folded) for word in self.prose.split())
        if folded.isalpha() and (stem(folded) in self.all_words or any(inflected)):
            return True
        neighbours = "0-9" if folded[:1].isdigit() else "a-z0-9"
        before = f"(?<![{neighbours}])" if re.match("[a-z0-9]", folded) else ""
        after = rf"(?![{neighbours}]|\.\d)" if re.match("[a-z0-9]", folded[-1:]) else ""
        return bool(re.search(before + re.escape(folded) + after, self.folded))

    def names_file(self, file: str) -> bool:
        if any(places.same_path(p.key, file) or f"/{file}/" in f"/{p.key}" for p in self.paths):
            return True
        # Names with spaces or unusual extensions are not recognised as paths.
        whole = rf"(?<![a-z0-9_.-]){re.escape(file)}(?![a-z0-9_-]|\.[a-z0-9])"
        return file in self.folded and bool(re.search(whole, self.folded))


class Agreement(NamedTuple):
    # The key of the message that says what is shared.
    basis: str | None
    shared: tuple[str, ...]
    strength: float


def agreement_of(sought: Expectation, claim: Claim) -> Agreement | None:
    """Returns what entry and finding share, if enough. The caller checks category and file."""
    if sought.keywords:
        found = all(map(claim.has_keyword, sought.keywords.values()))
        keywords = tuple(sought.keywords)
        return Agreement("scoring.has_keywords", keywords, 4 * len(keywords)) if found else None
    if sought.is_whole_file:
        return Agreement(None, (), 0)
    shared = [*filter(claim.has, sought.terms), *filter(claim.writes, sought.plain)]
    # One digit, or the README, is in too many findings to mean anything alone.
    if len(shared) == 1 and (len(shared[0].key) == 1 or shared[0].written == "README"):
        shared = []
    decisive = [term for term in shared if _is_decisive(term, sought, claim)]
    if not decisive and _is_about_something_else(sought, claim, shared):
        return None
    if shared:
        written = tuple(dict.fromkeys(term.written for term in shared))
        return Agreement("scoring.shares_terms", written, len(shared) + 3 * len(decisive))
    return None if sought.needs_term else _shared_words(sought, claim)


def _is_decisive(term: KeyTerm, sought: Expectation, claim: Claim) -> bool:
    if term.kind == "path":
        # A finding's first path is where it looked, not what it found there.
        return not places.DESCRIBES_PROJECT.search(term.key) and not term.same_as(claim.paths[0])
    names = (own for own in sought.terms if _RANK[own.kind] == 2)
    return term.strong or term == next(names, None)


def _is_about_something_else(sought: Expectation, claim: Claim, shared: list[KeyTerm]) -> bool:
    """Tells whether entry and finding both have an unshared term as telling as the shared ones.

    "CACHE_TTL is not in .env.example" and "REDIS_URL is not in .env.example" share only a file.
    """
    if sum(term.kind == "number" for term in shared) > 1:
        return False
    only_place = shared and claim.paths and all(map(claim.paths[0].same_as, shared))
    if only_place and any(term.strong and _RANK[term.kind] == 2 for term in sought.terms):
        return True
    floor = max((_RANK[term.kind] for term in shared), default=0)
    known = [*sought.terms, *sought.plain]
    theirs = {
        _RANK[term.kind]
        for term in claim.terms
        if not any(map(term.same_as, known))
        and not (term.kind == "path" and sought.file and places.same_path(term.key, sought.file))
    }
    ours = {_RANK[t.kind] for t in sought.terms if not claim.has(t) and t.key != sought.own_name}
    return any(rank >= floor for rank in ours & theirs)


def _shared_words(sought: Expectation, claim: Claim) -> Agreement | None:
    words = claim.all_words if sought.only_commonplace else claim.words
    shared = tuple(written for root, written in sought.words.items() if root in words)
    overlap = len(shared) / max(len(sought.words), 1)
    # An entry that names a path has a better test than a few words.
    needed = 1 if any(term.kind == "path" for term in sought.terms) else WORD_OVERLAP
    if overlap >= needed and (len(shared) > 1 or (overlap == 1 and needed < 1)):
        return Agreement("scoring.shares_words", shared, overlap)
    return None
