"""A few made-up skills, and a month of made-up Claude Code conversations that used some of them."""

import json
import os
import uuid
from datetime import UTC, datetime, timedelta
from pathlib import Path

ON_TRIAL = {"release-notes": "Drafts release notes. Use when asked for a changelog."}
INSTALLED = {
    "csv-report": "Turns a CSV file into a report. Use when asked to chart a CSV.",
    "commit-message": "Writes a commit message for the staged changes. Use when asked to commit.",
    "slide-deck": (
        "Builds a slide deck from an outline, with speaker notes, a title page and one chart for "
        "each table. Use when asked for slides, a presentation, a pitch or a talk."
    ),
    # The colon is a mistake: without quotes around the text, it is not valid YAML.
    "sql-review": "Reviews a SQL migration. Use before a schema change, to find: locks, lost data.",
}


def write_skill(folder: Path, description: str, file: str = "SKILL.md") -> None:
    folder.mkdir(parents=True)
    front = f"---\nname: {folder.name}\ndescription: {description}\n---\n"
    (folder / file).write_text(f"{front}\n# {folder.name}\n\n{description}\n")
    # An edit after the conversations would count as an attempt to mend what failed in them.
    written = (datetime.now(UTC) - timedelta(days=40)).timestamp()
    os.utime(folder / file, (written, written))


class Conversation:
    """A transcript with the lines that Claude Code writes when it offers and loads skills."""

    def __init__(self, home: Path, project: Path, days_ago: int) -> None:
        self.id, self.project, self.skills = str(uuid.uuid4()), project, home / "skills"
        self.time = datetime.now(UTC) - timedelta(days=days_ago)
        self.file = home / "projects/shop" / f"{self.id}.jsonl"
        self.file.parent.mkdir(parents=True, exist_ok=True)
        offered = [*ON_TRIAL, *INSTALLED]
        self._line("attachment", attachment={"type": "skill_listing", "names": offered})

    def ask(self, prompt: str) -> None:
        self._message("user", prompt)
        self._message("assistant", [{"type": "text", "text": "Let me see."}])

    def model_loads(self, name: str) -> None:
        call = self._tool("Skill", {"skill": name}, f"Launching skill: {name}")
        self._load(name, sourceToolUseID=call)

    def user_invokes(self, name: str) -> None:
        self._message("user", f"<command-name>/{name}</command-name>")
        self._load(name)

    def run_script(self, name: str, fails: bool) -> None:
        command = {"command": f"python {self.skills / name}/scripts/chart.py sales.csv"}
        self._tool("Bash", command, "Exit code 1" if fails else "Wrote chart.svg", fails)

    def _load(self, name: str, **more: str) -> None:
        text = f"Base directory for this skill: {self.skills / name}\n"
        self._message("user", [{"type": "text", "text": text}], isMeta=True, **more)

    def _tool(self, tool: str, arguments: dict[str, str], output: str, fails: bool = False) -> str:
        call = str(uuid.uuid4())
        use = {"type": "tool_use", "id": call, "name": tool, "input": arguments}
        result = {"type": "tool_result", "tool_use_id": call, "content": output, "is_error": fails}
        self._message("assistant", [use])
        self._message("user", [result])
        return call

    def _message(self, role: str, content: object, **more: object) -> None:
        self._line(role, message={"role": role, "content": content}, **more)

    def _line(self, kind: str, **fields: object) -> None:
        self.time += timedelta(seconds=5)
        line = {"type": kind, "uuid": str(uuid.uuid4()), "timestamp": self.time.isoformat()}
        line |= {"sessionId": self.id, "cwd": str(self.project), **fields}
        with self.file.open("a") as file:
            print(json.dumps(line), file=file)


def build_library(user: Path) -> None:
    """Fills a home folder with ~/.claude and the project ~/shop."""
    home, project = user / ".claude", user / "shop"
    for name, description in ON_TRIAL.items():
        write_skill(project / ".claude/skills" / name, description)
    for name, description in INSTALLED.items():
        write_skill(home / "skills" / name, description)
    # An easy mistake, about which no agent says a word.
    write_skill(home / "skills/standup", "Writes a stand-up note. Use each morning.", "skill.md")

    for days_ago in range(30, 0, -2):
        talk = Conversation(home, project, days_ago)
        talk.ask("Commit what I have staged")
        if days_ago % 10:
            talk.model_loads("commit-message")
        else:
            talk.user_invokes("commit-message")
        if days_ago <= 12:
            talk.ask("Chart last month's sales")
            talk.model_loads("csv-report")
            talk.run_script("csv-report", fails=days_ago <= 6)
