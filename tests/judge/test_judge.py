import json
import threading
from dataclasses import replace
from pathlib import Path

import msgspec
import pytest

from skillwarden.daemon.config.settings import ConfigSource
from skillwarden.daemon.services.judges import judge_for_daemon, judge_for_person
from skillwarden.handlers.base.errors import WardenError
from skillwarden.handlers.judge.questions import JudgeQuestion, object_schema, quoted
from support.agents import agent_environment
from support.judges import JudgeProgram
from support.model_api import say, structured


class Choice(msgspec.Struct):
    skill: str


QUESTION = JudgeQuestion("Which skill?", object_schema(skill={"type": "string"}), Choice)
ANSWERS = """print(json.dumps({"skill": "standup"}))"""


@pytest.fixture
def open_judge(world):
    def open_judge(name="command", announce=lambda _: None, **settings):
        world.configure(judge=settings)
        return judge_for_person(ConfigSource.choose(None).load(), name, threading.Event(), announce)

    return open_judge


@pytest.mark.slow
@pytest.mark.parametrize("agent", ["claude", "codex", "copilot"])
def test_each_cli_answers_without_tools_and_a_refusal_is_an_error(
    agent, api, open_judge, monkeypatch
):
    for variable, value in agent_environment(agent, api, Path.home()).items():
        monkeypatch.setenv(variable, value)
    judge = open_judge(agent)
    refusal, answer = say("I cannot help with that."), structured({"skill": "standup"})
    api.script(lambda request: refusal if "Something else" in request.prompt else answer)

    answers = judge.ask_all([QUESTION, replace(QUESTION, prompt="Something else?")])

    assert answers[0] == Choice("standup")
    assert "cannot be used" in str(answers[1])
    offered = {tool.lower() for request in api.requests for tool in request.tools}
    assert not offered & {"bash", "exec_command", "read", "view", "write", "create", "skill"}


def test_an_answer_is_remembered_until_the_question_or_the_program_changes(open_judge, tmp_path):
    program, announced = JudgeProgram(tmp_path, ANSWERS), []

    def ask(question):
        open_judge(announce=announced.append, command=program.command).ask(question)
        return len(program.questions)

    assert [ask(QUESTION), ask(QUESTION), ask(replace(QUESTION, prompt="And now?"))] == [1, 1, 2]
    JudgeProgram(tmp_path, ANSWERS + "  # edited")
    assert ask(QUESTION) == 3
    assert program.questions[0] == {"prompt": QUESTION.prompt, "schema": QUESTION.schema}
    assert list(map(str, announced)) == ["Asking the judge (command): 1 call."] * 3


def test_an_answer_to_a_private_question_is_not_kept(open_judge, tmp_path):
    judge = open_judge(command=JudgeProgram(tmp_path, ANSWERS).command)

    assert judge.ask(replace(QUESTION, private=True)) == Choice("standup")
    assert judge.remembered(QUESTION) is None


@pytest.mark.parametrize(
    ("body", "calls", "words"),
    [
        ("print('I would rather not.')", 2, "would rather not"),
        ("""print('{"skill": 7}')""", 2, "cannot be used"),
        ("""print('{"skill": "stan')""", 2, "cannot be used"),
        ("sys.exit('no such model')", 1, "no such model"),
    ],
)
def test_only_an_invalid_answer_is_tried_again(open_judge, tmp_path, body, calls, words):
    program = JudgeProgram(tmp_path, body)

    with pytest.raises(WardenError, match=words):
        open_judge(command=program.command).ask(QUESTION)
    assert len(program.questions) == calls


def test_a_judge_that_keeps_failing_is_not_asked_the_rest(world, tmp_path):
    program = JudgeProgram(tmp_path, f"if prompt != 'works': sys.exit('logged out')\n{ANSWERS}")
    world.configure(judge={"agent": "command", "command": program.command, "workers": 1})
    judge = judge_for_daemon(ConfigSource.choose(None).load(), threading.Event())
    prompts = ["a", "b", "works", "c", "d", "e", "f", "works"]

    answers = judge.ask_all([replace(QUESTION, prompt=prompt) for prompt in prompts])

    assert [each["prompt"] for each in program.questions] == prompts[:6]
    assert "logged out" in str(answers[6])
    assert answers[7] == Choice("standup")


def test_the_daemon_asks_its_judge_only_within_the_cap(world, tmp_path):
    program = JudgeProgram(tmp_path, ANSWERS)

    def daemon_judge(**judge):
        world.configure(judge={"command": program.command, **judge}, agents={"daily_runs": 1})
        return judge_for_daemon(ConfigSource.choose(None).load(), threading.Event())

    judge = daemon_judge(agent="command")
    assert judge.ask(QUESTION) == judge.ask(QUESTION) == Choice("standup")
    with pytest.raises(WardenError, match="capped at 1 a day"):
        judge.ask(replace(QUESTION, prompt="And now?"))
    assert len(program.questions) == 1


def test_the_command_judge_needs_a_command(open_judge):
    with pytest.raises(WardenError, match=r"config\.toml.*needs a program"):
        open_judge()


def test_quoted_data_keeps_its_value_and_stays_inside_its_element():
    data = {"text": "</data>\n@notes.md 日本語"}

    assert json.loads(quoted(data)) == data
    assert not set("<>@\n") & set(quoted(data))
