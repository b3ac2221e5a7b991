import json

import pytest

from support.homes import write_skill
from support.judges import JudgeProgram

# A request goes to the first skill, by name, whose description holds the request's first word.
JUDGE = """
def inside(element):
    lines = prompt.split(f"\\n<{element}>\\n")[1].split(f"</{element}>")[0].splitlines()
    return [json.loads(line) for line in lines if line]
def winner(request):
    word = request.split()[0]
    return next((e["name"] for e in inside("skills") if word in e["description"]), None)
if "routes" in schema["properties"]:
    routes = [{"id": e["id"], "skill": winner(e["request"])} for e in inside("requests")]
    answer = {"routes": routes}
if "requests" in schema["properties"]:
    asked = [(e["name"], e["description"].split()[-1].strip(".")) for e in inside("rivals")]
    answer = {"requests": [{"skill": name, "query": f"{word} this"} for name, word in asked]}
print(json.dumps(answer))
"""


@pytest.fixture
def judge(world):
    """Configures a judge that routes by rule, and gives this answer to any other question."""

    def configure(settings=None, **answer):
        program = JudgeProgram(world.root, f"answer = {answer!r}\n{JUDGE}")
        world.configure(judge={"agent": "command", "command": program.command}, **settings or {})
        return program

    return configure


@pytest.fixture
def skill(world):
    def write(name, description, wanted=(), unwanted=()):
        folder = write_skill(world.home.skills, name, description)
        if wanted:
            sides = {"should_trigger": wanted, "should_not_trigger": unwanted}
            (folder / "eval_queries.json").write_text(json.dumps(sides))
        return folder

    return write
