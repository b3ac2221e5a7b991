"""The person's library: the homes and projects, with their catalog."""

from dataclasses import dataclass
from functools import cached_property

from msgspec import structs

from .catalog import Catalog
from .layout import Layout


@dataclass(frozen=True)
class Library(Layout):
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
        return structs.replace(catalog, skills=skills)
