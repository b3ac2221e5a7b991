"""Scores a request against every skill's name and description."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..results import Estimate, Overlap, SkillMatch
from ..roster import ListedSkill
from .intent import SkillMention, asks_for_explanation, mentions
from .overlaps import find_overlaps
from .phrases import MOST_SHOWN, lacking, phrases
from .profiles import profile
from .terms import WeightedTerm, cjk_share, normalise, terms, weights
from .tuning import SHIPPED, Tuning

# Sums of squared weights. They only set the scale, which keeps the floor apart from the dilution.
_TYPICAL_QUERY = 8
_TYPICAL_DESCRIPTION = 40
_MOSTLY_CJK = 0.33
_NOISE = 0.02  # less than this is a stray character, and counts as 0
_NAMED = 0.9  # the least score of a skill that a request asks for by name


class _ParsedQuery(NamedTuple):
    text: str
    terms: list[WeightedTerm]
    weights: dict[str, float]
    mentions: dict[str, SkillMention]
    question: bool


class Matcher:
    """Estimates which of the given skills a request triggers. Skill names must be unique."""

    def __init__(self, skills: Sequence[ListedSkill], tuning: Tuning = SHIPPED) -> None:
        self._tuning = tuning
        ordered = sorted(skills, key=lambda skill: skill.name)
        self._profiles = {skill.name: profile(skill, tuning) for skill in ordered}
        self._names: dict[str, list[str]] = defaultdict(list)
        self._index: dict[str, dict[str, float]] = defaultdict(dict)

        # Unlike IDF this ignores the library's size, so it works for a single skill, and a new
        # skill changes only the terms that it holds.
        holders = Counter(key for skill in self._profiles.values() for key in skill.offered)
        rarity = {key: 1 / (1 + tuning.fading * math.log(count)) for key, count in holders.items()}
        for name, skill in self._profiles.items():
            self._names[normalise(name).casefold()].append(name)
            length = self._length(skill.offered.values(), _TYPICAL_DESCRIPTION)
            for key, weight in skill.offered.items():
                self._index[key][name] = weight * rarity[key] / length
            for key, weight in skill.refused.items():
                self._index[key][name] = -weight * rarity.get(key, 1) / length

    def rank(self, query: str) -> list[SkillMatch]:
        """Returns the skills that score above 0, best first, with ties in order of name."""
        request = self._parse(query)
        scores = self._scores(request)
        needed = self._trigger_score(scores)
        held = self._terms_by_skill(request)
        return [self._match(request, name, scores[name], needed, held[name]) for name in scores]

    def estimate(self, query: str, name: str) -> Estimate:
        """Returns how the named skill fares. Raises KeyError if the matcher lacks that skill."""
        skill = self._profiles[name]
        request = self._parse(query)
        scores = self._scores(request)
        needed = self._trigger_score(scores)
        score = scores.get(name, 0.0)
        best = next(iter(scores), name)
        return Estimate(
            match=self._match(request, name, score, needed, request.terms),
            winner=best if score < scores.get(best, 0) >= needed else None,
            missing=lacking(request.text, request.terms, skill.offered | skill.refused),
            excluded=phrases(request.text, request.terms, skill.refused),
        )

    def scores(self, query: str) -> dict[str, float]:
        """Returns the scores that `rank` gives, in the same order, without the shared words."""
        return self._scores(self._parse(query))

    def overlaps(
        self, threshold: float, *, templates: bool = False, per_skill: int | None = None
    ) -> list[Overlap]:
        """Returns the pairs of skills that are at least this similar, most similar first.

        With `templates`, skills that only fill one template with different subjects count too.
        With `per_skill`, a pair must be among that many closest pairs of one of its two skills.
        """
        profiles = list(self._profiles.values())
        return find_overlaps(profiles, threshold, templates=templates, per_skill=per_skill)

    def _parse(self, query: str) -> _ParsedQuery:
        text = normalise(query)
        found = terms(text, self._tuning)
        named: dict[str, SkillMention] = {}
        for mention in mentions(text, self._names):
            named.setdefault(mention.name, mention)
        return _ParsedQuery(text, found, weights(found), named, asks_for_explanation(text))

    def _length(self, vector: Iterable[float], typical: int) -> float:
        squares = max(sum(weight * weight for weight in vector), 1)
        return math.sqrt(typical) * (squares / typical) ** self._tuning.dilution

    def _scores(self, request: _ParsedQuery) -> dict[str, float]:
        evidence: dict[str, float] = defaultdict(float)
        for key, weight in request.weights.items():
            for name, held in self._index.get(key, {}).items():
                evidence[name] += weight * held

        scale = 2 / self._length(request.weights.values(), _TYPICAL_QUERY)
        if request.question:
            scale *= self._tuning.question
        foreign = self._tuning.foreign if cjk_share(request.terms) > _MOSTLY_CJK else 1
        scores = {
            name: math.tanh(total * scale * (foreign if self._profiles[name].english else 1))
            for name, total in evidence.items()
        }

        # An agent runs a command without weighing any description.
        if any(mention.kind == "command" for mention in request.mentions.values()):
            scores = {name: score * self._tuning.ratio / 2 for name, score in scores.items()}
        for name, _, kind in request.mentions.values():
            if kind == "command":
                scores[name] = 1.0
            elif kind == "declined":
                scores[name] = 0.0
            elif not request.question:
                scores[name] = max(scores.get(name, 0), _NAMED)

        # Rounded, so that the order of a sum cannot break a tie.
        ranked = sorted((-round(score, 6), name) for name, score in scores.items())
        return {name: -negated for negated, name in ranked if -negated >= _NOISE}

    def _trigger_score(self, scores: dict[str, float]) -> float:
        return max(self._tuning.floor, self._tuning.ratio * max(scores.values(), default=0))

    def _terms_by_skill(self, request: _ParsedQuery) -> dict[str, list[WeightedTerm]]:
        held: dict[str, list[WeightedTerm]] = defaultdict(list)
        for term in request.terms:
            if term.shape != "fragment":
                for name in self._index.get(term.key, ()):
                    held[name].append(term)
        return held

    def _match(
        self,
        request: _ParsedQuery,
        name: str,
        score: float,
        needed: float,
        found: list[WeightedTerm],
    ) -> SkillMatch:
        offered = self._profiles[name].offered
        worth = {
            term.key: term.weight * self._index[term.key][name]
            for term in found
            if term.key in offered
        }
        shared = phrases(request.text, found, worth)
        if (mention := request.mentions.get(name)) and mention.kind != "declined":
            parts = mention.spelling.lstrip("/$").replace(":", "-").split("-")
            shared = [mention.spelling, *(word for word in shared if word not in parts)]
        return SkillMatch(name, score, score >= needed, shared[:MOST_SHOWN])
