"""A small suite whose skill reports whatever its rules.txt lists."""

import json
import shutil
from pathlib import Path

from skillwarden.handlers.changes.journal import Journal
from skillwarden.handlers.changes.scaffold import plan_scaffold, scaffold
from support.homes import write_skill

EXAMPLE = Path(__file__).parents[2] / "examples/suite"
ISSUES = {"addItem": "UNDOCUMENTED", "cart_v1.ts": "BROKEN_REF"}
DETECT = """\
report="$1/.docstore/sync-report.md"
echo '# Report' > "$report"
echo '- None' >> "$report"
while read -r category term; do
    grep -rq "$term" "$1/src" && printf '\\n## %s\\n- `%s` is out of step\\n' "$category" "$term"
done < "$(dirname "$0")/rules.txt" >> "$report"
true
"""


class SampleSuite:
    def __init__(self, world):
        self.world = world
        self.root = world.project / "skills"
        self.skill = write_skill(self.root, "sync")
        self.fixtures = self.root / "skill-eval/references/fixtures"
        self.truths = self.root / "skill-eval/references/ground-truths"
        self.reports = world.reports / "suites/sync"
        (self.skill / "detect.sh").write_text(DETECT)
        self.set_rules(*ISSUES)
        expected = [{"category": c, "description": f"`{t}` is wrong"} for t, c in ISSUES.items()]
        self.add_fixture("mismatch-project", " ".join(ISSUES), expected_issues=expected)
        self.add_fixture("clean-project", "all is well", expected_issues=[])

    def set_rules(self, *terms):
        (self.skill / "rules.txt").write_text("".join(f"{ISSUES[t]} {t}\n" for t in terms))

    def add_fixture(self, name, source, **truth):
        (self.fixtures / name / "src").mkdir(parents=True)
        (self.fixtures / name / "src/main.ts").write_text(source)
        self.truths.mkdir(exist_ok=True)
        (self.truths / f"{name}.json").write_text(json.dumps(truth))

    def table(self, **settings):
        command = ["sh", "{skill}/detect.sh", "{fixture}"]
        table = {"name": "sync", "skill": self.skill, "command": command} | settings
        return {key: value for key, value in table.items() if value is not None}

    def configure(self, top=None, **settings):
        self.world.configure(suite=[self.table(**settings)], **(top or {}))


def copy_example(world):
    """Make the shipped example the world's config."""
    shutil.copytree(EXAMPLE, world.config.parent, ignore=shutil.ignore_patterns("state"))
    world.state = world.config.parent / "state"
    return world.config.parent / "skills/doc-code-sync"


def processes_with(text):
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            found += [path.parent.name] * (text.encode() in path.read_bytes())
        except OSError:
            continue
    return found


def start_suite(skill, kind):
    Journal(Path.home() / "journal").apply(plan_scaffold(scaffold(skill, kind)))
