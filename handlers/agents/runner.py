"""Runs a task through an agent CLI, and tells a result from a failure."""

import os
import re
import shutil
import threading
from dataclasses import fields, replace
from pathlib import Path

from ..base.errors import WardenError
from ..base.subprocesses import Finished
from ..base.text import one_line
from ..messages import Message, joined, message
from ..platform.sandbox import Access, Sandbox, matching
from .environment import NETWORK_VARIABLES
from .launch import Invocation, LoginError
from .login import lend
from .registry import AGENTS, AgentName
from .stream import Stream
from .task import Activity, AgentRun, FailureCause, Task

_FILE_VARIABLES = (
    *("SSL_CERT_*", "NODE_EXTRA_CA_CERTS"),
    *("AWS_*_FILE", "AWS_CA_BUNDLE", "GOOGLE_APPLICATION_CREDENTIALS"),
)
# Some CLIs have no limit on turns.
_TRIGGER_ACTIONS = 15
_NO_LOGIN = re.compile(
    r"no authentication|not logged in|not authenticated|auth method|error authenticating|API_KEY",
    re.IGNORECASE,
)


def find_agent(name: AgentName) -> Path | None:
    found = shutil.which(name)
    return Path(found).absolute() if found else None


def skills_folder(name: AgentName, sandbox: Sandbox) -> Path:
    """Returns the folder for the run's skills, outside the working folder that a skill may scan."""
    folder = sandbox.home / AGENTS[name].driver.SKILLS
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def run_agent(
    name: AgentName, task: Task, sandbox: Sandbox, access: Access, cancel: threading.Event
) -> AgentRun:
    """Runs the task. A failure is returned in `error`, and only `Cancelled` is raised."""
    program = find_agent(name)
    if not program:
        return AgentRun(cause="missing", error=message("agents.missing", agent=name))
    if task.skill and not os.path.isfile(skills_folder(name, sandbox) / task.skill / "SKILL.md"):
        return AgentRun(cause="missing", error=_not_loaded(name, task))
    stream = AGENTS[name].driver.Output()
    invocation = Invocation(task, sandbox, access.readable, cancel)
    try:
        finished = _run(name, program, invocation, access, stream)
    except LoginError as error:
        return AgentRun(cause="login", error=error.message)
    except WardenError as error:
        return AgentRun(cause="crash", error=error.message)
    except OSError as error:
        return AgentRun(cause="crash", error=message("agents.crash", agent=name, detail=error))
    stream.read_leftovers(sandbox.home)
    return conclude(name, task, stream, finished)


def conclude(name: AgentName, task: Task, stream: Stream, finished: Finished) -> AgentRun:
    stream.read_exit(finished.status)
    activity = {field.name: getattr(stream, field.name) for field in fields(Activity)}
    run = AgentRun(**activity, transcript=finished.stdout, seconds=finished.seconds)
    if problem := _problem(name, task, stream, finished):
        run.cause, run.error = problem
    elif task.purpose == "judge":
        run.structured = stream.structured_answer()
    return run


def _run(
    name: AgentName, program: Path, invocation: Invocation, access: Access, stream: Stream
) -> Finished:
    driver, task, sandbox = AGENTS[name].driver, invocation.task, invocation.sandbox
    launch = driver.prepare(invocation)
    environment = {**matching(os.environ, NETWORK_VARIABLES), **launch.env}
    files = map(Path, matching(environment, _FILE_VARIABLES + AGENTS[name].file_variables).values())
    readable = [*access.readable, *filter(Path.is_absolute, files)]
    with lend(driver.login(sandbox), invocation) as hand_back:

        def on_line(line: str) -> bool:
            hand_back()
            stream.feed(line)
            return stream.hopeless or _is_not_loaded(task, stream) or _is_settled(task, stream)

        return sandbox.run(
            [program, *launch.arguments, *task.extra_args],
            cwd=sandbox.work,
            access=replace(access, network=True, readable=readable),
            timeout=task.timeout,
            cancel=invocation.cancel,
            stdin=launch.prompt.encode(errors="replace"),
            env=environment,
            on_line=on_line,
        )


def _is_settled(task: Task, stream: Stream) -> bool:
    """Returns whether a trigger test has its answer, whatever else happens to the run."""
    return task.purpose == "trigger" and (
        task.skill in stream.skills_used
        or stream.out_of_turns
        or len(stream.actions) >= _TRIGGER_ACTIONS
    )


def _is_not_loaded(task: Task, stream: Stream) -> bool:
    listed = stream.skills_listed
    return bool(task.skill) and listed is not None and task.skill not in listed


def _not_loaded(name: AgentName, task: Task) -> Message:
    return message("agents.not_loaded", agent=name, skill=one_line(task.skill or ""))


def _problem(
    name: AgentName, task: Task, stream: Stream, finished: Finished
) -> tuple[FailureCause, Message] | None:
    is_triggered = task.purpose == "trigger" and task.skill in stream.skills_used
    has_failed = stream.failure and not _is_settled(task, stream)
    if stream.unreadable and not (is_triggered or has_failed):
        detail = one_line(stream.unreadable, 200)
        return "crash", message("agents.unreadable", agent=name, detail=detail)
    if _is_settled(task, stream):
        return None
    if _is_not_loaded(task, stream):
        return "missing", _not_loaded(name, task)
    if finished.timed_out and not stream.failure:
        return "timeout", message("agents.timeout", agent=name, seconds=task.timeout)
    if not stream.completed or finished.status != 0:
        if stream.failure:
            cause, detail = stream.failure.cause, one_line(stream.failure.detail, 300)
        else:
            cause, detail = _unexplained(finished)
        key = f"{name}.login" if cause == "login" else f"agents.{cause}"
        return cause, message(key, agent=name, detail=detail)
    if task.purpose == "judge" and stream.structured_answer() is None:
        said = one_line(stream.text, 200)
        return "no_answer", message("agents.no_value", agent=name, detail=said)
    return None


def _unexplained(finished: Finished) -> tuple[FailureCause, Message]:
    """Returns the cause and detail of a failure that the CLI's stream does not mention."""
    said = one_line(re.sub(r"(?im)^warning\b.*", "", finished.stderr), 200)
    cause = "login" if _NO_LOGIN.search(finished.stderr) else "crash"
    exited = message("agents.exited", status=finished.status)
    return cause, joined([exited, said], ": ") if said else exited
