import time

import pytest

from skillwarden.handlers.base.masking import mask
from support.checks import check_skill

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


SMALL, LARGE = 25_000, 400_000
# Linear work grows 16-fold between the two sizes, and quadratic work 256-fold.
MOST_GROWTH = 64
# Below this, the clock's own noise would decide.
LEAST_SECONDS = 0.002


def cpu_seconds(work, text):
    started = time.process_time()
    work(text)
    return time.process_time() - started


def growth(work, start, unit):
    small, large = (start + unit * (size // len(unit.encode())) for size in (SMALL, LARGE))
    # The first run also compiles the patterns.
    base = min(cpu_seconds(work, small) for _ in range(2))
    return cpu_seconds(work, large) / max(base, LEAST_SECONDS)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["SKILL.md", "a.py", "a.sh", "a.js"])
@pytest.mark.parametrize(("start", "unit"), FLOODS, ids=range(len(FLOODS)))
def test_checking_near_misses_takes_linear_work(tmp_path, name, start, unit):
    (tmp_path / "SKILL.md").write_text(HEAD)

    def check(text):
        (tmp_path / name).write_text((HEAD if name == "SKILL.md" else "import requests\n") + text)
        findings = check_skill(tmp_path, "default").findings
        assert "FILE_TOO_LARGE" not in {found.code for found in findings}

    assert growth(check, start, unit) < MOST_GROWTH


@pytest.mark.parametrize(("start", "unit"), FLOODS, ids=range(len(FLOODS)))
def test_masking_near_misses_takes_linear_work(start, unit):
    assert growth(mask, f"token: sk- {start}", unit) < MOST_GROWTH


def test_the_measure_tells_quadratic_work():
    assert (
        growth(lambda text: [text.count("b") for _ in range(len(text) // 100)], "", "a")
        > MOST_GROWTH
    )
