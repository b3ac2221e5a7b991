"""A skill's name and description as weighted terms."""

import math
from collections import Counter
from typing import NamedTuple

from ..estimates import Listed
from .clauses import split_description
from .terms import Term, cjk_share, normalise, terms, weights
from .tuning import Tuning

_REPETITION = 0.3
_MOSTLY_ENGLISH = 0.3


class Profile(NamedTuple):
    name: str
    text: str  # the name and what the description offers
    terms: list[Term]
    offered: dict[str, float]
    refused: dict[str, float]
    english: bool


def profile(skill: Listed, tuning: Tuning) -> Profile:
    offers, refusals = split_description(normalise(skill.description))
    text = f"{offers}\n{normalise(skill.name)}"
    found = terms(text, tuning)
    counts = Counter(term.key for term in found)
    offered = {
        key: weight * (1 + _REPETITION * math.log(counts[key]))
        for key, weight in weights(found).items()
    }
    # In "Edits PDFs. Not for scanned PDFs", only "scanned" counts against the skill.
    refused = weights(term for term in terms(refusals, tuning) if term.key not in offered)
    return Profile(skill.name, text, found, offered, refused, cjk_share(found) < _MOSTLY_ENGLISH)
