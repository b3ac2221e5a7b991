"""The rules for corrections, on model-written and model-labelled prompts."""

import json

from skillwarden.handlers.agents.transcripts.corrections import is_correction
from support.homes import CASES


def test_few_other_prompts_are_taken_for_corrections_and_most_corrections_are_found():
    cases = list(map(json.loads, (CASES / "corrections.jsonl").read_text().splitlines()))

    found = [case["is_correction"] for case in cases if is_correction(case["prompt"])]

    assert sum(found) / len(found) >= 0.98
    assert sum(found) / sum(case["is_correction"] for case in cases) >= 0.75


def test_pasted_text_is_not_the_persons_own_words():
    assert not is_correction("Reply to this:\n> You forgot the invoice.\n```\nThat's wrong.\n```")
    assert is_correction("You forgot the invoice.\n" + "log line\n" * 100_000)


def test_nine_in_ten_are_right_on_prompts_that_shaped_no_rule():
    cases = map(json.loads, (CASES / "corrections-held-out.jsonl").read_text().splitlines())

    found = [case["is_correction"] for case in cases if is_correction(case["prompt"])]

    assert sum(found) / len(found) >= 0.9
