"""Skills that load and cannot work. Each case's `right` says what should happen."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from skillwarden.daemon.cli.check import command
from skillwarden.daemon.cli.list import command as list_command
from skillwarden.handlers.checks.checker import RULES
from skillwarden.handlers.checks.rule import SkillSource
from support.cases import lay_out

CASES = Path(__file__).parents[1] / "cases/faults"
OWN, SHARED, CODEX = "home/.claude/skills/", "project/.claude/skills/", "home/.codex/skills/"
SCRIPT = {"scripts/draw.py": "#!/usr/bin/env python3\nprint(1)\n"}
HINT = 'argument-hint: "<name>"\n'
MANUAL = "disable-model-invocation: true\n"


def page(body, extra="", name="maps"):
    return f"---\nname: {name}\ndescription: Draws maps. Use when asked.\n{extra}---\n\n{body}\n"


def skill(body, files=SCRIPT, extra="", root=OWN, more=(), **case):
    own = {"SKILL.md": page(body, extra), **files}
    files = {f"{root}maps/{name}": text for name, text in own.items()}
    return {"files": files | dict(more), "cwd": "project", **case}


def runs(line, files=SCRIPT, **options):
    return skill(f"Run:\n\n```sh\n{line}\n```", files, **options)


def script(name, text, **others):
    others = {f"scripts/{path.replace('_dot_', '.')}": each for path, each in others.items()}
    return runs(f"run-it scripts/{name}", {f"scripts/{name}": text, **others})


def hook(line, **options):
    hooks = f"hooks:\n  Stop:\n    - hooks:\n        - type: command\n          command: '{line}'\n"
    return skill("Draw.", extra=hooks, **options)


def loads(line, tools="", after="", **options):
    return skill(
        f"Now: !`{line}`\n\n{after}", extra=tools and f"allowed-tools: {tools}\n", **options
    )


def beside(body, extra=MANUAL, root=OWN):
    return skill(
        body, root=root, more={f"{root}proof-read/SKILL.md": page("", extra, "proof-read")}
    )


def moved(body, new="proof-read", is_committed=True):
    text = "Correct the spelling.\n" * 9
    first = {
        ".claude/skills/spell/SKILL.md": page(text, name="spell"),
        ".claude/skills/maps/SKILL.md": page(body),
    }
    second = {".claude/skills/spell/SKILL.md": None}
    second |= {f".claude/skills/{new}/SKILL.md": page(text, name=new)} if new else {}
    steps = [{"dir": "project", "files": each} for each in (first, second)[: 1 + is_committed]]
    files = {} if is_committed else {f"project/{name}": each for name, each in second.items()}
    return {"commits": steps, "files": files, "cwd": "project"}


def plugin(body, job="Draws maps"):
    manifest = {f"{OWN}kit/.claude-plugin/plugin.json": '{"name": "kit"}'}
    own = {"SKILL.md": page(body).replace("Draws maps", job), **SCRIPT}
    return skill(body, own, root=f"{OWN}kit/skills/", more=manifest)


ALLOW_ALL = {"home/.claude/settings.json": '{"permissions": {"allow": ["Bash"]}}'}
FAULTS = {
    "RUN_PRELOAD_REFUSED": [
        loads("gh pr view || true"),
        loads("echo $BRANCH", "Bash(echo *)"),
        loads("echo $(date)", "Bash(echo *), Bash(date *)"),
        loads("cat ~/notes.txt || true", "Bash(cat *)"),
        skill("```!\nnpm outdated || true\n```"),
    ],
    "RUN_PRELOAD_FAILS": [
        loads("cat TODO.md 2>/dev/null"),
        loads("test -f .env && echo found"),
        loads("which lilypond"),
        loads("git log -1", after="Outside a repository, leave this out."),
        loads("cat docs/plan.md", root=SHARED),
        loads("python3 scripts/draw.py", "Bash(python3:*)"),
        skill("```!\necho Files\nls notes/*.txt 2>/dev/null\n```"),
    ],
    "RUN_HOOK_BROKEN": [
        hook('"$CLAUDE_PROJECT_DIR"/.claude/hooks/guard.sh', root=SHARED),
        hook("bash ~/.claude/hooks/guard.sh"),
        hook("python3 ${CLAUDE_PLUGIN_ROOT}/scripts/gone.py"),
        hook("python3 ${CLAUDE_SKILL_DIR}/scripts/draw.py"),
        hook("python3 ./scripts/draw.py"),
        hook("${CLAUDE_PLUGIN_ROOT}/scripts/draw.py"),
    ],
    "RUN_DOLLAR_ARGUMENT": [
        skill("A map costs $3, and is for $ARGUMENTS."),
        skill('```sh\nsize() {\n  wc -c "$1"\n}\n```', extra=HINT),
        skill("```sql\nDELETE FROM maps WHERE id = $1;\n```", extra=HINT),
        skill("```sh\nawk '/x/ {print $2}' maps\n```", extra=HINT),
    ],
    "RUN_NOT_EXECUTABLE": [
        skill("Run `./scripts/draw.py` first."),
        runs('cat a | "${CLAUDE_SKILL_DIR}/scripts/draw.py" -'),
        runs('TITLE="A walk" ./scripts/draw.py'),
        runs("SCALE=2 ~/.claude/skills/maps/scripts/draw.py"),
        runs("bin/draw walk", {"bin/draw": "#!/bin/sh\n"}),
    ],
    "RUN_UNSET_VARIABLE": [
        runs("python3 $CLAUDE_SKILL_DIR/scripts/draw.py"),
        runs('python3 "$SKILL_DIR"/scripts/draw.py'),
        skill("Run `python3 {baseDir}/scripts/draw.py`."),
        runs("python3 ${CLAUDE_SKILL_DIR}/scripts/draw.py", root=CODEX),
        runs('node "$CLAUDE_PROJECT_DIR/tools/a.js"'),
    ],
    "RUN_FOREIGN_HOME": [
        runs(r"python C:\Users\tkoch\skills\maps\scripts\draw.py"),
        runs("cd /home/tkoch/src/maps && make"),
        skill("Read `/Users/tkoch/notes/style.md` first."),
        script("a.py", 'DATA = "/Users/tkoch/data/a.csv"\n'),
    ],
    "RUN_OLD_PATH": [
        runs('python3 "$HOME/.codex/skills/maps/scripts/draw.py"'),
        runs("python3 .claude/skills/maps/scripts/draw.py"),
        runs("python3 /mnt/skills/user/maps/scripts/draw.py"),
        runs("python3 ~/.claude/skills/maps/scripts/draw.py", root=SHARED),
        runs("python3 ~/.claude/plugins/cache/a/b/1.0/skills/maps/scripts/draw.py"),
        runs("python3 ~/.claude/skills/maps/scripts/gone.py"),
    ],
    "RUN_CRLF": [
        script("draw", "#!/bin/sh\r\necho\r\n"),
        runs("./a.py", {"a.py": "#!/usr/bin/python3\r\n"}, executable=[f"{OWN}maps/a.py"]),
    ],
    "RUN_SYNTAX": [
        script("a.py", 'print "maps"\n'),
        script("a.py", 'print(f"{1} maps"\n'),
        script("a.py", "import b\n", b_dot_py="if 1:\npass\n"),
        script("a.sh", "if true; then\n  echo\n"),
        script("a.mjs", "function a() {\n  return [1, 2;\n}\n"),
        script("a.ts", "function a(): void {\n"),
    ],
    "RUN_MISSING_IMPORT": [
        script("a.py", "from .shapes import circle\n"),
        script("a.py", "from map_utils import scale\n"),
        script("a.py", "from kit import shapes\n", **{"kit/__init__.py": ""}),
        script("a.js", "const b = require('./lib/b');\n"),
        script("a.mjs", "import {\n  b,\n} from './b.mjs';\n"),
        script("a.sh", 'source "$(dirname "$0")/lib.sh"\n'),
        script("a.sh", 'HERE="$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)"\n. "$HERE/lib.sh"\n'),
    ],
    "RUN_SKILL_MANUAL": [
        beside("1. Run `/proof-read` on the draft."),
        beside('Call Skill(skill="proof-read") next.'),
        beside("Invoke the proof-read skill, and show the user the result."),
    ],
    "RUN_SKILL_RENAMED": [
        moved("Then run `/spell`."),
        moved("Use the spell skill.", is_committed=False),
        moved("Use the spell skill.", new=None),
        beside("Use the `proof-reads` skill.", ""),
    ],
    "RUN_CONFLICT_MARKERS": [
        script("a.py", "<<<<<<< HEAD\na = 1\n=======\na = 2\n>>>>>>> b\n"),
        runs("<<<<<<< HEAD\nls\n||||||| base\npwd\n=======\ndate\n>>>>>>> b"),
    ],
    "RUN_OPEN_FENCE": [
        skill("~~~python\nprint(1)\n\nThen show the map.\n"),
        skill("````sh\nls\n```\n\n## Next\n\nDraw."),
        skill("```sh\nls\n\n## Next\n\nDraw it:\n\n```sh\ndraw\n```"),
    ],
    "RUN_LINK_AS_TEXT": [
        skill("Draw.", {"references": "../../../references"}, more={"home/references/a.md": ""}),
    ],
    "REF_BROKEN": [
        plugin("Run `python3 ${CLAUDE_PLUGIN_ROOT}/tools/gone.py`."),
        plugin("```sh\nbash ${CLAUDE_PLUGIN_ROOT}/hooks/a.sh\n```"),
        skill("Read `${CLAUDE_SKILL_DIR}/guides/gone.md` first."),
        runs("python3 scripts/Draw.py"),
        skill("See [the key](Key.md).", {"key.md": ""}),
    ],
    "NO_SKILL_MD": [skill("Draw.", more={f"{OWN}deploy/instructions.md": "Ship it."})],
    "LOAD_MISPLACED": [
        skill("Draw.", more={f"{OWN}deploy.md": "---\ndescription: Ships it.\n---\nShip."}),
        skill("Draw.", root="project/.agents/skills/", more={SHARED[:-1]: "../.agents/skills"}),
    ],
}
LOOK_ALIKES = [
    skill("A large map costs $8.", extra=HINT),
    skill('```python\nname = "$1"  # the first argument\n```', extra=HINT),
    skill("## Example prompts\n\n- `Use maps for /Users/tkoch/walks/a.gpx`"),
    skill("Check a title with `scan --text 'see /Users/tkoch/walks'`."),
    runs('python3 "$(git rev-parse --show-toplevel)/.claude/skills/maps/scripts/draw.py"'),
    runs("cp lib/layer.ts src/", {"lib/layer.ts": "import { a } from './db.js';\n"}),
    skill("Answer in a fenced\n```json code block in your reply.\n\nThen show the map.\n"),
    plugin("```sh\nbash ${CLAUDE_PLUGIN_ROOT}/hooks/a.sh\n```", "Creates a plugin"),
    skill("Each walk is recorded via `scripts/draw.py record`, which appends a line."),
    skill("Here `$0` is the first of $ARGUMENTS, unlike a shell (where `$1` is)."),
    runs('SKILL_DIR=~/tools/watch\npython3 "$SKILL_DIR/scripts/watch.py"'),
    runs('DRAW="python3 ${CLAUDE_SKILL_DIR}/scripts/draw.py"'),
    runs("MAP=$(python3 scripts/draw.py)"),
    skill("Run `${CLAUDE_SKILL_DIR}/scripts/a.py` next.", {"scripts/a.py": "print(1)\n"}),
    skill("Run `scripts/draw.py --all`:\n\n```sh\nuv run scripts/draw.py --all\n```"),
    skill("**Correct:**\n\n```sh\ncd /Users/tkoch/src/maps && make\n```"),
    skill("## Example\n\n```sh\ncd /Users/tkoch/src/maps && make\n```"),
    script("a.ts", "const a = String.raw`\\documentclass{a}\n\\usepackage{b}\n`;\n"),
    script("a.js", "const a = String.raw`C:\\users\\xavier`;\n"),
    skill("Save the list to [list.md](list.md).\n\n- [list.md](list.md) has the places."),
    skill("Run `scripts/draw.py` first."),
    loads("git status --short"),
    loads("git diff 2>/dev/null | head -5"),
    loads("grep -c TODO notes.md"),
    loads("echo $ARGUMENTS $HOME"),
    loads("gh pr view || true", "[Read, 'Bash(gh pr *)']"),
    loads("gh pr view || echo $USER", more=ALLOW_ALL),
    loads("gh pr view 2>/dev/null", root=CODEX),
    hook("python3 ${CLAUDE_PLUGIN_ROOT}/scripts/draw.py"),
    hook("[ -x ./guard.sh ] && ./guard.sh", root=SHARED),
    hook("bash $(git rev-parse --show-toplevel)/scripts/guard.sh", root=SHARED),
    hook("npx prettier --write src/a.js", root=SHARED),
    hook("node .claude/hooks/gone.js", root="project/.codex/skills/"),
    skill("It costs $1.50 or $2,000. See $B$2.\n```sh\nawk '{print $1}' a\n```", extra=HINT),
    skill('```sh\ngh issue view "$1"\n```', extra=HINT),
    skill("A map costs $3.", extra=HINT, root=CODEX),
    runs("chmod +x scripts/draw.py\n./scripts/draw.py"),
    runs("./scripts/draw.py", executable=[f"{OWN}maps/scripts/draw.py"]),
    skill("- `scripts/draw.py` draws the map.\n\n```\nscripts/draw.py   # draws\n```"),
    runs('SKILL_DIR=$(pwd)\npython3 "$SKILL_DIR/scripts/draw.py"'),
    plugin("Run `python3 ${CLAUDE_PLUGIN_ROOT}/skills/maps/scripts/draw.py`."),
    runs("ssh web cat /home/tkoch/app.log\ncat /home/runner/work/a.log"),
    runs("python3 .claude/skills/maps/scripts/draw.py", root=SHARED),
    skill("Save the scale to `${CLAUDE_SKILL_DIR}/scale.json`, and read it next time."),
    script("a.py", "#!/usr/bin/env python3\r\nprint(1)\r\n"),
    script("a.py", 'a = {}\nprint(f"{a["b"]}")\n'),
    script("a.py", "def first[T](items: list[T]) -> T: ...\n"),
    script("a.py", "#!/usr/bin/python2\nprint 1\n"),
    script("a.py", "import requests\nfrom docx.shared import Pt\n", docx_dot_py=""),
    script("a.sh", "#!/bin/zsh\nfor a (1 2) echo $a\n"),
    script("a.ts", "import { b } from './b.js';\nconst c = b satisfies object;\n", b_dot_ts=""),
    beside("Use the `proof-read` skill.", "user-invocable: false\n"),
    beside("Use the `proof-read` skill.", root=CODEX),
    beside("Tell the user to run the `proof-read` skill."),
    moved("Use the `code-review` skill."),
    skill("```markdown\n# Report\n\n```sh\nls\n```\n\nDone with it.\n```\n\nShow the map."),
    skill("Follow ../style.md.", more={f"{OWN}style.md": "1. Be brief."}),
]


@pytest.fixture
def enter(tmp_path, monkeypatch):
    def enter(case):
        lay_out(case, tmp_path)
        monkeypatch.setenv("HOME", str(tmp_path / "home"))
        monkeypatch.chdir(tmp_path / case["cwd"])

    return enter


def check(*arguments):
    return CliRunner().invoke(command, arguments, catch_exceptions=False).stdout


def alarms():
    found = [finding for each in json.loads(check("--json")) for finding in each["findings"]]
    return [each for each in found if each["severity"] in ("warning", "error", "high")]


@pytest.mark.parametrize("name", sorted(path.stem for path in CASES.iterdir()))
def test_check_says_what_is_right(name, enter):
    enter(case := json.loads((CASES / f"{name}.json").read_text()))

    if wanted := case["check"].get("mentions"):
        assert any(wanted in each["message"] + each["fix"] + each["file"] for each in alarms())
    else:
        assert alarms() == []


def test_every_rule_on_running_has_examples():
    assert {rule.code for rule in RULES if rule.area == "run"} <= FAULTS.keys()


@pytest.mark.parametrize(
    ("code", "case"),
    [pytest.param(c, e, id=f"{c}-{n}") for c, cases in FAULTS.items() for n, e in enumerate(cases)],
)
def test_a_fault_in_another_guise_is_one_finding(code, case, enter):
    enter(case)

    assert [each["code"] for each in alarms()] == [code]


@pytest.mark.parametrize("case", LOOK_ALIKES)
def test_a_look_alike_raises_no_alarm(case, enter):
    enter(case)

    assert [each for each in alarms() if each["code"] != "FM_MANUAL_IGNORED"] == []


@pytest.mark.parametrize(
    ("line", "mended"),
    [
        ('python3 "$SKILL_DIR"/scripts/draw.py a', 'python3 "scripts/draw.py" a'),
        ("python3 /Users/tkoch/maps/scripts/draw.py a", "python3 scripts/draw.py a"),
        ("python3 ~/.claude/skills/old/scripts/draw.py", "python3 scripts/draw.py"),
        ("python3 ./scripts/Draw.py", "python3 ./scripts/draw.py"),
        ("sed 's/a/$1/' $ARGUMENTS", r"sed 's/a/\$1/' $ARGUMENTS"),
    ],
)
def test_a_hit_carries_the_span_and_its_replacement(line, mended, enter, tmp_path):
    enter(runs(line, root="library/"))
    source = SkillSource(tmp_path / "library/maps", "default")

    [hit] = [hit for rule in RULES for hit in rule.check(source) if "replacement" in hit.values]

    assert line[: hit.span[0]] + hit.values["replacement"] + line[hit.span[1] :] == mended


@pytest.mark.parametrize(
    ("body", "codes"),
    [
        ("Run `python3 ~/kit/geo/maps/scripts/draw.py`.", []),
        ("Run `python3 ~/kit/maps/scripts/draw.py`.", ["RUN_OLD_PATH"]),
        ("Run `python3 /mnt/skills/user/maps/scripts/draw.py`.", []),
        ("Use the spell skill.", []),
    ],
)
@pytest.mark.parametrize("is_linked", [False, True])
def test_an_authors_tree_is_judged_by_where_it_will_run(body, codes, is_linked, enter, tmp_path):
    spell = page("Correct the spelling.", name="spell")
    first = skill(body, root="geo/")["files"] | {"geo/spell/SKILL.md": spell}
    second = {"geo/spell/SKILL.md": None, "text/spell/SKILL.md": spell}
    steps = [{"dir": "project", "files": each} for each in (first, second)]
    enter({"commits": steps, "files": {}, "cwd": "project"})
    for name, category in {"maps": "geo", "spell": "text"}.items() if is_linked else ():
        (tmp_path / SHARED).mkdir(parents=True, exist_ok=True)
        (tmp_path / SHARED / name).symlink_to(f"../../{category}/{name}")

    found = [finding for each in json.loads(check("--json", ".")) for finding in each["findings"]]

    assert [each["code"] for each in found if each["severity"] == "warning"] == codes


@pytest.mark.parametrize(
    ("body", "codes"),
    [("Read `.agents/skills/maps/SKILL.md`.", []), ("Draw in red.", ["COPY_DRIFT"])],
)
def test_copies_for_two_agents_give_one_warning_and_a_stub_none(body, codes, enter):
    first = {f"{home}/skills/maps/SKILL.md": page("Draw.") for home in (".claude", ".agents")}
    second = {".claude/skills/maps/SKILL.md": page(body)}
    steps = [{"dir": "project", "files": each} for each in (first, second)]
    enter({"commits": steps, "files": {}, "cwd": "project"})

    assert [each["code"] for each in alarms()] == codes


def test_what_cannot_run_needs_attention(enter):
    enter(runs("./scripts/draw.py"))

    listed = CliRunner().invoke(list_command, ["--json"], catch_exceptions=False).stdout

    assert '"health": "attention"' in listed


def test_a_large_library_fits_a_screen_with_the_worst_first(enter):
    misnamed = {f"{OWN}s{number}/SKILL.md": page("Draw.") for number in range(30)}
    enter(runs("./scripts/draw.py", more=misnamed))

    shown = check()

    assert len(shown.splitlines()) <= 40
    assert shown.startswith("warning[RUN_NOT_EXECUTABLE]")
    assert "Not shown: 25 more, under NAME_DIR_MISMATCH (25)." in shown
    assert check("--all").count("[NAME_DIR_MISMATCH]") == 30
