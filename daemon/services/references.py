"""Lends `check` the memory of where references have resolved, which the daemon also keeps."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ...handlers.base.errors import WardenError
from ...handlers.catalog.catalog import Skill
from ...handlers.checks.contents import Memory
from ...handlers.checks.placement import project_of


@contextmanager
def reference_memory(state_dir: Path, skills: Iterable[Skill]) -> Iterator[Memory]:
    """Yields the memory, and stores what was added. A check works without a usable database."""
    memory: Memory = {}
    if not any(map(project_of, skills)):
        yield memory
        return
    from ..store.references import ReferenceRecords
    from ..store.state import reading, updating_if_possible

    with suppress(WardenError), reading(state_dir) as database:
        memory |= ReferenceRecords(database).resolved.all()
    known = dict(memory)
    yield memory
    if news := {skill: each for skill, each in memory.items() if each != known.get(skill)}:
        with suppress(WardenError), updating_if_possible(state_dir) as database:
            ReferenceRecords(database).remember(news)
