"""Lends a run the credentials for Bedrock or Vertex that lie in the user's home."""

import hashlib
import json
import shlex
from configparser import Error, RawConfigParser
from io import StringIO
from pathlib import Path
from typing import Any

from ...base.files import MB, read_text, write_atomically
from ...messages import message
from ..launch import Invocation, LoginError, fetch_key, read_settings

_AWS_FILES = {"config": "AWS_CONFIG_FILE", "credentials": "AWS_SHARED_CREDENTIALS_FILE"}


def lend_aws(environment: dict[str, str], invocation: Invocation) -> None:
    """Copies the chosen profile and those that it builds on, but no other account's keys."""
    files = {
        name: _read_ini(Path(environment.pop(variable, None) or f"~/.aws/{name}").expanduser())
        for name, variable in _AWS_FILES.items()
    }
    has_keys = "AWS_ACCESS_KEY_ID" in environment and "AWS_PROFILE" not in environment
    if has_keys or "AWS_BEARER_TOKEN_BEDROCK" in environment:
        return
    lent = {name: RawConfigParser() for name in files}
    profile = environment.get("AWS_PROFILE") or "default"
    wanted = [profile, f"profile {profile}"]
    for title in wanted:
        for name, file in files.items():
            if title in file and title not in lent[name]:
                lent[name][title] = section = _usable(file[title], invocation)
                if source := section.get("source_profile"):
                    wanted += [source, f"profile {source}"]
                if session := section.get("sso_session"):
                    wanted.append(f"sso-session {session}")
    for name, file in lent.items():
        file.write(text := StringIO())
        write_atomically(invocation.sandbox.home / ".aws" / name, text.getvalue())


def lend_google(environment: dict[str, str]) -> None:
    """Names gcloud's default credentials, which the run is then allowed to read."""
    file = Path.home() / ".config/gcloud/application_default_credentials.json"
    if file.is_file():
        environment.setdefault("GOOGLE_APPLICATION_CREDENTIALS", str(file))


def replayed(command: Any, invocation: Invocation) -> str:
    """Runs a key command outside the sandbox, and returns one that prints the same inside."""
    file = invocation.sandbox.home / ".claude" / f"key-{_digest(str(command))}"
    write_atomically(file, fetch_key(str(command), invocation))
    return shlex.join(["cat", str(file)])


def _usable(section: dict[str, str], invocation: Invocation) -> dict[str, str]:
    if command := section.get("credential_process"):
        section["credential_process"] = replayed(command, invocation)
    if login := section.get("sso_session") or section.get("sso_start_url"):
        cache = Path(".aws/sso/cache", f"{_digest(login)}.json")
        if token := read_settings(Path.home() / cache):
            # A refresh in the throw-away home could end the user's own login.
            token.pop("refreshToken", None)
            write_atomically(invocation.sandbox.home / cache, json.dumps(token))
    return section


def _digest(text: str) -> str:
    return hashlib.sha1(text.encode(errors="replace"), usedforsecurity=False).hexdigest()


def _read_ini(path: Path) -> dict[str, dict[str, str]]:
    """Returns the sections by title, which may be written as in `[profile "work"]`."""
    # To AWS, [DEFAULT] is one more profile, and its keys are not those of the others.
    file = RawConfigParser(strict=False, inline_comment_prefixes=("#", ";"), default_section="")
    try:
        file.read_file(StringIO(read_text(path, MB) if path.exists() else "", newline=None))
    except Error as error:
        # The error's own text would quote a line, which may hold a key.
        cause = type(error).__name__
        raise LoginError(message("agents.bad_settings", path=path, cause=cause)) from error
    return {" ".join(w.strip("\"'") for w in s.split()): dict(file[s]) for s in file.sections()}
