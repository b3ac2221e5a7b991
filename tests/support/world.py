"""A throw-away user with a config, an agent home and the real skillwarden command."""

import json
import os
import pty
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import tomli_w

from support.homes import AgentHome
from support.programs import wait_for

SKILLWARDEN = str(Path(sys.executable).with_name("skillwarden"))


def json_lines(path):
    """The whole lines so far, leaving out any that is not JSON, such as a traceback's."""
    lines = path.read_bytes().split(b"\n")[:-1] if path.exists() else []
    return [json.loads(line) for line in lines if line.startswith(b"{")]


class World:
    def __init__(self, root):
        self.root = root
        self.user = root / "user"
        self.home = AgentHome(self.user / ".copilot")
        self.project = root / "project"
        self.project.mkdir()
        self.state = self.user / ".local/state/skillwarden"
        self.reports = self.state / "reports"
        self.config = self.user / ".config/skillwarden/config.toml"
        self.programs = root / "bin"
        self.programs.mkdir()
        self.env = {
            "HOME": str(self.user),
            "PATH": f"{self.programs}:{os.environ['PATH']}",
            "LANG": "C.UTF-8",
        }
        self.command = [SKILLWARDEN]
        self._daemons = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for daemon in self._daemons:
            daemon.kill()
            print(daemon.output.read_text()[-6000:])

    def configure(self, **settings):
        self.config.parent.mkdir(parents=True, exist_ok=True)
        self.config.write_text(tomli_w.dumps(json.loads(json.dumps(settings, default=str))))

    def install_program(self, name, script):
        path = self.programs / name
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)
        return path

    def run(self, *arguments, status=0, cwd=None, typed="", under=()):
        result = subprocess.run(
            [*under, *self.command, *map(str, arguments)],
            env=self.env,
            cwd=cwd or self.user,
            input=typed,
            capture_output=True,
            text=True,
        )
        allowed = status if isinstance(status, tuple) else (status,)
        assert result.returncode in allowed, result.stdout + result.stderr
        assert "Traceback" not in result.stderr, result.stderr
        return result

    def answering(self, answer, *arguments):
        """Runs a command whose input is a terminal, on which the answer has been typed."""
        keyboard, terminal = pty.openpty()
        with open(keyboard, "wb", buffering=0) as keys, open(terminal) as stdin:
            keys.write(f"{answer}\n".encode())
            command = [*self.command, *map(str, arguments)]
            return subprocess.run(
                command, env=self.env, cwd=self.user, stdin=stdin, capture_output=True, text=True
            )

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options).stdout)

    def start(self, ready=True, under=()):
        """`under` is a command that runs the daemon, such as a sandbox."""
        daemon = Daemon(self, self.root / f"daemon-{len(self._daemons)}.log", under)
        self._daemons.append(daemon)
        if ready:
            daemon.wait_for_event("ready")
        return daemon

    def notifications(self, kind=None):
        found = json_lines(self.state / "notifications.jsonl")
        return [each for each in found if kind in (None, each["kind"])]

    def wait_for_notification(self, kind, count=1):
        wait_for(lambda: len(self.notifications(kind)) >= count)
        return self.notifications(kind)[count - 1]

    def report(self, skill, home="copilot"):
        return (self.reports / "skills" / home / f"{skill}.md").read_text()


class Daemon:
    def __init__(self, world, output, under):
        self.output = output
        with output.open("wb") as file:
            self.process = subprocess.Popen(
                [*under, *world.command, "run"], env=world.env, cwd=world.user, stderr=file
            )

    def events(self, name, **fields):
        wanted = {"event": name, **fields}.items()
        return [each for each in json_lines(self.output) if wanted <= each.items()]

    def wait_for_event(self, name, count=1, **fields):
        def seen():
            if len(self.events(name, **fields)) >= count:
                return True
            assert self.process.poll() is None, self.output.read_text()
            return False

        wait_for(seen)
        return self.events(name, **fields)[count - 1]

    def evaluating(self, skill, action):
        """Do something, and wait for the evaluation that it causes."""
        count = len(self.events("evaluated", skill=skill))
        action()
        return self.wait_for_event("evaluated", count + 1, skill=skill)

    @contextmanager
    def paused(self):
        """What is done meanwhile reaches it all at once."""
        self.process.send_signal(signal.SIGSTOP)
        os.waitid(os.P_PID, self.process.pid, os.WSTOPPED)
        yield
        self.process.send_signal(signal.SIGCONT)

    def reload(self, expect="reloaded"):
        count = len(self.events(expect))
        self.process.send_signal(signal.SIGHUP)
        return self.wait_for_event(expect, count + 1)

    def stop(self):
        self.process.terminate()
        assert self.process.wait(timeout=20) == 0, self.output.read_text()

    def kill(self):
        self.process.kill()
        self.process.wait()
