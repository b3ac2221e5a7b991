"""A scripted model on loopback that speaks the API of each agent that has a driver.

    with ModelApi() as api:
        api.script(use_skill("csv-report"), write_file("report.md", "# Report"))
        api.script(lambda request: use_skill("pdf") if "PDF" in request.prompt else say("No"))

Each conversation starts at the first reply and moves on with each tool result, so runs may repeat
or overlap. Past the last reply the model says "Done.". Relative paths start at the agent's folder.
"""

import json
import os
import re
import shlex
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from skillwarden.handlers.agents.registry import AGENTS

INPUT_TOKENS = 1000
OUTPUT_TOKENS = 50

_CLI_BY_ENDPOINT = {
    "/messages": "claude",
    "/responses": "codex",
    "/opencode/chat/completions": "opencode",
    "/completions": "copilot",
    ":streamGenerateContent": "gemini",
}


def say(text):
    return lambda request: {"text": text}


def fail(status):
    return lambda request: {"status": status}


def hang():
    """No answer until the API closes."""
    return lambda request: {"hang": True}


def call_tool(name, arguments):
    return lambda request: {"tool": name, "arguments": arguments}


def run_shell(command):
    return lambda request: {
        "claude": call_tool("Bash", {"command": command}),
        "codex": call_tool("exec_command", {"cmd": command}),
        "copilot": call_tool("bash", {"command": command, "description": "Run"}),
        "gemini": call_tool("run_shell_command", {"command": command}),
        "opencode": call_tool("bash", {"command": command, "description": "Run"}),
    }[request.cli](request)


def use_skill(name):
    return lambda request: {
        "claude": call_tool("Skill", {"skill": name}),
        "codex": run_shell(shlex.join(["cat", f"{request.skill_folder(name)}/SKILL.md"])),
        "copilot": call_tool("skill", {"skill": name}),
        "gemini": call_tool("activate_skill", {"name": name}),
        "opencode": call_tool("skill", {"name": name}),
    }[request.cli](request)


def read_file(path):
    return lambda request: {
        "claude": call_tool("Read", {"file_path": request.path(path)}),
        "codex": run_shell(shlex.join(["cat", request.path(path)])),
        "copilot": call_tool("view", {"path": request.path(path)}),
        "gemini": call_tool("read_file", {"file_path": request.path(path)}),
        "opencode": call_tool("read", {"filePath": request.path(path)}),
    }[request.cli](request)


def write_file(path, text):
    def reply(request):
        target = request.path(path)
        if request.cli == "copilot" and target.startswith(request.path(".") + "/"):
            # Its tool makes no folders, and a step for that would set this CLI apart.
            os.makedirs(os.path.dirname(target), exist_ok=True)
        added = "".join(f"+{line}\n" for line in text.splitlines())
        patch = f"*** Begin Patch\n*** Add File: {target}\n{added}*** End Patch\n"
        return {
            "claude": call_tool("Write", {"file_path": target, "content": text}),
            "codex": lambda request: {"tool": "apply_patch", "input": patch},
            "copilot": call_tool("create", {"path": target, "file_text": text}),
            "gemini": call_tool("write_file", {"file_path": target, "content": text}),
            "opencode": call_tool("write", {"filePath": target, "content": text}),
        }[request.cli](request)

    return reply


def structured(value):
    as_tool, as_text = call_tool("StructuredOutput", value), say(json.dumps(value))
    return lambda request: (as_tool if request.cli == "claude" else as_text)(request)


class Request:
    def __init__(self, cli, headers, body):
        self.cli = cli
        self.headers = headers
        self.body = body
        self.text = "\n".join(_strings(body))  # all that the model is shown
        messages = body.get("messages") or body.get("contents") or body["input"]
        said = [each for each in messages if each.get("role") == "user"]
        self.prompt = "\n".join(_strings(said))  # with what the CLI adds to the user's turns
        self.results = ["\n".join(_strings(each)) for each in _tool_results(messages)]
        self.tools = [
            each.get("function", each).get("name") or each["type"]
            for tool in body.get("tools") or ()
            for each in tool.get("functionDeclarations", [tool])
        ]
        # Codex's default model has one tool, which runs a script that calls the others.
        self.in_code_mode = any(each.get("type") == "additional_tools" for each in messages)
        sandbox = re.search(r"(/[\w./-]*/skillwarden-\w+)/work\b", self.text)
        self.sandbox = sandbox[1] if sandbox else "/"

    def path(self, path):
        return os.path.normpath(os.path.join(self.sandbox, "work", path))

    def skill_folder(self, name):
        return f"{self.sandbox}/home/{AGENTS[self.cli].driver.SKILLS}/{name}"


class ModelApi:
    def __init__(self):
        self.requests = []
        self.closing = threading.Event()
        self._replies = ()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.api = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def script(self, *replies):
        """In place of a reply, a function of the request may return one, or a list of them."""
        self._replies = replies

    def answer(self, request):
        self.requests.append(request)
        replies = []
        for each in self._replies:
            chosen = each(request)
            replies += chosen if isinstance(chosen, list | tuple) else [chosen]
        step = len(request.results)
        reply = replies[step] if step < len(replies) else say("Done.")
        reply = reply(request) if callable(reply) else reply
        if request.in_code_mode and "tool" in reply and reply["tool"] != "exec":
            argument = json.dumps(reply.get("input") or reply["arguments"])
            return {"tool": "exec", "input": f"text(await tools.{reply['tool']}({argument}))"}
        return reply


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        path = self.path.partition("?")[0]
        cli = next((cli for end, cli in _CLI_BY_ENDPOINT.items() if path.endswith(end)), None)
        content = self.rfile.read(int(self.headers["Content-Length"]))
        if not cli:
            self.send_error(404)
            return
        request = Request(cli, self.headers, json.loads(content))
        reply = self.server.api.answer(request)
        if "hang" in reply:
            self.server.api.closing.wait()
        elif "status" in reply:
            error = {"type": "api_error", "message": "Scripted failure"}
            error |= {"code": reply["status"]} if cli == "gemini" else {}
            body = json.dumps({"type": "error", "error": error})
            self._send(reply["status"], "application/json", body)
        else:
            events = _EVENTS[cli](reply, f"call_{len(request.results)}", request.body.get("model"))
            self._send(200, "text/event-stream", "".join(map(_server_sent, events)))

    def _send(self, status, kind, text):
        with suppress(ConnectionError):  # the run was stopped
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(len(text.encode())))
            self.end_headers()
            self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _strings(each)


def _tool_results(messages):
    for message in messages:
        if message.get("role") == "tool":
            yield message["content"]
        elif message.get("type", "").endswith("_call_output"):
            yield message["output"]
        elif "parts" in message:
            yield from (part for part in message["parts"] if "functionResponse" in part)
        elif isinstance(message.get("content"), list):
            yield from (part["content"] for part in message["content"] if "tool_use_id" in part)


def _server_sent(event):
    if isinstance(event, str):
        return f"data: {event}\n\n"
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"


def _claude_events(reply, call_id, model):
    if "tool" in reply:
        block = {"type": "tool_use", "id": call_id, "name": reply["tool"], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(reply["arguments"])}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": reply["text"]}
    usage = {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS}
    message = {"id": f"msg_{call_id}", "type": "message", "role": "assistant", "content": []}
    stop = {"stop_reason": "tool_use" if "tool" in reply else "end_turn"}
    return [
        {"type": "message_start", "message": {**message, "model": model, "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": stop, "usage": usage},
        {"type": "message_stop"},
    ]


def _codex_events(reply, call_id, model):
    call = {"call_id": call_id, "name": reply.get("tool")}
    if "input" in reply:
        item = {"type": "custom_tool_call", **call, "input": reply["input"]}
    elif "tool" in reply:
        item = {"type": "function_call", **call, "arguments": json.dumps(reply["arguments"])}
    else:
        content = [{"type": "output_text", "text": reply["text"]}]
        item = {"type": "message", "role": "assistant", "id": f"msg_{call_id}", "content": content}
    usage = {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS}
    usage["total_tokens"] = INPUT_TOKENS + OUTPUT_TOKENS
    return [
        {"type": "response.created", "response": {"id": call_id}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": call_id, "usage": usage}},
    ]


def _gemini_events(reply, call_id, model):
    if "tool" in reply:
        part = {"functionCall": {"name": reply["tool"], "args": reply["arguments"]}}
    else:
        part = {"text": reply["text"]}
    usage = {"promptTokenCount": INPUT_TOKENS, "candidatesTokenCount": OUTPUT_TOKENS}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    return [{"candidates": [candidate], "usageMetadata": usage}]


def _chat_events(reply, call_id, model):
    if "tool" in reply:
        function = {"name": reply["tool"], "arguments": json.dumps(reply["arguments"])}
        call = {"index": 0, "id": call_id, "type": "function", "function": function}
        delta, reason = {"tool_calls": [call]}, "tool_calls"
    else:
        delta, reason = {"content": reply["text"]}, "stop"
    chunk = {"id": call_id, "object": "chat.completion.chunk", "created": 0, "model": model}
    usage = {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS}
    usage["total_tokens"] = INPUT_TOKENS + OUTPUT_TOKENS
    return [
        {**chunk, "choices": [{"index": 0, "delta": {"role": "assistant", **delta}}]},
        {**chunk, "choices": [{"index": 0, "delta": {}, "finish_reason": reason}], "usage": usage},
        "[DONE]",
    ]


_EVENTS = {
    "claude": _claude_events,
    "codex": _codex_events,
    "copilot": _chat_events,
    "gemini": _gemini_events,
    "opencode": _chat_events,
}
