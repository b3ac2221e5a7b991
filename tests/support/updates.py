"""Recorded and imitated updates by installers."""

import hashlib
import json
import shutil
import time

from support.homes import CASES

RECORDED = {path.stem: path for path in sorted((CASES / "updates").glob("*.json"))}
EDIT = "Always answer in Norwegian.\n"


class Case:
    """A recorded home, whose folder `home` is the world's user."""

    def __init__(self, world, name):
        self.user = world.user
        self.data = json.loads(RECORDED[name].read_text().replace("{root}/home", str(self.user)))
        self.skill = self.data["skill"]
        self.before, self.after = (self.at(self.data[f"skill_md_{x}"]) for x in ("before", "after"))
        self.cwd = self.user / "harbor" if "project" in name else self.user
        self.write(self.data["before"]["files"])
        for link, target in self.data["before"]["links"].items():
            self.at(link).parent.mkdir(parents=True, exist_ok=True)
            self.at(link).symlink_to(target)

    def at(self, path):
        return self.user / path.removeprefix("home").lstrip("/")

    def write(self, files):
        for name, text in files.items():
            self.at(name).parent.mkdir(parents=True, exist_ok=True)
            self.at(name).write_text(text)

    def edit(self):
        self.before.write_text(self.before.read_text() + EDIT)

    def update(self):
        before, after = (self.data[each]["files"] for each in ("before", "after"))
        if self.before == self.after:
            shutil.rmtree(self.before.parent)
        elif self.data["skill_md_before"] not in after:
            shutil.rmtree(self.before.parents[2], ignore_errors=True)
        self.write({name: text for name, text in after.items() if before.get(name) != text})


def page(name="pdf", front="", last="The last step.\n"):
    steps = "".join(f"Step {number}.\n" for number in range(1, 10))
    return (
        f"---\nname: {name}\ndescription: Reads {name}. Use when asked.\n{front}---\n{steps}{last}"
    )


def remake(folder, files):
    shutil.rmtree(folder, ignore_errors=True)
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(text.encode())


def write_lock(user, name, files):
    lock = user / ".agents/.skill-lock.json"
    lock.parent.mkdir(exist_ok=True)
    skills = json.loads(lock.read_text())["skills"] if lock.exists() else {}
    digest = hashlib.sha256(repr(files).encode()).hexdigest()
    skills[name] = {"source": "ada/docs", "skillFolderHash": digest, "updatedAt": str(time.time())}
    lock.write_text(json.dumps({"version": 3, "skills": skills}))


def install(user, name="pdf", root=".agents", text=None, files=()):
    """Does what `skills add` and `skills update` do."""
    files = {"SKILL.md": text or page(name), **dict(files)}
    remake(folder := user / root / "skills" / name, files)
    write_lock(user, name, files)
    return folder


def replace(file, old, new):
    assert old.encode() in file.read_bytes()
    file.write_bytes(file.read_bytes().replace(old.encode(), new.encode()))
