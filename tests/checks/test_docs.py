import runpy
from pathlib import Path

from skillwarden.handlers.checks.checker import RULES
from skillwarden.handlers.checks.settings import known_codes


def test_the_table_of_codes_is_up_to_date():
    script = runpy.run_path(str(Path(__file__).parents[2] / "docs/write_codes.py"))

    assert script["PAGE"].read_text() == script["page_with_codes"](), "run docs/write_codes.py"


def test_the_settings_know_each_rule_once():
    assert sorted(known_codes()) == sorted(rule.code for rule in RULES)
