"""A generated library and a real daemon to measure on it."""

import json
import os
import random
import select
import subprocess
import sys
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

SKILLWARDEN = str(Path(sys.executable).with_name("skillwarden"))
NOTES = ["", "", "Worked on the first try", "Step 3 is unclear", "表の変換で文字化けした"]
WORDS = (
    "chart table invoice deploy review migrate schema lint release audit translate resize cache "
    "query index route token layout backup trace sprint budget contract ledger socket render"
)


class Library:
    """An agent home with skills and a history, in the formats that git-skill-manager writes."""

    def __init__(self, root: Path, skills: int, events: int, *, linked: bool = False) -> None:
        self.root = root
        self.home = root / ".copilot"
        self.log = self.home / "metrics-log.jsonl"
        self.registry = self.home / "skill-registry.json"
        self.state = root / ".local/state/skillwarden"
        self.env = {"HOME": str(root), "PATH": os.environ["PATH"], "LANG": "C.UTF-8"}
        self.names = [f"skill-{number:04}" for number in range(skills)]
        self._random = random.Random(1)
        (self.home / "skills").mkdir(parents=True)
        self._entries = {name: self._add_skill(name, linked) for name in self.names}
        self._encoded: dict[str, str] = {}
        start = datetime.now(UTC) - timedelta(days=60)
        with self.log.open("w") as log:
            for number in range(events):
                verdict = "ok" if self._random.random() < 0.9 else "needs-improvement"
                moment = start + timedelta(days=59) * number / events
                log.write(self.add_verdict(self._random.choice(self.names), verdict, moment))
        self.registry.write_bytes(self.encode_registry())

    def add_verdict(self, name: str, verdict: str, moment: datetime) -> str:
        """Adds it to the registry in memory, and returns its log line."""
        note = self._random.choice(NOTES)
        entry = self._entries[name]
        registered = (moment + timedelta(milliseconds=1)).isoformat()
        feedback = {"timestamp": registered, "verdict": verdict, "note": note, "refined": False}
        entry["feedback_history"].append(feedback)
        entry["pending_refinement"] |= verdict != "ok"
        self._encoded.pop(name, None)
        event = {
            "event_id": f"evt-{moment:%Y%m%dT%H%M%S}-{self._random.getrandbits(24):06x}",
            "skill_name": name,
            "timestamp": moment.isoformat(),
            "duration_sec": round(self._random.uniform(5, 300), 1),
            "verdict": verdict,
            "note": note,
            "subagent_calls": self._random.randrange(4),
            "co_executed_skills": self._random.sample(self.names, self._random.randrange(3)),
            "context": {"sprint_id": None, "node_id": None},
        }
        return json.dumps(event, ensure_ascii=False) + "\n"

    def encode_registry(self) -> bytes:
        """As json.dump with indent=2 would, encoding only the entries that changed."""
        for name in self._entries.keys() - self._encoded.keys():
            self._encoded[name] = json.dumps(self._entries[name], indent=2).replace("\n", "\n    ")
        entries = ",\n    ".join(self._encoded[name] for name in self.names)
        head = '{\n  "version": 9,\n  "repositories": [],\n  "installed_skills": [\n    '
        return f"{head}{entries}\n  ]\n}}".encode()

    def add_plugin(self, plugin: str, skills: int) -> None:
        """Enables a plugin of Claude Code, from a marketplace of its own on this disk."""
        home, market = self.root / ".claude", self.root / "market"
        source = {"source": "directory", "path": str(market)}
        files = {
            market / ".claude-plugin/marketplace.json": {
                "name": "local",
                "owner": {"name": "local"},
                "plugins": [{"name": plugin, "source": f"./{plugin}"}],
            },
            market / plugin / ".claude-plugin/plugin.json": {"name": plugin},
            home / "plugins/known_marketplaces.json": {
                "local": {
                    "source": source,
                    "installLocation": str(market),
                    "lastUpdated": "2026-01-01T00:00:00.000Z",
                }
            },
            home / "settings.json": {"enabledPlugins": {f"{plugin}@local": True}},
        }
        for path, content in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps(content))
        for number in range(skills):
            self._write_skill(market / plugin / "skills" / f"tool-{number:04}")

    def output(self, command: list[str]) -> bytes:
        return subprocess.check_output(command, env=self.env, cwd=self.root)

    def time_command(self, command: list[str], repeats: int) -> list[float]:
        def once() -> float:
            started = time.perf_counter()
            subprocess.run(
                command, env=self.env, cwd=self.root, input=b"", capture_output=True, check=True
            )
            return time.perf_counter() - started

        return [once() for _ in range(repeats)]

    def _write_skill(self, folder: Path) -> None:
        (folder / "references").mkdir(parents=True)
        name, topic = folder.name, " ".join(self._random.sample(WORDS.split(), 5))
        front = f"---\nname: {name}\ndescription: Handles {topic}. Use when asked for it.\n---\n"
        (folder / "SKILL.md").write_text(front + "\nSee [the notes](references/notes.md).\n" * 20)
        (folder / "references/notes.md").write_text(f"# Notes\n\n{topic}\n")

    def _add_skill(self, name: str, linked: bool) -> dict[str, Any]:
        folder = self.root / "dotfiles" / name if linked else self.home / "skills" / name
        self._write_skill(folder)
        if linked:
            (self.home / "skills" / name).symlink_to(folder)
        return {
            "name": name,
            "source_repo": "local",
            "enabled": True,
            "feedback_history": [],
            "pending_refinement": False,
        }


class Daemon:
    def __init__(self, library: Library, program: str = SKILLWARDEN) -> None:
        self.seen: list[dict[str, Any]] = []
        self._unread = b""
        self._library = library
        started = time.perf_counter()
        command = [program, "run"]
        self.process = subprocess.Popen(command, env=library.env, stderr=subprocess.PIPE, bufsize=0)
        self.await_event("ready")
        self.seconds_to_ready = time.perf_counter() - started

    def __enter__(self) -> "Daemon":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.terminate()
        self.process.communicate()

    def await_event(self, name: str, timeout: float = 120) -> bool:
        return self.read_until(lambda event: event["event"] == name, timeout)

    def read_until(self, wanted: Callable[[dict[str, Any]], bool], timeout: float) -> bool:
        """False if the daemon's log stays silent for `timeout`."""
        assert self.process.stderr
        while True:
            while b"\n" in self._unread:
                line, _, self._unread = self._unread.partition(b"\n")
                if not line.startswith(b"{"):
                    sys.exit(f"The daemon failed: {(line + self._unread).decode()}")
                self.seen.append(json.loads(line))
                if wanted(self.seen[-1]):
                    return True
            if not select.select([self.process.stderr], [], [], timeout)[0]:
                return False
            self._unread += self.process.stderr.read(1 << 16) or sys.exit("The daemon ended.")

    def await_idle(self, seconds: int = 6) -> None:
        """Until it has had nothing to do, and no worker, for that long."""
        pid = self.process.pid
        quiet_seconds = 0
        while quiet_seconds < seconds:
            before = self.cpu_seconds()
            self.read_until(lambda _: False, 1)
            working = (
                self.cpu_seconds() - before > 0.02 or self._proc(f"task/{pid}/children").strip()
            )
            working = working or not self._is_dashboard_current()
            quiet_seconds = 0 if working else quiet_seconds + 1

    def resident_mb(self) -> float:
        return int(self._proc("statm").split()[1]) * os.sysconf("SC_PAGESIZE") / 1e6

    def cpu_seconds(self) -> float:
        """Of every thread, to the nanosecond, and of the workers that have ended."""
        threads = Path(f"/proc/{self.process.pid}/task").glob("*/schedstat")
        children = sum(map(int, self._proc("stat").rpartition(")")[2].split()[13:15]))
        own = sum(int(path.read_text().split()[0]) for path in threads) / 1e9
        return own + children / os.sysconf("SC_CLK_TCK")

    def threads(self) -> int:
        return len(os.listdir(f"/proc/{self.process.pid}/task"))

    def watches(self) -> int:
        files = Path(f"/proc/{self.process.pid}/fdinfo").iterdir()
        return sum(path.read_text().count("inotify wd:") for path in files)

    def _is_dashboard_current(self) -> bool:
        index, log = self._library.state / "reports/index.html", self._library.log
        return index.exists() and index.stat().st_mtime >= log.stat().st_mtime

    def _proc(self, name: str) -> str:
        return Path(f"/proc/{self.process.pid}/{name}").read_text()
