import json

import pytest

from skillwarden.handlers.base.errors import WardenError
from skillwarden.handlers.triggers.trigger_set import TriggerCase, own_cases, read_trigger_set

YES, NO = "PDF を結合して", "no"
STANDARD = [{"query": YES, "should_trigger": True}, {"query": NO, "should_trigger": False}]


def pair(query_key, label_key, yes, no):
    return [{query_key: YES, label_key: yes, "id": 1}, {query_key: NO, label_key: no}]


@pytest.fixture
def read(tmp_path):
    def read(content, name="set.json"):
        text = content if isinstance(content, str) else json.dumps(content)
        (tmp_path / name).write_bytes(text.encode())
        return read_trigger_set(tmp_path / name)

    return read


@pytest.mark.parametrize(
    "content",
    [
        STANDARD,
        *({key: STANDARD, "skill": "x"} for key in ("queries", "triggers", "evals", "cases")),
        {"evals": [{"prompt": "p", "expected_output": "o"}], "trigger_evals": STANDARD},
        pair("prompt", "expect", "trigger", "no-trigger"),
        pair("input", "expected", "Trigger", "NO_TRIGGER"),
        pair("q", "shouldTrigger", "true", "false"),
        pair("query", "expected", 1, 0),
        {"should_trigger": [YES], "should_not_trigger": [{"prompt": NO}]},
        {"trigger_evals": {"should_trigger": [YES], "should_not_trigger": [NO]}},
        "\r\n\r\n".join(map(json.dumps, STANDARD)),
        "\ufeff" + json.dumps(STANDARD, indent=2, ensure_ascii=False).replace("\n", "\r\n"),
    ],
)
def test_every_json_shape_gives_the_same_cases(read, content):
    assert read(content) == [TriggerCase(YES, True), TriggerCase(NO, False)]


@pytest.mark.parametrize(
    "content",
    [
        f"- query: {YES}\n  should_trigger: yes\n- query: no\n  should_trigger: False\n",
        f"should_trigger:\n  - {YES}\nshould_not_trigger:\n  - no\n",
    ],
)
def test_yaml_keeps_a_query_as_text(read, content):
    assert read(content, "set.yaml") == [TriggerCase(YES, True), TriggerCase(NO, False)]


def test_json_lines_of_one_line(read):
    assert read(STANDARD[0], "set.jsonl") == [TriggerCase(YES, True)]


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ([], "holds no queries"),
        ("", "holds no queries"),
        ({"queries": []}, "holds no queries"),
        ([*STANDARD, {"should_trigger": True}], "entry 3 has no query"),
        ([{"query": " ", "should_trigger": True}], "entry 1 has no query"),
        ({"cases": [*STANDARD, {"query": "x"}]}, 'entry 3 (cases), "x", has no label'),
        ([{"query": "x", "should_trigger": "maybe"}], "has no label"),
        ([{"query": "x", "should_trigger": None}], "has no label"),
        ('[\n\n{"query": "x", "should_trigger": true},]', "set.json:3"),
        ("[" * 100_000, "nested too deeply"),
        ([STANDARD[0]] * 2001, "over the limit of 2000"),
        ([{"query": "x" * 20_001, "should_trigger": True}], "over 20,000 characters"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_set_names_the_file_and_the_entry(read, content, said):
    with pytest.raises(WardenError, match=r"set\.json") as raised:
        read(content)

    assert said in str(raised.value)


def test_a_yaml_alias_bomb_is_not_expanded(read):
    levels = [f"l{n}: &l{n} [{', '.join([f'*l{n - 1}'] * 9)}]" for n in range(1, 40)]

    with pytest.raises(WardenError, match="has no query"):
        read("\n".join(["l0: &l0 [x]", *levels, "queries: *l39"]), "set.yml")


def test_a_skills_own_sets_are_found_and_other_kinds_of_eval_are_passed_over(tmp_path):
    (tmp_path / "evals").mkdir()
    (tmp_path / "evals/evals.json").write_text('{"evals": [{"prompt": "p", "files": []}]}')
    (tmp_path / "triggers.json").write_text('{"on": "push"}')
    (tmp_path / "evals/eval_queries.json").write_text(json.dumps(STANDARD))
    (tmp_path / "eval.json").write_text(json.dumps(STANDARD[:1]))
    assert own_cases(tmp_path) == [TriggerCase(YES, True), TriggerCase(NO, False)]

    (tmp_path / "evals/triggers.json").write_text("[]")
    with pytest.raises(WardenError, match="holds no queries"):
        own_cases(tmp_path)


def test_task_evals_beside_labelled_queries_are_passed_over(read):
    task = {"prompt": "Write the report", "expected_output": "A report"}

    assert read({"evals": [task, *STANDARD]}) == [TriggerCase(YES, True), TriggerCase(NO, False)]
