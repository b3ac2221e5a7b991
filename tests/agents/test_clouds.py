"""Claude Code on Bedrock and Vertex, with made-up credentials and everything on loopback."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest

from skillwarden.handlers.agents.claude.clouds import lend_aws
from skillwarden.handlers.agents.runner import run_agent
from skillwarden.handlers.agents.task import Task
from skillwarden.handlers.base.files import write_atomically
from skillwarden.handlers.platform.sandbox import Access, new_sandbox
from support.agents import agent_environment

pytestmark = pytest.mark.slow
KEYS = "aws_access_key_id = MADEUP\naws_secret_access_key = made-up\n"
PRINTED = {"AccessKeyId": "MADEUP", "SecretAccessKey": "made-up", "SessionToken": "made-up"}
SIGNED_ON = {
    ".aws/config": "[default]\nsso_session = work\nsso_account_id = 1\nsso_role_name = r\n"
    "[sso-session work]\nsso_region = us-east-1\nsso_start_url = http://127.0.0.1/start\n",
    f".aws/sso/cache/{hashlib.sha1(b'work').hexdigest()}.json": json.dumps(
        {"accessToken": "made-up", "expiresAt": "2099-01-01T00:00:00Z", "refreshToken": "PRIVATE"}
    ),
}


class Cloud(BaseHTTPRequestHandler):
    """Hands out a role's keys, and refuses every request to a model after noting who made it."""

    def do_GET(self):
        keys = {name[0].lower() + name[1:]: value for name, value in PRINTED.items()}
        self.answer(200, {"roleCredentials": {**keys, "expiration": 4 * 10**12}})

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.server.authorizations.append(self.headers.get("Authorization", ""))
        self.answer(400, {"message": "Scripted failure"})

    def answer(self, status, value):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(value).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def cloud(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Cloud) as server:
        server.authorizations, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        variables = agent_environment("claude", SimpleNamespace(url=server.url), Path.home())
        del variables["ANTHROPIC_API_KEY"]
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        yield server
        server.shutdown()


def run_with(files, settings, **env):
    """Runs Claude Code for a user with these files, and returns the run and its AWS files."""
    env |= {"AWS_EC2_METADATA_DISABLED": "true", "METADATA_SERVER_DETECTION": "none"}
    env |= {"CLAUDE_CODE_MAX_RETRIES": "0", "ANTHROPIC_MODEL": "made-up-model"}
    for name, text in (
        files | {".claude/settings.json": json.dumps(settings | {"env": env})}
    ).items():
        write_atomically(Path.home() / name, text)
    with new_sandbox() as sandbox:
        task = Task(purpose="trigger", prompt="Hello", timeout=60)
        run = run_agent("claude", task, sandbox, Access(), threading.Event())
        return run, "".join(p.read_text() for p in sandbox.home.glob(".aws/**/*") if p.is_file())


@pytest.mark.parametrize(
    ("files", "settings", "env"),
    [
        ({".aws/credentials": f"[default]\n{KEYS}[other]\naws_access_key_id = PRIVATE\n"}, {}, {}),
        (
            {
                ".aws/config": "[profile work]\ncredential_process = cat ~/keys\n",
                "keys": json.dumps({"Version": 1, **PRINTED}),
            },
            {},
            {"AWS_PROFILE": "work"},
        ),
        ({"keys": json.dumps({"Credentials": PRINTED})}, {"awsCredentialExport": "cat ~/keys"}, {}),
        (SIGNED_ON, {}, {}),
    ],
    ids=["file", "process", "export", "sso"],
)
def test_bedrock_gets_the_chosen_profile_and_no_other(cloud, files, settings, env):
    urls = dict.fromkeys(("ANTHROPIC_BEDROCK_BASE_URL", "AWS_ENDPOINT_URL"), cloud.url)

    _, lent = run_with(
        files, settings, CLAUDE_CODE_USE_BEDROCK="1", AWS_REGION="us-east-1", **urls, **env
    )

    assert any("Credential=MADEUP/" in each for each in cloud.authorizations)
    assert "PRIVATE" not in lent


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r"),
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "  # checked\n"),
        lambda text: text.replace("profile work", 'profile  "work" '),
        lambda text: text.replace("profile other", "DEFAULT"),
    ],
)
def test_a_profile_is_lent_however_its_file_was_saved(world, tmp_path, saved):
    text = f"[profile work]\nsource_profile = base\n[profile base]\n{KEYS}[profile other]\na = b\n"
    (tmp_path / "config").write_text(saved(text))
    environment = {"AWS_PROFILE": "work", "AWS_CONFIG_FILE": str(tmp_path / "config")}

    lend_aws(environment, SimpleNamespace(sandbox=SimpleNamespace(home=tmp_path)))  # type: ignore

    assert (tmp_path / ".aws/config").read_text().split() == text.split()[:-5]


def test_vertex_reads_the_application_default_credentials(cloud):
    account = {
        "type": "external_account",
        "audience": "made-up",
        "subject_token_type": "urn:ietf:params:oauth:token-type:jwt",
        "token_url": f"{cloud.url}/token",
        "credential_source": {"url": f"{cloud.url}/subject"},
    }

    run, _ = run_with(
        {".config/gcloud/application_default_credentials.json": json.dumps(account)},
        {},
        CLAUDE_CODE_USE_VERTEX="1",
        CLOUD_ML_REGION="us-east5",
        ANTHROPIC_VERTEX_BASE_URL=cloud.url,
        ANTHROPIC_VERTEX_PROJECT_ID="made-up",
        GOOGLE_CLOUD_PROJECT="made-up",
    )

    # Claude Code takes a token only from Google, so its objection is what shows the file arrived.
    assert "token_url" in str(run.error)
