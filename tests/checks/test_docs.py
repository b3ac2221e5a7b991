import re
from pathlib import Path

from skillwarden.handlers.checks.checker import RULES
from skillwarden.handlers.checks.settings import CODES
from skillwarden.handlers.messages import t

MANUAL = Path(__file__).parents[2] / "docs/reference/checks.md"


def test_the_table_of_codes_is_the_rules():
    rows = re.findall(r"^\| `[A-Z_]+` \|.*", MANUAL.read_text(), re.MULTILINE)

    assert rows == [
        f"| `{rule.code}` | {rule.default} | {rule.strict} | {t(f'{rule.area}.{rule.code}_why')} |"
        for rule in RULES
    ]


def test_the_list_of_codes_has_each_rule_once():
    assert sorted(set(CODES)) == sorted(rule.code for rule in RULES)
