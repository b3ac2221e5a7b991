"""What a person does to skills, and what the commands and the dashboard then show."""

import html
import re
import subprocess
from html.parser import HTMLParser
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from support.conversations import Conversation
from support.homes import write_skill
from support.world import SKILLWARDEN

# The second colon makes the frontmatter invalid YAML, which Copilot CLI refuses.
INVALID = "Use when: the colon is unquoted"


def new_project(world, name):
    project = world.user / name
    (project / ".git").mkdir(parents=True)
    return project


def project_skill(project, name="deploy"):
    return write_skill(project / ".github/skills", name, f"Ships {project.name}. Use to {name}.")


def watch(world, *projects):
    world.configure(watch={"workspaces": projects}, notify={"desktop": False})


def edit(folder, text):
    with (folder / "SKILL.md").open("a") as page:
        page.write(f"\n{text}\n")


def move(folder, target):
    target.parent.mkdir(parents=True, exist_ok=True)
    return folder.rename(target)


def rename(folder, name):
    """Renames the folder, and the skill in its frontmatter."""
    page = folder / "SKILL.md"
    page.write_text(page.read_text().replace(f"name: {folder.name}\n", f"name: {name}\n"))
    return move(folder, folder.with_name(name))


def record(world, folder, *verdicts):
    """Records from within the folder's parent, as an agent at work in the project would."""
    for verdict in verdicts:
        world.run("record", folder, "--verdict", verdict, cwd=folder.parent)


def use(world, folder, project=None, times=1, days_ago=0):
    for _ in range(times):
        Conversation(world.home.path, project or world.user, days_ago).use(folder)


def rows(world, command, **options):
    """Returns the command's JSON rows by path, and fails if a path has two."""
    found = world.json(command, **options)
    assert all("path" in row for row in found), f"a row of `{command}` has no path"
    by_path = {Path(row["path"]): row for row in found if row["path"]}
    assert len(by_path) == len(found), f"`{command}` has {[row['path'] for row in found]}"
    return by_path


def health(world, **options):
    return {path: row["health"] for path, row in rows(world, "list", **options).items()}


def verdict_counts(world):
    """Returns the numbers of `ok` verdicts and of open problems, by path."""
    evaluated = rows(world, "evaluate")
    return {path: (row["ok_count"], row["problem_count"]) for path, row in evaluated.items()}


def counts_in_status(world, **options):
    counts = world.json("status", **options)["health"]
    assert counts is not None, "`status` counts no health"
    return {value: count for value, count in counts.items() if count}


def todo(world, **options):
    status = world.json("status", **options)
    assert "todo" in status, "`status` has no todo"
    return status["todo"]


class DashboardRow(NamedTuple):
    health: str
    uses: int
    page: Path


class _SkillTable(HTMLParser):
    def __init__(self, folder):
        super().__init__()
        self.rows = []
        self._folder = folder
        self._open_row = None

    def handle_starttag(self, tag, attrs):
        attributes = dict(attrs)
        if tag == "tr":
            self._open_row = attributes if "data-path" in attributes else None
        elif tag == "a" and (row := self._open_row):
            page = self._folder / unquote(urlsplit(attributes["href"]).path)
            shown = DashboardRow(row["data-health"], int(row.get("data-uses") or 0), page)
            self.rows.append((Path(row["data-path"]), shown))
            self._open_row = None


def drawn_rows(world):
    """Returns the rows of the dashboard as it is on disk, by path."""
    index = world.reports / "index.html"
    assert index.exists(), "there is no dashboard"
    table = _SkillTable(world.reports)
    table.feed(index.read_text())
    by_path = dict(table.rows)
    assert len(by_path) == len(table.rows), f"a skill has two rows: {table.rows}"
    assert len({row.page for row in by_path.values()}) == len(by_path), "skills share a page"
    return by_path


def drawn_as_gone(world):
    """Returns the sorted names of the missing skills, which stand below the dashboard's table."""
    markup = (world.reports / "index.html").read_text()
    section = "".join(re.findall(r'(?s)<details id="gone".*?</details>', markup))
    return sorted(map(html.unescape, re.findall(r">([^<]+)</a>", section)))


def dashboard(world, **options):
    world.run("report", **options)
    found = drawn_rows(world)
    assert found, "the dashboard has no row with a data-path"
    return found


def text_of(page):
    markup = re.sub(r"(?s)<(style|script)\b.*?</\1>", "", page.read_text())
    return html.unescape(re.sub(r"<[^>]+>", "", markup))


def commands_on_pages(world):
    """Returns the commands that have a Copy button on any page."""
    markup = "".join(page.read_text() for page in world.reports.rglob("*.html"))
    blocks = re.findall(r'(?s)<div class="command"[^>]*>\s*<code>(.*?)</code>', markup)
    return {html.unescape(re.sub(r"<[^>]+>", "", block)) for block in blocks}


def commands_in_notifications(world):
    bodies = "\n".join(each["body"] for each in world.notifications())
    return set(re.findall(r"(?m)^Next: (.+)$", bodies))


def put_on_path(world):
    (world.programs / "skillwarden").symlink_to(SKILLWARDEN)


def in_shell(world, command, cwd, typed=""):
    result = subprocess.run(
        ["sh", "-c", command], env=world.env, cwd=cwd, input=typed, capture_output=True, text=True
    )
    assert "Traceback" not in result.stderr
    return result
