"""An agent home, written the way git-skill-manager's scripts write it."""

import json
import os
from datetime import UTC, datetime
from pathlib import Path

CASES = Path(__file__).parents[1] / "cases"


def event(skill, verdict="ok", note="", **more):
    return {
        "event_id": f"evt-{os.urandom(6).hex()}",
        "skill_name": skill,
        "timestamp": datetime.now(UTC).isoformat(),
        "verdict": verdict,
        "note": note,
        **more,
    }


def line(value):
    return json.dumps(value, ensure_ascii=False).encode() + b"\n"


def write_skill(root, name, description="Does one thing well. Use when asked for that thing."):
    folder = root / name
    folder.mkdir(parents=True, exist_ok=True)
    text = f"---\nname: {name}\ndescription: {description}\n---\n\n# {name}\n\nDo the thing.\n"
    (folder / "SKILL.md").write_text(text)
    return folder


class AgentHome:
    def __init__(self, path):
        self.path = path
        self.registry = path / "skill-registry.json"
        self.log = path / "metrics-log.jsonl"
        self.archive = path / "metrics-log.jsonl.bak"
        self.skills = path / "skills"

    def read(self):
        if not self.registry.exists():
            return {"version": 9, "repositories": [], "installed_skills": []}
        return json.loads(self.registry.read_text())

    def write(self, registry):
        """In place and with no lock."""
        self.path.mkdir(parents=True, exist_ok=True)
        with self.registry.open("w") as file:
            json.dump(registry, file, indent=2)

    def entry(self, name):
        return _entry(self.read(), name)

    def register(self, name, source="workspace", **more):
        registry = self.read()
        entry = {"name": name, "source_repo": source, "feedback_history": [], **more}
        registry["installed_skills"].append(entry)
        self.write(registry)

    def append(self, content):
        self.path.mkdir(parents=True, exist_ok=True)
        with self.log.open("ab") as file:
            file.write(content)

    def record(self, name, verdict="ok", note="", between=lambda: None, **more):
        """The log line first, then `between`, then the registry."""
        registry = self.read()
        self.append(line(event(name, verdict, note, **more)))
        between()
        entry = _entry(registry, name)
        now = datetime.now(UTC).isoformat()
        history = entry["feedback_history"]
        history.append({"timestamp": now, "verdict": verdict, "note": note, "refined": False})
        problems = sum(each["verdict"] != "ok" and not each["refined"] for each in history)
        if verdict != "ok" and problems >= (1 if entry["source_repo"] == "workspace" else 3):
            entry["pending_refinement"] = True
        self.write(registry)

    def mark_refined(self, name):
        registry = self.read()
        entry = _entry(registry, name)
        entry["pending_refinement"] = False
        for feedback in entry["feedback_history"]:
            feedback["refined"] = feedback["verdict"] != "ok"
        self.write(registry)

    def rotate(self, lines):
        """Move the first lines to the archive, and rewrite the log in place."""
        content = self.log.read_bytes().splitlines(keepends=True)
        with self.archive.open("ab") as file:
            file.writelines(content[:lines])
        self.log.write_bytes(b"".join(content[lines:]))


def _entry(registry, name):
    return next(entry for entry in registry["installed_skills"] if entry["name"] == name)
