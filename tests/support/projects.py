"""A project with a skill of its own, in a real git repository."""

import os
import subprocess

SKILL = ".claude/skills/ship/SKILL.md"
HEAD = "---\nname: ship\ndescription: Ships a change. Use when the user asks to ship.\n---\n"


class Project:
    def __init__(self, root):
        self.root = root

    def write(self, files):
        """None deletes a file."""
        for name, text in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if text is None:
                path.unlink()
            else:
                path.write_text(HEAD + text + "\n" if name.endswith(SKILL) else text)

    def git(self, *arguments):
        author = ("-c", "user.name=a", "-c", "user.email=a@example.com")
        env = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
        command = ["git", "-C", self.root, *author, *arguments]
        subprocess.run(command, env=env, check=True, capture_output=True)

    def commit(self, files=None):
        self.write(files or {})
        if not (self.root / ".git").exists():
            self.git("init", "-q", "-b", "main")
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", "Change")

    def move(self, old, new):
        (self.root / new).parent.mkdir(parents=True, exist_ok=True)
        self.git("mv", old, new)
