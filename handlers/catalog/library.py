"""The person's library: the homes and projects, with their catalog."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from msgspec import structs

from .catalog import Catalog
from .layout import Layout


@dataclass(frozen=True)
class Library(Layout):
    # The real folder behind each place, once the scan has resolved it.
    _scanned: dict[str, Path] = field(default_factory=dict, init=False, repr=False, compare=False)

    @cached_property
    def catalog(self) -> Catalog:
        """Scans the library on first use, which is too slow for the daemon's event loop."""
        from .scanner import scan

        catalog = scan(self, self.here)
        first = {skill.id: skill for skill in reversed(catalog.skills)}
        skills = [
            skill if first[skill.id] is skill else structs.replace(skill, is_extra_release=True)
            for skill in catalog.skills
        ]
        self._scanned.update({str(p.folder): skill.path for skill in skills for p in skill.places})
        return structs.replace(catalog, skills=skills)

    def _identity(self, folder: Path) -> Path:
        return self._scanned.get(str(folder)) or super()._identity(folder)
