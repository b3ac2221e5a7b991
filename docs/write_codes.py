"""Writes the table of codes at the end of checks.md from the rules."""

from pathlib import Path

from skillwarden.handlers.checks.checker import RULES
from skillwarden.handlers.messages import set_language, t

PAGE = Path(__file__).parent / "checks.md"
HEAD = "| Code | `default` | `strict` | Why it matters |\n|---|---|---|---|\n"


def page_with_codes() -> str:
    set_language("en")
    rows = [
        f"| `{r.code}` | {r.default} | {r.strict} | {t(f'{r.area}.{r.code}_why')} |\n"
        for r in RULES
    ]
    return PAGE.read_text().partition(HEAD)[0] + HEAD + "".join(rows)


if __name__ == "__main__":
    PAGE.write_text(page_with_codes())
