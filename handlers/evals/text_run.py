"""Has the judge stand in for the agent, in a run that has no tools and gives only a reply."""

from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from ..base.errors import WardenError
from ..base.files import MB, read_bytes
from ..judge.judge import Judge
from ..judge.questions import JudgeQuestion, UnusableAnswerError, object_schema, quoted
from ..messages import message
from ..skills.content import walk
from .model_grader import excerpts

_PROMPT = """\
You are an assistant with no tools, and have loaded the skill whose files are in <skill>. Follow \
its SKILL.md to do the user's task in <task>, whose files are in <input_files>. All three are \
JSON. Put your whole reply to the user in "reply". Where you would write a file or run a command, \
show its text in the reply.

<skill>{skill}</skill>
<input_files>{inputs}</input_files>
<task>{task}</task>
"""
_SCHEMA = object_schema(reply={"type": "string"})
_CHARACTERS = 100_000


class _Reply(Struct):
    reply: str


def text_reply(judge: Judge, skill: Path, inputs: Path, task: str) -> str:
    prompt = _PROMPT.format(skill=_quoted(skill), inputs=_quoted(inputs), task=quoted(task))
    return judge.ask(JudgeQuestion(prompt, _SCHEMA, _Reply, _check)).reply


def _quoted(folder: Path) -> str:
    files: dict[str, bytes | None] = {}
    # The instructions come first, as a long list of files is cut.
    for path in sorted(walk(folder), key=lambda path: (path.name != "SKILL.md", path)):
        name = str(path.relative_to(folder))
        # Files such as .env are no part of the instructions.
        if not any(part.startswith(".") for part in Path(name).parts):
            with suppress(WardenError):
                files[name] = read_bytes(path, MB)
    page = {"SKILL.md": files.pop("SKILL.md")} if "SKILL.md" in files else {}
    return quoted(excerpts(page, _CHARACTERS)[0] | excerpts(files, _CHARACTERS)[0])


def _check(answer: _Reply) -> None:
    if not answer.reply.strip():
        raise UnusableAnswerError(message("body.no_reply"))
