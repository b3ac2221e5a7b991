"""One rule is one function, with its code and its severity under each profile.

Its texts are in the catalogue: `AREA.CODE` (the message), `AREA.CODE_fix` and `AREA.CODE_why`.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from .finding import Level

if TYPE_CHECKING:
    from .source import SkillSource


@dataclass(frozen=True)
class TextFile:
    path: str  # relative to the skill's folder, with forward slashes
    text: str  # without a BOM, and with LF line ends


@dataclass(frozen=True)
class Hit:
    file: str = "SKILL.md"
    line: int = 1
    # For the message and the fix. Never a whole secret.
    values: Mapping[str, object] = field(default_factory=dict)
    # Where in the line it starts, from 0, and ends.
    span: tuple[int, int] | None = None
    # Chooses the message `CODE_variant`, and `CODE_variant_fix` if there is one.
    variant: str | None = None
    # Overrides the rule's own, for a rule whose evidence comes in degrees.
    severity: Level | None = None
    # Tells it from the rule's other hits in the file. By default, the line that holds the span.
    subject: str | None = None


Check = Callable[["SkillSource"], Iterable[Hit]]


@dataclass(frozen=True)
class Rule:
    code: str
    default: Level
    strict: Level
    check: Check

    @property
    def area(self) -> str:
        return "security" if self.code.startswith(("SEC_", "SCRIPT_")) else "checks"


def rule(code: str, *, default: Level, strict: Level) -> Callable[[Check], Rule]:
    return lambda check: Rule(code, default, strict, check)
