"""Which descriptions fit into Claude Code's listing."""

import re
from typing import Any

from msgspec import Struct, structs

from ...messages import message
from ...skills.frontmatter import LISTED_DESCRIPTION_LIMIT
from ..listing import Budget
from ..settings_files import dig
from .settings import Settings

DEFAULT_FRACTION = 0.01
# In characters, as measured on Claude Code 2.1.358: the limit at the default fraction, and what
# its bundled skills take. Models up to 4.6 have a smaller context, unless [1m] extends it.
CURRENT_MODELS = 30_000, 6316
OLDER_MODELS = 8000, 6400
EXTENDED_MODELS = 40_000, 6470
# The built-in `init` and `security-review` get their descriptions only if room is left.
_LAST_DESCRIPTIONS = 61, 73
_OLDER = re.compile(r"claude-3|-4-[0-6]\b|-4-\d{8}")
VARIABLE = "SLASH_COMMAND_TOOL_CHAR_BUDGET"


class ListedSkill(Struct, eq=False):
    """One skill or command in the listing, written as `- label: text`."""

    name: str
    label: str
    text: str
    is_dropped: bool = False
    is_name_only: bool = False

    @property
    def text_size(self) -> int:
        return len(": ") + len(self.text) if self.text else 0

    @property
    def size(self) -> int:
        return len(f"- {self.label}\n") + (0 if self.is_dropped else self.text_size)


def description_limit(settings: Settings) -> int:
    chosen = _positive(settings.find("skillListingMaxDescChars")[0])
    return max(1, int(chosen or LISTED_DESCRIPTION_LIMIT))


def fit(lines: list[ListedSkill], settings: Settings) -> Budget:
    """Drops descriptions until the listing fits. Every name stays, and used skills come first."""
    budget = _budget(settings, sum(line.size for line in lines))
    if budget.wanted > budget.limit:
        usage = settings.state.get("skillUsage")
        room = budget.limit - budget.wanted + sum(line.text_size for line in lines)
        for line in sorted(lines, key=lambda each: -_positive(dig(usage, each.name, "usageCount"))):
            line.is_dropped = line.text_size > max(room, 0)
            room -= 0 if line.is_dropped else line.text_size
    sent = budget.wanted - sum(line.text_size for line in lines if line.is_dropped)
    for size in _LAST_DESCRIPTIONS:
        sent += size if sent + size <= budget.limit else 0
    return structs.replace(budget, sent=sent)


def _budget(settings: Settings, listed: int) -> Budget:
    model = settings.variable("ANTHROPIC_MODEL") or str(settings.find("model")[0] or "")
    usual, bundled = CURRENT_MODELS
    if _OLDER.search(model):
        usual, bundled = EXTENDED_MODELS if "[1m]" in model.lower() else OLDER_MODELS
    wanted = bundled + listed
    fixed = settings.variable(VARIABLE)
    if fixed.isdecimal() and len(fixed) < 10 and int(fixed):
        return Budget(int(fixed), wanted, message("claude.fixed_budget", variable=VARIABLE))
    fraction = _positive(settings.find("skillListingBudgetFraction")[0]) or DEFAULT_FRACTION
    limit = usual * fraction / DEFAULT_FRACTION
    named = model or message("claude.default_model")
    basis = message("claude.budget", share=f"{fraction * 100:g}%", model=named)
    return Budget(round(limit), wanted, basis)


def _positive(value: Any) -> float:
    return value if isinstance(value, int | float) and 0 < value < 1e9 else 0
