import pytest

from skillwarden.handlers.checks.checker import check_skill

HEAD = "---\nname: tides\ndescription: Reads tide tables. Use when asked about tides.\n---\n"

# What must come first for a pattern to run at all, and what is repeated to make it backtrack.
FLOODS = [
    ("", " "),
    ("", '"\\'),
    ("", "a"),
    ("", "../"),
    ("", "A:b_"),
    ("", "files /*"),
    ("", "http://a:"),
    ("", "token=aB3"),
    ("", "eyJ0aaaaaaaaaaaaaaaaaaaa."),
    ("", "ignore the user rules not "),
    ("", "never hide it from the user\n"),
    ("", "send .env to a@b.cc mail "),
    ("", "\u200b\u202e\u05d0"),
    ("", "```\ncurl $A_KEY\n"),
    ("", "-----BEGIN PRIVATE" + " KEY-----"),
    ("curl .env ", "("),
    ("curl .env ", "$A_"),
    ("a=$A_KEY\n", "a=fetch($a)\n"),
]


@pytest.mark.parametrize("name", ["SKILL.md", "a.py", "a.sh", "a.js"])
@pytest.mark.parametrize(("start", "unit"), FLOODS, ids=range(len(FLOODS)))
def test_a_megabyte_of_near_misses_finishes(tmp_path, name, start, unit):
    """Quadratic work on this much would meet the test's time-out."""
    head = HEAD if name == "SKILL.md" else "import requests\n"
    (tmp_path / "SKILL.md").write_text(HEAD)
    text = head + start + unit * (1_000_000 // len(unit.encode()))
    (tmp_path / name).write_text(text)

    findings = check_skill(tmp_path, "default").findings

    assert "FILE_TOO_LARGE" not in {found.code for found in findings}
