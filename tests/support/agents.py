"""The project's own pinned agent CLIs, pointed at a scripted model."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import tomli_w

from skillwarden.handlers.platform.sandbox import best_isolation
from support.network import is_offline
from support.programs import require, unavailable

AGENTS = ("claude", "codex", "copilot")
# To keep the suite short, these two run only in tests/agents and in one trigger test.
ALL_AGENTS = (*AGENTS, "gemini", "opencode")
MADE_UP_KEY = "made-up-key"

# Never PATH, where a developer's own client may be.
PROGRAMS = Path(__file__).parents[2] / ".tools/agents/node_modules/.bin"

_HELLO = {
    "claude": "claude -p Hello --no-session-persistence",
    "codex": "codex exec --skip-git-repo-check Hello",
    "copilot": "copilot -p Hello --no-auto-update --disable-client-telemetry "
    "--disable-builtin-mcps",
    "gemini": "gemini --allowed-tools activate_skill -p Hello",
    "opencode": "opencode run --title Hello Hello",
}


def require_agent(name):
    __tracebackhide__ = True
    if not (PROGRAMS / name).exists():
        unavailable(f"{name} is not in .tools/agents, where .ci/run installs it")
    require("node")
    if not is_offline():
        unavailable("an agent CLI runs only in a network namespace, and none could be made here")


def require_bubblewrap():
    __tracebackhide__ = True
    if best_isolation() != "bubblewrap":
        unavailable("bubblewrap is missing, or may not create namespaces here")


def agent_environment(name, api, home):
    """Variables with which the CLI reaches `api`, for a user whose throw-away home is `home`."""
    require_agent(name)
    path = dict.fromkeys([str(PROGRAMS), os.path.dirname(shutil.which("node")), "/usr/bin", "/bin"])
    return {"PATH": os.pathsep.join(path), "HOME": str(home), **_PROVIDERS[name](api, Path(home))}


def connect_world(world, name, api):
    """Let the world's skillwarden commands run this CLI against `api`."""
    environment = agent_environment(name, api, world.user)
    world.env.update(environment, PATH=f"{PROGRAMS}:{world.env['PATH']}")


def say_hello(agent, folder, environment, api, cache):
    """Starts the CLI in the folder, and returns its first request."""
    earlier = len(api.requests)
    # With plugins on, Codex tries to fetch its marketplace. The mock refuses to be a proxy.
    offline = {"HTTPS_PROXY": api.url, "https_proxy": api.url, "NO_PROXY": "127.0.0.1"}
    finished = subprocess.run(
        _HELLO[agent].split(),
        cwd=folder,
        env={**environment, **offline, "XDG_CACHE_HOME": str(cache)},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=100,
        check=False,
    )
    assert len(api.requests) > earlier, finished.stdout + finished.stderr
    return api.requests[earlier]


def _claude(api, home):
    return {
        "ANTHROPIC_BASE_URL": api.url,
        "ANTHROPIC_API_KEY": MADE_UP_KEY,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "DISABLE_TELEMETRY": "1",
        "DISABLE_ERROR_REPORTING": "1",
    }


def _codex(api, home):
    provider = {"base_url": f"{api.url}/v1", "env_key": "MOCK_API_KEY", "wire_api": "responses"}
    config = {
        "model": "gpt-5.5",
        "model_provider": "mock",
        "model_providers": {"mock": {"name": "mock", **provider}},
    }
    (home / ".codex").mkdir(parents=True, exist_ok=True)
    (home / ".codex/config.toml").write_text(tomli_w.dumps(config))
    return {"MOCK_API_KEY": MADE_UP_KEY}


def _copilot(api, home):
    return {
        "COPILOT_OFFLINE": "true",
        "COPILOT_PROVIDER_BASE_URL": f"{api.url}/v1",
        "COPILOT_PROVIDER_API_KEY": MADE_UP_KEY,
        "COPILOT_MODEL": "gpt-4.1",
    }


def _gemini(api, home):
    path = home / ".gemini/settings.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    settings = json.loads(path.read_text()) if path.exists() else {}
    settings["security"] = {"auth": {"selectedType": "gemini-api-key"}}
    settings["privacy"] = {"usageStatisticsEnabled": False}
    settings["general"] = {"enableAutoUpdate": False}
    path.write_text(json.dumps(settings))
    return {
        "GOOGLE_GEMINI_BASE_URL": api.url,
        "GEMINI_API_KEY": MADE_UP_KEY,
        "GEMINI_MODEL": "gemini-2.5-pro",
    }


def _opencode(api, home):
    require("rg")
    options = {"baseURL": f"{api.url}/opencode", "apiKey": "{env:MOCK_KEY}"}
    provider = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"mock": {}}}
    switches = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")
    (home / ".config/opencode").mkdir(parents=True, exist_ok=True)
    return {
        "OPENCODE_CONFIG_CONTENT": json.dumps(
            {"model": "mock/mock", "provider": {"mock": provider}}
        ),
        "MOCK_KEY": MADE_UP_KEY,
        **{f"OPENCODE_DISABLE_{name}": "1" for name in switches},
    }


_PROVIDERS = {
    "claude": _claude,
    "codex": _codex,
    "copilot": _copilot,
    "gemini": _gemini,
    "opencode": _opencode,
}
