"""Signs of use that are no load, which keep a skill from being called unused."""

import json
import os
import sqlite3
import time
from base64 import b64encode
from contextlib import closing
from pathlib import Path

import pytest
from click.testing import CliRunner

from skillwarden.daemon.cli import skillwarden
from skillwarden.handlers.agents.claude import transcripts as claude
from skillwarden.handlers.base.times import parse_time
from support.conversations import Conversation
from support.formats import FORMATS, TIME, Claude, CodeModeCodex, play
from support.homes import write_skill
from support.transcripts import read, unpack

CASES = sorted((Path(__file__).parents[1] / "cases/touches").glob("*.json"))
BODY = "Merge the pages in the order given.\nKeep the bookmarks of every file.\n"
every_format = pytest.mark.parametrize("kind", FORMATS)


def usage():
    result = CliRunner().invoke(skillwarden, ["usage", "--json"], catch_exceptions=False)
    return {each["name"]: each for each in json.loads(result.stdout)}


@pytest.fixture
def library(world, monkeypatch):
    monkeypatch.chdir(world.user)
    root = world.user / ".agents/skills"
    for name in ("pdf", "csv", "idle"):
        (write_skill(root, name) / "scripts").mkdir()
    (root / "pdf/SKILL.md").write_text(f"---\nname: pdf\ndescription: Merges.\n---\n{BODY}")
    return root


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
def test_each_recorded_case_is_right(case, tmp_path, monkeypatch):
    expected = unpack(case, tmp_path)
    (tmp_path / "home/harbor").mkdir(exist_ok=True)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path / "home/harbor")

    found = usage()

    in_use = {name for name, each in found.items() if each["uses"] or each["touched"]}
    assert in_use == set(expected["in_use"])
    assert all(found[name]["uses"] == 0 for name in expected["not_in_use"])


@every_format
@pytest.mark.parametrize(
    ("command", "names"),
    [
        ("rg '' ROOT/pdf/SKILL.md", "pdf"),
        ("grep -r merge ROOT/pdf", "pdf"),
        ("cat ROOT/{pdf,csv}/SKILL.md", "pdf csv"),
        ("cat ROOT/pd*/SKILL.md", "pdf"),
        ("for s in pdf csv; do cat ROOT/$s/SKILL.md; done", "pdf csv"),
        ('cd ROOT; for f in pdf/SKILL.md; do cat "$f"; done', "pdf"),
        ('for d in ROOT/pdf ROOT/csv; do cat "$d/SKILL.md"; done', "pdf csv"),
        ("echo pdf | xargs -I{} cat ROOT/{}/SKILL.md", "pdf"),
        ("find ROOT/pdf -name '*.md' -exec cat {} +", "pdf"),
        ('echo "$(cat ROOT/pdf/SKILL.md)"', "pdf"),
        ("cat ROOT/pdf/references/forms.md", "pdf"),
        ("python3 -c \"print(open('ROOT/pdf/SKILL.md').read())\"", "pdf"),
        ("python3 - <<E\nprint(Path.home() / '.agents' / 'skills' / 'pdf' / 'SKILL.md')\nE", "pdf"),
        ("python3 <<E\nfor n in ['pdf', 'csv']: print(open(f'ROOT/{n}/SKILL.md'))\nE", "pdf csv"),
        ("node -e \"fs.readFileSync('ROOT/pdf/SKILL.md')\"", "pdf"),
        ("cd ~/.agents/skills/pdf && uv run main.py | head", "pdf"),
        ('"$PLUGIN_ROOT/skills/pdf/scripts/run.sh" &', "pdf"),
        ("ls ROOT/pdf; wc -l ROOT/pdf/SKILL.md; git diff ROOT/pdf/SKILL.md", ""),
        ("rg merge ROOT; head -3 ROOT/*/SKILL.md", ""),
        ("for f in ROOT/*/SKILL.md; do head $f; done", ""),
        ("for s in $(ls ROOT); do head ROOT/$s/SKILL.md; done", ""),
        ("for s in pdf csv; do sed -i s/a/b/ ROOT/$s/SKILL.md; done", ""),
        ("python3 -c \"[print(open(f).read()) for f in glob('ROOT/*/SKILL.md')]\"", ""),
        ("python3 -c \"Path('ROOT/pdf/SKILL.md').write_text('new')\"", ""),
        ("skillwarden check ROOT/pdf/SKILL.md", ""),
        ("sh scripts/build.sh", ""),
    ],
)
def test_a_command_touches_the_skills_that_it_makes_use_of(kind, command, names, library):
    talk = play(kind, "ask Merge")

    talk.run(command.replace("ROOT", str(library)), 0)

    assert (talk.touched(), talk.uses()) == (set(names.split()), [])


@every_format
@pytest.mark.parametrize(
    ("steps", "names"),
    [
        ("ask Follow @PDF/SKILL.md.", {"pdf"}),
        ("ask Reword @PDF/SKILL.md, edit PDF/SKILL.md", set()),
        ("ask Reword, run rg a PDF/SKILL.md 0, edit PDF/SKILL.md, run rg a PDF 0", set()),
        ("ask Mend, edit PDF/scripts/run.sh, run sh PDF/scripts/run.sh 0", set()),
        ("ask Merge, run sh PDF/scripts/run.sh 1, edit PDF/scripts/run.sh", {"pdf"}),
        (f"hook Always:\n{BODY}", {"pdf"}),
        ("hook ---\nname: pdf\n---\nAn earlier text", {"pdf"}),
        ("hook Skills:\n- pdf: Merges.\n- csv", set()),
    ],
)
def test_a_mention_or_a_hook_touches_and_an_edit_does_not(kind, steps, names, library):
    assert play(kind, steps.replace("PDF", f"{library}/pdf")).touched() == names


def test_code_mode_may_build_its_commands(library):
    talk = play(CodeModeCodex, "ask Merge")
    call = f"tools.exec_command({{cmd: `cat {library}/${{s}}/SKILL.md`}})"
    code = f"for (const s of ['pdf']) await {call}"

    talk.line("response_item", type="custom_tool_call", call_id="c", input=code)

    assert talk.touched() == {"pdf"}


def test_an_edit_takes_back_a_touch_that_was_already_stored(world, library):
    talk, file = Conversation(world.home.path, world.project), str(library / "pdf/SKILL.md")
    talk.ask()
    talk.write("tool.execution_start", toolCallId="1", toolName="view", arguments={"path": file})
    assert usage()["pdf"]["touched"]

    talk.write("tool.execution_start", toolCallId="2", toolName="edit", arguments={"path": file})

    assert usage()["pdf"]["touched"] is None


def test_a_verdict_is_a_sign_of_use(world, library):
    world.run("record", "pdf", "--verdict", "ok")

    assert [name for name, each in usage().items() if each["touched"]] == ["pdf"]


def claude_home(world, name):
    talk = Claude()
    talk.ask("Merge")
    folder = write_skill(world.user / ".claude/skills", name)
    talk.user(f"Base directory for this skill: {folder}\n", isMeta=True)
    return b"".join(talk.lines)


def test_claudes_counter_is_a_touch_unless_the_use_was_counted(world, library):
    (project := world.user / ".claude/projects/p").mkdir(parents=True)
    (project / "s.jsonl").write_bytes(claude_home(world, "tide"))
    write_skill(world.user / ".claude/skills", "knots")
    counter = {"lastUsedAt": parse_time(TIME) * 1000 + 5}
    counters = {"tide": counter, "knots": counter, "odd": 3}
    (world.user / ".claude.json").write_text(json.dumps({"skillUsage": counters}))

    assert [name for name, each in usage().items() if each["touched"]] == ["knots"]
    world.run("usage", "--forget", "--yes")
    assert usage()["knots"]["touched"] is None


@pytest.mark.parametrize(("link", "inner"), [("projects", "p"), ("projects/p", ".")])
def test_transcripts_behind_a_link_count_once(world, library, link, inner):
    elsewhere, place = world.root / "disk", world.user / ".claude" / link
    (elsewhere / inner).mkdir(parents=True)
    (elsewhere / inner / "s.jsonl").write_bytes(claude_home(world, "tide"))
    (elsewhere / inner / "loop").symlink_to(elsewhere)
    place.parent.mkdir(exist_ok=True)
    place.symlink_to(elsewhere)

    assert usage()["tide"]["uses"] == 1


@pytest.mark.parametrize("damage", ["renamed keys", "not JSON"])
def test_an_old_transcript_that_is_not_understood_hides_no_use(world, library, damage):
    old = Conversation(world.home.path, world.project)
    old.use(library / "pdf")
    renamed = old.file.read_bytes().replace(b'"type"', b'"kind"')
    old.file.write_bytes(renamed if damage == "renamed keys" else b"\x1f\x8b\x08 packed\n")
    os.utime(old.file, (9, 9))
    for _ in range(6):
        Conversation(world.home.path, world.project).use(library / "csv")

    found = usage()

    assert found["pdf"]["touched"] or found["pdf"]["uses"] is None
    assert found["idle"]["uses"] == (0 if damage == "renamed keys" else None)


def test_a_prompt_that_starts_with_a_slash_is_not_remembered():
    talk = play(Claude, "ask /四半期の売上を田中さんに送って")

    assert "田中" not in read("claude", Path("/h/projects/p/s.jsonl"), talk.lines)[1].decode()


def test_the_parent_of_many_forked_uses_is_not_read_for_each(tmp_path, monkeypatch):
    talk, forks = Claude(), []
    for number in range(100):
        moment = time.strftime("%FT%T.000Z", time.gmtime(1_790_000_000 + number))
        start, fork = len(talk.lines), Claude()
        talk.ask("Merge " * 700)
        talk.say(
            {"type": "tool_use", "id": "c", "name": "Skill", "input": {"skill": f"k{number}:pdf"}}
        )
        fork.user("Base directory for this skill: /h/skills/pdf\n", isMeta=True)
        talk.lines[start:] = [s.replace(TIME.encode(), moment.encode()) for s in talk.lines[start:]]
        forks.append([fork.lines[-1].replace(TIME.encode(), moment.encode())])
    (tmp_path / "s.jsonl").write_bytes(b"".join(talk.lines[1:]))
    parsed, parse = [], claude.parse_known
    monkeypatch.setattr(claude, "parse_known", lambda *given: parsed.append(1) or parse(*given))

    seen = [read("claude", tmp_path / "s/subagents/agent-1.jsonl", fork)[0] for fork in forks[::-1]]

    names = [use.name for each in seen[::-1] for use in each.uses.values()]
    assert names == [f"k{number}:pdf" for number in range(100)]
    assert len(parsed) < 10 * len(talk.lines)


def test_state_from_before_touches_gets_them_and_loses_a_stored_prompt(world, library):
    talk = Conversation(world.home.path, world.project)
    talk.use(library / "csv")
    talk.run_script(library / "pdf", 0)
    usage()
    with closing(sqlite3.connect(world.state / "state.db")) as database:
        [body] = database.execute("SELECT body FROM transcripts").fetchone()
        prompt = b64encode(b'{"command":"private words"}')
        cursor = json.dumps(json.loads(body) | {"memory": prompt.decode()}).encode()
        database.execute("UPDATE transcripts SET body = ?", (cursor,))
        database.executescript(
            """DELETE FROM documents WHERE shelf != 'usage_progress';
            INSERT INTO uses SELECT 'codex', 't:1', '/{a,b}', time, 0, file, body FROM uses;
            ALTER TABLE uses RENAME COLUMN skill TO folder; PRAGMA user_version = 2;"""
        )

    found = usage()

    assert (found["csv"]["uses"], bool(found["pdf"]["touched"]), len(found)) == (1, True, 3)
    assert not any(prompt in each.read_bytes() for each in world.state.glob("state.db*"))
