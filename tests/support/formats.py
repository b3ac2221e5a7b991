"""Conversations, written in the format of each agent."""

import json
from itertools import count
from pathlib import Path

from support.transcripts import read

TIME = "2026-12-01T10:00:00.000Z"


class Conversation:
    def __init__(self):
        self.lines, self.ids = [], map(str, count())
        self.start()

    def write(self, line):
        self.lines.append(json.dumps(line, separators=(",", ":")).encode() + b"\n")

    def observed(self):
        file = Path("/h/projects/p/session.jsonl")
        whole = read(self.agent, file, self.lines)
        assert read(self.agent, file, self.lines, cuts=range(len(self.lines))) == whole
        assert not whole[0].drifted
        return whole[0]

    def uses(self):
        return list(self.observed().uses.values())

    def touched(self):
        return {Path(skill).name for (skill, _), holds in self.observed().touches.items() if holds}


class Claude(Conversation):
    agent = "claude"

    def start(self):
        self.row(attachment={"type": "skill_listing", "names": ["pdf", "csv"]}, type="attachment")

    def row(self, **fields):
        common = {"uuid": next(self.ids), "timestamp": TIME, "cwd": "/p", "sessionId": "s"}
        self.write({"parentUuid": None, "isSidechain": False, **fields, **common})

    def user(self, content, **fields):
        self.row(type="user", message={"role": "user", "content": content}, **fields)

    def ask(self, text):
        self.user(text, turnOrigin="human")

    def say(self, block=None):
        content = [block or {"type": "text", "text": "Done."}]
        self.row(message={"id": "m", "content": content, "model": "m"}, type="assistant")

    def call(self, tool, arguments, error=None):
        call = next(self.ids)
        self.say({"type": "tool_use", "id": call, "name": tool, "input": arguments})
        result = {"type": "tool_result", "tool_use_id": call, "content": error or "ok"}
        self.user([result | {"is_error": bool(error)}])
        return call

    def load(self, name):
        call = self.call("Skill", {"skill": name})
        text = f"Base directory for this skill: /h/skills/{name}\n"
        self.user(text, isMeta=True, sourceToolUseID=call)

    def invoke(self, name):
        self.ask(f"<command-name>/{name}</command-name>")
        self.user(f"Base directory for this skill: /h/skills/{name}\n", isMeta=True)

    def run(self, command, status, output=""):
        self.call("Bash", {"command": command}, f"Exit code {status}\n{output}" if status else None)

    def edit(self, file):
        self.call("Edit", {"file_path": file})

    def hook(self, text):
        self.row(attachment={"type": "hook_success", "content": text}, type="attachment")

    def interrupt(self):
        self.user("[Request interrupted by user]")


class Codex(Conversation):
    agent = "codex"

    def start(self):
        self.line("session_meta", id="s", cwd="/p", history_mode="paginated")
        self.list_skills()

    def list_skills(self):
        body = "- `r0` = `/h/skills`\n- pdf: A. (file: r0/pdf/SKILL.md)\n"
        body += "- csv: (file: r0/csv/SKILL.md)\n- kit:maps: B. (file: /kit/atlas/SKILL.md)"
        self.line("world_state", state={"host_skills": {"body": body}})

    def line(self, kind, **payload):
        self.write({"timestamp": TIME, "type": kind, "payload": payload})

    def item(self, kind, **fields):
        item = {"type": kind, "id": next(self.ids), **fields}
        self.line("event_msg", type="item_completed", thread_id="s", turn_id="t", item=item)

    def message(self, role, text):
        content = [{"text": text}]
        self.line("response_item", type="message", id=next(self.ids), role=role, content=content)

    def ask(self, text):
        self.item("UserMessage", content=[{"type": "text", "text": text}])

    def say(self):
        self.message("assistant", "Done.")

    def load(self, name):
        self.run(f"cat /h/skills/{name}/SKILL.md", 0)

    def invoke(self, name):
        self.ask(f"${name}")
        path = f"/h/skills/{name}/SKILL.md"
        self.message("user", f"<skill>\n<name>{name}</name>\n<path>{path}</path>")

    def run(self, command, status, output=""):
        self.say()
        ending = {"status": "completed" if status == 0 else "failed", "exit_code": status}
        self.item("CommandExecution", command=command, aggregated_output=output, **ending)

    def edit(self, file):
        self.item("FileChange", changes={file: {}})

    def hook(self, text):
        self.message("developer", text)

    def interrupt(self):
        self.line("event_msg", type="turn_aborted", reason="interrupted")


class OlderCodex(Codex):
    def start(self):
        self.line("session_meta", id="s", cwd="/p")
        self.list_skills()

    def ask(self, text):
        self.line("event_msg", type="user_message", message=text)

    def run(self, command, status, output=""):
        call, arguments = next(self.ids), json.dumps({"cmd": command})
        self.line("response_item", type="function_call", call_id=call, arguments=arguments)
        output = f"Process exited with code {status}\nOutput:\n{output}"
        self.line("response_item", type="function_call_output", call_id=call, output=output)

    def edit(self, file):
        self.line("response_item", type="custom_tool_call", input=f"*** Update File: {file}\n")


class CodeModeCodex(OlderCodex):
    def run(self, command, status, output=""):
        call, code = (
            next(self.ids),
            f"text(await tools.exec_command({{cmd: {json.dumps(command)}}}))",
        )
        self.line("response_item", type="custom_tool_call", call_id=call, name="exec", input=code)
        texts = ["Script completed\nOutput:\n", json.dumps({"exit_code": status, "output": output})]
        output = [{"type": "input_text", "text": text} for text in texts]
        self.line("response_item", type="custom_tool_call_output", call_id=call, output=output)


class Copilot(Conversation):
    agent = "copilot"

    def start(self):
        self.event("session.start", sessionId="s", context={"cwd": "/p"})
        listing = "<available_skills><skill><name>pdf</name></skill><skill><name>csv</name>"
        self.event("system.message", content=listing)

    def event(self, kind, **data):
        self.write({"type": kind, "data": data, "id": next(self.ids), "timestamp": TIME})

    def ask(self, text):
        self.event("user.message", content=text)

    def say(self):
        self.event("assistant.message", model="m", content="Done.")

    def load(self, name):
        self.say()
        self.event("skill.invoked", name=name, path=f"/h/skills/{name}/SKILL.md")

    def invoke(self, name):
        path = f"/h/skills/{name}/SKILL.md"
        self.event("skill.invoked", name=name, path=path, trigger="user-invoked")
        self.ask(f"/{name}")

    def edit(self, file):
        self.event(
            "tool.execution_start", toolCallId="e", toolName="edit", arguments={"path": file}
        )

    def hook(self, text):
        self.event("hook.end", output={"additionalContext": text})

    def run(self, command, status, output=""):
        call = {"toolCallId": next(self.ids)}
        self.event("tool.execution_start", **call, toolName="bash", arguments={"command": command})
        ending = {"success": True, "shellExecution": {"exitCode": status}}
        result = {"content": f"{output}\n<shellId: 0 completed with exit code {status}>"}
        self.event("tool.execution_complete", **call, **ending, result=result)

    def interrupt(self):
        self.event("abort", reason="user_abort")


def play(kind, steps):
    """Each step is a method's name and its argument. A command's status comes last."""
    conversation = kind()
    for step in steps.split(", "):
        action, _, argument = step.partition(" ")
        arguments = [argument] if argument else []
        if action == "run":
            arguments = [argument[:-2], int(argument[-1])]
        getattr(conversation, action)(*arguments)
    return conversation


FORMATS = [Claude, Codex, OlderCodex, CodeModeCodex, Copilot]
