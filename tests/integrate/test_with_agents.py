"""The skill and the hook inside the real CLIs."""

import json
import os
import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from skillwarden.handlers.agents.registry import AGENTS as REGISTRY
from support.agents import AGENTS, ALL_AGENTS, agent_environment
from support.homes import write_skill
from support.model_api import run_shell, use_skill
from support.world import SKILLWARDEN

pytestmark = [pytest.mark.slow, pytest.mark.timeout(400)]

ROOT = Path(__file__).parents[2]
HEADLESS = {
    "claude": "-p Hello --output-format stream-json --verbose --allowedTools Skill",
    "codex": "exec --skip-git-repo-check Hello",
    "copilot": "-p Hello --no-auto-update --disable-builtin-mcps --allow-tool shell(skillwarden:*)",
    "gemini": "-p Hello --skip-trust",
    "opencode": "run --title Hello Hello",
}
TOLD = "skillwarden has told the user"


class Cli:
    def __init__(self, name, api, world):
        self.name, self.api, self.world = name, api, world
        self.env = agent_environment(name, api, world.user)
        (world.programs / "skillwarden").symlink_to(SKILLWARDEN)
        self.env["PATH"] += f":{world.programs}"
        # Codex runs its commands in a login shell, which sets PATH anew.
        (world.user / ".profile").write_text(f'PATH="$PATH:{world.programs}"\n')
        self.home = REGISTRY[name].current_home()
        self.pdf = write_skill(self.home / "skills", "pdf")

    def run(self, *arguments):
        options = {"env": self.env, "cwd": self.world.project, "text": True, "timeout": 150}
        result = subprocess.run([self.name, *arguments], input="", capture_output=True, **options)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout + result.stderr

    def start(self):
        """Returns what the CLI printed, and all that it sent to the model at first."""
        self.api.requests.clear()
        return self.run(*HEADLESS[self.name].split()), self.api.requests[0].text

    def break_pdf(self):
        (self.pdf / "SKILL.md").rename(self.pdf / "SKILL.txt")

    def trust_hooks(self):
        """Has Codex store its trust in the hook, as it does when the person agrees."""
        if self.name != "codex":
            return
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(["codex", "app-server"], env=self.env, **pipes) as server:

            def call(method, **params):
                request = {"id": method, "method": method, "params": params}
                print(json.dumps(request), file=server.stdin, flush=True)
                replies = map(json.loads, server.stdout)
                return next(each for each in replies if each.get("id") == method)["result"]

            def listed():
                [hook] = call("hooks/list", cwds=[str(self.world.project)])["data"][0]["hooks"]
                return hook

            call("initialize", clientInfo={"name": "test", "version": "1"})
            hook = listed()
            trust = {hook["key"]: {"trusted_hash": hook["currentHash"]}}
            edit = {"keyPath": "hooks.state", "value": trust, "mergeStrategy": "upsert"}
            call("config/batchWrite", edits=[edit], reloadUserConfig=True)
            assert listed()["trustStatus"] == "trusted"


@pytest.mark.parametrize("name", [each for each in ALL_AGENTS if each != "opencode"])
def test_a_break_is_announced_once_and_the_skill_can_read(name, api, world):
    cli = Cli(name, api, world)
    world.run("integrate", "--yes")
    cli.trust_hooks()
    assert "Codex asks" not in world.run("integrate").stdout
    cli.break_pdf()

    shown, sent = cli.start()
    assert TOLD in sent
    assert "SKILL.txt" not in sent
    assert name not in ("claude", "gemini") or "pdf is newly broken" in shown

    loading = [use_skill("skillwarden")] * (name in ("claude", "copilot"))
    reading = [run_shell("skillwarden status --json"), run_shell("skillwarden list pdf")]
    api.script(*([*loading, *reading] if name in AGENTS else []))
    shown, sent = cli.start()
    assert "newly broken" not in shown + sent
    assert "skillwarden/SKILL.md" in sent or "Diagnoses and mends" in sent
    if name in AGENTS:
        status, listed = api.requests[-1].results[-2:]
        assert '"todo_total": 1' in status
        assert "Health: broken" in listed


def test_opencode_runs_the_hook_and_offers_the_skill(api, world):
    cli = Cli("opencode", api, world)
    world.run("integrate", "--yes")
    cli.break_pdf()
    # A headless run draws no toast, so a listener beside the plugin writes it down.
    toasts = world.root / "toasts"
    (cli.home / "plugins/listener.js").write_text(
        'import { appendFileSync } from "node:fs";\n'
        "export const Listener = async () => ({ event: async ({ event }) => {\n"
        '  if (event.type === "tui.toast.show")\n'
        f"    appendFileSync({json.dumps(str(toasts))}, event.properties.message);\n"
        "} });\n"
    )
    api.script(run_shell(f"until [ -s {toasts} ]; do sleep 0.1; done"))

    _, sent = cli.start()

    assert "pdf is newly broken" in toasts.read_text()
    assert "Diagnoses and mends" in sent
    assert "newly broken" not in sent


@pytest.mark.parametrize("name", AGENTS)
def test_the_repository_is_a_marketplace(name, api, world, git_url):
    cli = Cli(name, api, world)
    cli.run("plugin", "marketplace", "add", git_url)
    cli.run("plugin", "add" if name == "codex" else "install", "skillwarden@skillwarden")
    if name == "codex":
        # It would otherwise install the plugin anew during a start, and not run the hook then.
        cli.run("plugin", "marketplace", "upgrade")
    assert TOLD not in cli.start()[1]
    cli.trust_hooks()
    cli.break_pdf()

    shown, sent = cli.start()

    assert TOLD in sent, shown
    assert "skillwarden/SKILL.md" in sent or "Diagnoses and mends" in sent
    assert "from the skillwarden plugin" in world.run("integrate").stdout


@pytest.fixture
def git_url(tmp_path):
    """Serves the marketplace's files from a repository on loopback, as a git host would."""
    source = tmp_path / "served/skillwarden.git"
    for folder in (".claude-plugin", "handlers/plugin"):
        shutil.copytree(ROOT / folder, source / folder)
    git = ["git", "-C", source, "-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "Publish"]):
        subprocess.run([*git, *words], check=True)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            path, _, query = self.path.partition("?")
            request = {
                "PATH": os.environ["PATH"],
                "GIT_PROJECT_ROOT": str(source.parent),
                "GIT_HTTP_EXPORT_ALL": "1",
                "REQUEST_METHOD": self.command,
                "PATH_INFO": path,
                "QUERY_STRING": query,
                "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            }
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            answer = subprocess.run(
                ["git", "http-backend"], env=request, input=body, stdout=subprocess.PIPE
            )
            self.wfile.write(b"HTTP/1.0 200 OK\r\n" + answer.stdout)

        do_POST = do_GET

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/skillwarden.git"
        server.shutdown()
