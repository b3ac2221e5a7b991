"""Starts the real daemon on a throw-away library, records a few verdicts and shows the results.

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

SKILLWARDEN = [sys.executable, "-m", "skillwarden.daemon.cli"]
SKILLS = {
    "shop/.claude/skills/release-notes": "Drafts release notes. Use when asked for a changelog.",
    ".claude/skills/csv-report": "Turns a CSV file into a report. Use when asked to chart a CSV.",
}
VERDICTS = [
    ("release-notes", "ok", "Grouped the changes well"),
    ("release-notes", "ok", ""),
    ("csv-report", "needs-improvement", "Step 3 does not say which column to total"),
    ("csv-report", "needs-improvement", "Semicolons are not taken as separators"),
    ("csv-report", "broken", "Crashed on an empty file"),
]


def build_library(root: Path, desktop: bool, language: str) -> Path:
    for place, description in SKILLS.items():
        folder = root / place
        folder.mkdir(parents=True)
        front = f"---\nname: {folder.name}\ndescription: {description}\n---\n"
        (folder / "SKILL.md").write_text(f"{front}\n# {folder.name}\n\n{description}\n")
    settings = {
        "state_dir": "state",
        "language": language,
        "watch": {"agent_homes": [".claude"], "workspaces": ["shop"]},
        "notify": {"desktop": desktop},
    }
    (root / "config.toml").write_text(tomli_w.dumps(settings))
    return root / "config.toml"


def await_event(log: IO[str], event: str) -> None:
    for line in log:
        if not line.startswith("{"):
            print(line, end="", file=sys.stderr)
        elif json.loads(line)["event"] == event:
            return
    sys.exit("The daemon stopped early.")


def main() -> None:
    parser = argparse.ArgumentParser(description="Show skillwarden at work on sample skills.")
    parser.add_argument("--desktop", action="store_true", help="also show desktop notifications")
    parser.add_argument("--language", choices=["en", "ja"], default="en")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="skillwarden-demo-") as folder:
        root = Path(folder)
        config = build_library(root, options.desktop, options.language)
        env = os.environ | {"SKILLWARDEN_CONFIG": str(config)}

        def show(*arguments: str) -> None:
            print(f"\n$ skillwarden {shlex.join(arguments)}", flush=True)
            subprocess.run([*SKILLWARDEN, *arguments], env=env, cwd=root, check=True)

        print("$ skillwarden run &")
        command = [*SKILLWARDEN, "run"]
        with subprocess.Popen(command, env=env, stderr=subprocess.PIPE, text=True) as daemon:
            assert daemon.stderr
            try:
                await_event(daemon.stderr, "ready")
                for name, verdict, note in VERDICTS:
                    show("record", name, "--verdict", verdict, *(["--note", note] if note else []))
                    await_event(daemon.stderr, "evaluated")
                show("evaluate")
                if options.desktop:
                    input("\nPress Enter to stop the daemon. ")
            finally:
                daemon.terminate()
                daemon.communicate()
        print("\n── The daemon's notifications ──")
        for line in (root / "state/notifications.jsonl").read_text().splitlines():
            notification = json.loads(line)
            print(f"\n🔔 {notification['title']}\n{notification['body']}")
        print("\n── Its report on csv-report ──\n")
        print((root / "state/reports/skills/claude/csv-report.md").read_text())


if __name__ == "__main__":
    main()
