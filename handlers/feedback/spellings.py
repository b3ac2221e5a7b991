"""Tells which registered skill a name in the log stands for."""

from collections import defaultdict
from collections.abc import Iterable
from unicodedata import normalize


class Spellings:
    """Resolves `PDF` to `pdf`, unless `PDF` is registered itself or could mean two names."""

    def __init__(self, registered: Iterable[str]) -> None:
        self.registered = frozenset(registered)
        self._by_fold: dict[str, list[str]] = defaultdict(list)
        for name in self.registered:
            self._by_fold[_fold(name)].append(name)

    def meant_by(self, written: str) -> str:
        if written in self.registered:
            return written
        names = self._by_fold.get(_fold(written), [])
        return names[0] if len(names) == 1 else written


def _fold(name: str) -> str:
    return "-".join(normalize("NFKC", name).casefold().replace("_", " ").split())
