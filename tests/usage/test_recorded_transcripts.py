"""What the readers make of transcripts that the real CLIs wrote."""

import json
import random
import re
from collections import Counter

import pytest

from skillwarden.handlers.agents.registry import AGENTS
from support.transcripts import CASES, read, transcripts_in, unpack


# OpenCode's are in a database, and have their tests in tests/agents.
@pytest.fixture(
    params=[each for each in CASES if "opencode" not in each.stem], ids=lambda case: case.stem
)
def case(request, tmp_path):
    expected = unpack(request.param, tmp_path)
    agent = request.param.stem.partition("-")[0]
    files = transcripts_in(agent, tmp_path / "home")
    assert files
    return agent, files, expected


def rewritten(file, change):
    return [change(line).encode() + b"\n" for line in file.read_text().splitlines()]


def outcome(observed):
    return [(use.key, use.folder, use.started_by, use.trouble) for use in observed.uses.values()]


def test_each_recorded_case_is_read_right(case, tmp_path):
    agent, files, expected = case

    seen = [read(agent, file)[0] for file in files]

    uses = {key: use for each in seen for key, use in each.uses.items()}.values()
    assert Counter(use.name for use in uses) == expected["uses"]
    assert {use.name: use.started_by for use in uses} == expected["by"]
    troubles = {use.name: use.trouble.replace("_", "-") for use in uses if use.trouble}
    assert troubles == expected["trouble"]
    assert {use.name: use.folder for use in uses}.items() >= expected.get("folder", {}).items()
    assert all(use.model and not use.missed for use in uses)
    assert all(each.understood and not each.drifted for each in seen)
    assert {each.project for each in seen} == {f"{tmp_path}/home/harbor"}
    assert agent == "gemini" or any("knot-guide" in each.offered for each in seen)


def test_a_use_points_to_the_prompt_that_led_to_it(case):
    agent, files, _ = case

    for file in files:
        for use in read(agent, file)[0].uses.values():
            line = file.read_bytes()[use.request.offset :].partition(b"\n")[0]
            prompt = AGENTS[agent].transcripts.prompt_in(line)
            assert re.match(rf"[/$]{use.name} \w+$" if use.started_by == "user" else r"\w", prompt)


def test_any_pieces_give_the_same_as_the_whole(case):
    agent, files, _ = case
    chance = random.Random(1)

    for file in files:
        count = len(file.read_bytes().splitlines())
        whole = read(agent, file)
        for cuts in (range(count), *(sorted(chance.sample(range(count), n)) for n in (1, 2, 5))):
            assert read(agent, file, cuts=cuts) == whole


def test_memory_holds_no_text(case):
    agent, files, _ = case

    for file in files:
        lines = file.read_bytes().splitlines(keepends=True)
        for end in range(len(lines)):
            memory = read(agent, file, lines[: end + 1])[1]
            assert not re.search(rb"Dover|Slowport|Atlantis|mooring|tonight|high tide|such", memory)


@pytest.mark.parametrize(
    "change",
    [
        lambda line: json.dumps(json.loads(line)),
        lambda line: json.dumps(json.loads(line), sort_keys=True),
        lambda line: f"\ufeff{line}\r",
        lambda line: line.replace("Dover", "Dover\\ud83d").replace("prints", "prints\\udc00"),
    ],
    ids=["spaced", "sorted", "bom and crlf", "half a character"],
)
def test_the_layout_of_a_line_does_not_matter(case, change):
    agent, files, _ = case

    for file in files:
        observed = read(agent, file, rewritten(file, change))[0]
        assert (outcome(observed), observed.drifted) == (outcome(read(agent, file)[0]), 0)


def test_unknown_and_torn_lines_are_skipped(case):
    agent, files, _ = case
    strange = [
        b'{"id":1,"message":5,"type":"new"}\n',
        b'{"type":"user","mess\n',
        b"[]\n",
        b"\xff\n",
    ]

    for file in files:
        lines = [each for line in rewritten(file, str) for each in (line, *strange)]
        observed = read(agent, file, lines)[0]
        assert (outcome(observed), observed.drifted) == (outcome(read(agent, file)[0]), 0)


def mutated(value, chance):
    if isinstance(value, dict | list) and value and chance.random() < 0.85:
        key = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
        if chance.random() < 0.15:
            del value[key]
        else:
            value[key] = mutated(value[key], chance)
        return value
    if isinstance(value, str) and chance.random() < 0.6:
        at = chance.randrange(len(value) + 1)
        inserted = chance.choice(["\0", "\ud800", "'", '"', "\n", "<<X\n", "$(", "/" * 5000, "\\"])
        return value[:at] + chance.choice(["", inserted + value[at:]])
    return chance.choice([None, True, -1, 10**30, 1.5, "", "[cut]", [], [None], {}, {"type": []}])


def test_no_mutated_line_raises_or_spoils_the_memory(case):
    agent, files, _ = case
    chance = random.Random(2)
    original = rewritten(files[0], str)

    for _ in range(60):
        lines = list(original)
        for index in chance.sample(range(len(lines)), len(lines) // 3):
            value = mutated(json.loads(lines[index]), chance)
            lines[index] = json.dumps(value, separators=(",", ":")).encode()
            if chance.random() < 0.1:
                lines[index] = lines[index].replace(bytes([chance.randrange(34, 123)]), b"\xfe", 1)
            AGENTS[agent].transcripts.prompt_in(lines[index])
        cuts = sorted(chance.sample(range(len(lines)), 3))
        assert read(agent, files[0], lines, cuts) == read(agent, files[0], lines)


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("claude-denied", "Base directory for this skill:", "Skill folder:"),
        ("claude-user-use", "Base directory for this skill:", "Skill folder:"),
        ("claude-denied", '"isMeta"', '"hidden"'),
        ("claude-denied", '"message":', '"body":'),
        ("claude-denied", '"type":"user"', '"type":"human"'),
        ("claude-denied", '"uuid":', '"id":'),
        ("claude-denied", '"type":', '"kind":'),
        ("codex-interrupted", '"payload":', '"body":'),
        ("codex-interrupted", '"exit_code":', '"code":'),
        ("codex-interrupted", '"command":', '"argv":'),
        ("codex-interrupted", '"item_completed"', '"item_done"'),
        ("codex-interrupted", '"CommandExecution"', '"Shell"'),
        ("codex-interrupted", '"type":', '"kind":'),
        ("codex-resume-fork", "<path>", "<file>"),
        ("codex-resume-fork", "<skill>", "<loaded_skill>"),
        ("copilot-denied", '"skill.invoked"', '"skill.used"'),
        ("copilot-denied", '"path":', '"file":'),
        ("copilot-denied", '"data":', '"body":'),
        ("copilot-denied", '"type":', '"kind":'),
    ],
)
def test_a_changed_format_is_never_read_as_no_use(name, old, new, tmp_path):
    unpack(next(case for case in CASES if case.stem == name), tmp_path)
    agent = name.partition("-")[0]
    file = transcripts_in(agent, tmp_path / "home")[-1]

    observed = read(agent, file, rewritten(file, lambda line: line.replace(old, new)))[0]

    assert observed.drifted or not observed.understood or observed.uses


def test_the_products_own_runs_never_count(case, tmp_path):
    agent, files, _ = case
    project, sandbox = f"{tmp_path}/home/harbor", "/tmp/skillwarden-k3x_9qzw/work"

    for marker in tmp_path.rglob(".project_root"):
        marker.write_text(sandbox)
    lines = rewritten(files[0], lambda line: line.replace(project, sandbox))

    observed = read(agent, files[0], lines)[0]
    assert (observed.uses, observed.offered, observed.project) == ({}, {}, None)
