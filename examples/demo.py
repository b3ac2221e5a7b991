"""Walks through status, fix and undo on a made-up library, and then leaves the daemon running.

    uv run examples/demo.py [--desktop] [--language ja]

Nothing outside a temporary folder is read or written.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import IO

import tomli_w
from sample_library import build_library

SKILLWARDEN = [sys.executable, "-m", "skillwarden.daemon.cli"]
# Any other variable might lead to your own agents or settings.
KEPT_VARIABLES = ("PATH", "LANG", "TERM", "TZ", "DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR")
# For each skill, the kind of notification that its verdicts lead to, and those verdicts.
VERDICTS = {
    "release-notes": ("promote", [("ok", "Grouped the changes well"), ("ok", "Found every fix")]),
    "csv-report": (
        "refine",
        [
            ("needs-improvement", "Step 3 does not say which column to total"),
            ("needs-improvement", "Semicolons are not taken as separators"),
            ("broken", "Crashed on an empty file"),
        ],
    ),
}


class Demo:
    def __init__(self, user: Path, desktop: bool, language: str) -> None:
        self.user, self.state = user, user / ".local/state/skillwarden"
        self.env = {name: os.environ[name] for name in KEPT_VARIABLES if name in os.environ}
        self.env["HOME"] = str(user)
        self._shown = 0
        settings = {"language": language, "notify": {"desktop": desktop}}
        config = user / ".config/skillwarden/config.toml"
        config.parent.mkdir(parents=True)
        config.write_text(tomli_w.dumps(settings))
        build_library(user)

    def start(self) -> subprocess.Popen[str]:
        print("$ skillwarden run &")
        command = [*SKILLWARDEN, "run"]
        return subprocess.Popen(command, env=self.env, stderr=subprocess.PIPE, text=True)

    def show(self, *arguments: str) -> None:
        print(f"\n$ skillwarden {shlex.join(arguments)}", flush=True)
        subprocess.run([*SKILLWARDEN, *arguments], env=self.env, cwd=self.user, check=True)

    def await_notification(self, log: IO[str], *kinds: str) -> None:
        """Prints each notification as it arrives, up to the next one of one of the kinds."""
        for line in log:
            if not line.startswith("{"):
                print(line, end="", file=sys.stderr)
            elif json.loads(line)["event"] == "notified":
                lines = (self.state / "notifications.jsonl").read_text().splitlines()
                notification = json.loads(lines[self._shown])
                self._shown += 1
                print(f"\n🔔 {notification['title']}\n{notification['body']}")
                if notification["kind"] in kinds:
                    return
        sys.exit("The daemon stopped early.")


def mend(demo: Demo) -> None:
    print("── See what is wrong, mend it, and take that back ──")
    demo.show("status")
    demo.show("fix", "--yes")
    demo.show("undo", "--yes")
    print("\n── Mend it again, and see what is used ──")
    demo.show("fix", "--yes")
    demo.show("list")
    demo.show("usage")
    demo.show("list", "--unused")


def watch(demo: Demo, log: IO[str]) -> None:
    demo.await_notification(log, "usage")
    print(
        "\n── An edit breaks a skill ──\n\n$ cd ~/.claude/skills/slide-deck; mv SKILL.md skill.md"
    )
    folder = demo.user / ".claude/skills/slide-deck"
    (folder / "SKILL.md").rename(folder / "skill.md")
    # If the first check of the library has not ended yet, its summary brings the news.
    demo.await_notification(log, "check", "summary")
    print("\n── Verdicts ──")
    for name, (outcome, verdicts) in VERDICTS.items():
        for verdict, note in verdicts:
            demo.show("record", name, "--verdict", verdict, "--note", note)
        demo.await_notification(log, outcome)
    print("\n── Its report on csv-report ──\n")
    print((demo.state / "reports/skills/claude/csv-report.md").read_text())


def main() -> None:
    parser = argparse.ArgumentParser(description="Show skillwarden at work on sample skills.")
    parser.add_argument("--desktop", action="store_true", help="also show desktop notifications")
    parser.add_argument("--language", choices=["en", "ja"], default="en")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="skillwarden-demo-") as folder:
        demo = Demo(Path(folder), options.desktop, options.language)
        mend(demo)
        print("\n── Leave it running ──\n")
        with demo.start() as daemon:
            assert daemon.stderr
            try:
                watch(demo, daemon.stderr)
                if options.desktop:
                    print(f"The dashboard: {(demo.state / 'reports/index.html').as_uri()}")
                    input("Press Enter to stop the daemon. ")
            finally:
                daemon.terminate()
                daemon.communicate()


if __name__ == "__main__":
    main()
