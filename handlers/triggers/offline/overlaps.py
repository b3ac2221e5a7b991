"""Finds the pairs of skills that offer much the same."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..results import Overlap
from .phrases import phrases
from .profiles import Profile

# Following a term costs the square of the number of skills that hold it. Widespread terms still
# count in a similarity, but find no candidates unless they are among a skill's weightiest.
_WIDESPREAD = 50
_ALWAYS_FOLLOWED = 5
# What is left of a similarity when each skill has a topic that the other never mentions, such as
# Python and Java. A request names its topic, so the rest is a template that decides nothing.
_TEMPLATE = 1 / 3

_Vector = dict[str, float]

_OPENING = re.compile(r".*?(?=\.\s|[。\n]|$)")


class _Topic(NamedTuple):
    named: frozenset[str]  # the telling words of the name that the description repeats
    proper: frozenset[str]  # the proper nouns of the description's first sentence, often examples

    def is_absent_from(self, other: Profile) -> bool:
        """Returns whether `other` lacks any word of the name, or all of the proper nouns."""
        offered = other.offered.keys()
        return not self.named <= offered or bool(self.proper and offered.isdisjoint(self.proper))


def find_overlaps(
    profiles: Sequence[Profile], threshold: float, *, templates: bool, per_skill: int | None
) -> list[Overlap]:
    """Returns the pairs whose cosine reaches the threshold. `profiles` must be sorted by name."""
    holders = Counter(key for profile in profiles for key in profile.offered)
    vectors = [_unit_vector(profile, holders) for profile in profiles]
    topics = [_topic_of(profile) for profile in profiles]
    pairs: list[tuple[float, int, int]] = []
    for first, second, cosine in _cosines(vectors, holders, threshold):
        one, other = profiles[first], profiles[second]
        apart = topics[first].is_absent_from(other) and topics[second].is_absent_from(one)
        discount = _TEMPLATE if apart and not templates else 1
        similarity = round(cosine * discount, 6)
        if similarity >= threshold:
            pairs.append((-similarity, first, second))

    # Finding the shared words is the costly step, so it is done only for the pairs that are kept.
    overlaps, ranks = [], [0] * len(profiles)
    for negated, first, second in sorted(pairs):
        if per_skill is None or min(ranks[first], ranks[second]) < per_skill:
            one, other = profiles[first], profiles[second]
            left, right = vectors[first], vectors[second]
            shared = {key: left[key] * right[key] for key in left.keys() & right.keys()}
            words = phrases(one.text, one.terms, shared)
            overlaps.append(Overlap(one.name, other.name, -negated, words))
        ranks[first] += 1
        ranks[second] += 1
    return overlaps


def _unit_vector(profile: Profile, holders: Counter[str]) -> _Vector:
    # A term that just two skills hold is the best sign of an overlap, so fading starts at three.
    vector = {
        key: weight / (1 + 0.5 * math.log(max(holders[key] - 1, 1)))
        for key, weight in profile.offered.items()
    }
    length = math.hypot(*vector.values())
    return {key: weight / length for key, weight in vector.items()}


def _cosines(
    vectors: Sequence[_Vector], holders: Counter[str], threshold: float
) -> Iterator[tuple[int, int, float]]:
    """Yields the indexes and the cosine of each pair that may reach the threshold."""
    earlier: dict[str, list[tuple[int, float]]] = defaultdict(list)
    widespread = [math.hypot(*(v[k] for k in v if holders[k] > _WIDESPREAD)) for v in vectors]
    least = threshold - 1e-6  # allows for rounding
    for second, vector in enumerate(vectors):
        weightiest = sorted(vector, key=lambda key: -vector[key])[:_ALWAYS_FOLLOWED]
        sums: dict[int, float] = defaultdict(float)
        unfollowed: _Vector = {}
        for key, weight in vector.items():
            if holders[key] <= _WIDESPREAD or key in weightiest:
                for first, other in earlier[key]:
                    sums[first] += weight * other
            else:
                unfollowed[key] = weight
            earlier[key].append((second, weight))
        rest = math.hypot(*unfollowed.values())
        for first, cosine in sums.items():
            # The terms not followed add at most the product of their lengths.
            if cosine + rest * widespread[first] >= least:
                for key, weight in unfollowed.items():
                    cosine += weight * vectors[first].get(key, 0)
                if cosine >= least:
                    yield first, second, cosine


def _topic_of(skill: Profile) -> _Topic:
    name_start = skill.text.rfind("\n")
    opening = _OPENING.match(skill.text)
    opening_end = opening.end() if opening else 0
    words = [term for term in skill.terms if term.shape == "word" and term.weight >= 1]
    described = {term.key for term in skill.terms if term.start < name_start}
    return _Topic(
        frozenset(term.key for term in words if term.start > name_start) & described,
        frozenset(
            t.key for t in words if 0 < t.start < opening_end and skill.text[t.start].isupper()
        ),
    )
