"""Turns terms back into words and phrases that a person can read."""

from collections.abc import Container, Iterable, Mapping, Sequence

from .terms import WeightedTerm

MOST_SHOWN = 6
_LONGEST_PHRASE = 12


def phrases(text: str, found: Iterable[WeightedTerm], worth: Mapping[str, float]) -> list[str]:
    """Returns the phrases of the text whose terms are in `worth`, weightiest first."""
    chosen = [term for term in found if term.shape != "fragment" and term.key in worth]
    groups: list[list[WeightedTerm]] = []
    end = 0
    for term in sorted(chosen, key=lambda term: term.start):
        if term.start >= end:
            groups.append([])
        groups[-1].append(term)
        end = max(end, term.end)

    # Keyed by terms, so that "test" and "Testing" are listed once.
    shown: dict[frozenset[str], tuple[float, str]] = {}
    for group in groups:
        keys = frozenset(term.key for term in group)
        phrase = text[group[0].start : max(term.end for term in group)]
        if len(phrase) > _LONGEST_PHRASE and any(term.shape == "pair" for term in group):
            phrase = phrase[: _LONGEST_PHRASE - 1] + "…"
        shown.setdefault(keys, (sum(sorted(worth[key] for key in keys)), phrase))
    ranked = sorted(shown.values(), key=lambda item: -item[0])
    return list(dict.fromkeys(phrase for _, phrase in ranked))[:MOST_SHOWN]


def lacking(text: str, found: Sequence[WeightedTerm], known: Container[str]) -> list[str]:
    """Returns the phrases of the text that no known term touches, weightiest first."""
    readable = [term for term in found if term.shape != "fragment"]
    touched = {at for term in readable if term.key in known for at in range(term.start, term.end)}
    rest = [term for term in readable if touched.isdisjoint(range(term.start, term.end))]
    # Among words of one weight, the longer tends to be the rarer.
    worth = {term.key: term.weight + min(len(term.key), 10) / 100 for term in rest}
    return phrases(text, rest, worth)
