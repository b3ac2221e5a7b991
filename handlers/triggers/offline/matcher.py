"""Scores a request against every skill's name and description."""

import math
from collections import defaultdict
from collections.abc import Sequence

from ..estimates import Estimate, Listed, Match, Overlap
from .clauses import split_description
from .terms import normalise, terms


class Matcher:
    def __init__(self, skills: Sequence[Listed]) -> None:
        self._index: dict[str, dict[str, float]] = defaultdict(dict)
        for skill in skills:
            text = f"{skill.name} {split_description(normalise(skill.description))[0]}"
            weights = {term.key: term.weight for term in terms(text)}
            length = math.hypot(*weights.values())
            for key, weight in weights.items():
                self._index[key][skill.name] = weight / length

    def rank(self, query: str) -> list[Match]:
        query = normalise(query)
        found = {term.key: term for term in terms(query)}
        length = math.hypot(*(term.weight for term in found.values()))
        scores: dict[str, float] = defaultdict(float)
        shared: dict[str, list[str]] = defaultdict(list)
        for term in found.values():
            for name, weight in self._index.get(term.key, {}).items():
                scores[name] += weight * term.weight / length
                shared[name].append(query[term.start : term.end])
        bar = max(0.07, 0.7 * max(scores.values(), default=0))
        ranked = sorted(scores.items(), key=lambda item: (-item[1], item[0]))
        return [Match(name, score, score >= bar, shared[name][:6]) for name, score in ranked]

    def estimate(self, query: str, name: str) -> Estimate:
        ranked = self.rank(query)
        match = next((one for one in ranked if one.name == name), Match(name, 0.0, False, []))
        beaten = ranked and ranked[0].would_trigger and ranked[0].score > match.score
        return Estimate(match, ranked[0].name if beaten else None, [], [])

    def overlaps(self, threshold: float) -> list[Overlap]:
        sums: dict[tuple[str, str], float] = defaultdict(float)
        for holders in self._index.values():
            for first, left in holders.items():
                for second, right in holders.items():
                    if first < second:
                        sums[first, second] += left * right
        ranked = sorted(sums.items(), key=lambda item: (-item[1], item[0]))
        return [Overlap(*pair, value, []) for pair, value in ranked if value >= threshold]
