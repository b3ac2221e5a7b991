"""Compares a report's findings with a list of entries, looking only at likely pairs."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain

from ...base.errors import WardenError
from ...messages import message
from ..categories import category_key
from ..ground_truth import GroundTruth
from ..results import ReportedIssue
from . import places
from .agreement import Agreement, Claim, Expectation, agreement_of

COMPARISON_LIMIT = 100_000


class FindingIndex:
    """A report's findings, sorted so that their order in the report cannot affect the score."""

    def __init__(self, findings: Sequence[ReportedIssue]) -> None:
        ordered = sorted(findings, key=lambda f: (f.category or "", f.text, f.support))
        self.claims = [Claim(finding) for finding in ordered]
        self.by_category: dict[str, set[int]] = defaultdict(set)
        self.by_term: dict[str, set[int]] = defaultdict(set)
        self._by_file: dict[str, set[int]] = {}
        for number, claim in enumerate(self.claims):
            self.by_category[claim.category].add(number)
            for key in chain(claim.by_bucket, claim.plain, claim.all_words, claim.words):
                self.by_term[key].add(number)

    def naming(self, file: str) -> set[int]:
        if file not in self._by_file:
            likely = {n for n, claim in enumerate(self.claims) if file in claim.folded}
            likely |= self.by_term[places.file_stem(file)]
            self._by_file[file] = {n for n in likely if self.claims[n].names_file(file)}
        return self._by_file[file]


class Comparison:
    """Pairs entries with findings. `links` has every pair that agrees; `pairs` is one-to-one."""

    def __init__(self, index: FindingIndex, truth: GroundTruth, *, decoys: bool = False) -> None:
        self.index = index
        issues = [*(truth.non_issues if decoys else truth.issues)]
        issues.sort(key=lambda i: (i.category or "", i.description, i.file or "", i.keywords))
        self.entries = [Expectation(issue, is_decoy=decoys) for issue in issues]
        self._aliases = {category_key(name): others for name, others in truth.aliases.items()}
        self._drop_shared_terms()
        self.links = self._link()
        self.pairs = pair_most({edge: self._strength(*edge) for edge in self.links})
        # The entries by term, file and category. A missed one is likelier to have been meant.
        self.naming: dict[str, list[Expectation]] = defaultdict(list)
        for _, sought in sorted(enumerate(self.entries), key=lambda each: each[0] in self.pairs):
            keys = {term.bucket for term in sought.terms if term.strong}
            for key in {*keys, places.file_stem(sought.file), *self.categories_of(sought)} - {""}:
                self.naming[key].append(sought)

    def categories_of(self, sought: Expectation) -> set[str]:
        return {sought.category, "", *map(category_key, self._aliases.get(sought.category, ()))}

    def in_category(self, sought: Expectation) -> set[int]:
        """Returns the findings whose category fits the entry. A missing category fits any other."""
        if sought.is_decoy or not sought.issue.category:
            return set(range(len(self.index.claims)))
        return set().union(*(self.index.by_category[key] for key in self.categories_of(sought)))

    def _drop_shared_terms(self) -> None:
        uses = [{(e.category, e.file, term.bucket) for term in e.terms} for e in self.entries]
        counts = Counter(chain.from_iterable(uses))
        for sought, own in zip(self.entries, uses, strict=True):
            sought.drop_terms({use[2] for use in own if counts[use] > 1})

    def _link(self) -> dict[tuple[int, int], Agreement]:
        edges: list[tuple[int, int]] = []
        for entry, sought in enumerate(self.entries):
            edges += [(entry, number) for number in sorted(self._candidates(sought))]
            if len(edges) > COMPARISON_LIMIT:
                raise WardenError(message("scoring.too_alike", limit=COMPARISON_LIMIT))
        agreements = {(e, n): agreement_of(self.entries[e], self.index.claims[n]) for e, n in edges}
        return {edge: agreement for edge, agreement in agreements.items() if agreement}

    def _candidates(self, sought: Expectation) -> set[int]:
        index = self.index
        allowed = self.in_category(sought)
        if sought.file:
            allowed &= index.naming(sought.file)
        for keyword in sought.keywords.values():
            allowed = {number for number in allowed if keyword in index.claims[number].folded}
        if sought.keywords or sought.is_whole_file:
            return allowed
        keys = [term.bucket for term in chain(sought.terms, sought.plain)]
        keys += () if sought.needs_term else sought.words
        return set().union(*(index.by_term[key] & allowed for key in keys))

    def _strength(self, entry: int, number: int) -> float:
        sought, claim = self.entries[entry], self.index.claims[number]
        exact_file = any(path.key == sought.file for path in claim.paths)
        own_category = claim.category == sought.category
        return self.links[entry, number].strength + exact_file / 10 + own_category / 100


def pair_most(strengths: Mapping[tuple[int, int], float]) -> dict[int, int]:
    """Returns a maximum bipartite matching. The strongest edges give way only for more pairs."""
    right_of: dict[int, int] = {}
    left_of: dict[int, int] = {}
    choices: dict[int, list[int]] = {}
    for left, right in sorted(strengths, key=lambda edge: (-strengths[edge], edge)):
        choices.setdefault(left, []).append(right)
        if left not in right_of and right not in left_of:
            right_of[left], left_of[right] = right, left

    # What a failed search reached leads nowhere until the pairing changes.
    reached_from: dict[int, int] = {}
    for start in [left for left in choices if left not in right_of]:
        queue, free = [start], None
        for left in queue:
            fresh = [right for right in choices[left] if right not in reached_from]
            reached_from.update(dict.fromkeys(fresh, left))
            free = next((right for right in fresh if right not in left_of), None)
            if free is not None:
                break
            queue += [left_of[right] for right in fresh]
        if free is None:
            continue
        # Each left on the shortest path to a free right moves along to the next one.
        while free is not None:
            left = left_of[free] = reached_from[free]
            right_of[left], free = free, right_of.get(left)
        reached_from = {}
    return right_of
