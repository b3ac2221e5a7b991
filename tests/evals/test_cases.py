"""Every spelling of an evals.json is read, and a bad case is named."""

import json

import pytest

from skillwarden.handlers.base.errors import WardenError
from skillwarden.handlers.evals.cases import find_evals, read_cases
from skillwarden.handlers.evals.inputs import find_inputs


@pytest.fixture
def load(tmp_path):
    skill = tmp_path / "skill"
    for name in ("evals/files/src/a.py", "evals/app/b.py", "evals/app/lib/c.py", "../secret"):
        (skill / name).parent.mkdir(parents=True, exist_ok=True)
        (skill / name).write_text(name)
    (skill / "evals/link").symlink_to(tmp_path / "secret")

    def load(data, encode=str.encode):
        path = skill / "evals/evals.json"
        path.write_bytes(encode(json.dumps(data, indent=1)))
        return find_inputs(read_cases(path, skill), path, skill)

    return load


@pytest.mark.parametrize(
    "data",
    [
        {"skill_name": "s", "evals": [{"id": 1, "prompt": "Do", "expectations": ["Good"]}]},
        {"cases": [{"id": "1", "question": "Do", "expected_behavior": "Good"}]},
        [{"query": "Do", "assertions": [{"id": "a", "text": "Good"}]}],
        [{"prompt": "Do", "assertions": [{"name": "n", "description": "Good", "type": "style"}]}],
        [{"prompt": "Do", "assertions": [{"text": "Good", "type": "command"}]}],
        [{"prompt": "Do", "ground_truth": "Good", "files": None}],
    ],
)
def test_the_dialects_give_the_same_case(load, data):
    [ready] = load(data, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"))

    assert (ready.case.id, ready.case.prompt) == ("1", "Do")
    assert [(each.kind, each.text) for each in ready.case.assertions] == [("prose", "Good")]


@pytest.mark.parametrize(
    ("entry", "kind", "negated"),
    [
        ({"type": "file_absent", "path": "a"}, "exists", True),
        ({"type": " File_Exists", "path": "a"}, "exists", False),
        ({"type": "not_regex", "path": "a", "pattern": "x"}, "regex", True),
        ({"type": "command", "run": "true", "requires": "sh", "cwd": "a"}, "command", False),
        (
            {"check": "content_contains", "path": "a", "pattern": "x"},
            "contains",
            False,
        ),
        ({"type": "tool_call", "tool": "Read", "description": "Reads"}, "unknown", False),
        ({"type": "file_exists", "path": "../a"}, "unknown", False),
        ({"type": "regex", "path": "a"}, "unknown", False),
        ({"type": "file_absent", "path": "*.{log,tmp}"}, "unknown", False),
        ({"type": "not_contains", "text": "secret"}, "unknown", False),
        ({"type": "not_contains", "value": "secret", "path": ["a"]}, "unknown", False),
    ],
)
def test_a_check_for_code_is_told_from_prose(load, entry, kind, negated):
    [assertion] = load([{"prompt": "Do", "assertions": [entry]}])[0].case.assertions

    assert (assertion.kind, assertion.negated) == (kind, negated)


@pytest.mark.parametrize(
    ("prompt", "files", "places"),
    [
        ("Do", ["evals/files/src/a.py"], ["src/a.py"]),
        ("Do", ["files/src"], ["src/a.py"]),
        ("Fix evals/files/src/a.py", ["evals/files/src/a.py"], ["evals/files/src/a.py"]),
        ("Do", ["evals/app/lib/c.py"], ["c.py"]),
        ("Do", ["evals/app/b.py", "evals/app/lib/c.py"], ["b.py", "lib/c.py"]),
        ("Do", [{"path": "docs/x.md", "content": ""}], ["docs/x.md"]),
    ],
)
def test_input_files_get_their_places(load, prompt, files, places):
    assert list(load([{"prompt": prompt, "files": files}])[0].inputs) == places


@pytest.mark.parametrize(
    ("case", "cause"),
    [
        ({"prompt": " "}, "no `prompt`"),
        ({"prompt": "a\0b"}, "NUL"),
        ({"id": "1"}, "same id"),
        ({"files": [{"path": name, "content": ""} for name in ("a", "a/b")]}, "both become a"),
        ({"assertions": [""]}, "entry 1 of `assertions`"),
        ({"assertions": [{"type": "not_regex", "file": "a", "pattern": "x"}]}, "`file` would be"),
        ({"assertions": [{"type": "file_absent", "file": "a", "text": "No a"}]}, "`file` would be"),
        ({"assertions": [{"type": "contains", "value": "x", "negate": True}]}, "`negate` would"),
        ({"assertions": [{"type": "contains", "value": "x", "phrase": "y"}]}, "`value` would"),
        ({"files": [3]}, "names no file"),
        ({"files": ["evals/gone.csv"]}, "evals/gone.csv is missing"),
        ({"files": ["../secret"]}, "leads out"),
        ({"files": ["evals/link"]}, "leads out"),
        ({"files": ["evals"]}, "leads out"),
        ({"files": [{"path": "../x", "content": "x"}]}, "leads out"),
        ({"files": ["evals/evals.json"]}, "holds the assertions"),
    ],
)
def test_a_bad_case_is_named(load, case, cause):
    case = {"id": "second", "prompt": "Do"} | case

    with pytest.raises(WardenError, match=f"evals.json: case {case['id']}: .*{cause}"):
        load([{"id": 1, "prompt": "Do"}, case])


@pytest.mark.parametrize("data", [[], {}, {"evals": []}, {"evals": "x"}, 3])
def test_a_file_without_cases_is_refused(load, data):
    with pytest.raises(WardenError, match="holds no case"):
        load(data)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "skills/s/evals/evals.jsonl",
            '{"id": "2026-01-31", "prompt": "A"} \r\n\r\n{"query": "B"}\n',
        ),
        ("skills/s/evals/evals.yaml", "evals:\n- id: 2026-01-31\n  prompt: A\n- prompt: B\n"),
        (
            "evals/s/evals.json",
            '[{"id": "2026-01-31", "prompt": "A", "skill": "s"}, {"prompt": "B"},'
            ' {"prompt": "C", "skill": "other"}]',
        ),
    ],
)
def test_other_formats_and_places_give_the_same_cases(tmp_path, name, text):
    (tmp_path / name).parent.mkdir(parents=True)
    (tmp_path / name).write_text(text)
    skill = tmp_path / "skills/s"

    cases = read_cases(find_evals(skill), skill)

    assert [(case.id, case.prompt) for case in cases] == [("2026-01-31", "A"), ("2", "B")]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("evals.jsonl", '{"prompt": "A"}\n\n{prompt}\n', "not valid JSON.*line 3"),
        ("evals.yml", "- prompt: A\n- prompt: a: b\n", "not valid YAML.*line 2"),
        ("evals.YML", "- &a {prompt: A}\n- *a\n", "alias"),
        ("evals.json", '[{"prompt": "A", "skill": "other"}]', "for another skill"),
    ],
)
def test_a_fault_of_the_whole_file_is_explained(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)

    with pytest.raises(WardenError, match=f"{name}.*{cause}"):
        read_cases(tmp_path / name, tmp_path / "skill")


def test_a_path_may_lead_through_the_place_where_the_skill_is_installed(load):
    [ready] = load([{"prompt": "Do", "files": [".agents/skills/skill/evals/files/src/a.py"]}])

    assert ready.inputs["src/a.py"].read_text() == "evals/files/src/a.py"


def test_a_case_keeps_the_stamp_that_stored_trends_and_baselines_know_it_by(tmp_path):
    case = {
        "prompt": "Sum it",
        "files": [{"path": "a.csv", "content": "1"}],
        "assertions": ["Says 1"],
    }
    path = tmp_path / "evals.json"
    path.write_text(json.dumps([case]))

    [ready] = find_inputs(read_cases(path, tmp_path), path, tmp_path)

    assert ready.stamp == "8a5e1b25c55942cd9141f02c054f0ea8"
