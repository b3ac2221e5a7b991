"""Each kind of fix changes only the bytes that it must, and leaves what needs a decision."""

import json
import subprocess

import pytest

from support.cases import lay_out
from support.trees import tree

OWN, PROJECT = "user/.claude/skills/", "project/.claude/skills/"
HERE = ".claude/skills/maps"
SAID = "description: Draws maps. Use when asked.\n"
KEYS = f"name: maps\n{SAID}"
HINT = 'argument-hint: "<place> <scale> <year>"\n'
DRAW = "#!/bin/sh\necho drawn\n"


def page(keys=KEYS, body="Draw.\n"):
    return f"---\n{keys}---\n{body}"


def described(text):
    return page(f"name: maps\ndescription: {text}\n")


def keyed(line):
    return page(f"{KEYS}{line}\n")


@pytest.fixture
def home(world, commands):
    """Returns a function that lays out files, for a person who has three agents."""
    for agent in (".claude/skills", ".codex", ".copilot", ".agents"):
        (world.user / agent).mkdir(parents=True, exist_ok=True)

    def home(files, is_shared=True, **case):
        if is_shared:
            (world.user / ".agents/skills").symlink_to("../.claude/skills")
        lay_out({"files": files, "cwd": "project", **case}, world.root)
        return world.user / ".claude/skills/maps"

    return home


def fix(commands, *arguments):
    return json.loads(commands.run("fix", "--yes", "--json", *map(str, arguments)))


def findings(commands, *arguments):
    result = commands.run("check", "--json", *map(str, arguments), status=(0, 1))
    return [each for skill in json.loads(result) for each in skill["findings"]]


def codes(entries):
    return {each["code"] for each in entries}


def output_of_command(world, folder):
    """Runs the skill's command in the project, as an agent does."""
    command = (folder / "SKILL.md").read_text().split("`")[1]
    return subprocess.check_output(command, shell=True, cwd=world.project, env=world.env, text=True)


MENDED = [
    ("\ufeff" + page(), page()),
    ("\ufeff\ufeff" + page(), page()),
    ("\n\n" + page(), page()),
    (described("Use when: asked"), described('"Use when: asked"')),
    (described("Use when asked for:"), described('"Use when asked for:"')),
    (described('Use when: "map" isn\'t'), described("'Use when: \"map\" isn''t'")),
    (described(r"Use when: C:\new"), described(r"'Use when: C:\new'")),
    (described("Use when: issue #12"), described('"Use when: issue #12"')),
    (described("Use when: asked  # short"), described('"Use when: asked"  # short')),
    (described("Use when: asked  \n# end"), described('"Use when: asked"  \n# end')),
    (described("Use when: a\n  map is\n\n  due"), described('"Use when: a\n  map is\n\n  due"')),
    (described("Draws.\n  Use when: a map"), described('"Draws.\n  Use when: a map"')),
    (described("Draws.\n  Triggers: a, b"), described('"Draws.\n  Triggers: a, b"')),
    (described("[Beta] Use when asked"), described('"[Beta] Use when asked"')),
    (described("[Use when asked]"), described('"[Use when asked]"')),
    (described('"Maps" is for: maps'), described("'\"Maps\" is for: maps'")),
    (keyed("metadata:\n  a: 1\n  b: c: d"), keyed('metadata:\n  a: 1\n  b: "c: d"')),
    (keyed("argument-hint: [a] [b]"), keyed('argument-hint: "[a] [b]"')),
    (keyed("argument-hint: [a, b]  # two"), keyed('argument-hint: "[a, b]"  # two')),
    (keyed('user-invocable: "false"'), keyed("user-invocable: false")),
    (keyed("disable-model-invocation: yes"), keyed("disable-model-invocation: true")),
    (keyed("allowed-tools: # none"), keyed("allowed-tools: [] # none")),
    (keyed("allowed_tools: Read"), keyed("allowed-tools: Read")),
    (page().replace("description", "descripton"), page()),
    (page().replace("name", "Name"), page()),
    (page(f"# Mine\n{SAID}"), page(f"# Mine\n{KEYS}")),
    (page(f"name:\n{SAID}"), page()),
    ("\ufeff" + page("descripton: Use when: asked\n"), described('"Use when: asked"')),
    (page(body="Run `sh scripts/Draw.sh`."), page(body="Run `sh scripts/draw.sh`.")),
    (
        page(body="Run `sh /Users/tkoch/maps/scripts/draw.sh a`.\n" * 12),
        page(body=f"Run `sh ~/{HERE}/scripts/draw.sh a`.\n" * 12),
    ),
    *(
        (page(body=text.format(old)), page(body=text.format(new)))
        for text, old, new in [
            ("Run `sh {}/scripts/draw.sh`.", ".github/skills/maps", f"~/{HERE}"),
            ("Run `cp {}/scripts/draw.sh docs/`.", "/home/kim/maps", f"~/{HERE}"),
            ("Run `sh {}/scripts/draw.sh .`.", "{baseDir}", f"~/{HERE}"),
            ('Run `sh "{}/scripts/draw.sh"`.', "/home/kim/maps", f"$HOME/{HERE}"),
            ("Read `{}scripts/draw.sh` first.", "/home/kim/maps/", ""),
        ]
    ),
    (
        page(KEYS + HINT, "Draw $ARGUMENTS. It costs $1, and a fee of $2."),
        page(KEYS + HINT, r"Draw $ARGUMENTS. It costs \$1, and a fee of \$2."),
    ),
]


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize(("before", "after"), MENDED, ids=range(len(MENDED)))
def test_only_the_fault_changes(home, commands, before, after, end):
    folder = home(
        {f"{OWN}maps/SKILL.md": before.replace("\n", end), f"{OWN}maps/scripts/draw.sh": DRAW}
    )
    marked = codes(each for each in findings(commands) if each["fixable"])

    result = fix(commands)

    assert (folder / "SKILL.md").read_bytes() == after.replace("\n", end).encode()
    assert marked
    assert marked <= codes(result["fixed"])
    assert not marked & codes(findings(commands))


LEFT = [
    (described("Use when: the # of maps grows"), "may begin a comment"),
    (described("Use when: asked.\n  version: 2"), "may be part of description"),
    (described("Draws.\n  allowed-tools: Read, Write, Edit"), "may be part of description"),
    (described("Use when: asked\n  # or not\n  for"), "may be part of description"),
    (described('"Use when "asked": yes"'), "not valid YAML"),
    (described("> Use when: asked"), "not valid YAML"),
    (described("[TODO: say what it does]"), "description"),
    (described("Use when asked. " * 70), "improve"),
    (keyed("metadata: author: me"), "not valid YAML"),
    (keyed("allowed-tools: [Read, Write"), "not valid YAML"),
    (keyed("name: maps"), "name"),
    (keyed("argument-hint:\n  - a\n  - b"), "real list"),
    (keyed('argument-hint: ["a", "b"]'), "real list"),
    (keyed("user-invocable: maybe"), "user-invocable"),
    (keyed("content: fork"), "key of its own"),
    (keyed("not-allowed-tools: Bash"), "key of its own"),
    (keyed("model-invocation: true"), "key of its own"),
    (keyed("disable_model_invocation: true"), "no longer offer"),
    (page(f"Name: charts\n{SAID}").replace("description", "about"), "know the skill as 'charts'"),
    (page("name: maps\nlicense: a: b\n"), "DESC_MISSING"),
    (page(KEYS + HINT, "Pay a refund of $1."), "may be meant as an argument"),
    (page(KEYS + HINT, "Draw $ARGUMENTS for $1, at a budget of $2."), "may be meant as"),
    (page(KEYS + HINT, "$ARGUMENTS\n```sh\nawk '/x/ {print $2}' a\n```"), "other agents"),
    (page(body="Read `.agents/skills/maps/SKILL.md` for the rest."), "another file"),
    (page(body="Run `sh ~/.claude/skills/charts/scripts/draw.sh`."), "another file"),
    (
        page(body="If the project has `.github/skills/maps/scripts/draw.sh`, read it."),
        "another file",
    ),
    (page(body="Run `sh '/home/kim/maps/scripts/draw.sh'`."), "for every agent"),
    (page(f"name: [TODO: a name]\n{SAID}"), "name"),
    (page(body="Run `sh ${CLAUDE_SKILL_DIR}/scripts/draw.sh`."), "works in Claude Code"),
]


@pytest.mark.parametrize(("text", "why"), LEFT, ids=range(len(LEFT)))
def test_what_needs_a_decision_is_left(home, commands, text, why):
    folder = home({f"{OWN}maps/SKILL.md": text, f"{OWN}maps/scripts/draw.sh": DRAW})

    result = fix(commands)

    assert (folder / "SKILL.md").read_text() == text
    assert (result["change"], result["fixed"]) == (None, [])
    assert any(why in each["why"] and "skillwarden " in each["why"] for each in result["left"])
    assert not any(each["fixable"] for each in findings(commands))


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le"])
def test_a_marked_encoding_becomes_utf8(home, commands, encoding):
    entry, text = home({f"{OWN}maps/SKILL.md": ""}) / "SKILL.md", page(body="地図\r\n")
    entry.write_bytes(f"\ufeff{text}".encode(encoding))

    fix(commands)

    assert entry.read_bytes() == text.encode()


def test_an_unmarked_encoding_is_not_guessed(home, commands):
    entry = home({f"{OWN}maps/SKILL.md": ""}) / "SKILL.md"
    entry.write_bytes(described("Use when: café").encode("cp1252"))

    assert "FILE_ENCODING" in codes(fix(commands)["left"])
    assert entry.read_bytes() == described("Use when: café").encode("cp1252")


def test_a_dollar_in_code_is_escaped_for_claude_code_alone(home, commands):
    text = page(KEYS + HINT, "```sh\nawk '/x/ {print $2}' a\n```")
    folder = home({f"{OWN}maps/SKILL.md": text}, is_shared=False)

    fix(commands)

    assert (folder / "SKILL.md").read_text() == text.replace("$2", r"\$2")


@pytest.mark.parametrize("root", ["{baseDir}", ".github/skills/maps", "/Users/tkoch/maps"])
def test_claude_code_alone_gets_its_variable(home, commands, root):
    text = page(body="Run `sh ROOT/scripts/draw.sh`.")
    files = {"SKILL.md": text.replace("ROOT", root), "scripts/draw.sh": DRAW}
    folder = home({f"{OWN}maps/{name}": each for name, each in files.items()}, is_shared=False)

    fix(commands)

    assert (folder / "SKILL.md").read_text() == text.replace("ROOT", "${CLAUDE_SKILL_DIR}")


@pytest.mark.parametrize("quote", ["", '"'])
@pytest.mark.parametrize("place", ["user/.codex", "user/.claude", "project/.agents"])
def test_a_mended_command_runs_the_skills_script_and_not_the_projects(
    home, commands, world, place, quote
):
    text = page(body=f"Run `sh {quote}/Users/tkoch/maps/scripts/draw.sh{quote}`.")
    folder = f"{place}/skills/maps"
    files = {f"{folder}/SKILL.md": text, f"{folder}/scripts/draw.sh": DRAW}
    home({**files, "project/scripts/draw.sh": "echo another\n"})

    fix(commands, *(["--workspace", world.project] if "project" in place else []))

    assert output_of_command(world, world.root / folder) == "drawn\n"


@pytest.mark.parametrize(
    ("body", "is_mended"),
    [
        ("Run `sh /Users/tkoch/maps/scripts/draw.sh`.", False),
        ("Read `/Users/tkoch/maps/scripts/draw.sh` first.", True),
        ("```sh\nawk '/x/ {print $2}' a\n```", False),
    ],
)
def test_a_fix_keeps_copies_for_two_agents_alike(home, commands, world, body, is_mended):
    own = {"SKILL.md": page(KEYS + HINT, body), "scripts/draw.sh": DRAW}
    folders = [f"user/{agent}/skills/maps" for agent in (".claude", ".codex")]
    home({f"{at}/{name}": each for at in folders for name, each in own.items()}, is_shared=False)

    shown = commands.run("fix", "--yes")

    one, other = (tree(world.root / each) for each in folders)
    assert one == other
    assert ("  ~/.codex/skills/maps: RUN_FOREIGN_HOME\n" in shown) == is_mended


def test_another_skill_of_that_name_holds_up_no_fix(home, commands):
    text = page(body="Run `sh /Users/tkoch/maps/scripts/draw.sh`.")
    files = {f"{OWN}maps/SKILL.md": text, f"{OWN}maps/scripts/draw.sh": DRAW}
    other = {"user/.codex/skills/maps/SKILL.md": described("Finds a street. Use when lost.")}
    folder = home(files | other, is_shared=False)

    fix(commands)

    assert "${CLAUDE_SKILL_DIR}/scripts" in (folder / "SKILL.md").read_text()


@pytest.mark.parametrize(
    ("name", "text", "is_renamed"),
    [
        ("index.json", '{"path": "skill.md"}', False),
        ("scripts/show.sh", 'cat "$(dirname "$0")/../skill.md"', False),
        ("scripts/show.sh", "cat SKILL.md || cat skill.md", True),
        ("index.json", '{"path": "other-skill.md"}', True),
        ("README.md", "Every skill has a skill.md file.", True),
    ],
)
def test_an_entry_keeps_its_name_while_a_program_opens_it(home, commands, name, text, is_renamed):
    folder = home({f"{OWN}maps/skill.md": page(), f"{OWN}maps/{name}": text})

    result = fix(commands)

    assert (folder / "SKILL.md").exists() == is_renamed
    assert any(f"{name} points to" in each["why"] for each in result["left"]) != is_renamed


OLD = ".github/skills/maps"
RUN = f"Run `sh {OLD}/scripts/draw.sh`.\n"


@pytest.mark.parametrize(
    ("text", "script", "why"),
    [
        (page(f"{KEYS}allowed-tools: Bash(sh {OLD}/scripts/draw.sh:*)\n", RUN), DRAW, "approves"),
        (page(f"{KEYS}allowed-tools:\n  - Bash(sh .github/*)\n", RUN), DRAW, "approves"),
        (page(body=f"{RUN}\nThe map lands in `{OLD}/out/`."), DRAW, "Other lines"),
        (page(body=f"{RUN}\nKeep the skill at {OLD}."), DRAW, "Other lines"),
        (page(body=f"In Codex: {RUN}"), DRAW, "speaks of Codex"),
        (page(body=RUN), f'{DRAW}cd "$(dirname "$0")/../../../.."\n', "above the skill"),
    ],
    ids=range(6),
)
def test_a_path_stays_if_a_new_one_is_not_the_whole_answer(home, commands, text, script, why):
    home({f"{OWN}maps/SKILL.md": text, f"{OWN}maps/scripts/draw.sh": script}, is_shared=False)

    result = fix(commands)

    assert result["change"] is None
    assert any(why in each["why"] for each in result["left"])
    assert not any(each["fixable"] for each in findings(commands))


@pytest.mark.parametrize("script", ["assets/draw.sh", "examples/draw.sh", "tests/draw.sh"])
@pytest.mark.parametrize(("order", "cured"), [("Run `bash", {"RUN_CRLF"}), ("Copy `", set())])
def test_a_script_that_is_run_counts_wherever_it_lies(home, commands, script, order, cured):
    files = {"SKILL.md": page(body=f"{order} {script}`."), script: DRAW.replace("\n", "\r\n")}
    home({f"{OWN}maps/{name}": each for name, each in files.items()})

    assert codes(fix(commands)["fixed"]) == cured


def test_a_miscased_entry_and_its_script_are_mended_at_once(home, commands):
    text = page(body="Run `./scripts/draw.sh now`.")
    folder = home(
        {f"{OWN}maps/skill.md": text, f"{OWN}maps/scripts/draw.sh": DRAW.replace("\n", "\r\n")}
    )
    (folder / "scripts/draw.sh").chmod(0o640)

    result = fix(commands)

    assert codes(result["fixed"]) == {"FILE_NAME_CASE", "RUN_CRLF", "RUN_NOT_EXECUTABLE"}
    assert sorted(tree(folder)) == ["SKILL.md", "scripts", "scripts/draw.sh"]
    assert tree(folder)["scripts/draw.sh"] == (0o100750, DRAW.encode())


def test_a_loose_file_gets_a_folder_and_a_name(home, commands):
    folder = home({f"{OWN}maps.md": page(SAID)})

    shown = commands.run("fix", "maps.md", "--yes")

    assert sorted(tree(folder.parent)) == ["maps", "maps/SKILL.md"]
    assert (folder / "SKILL.md").read_text() == page()
    assert "rename  ~/.claude/skills/maps.md to ~/.claude/skills/maps/SKILL.md" in shown
    assert "+name: maps" in shown


@pytest.mark.parametrize(
    ("text", "others", "why"),
    [
        ("Use this skill to draw.", {}, "FM_NO_FRONTMATTER"),
        (page(), {f"{OWN}maps/notes.txt": ""}, "already there"),
        (page(body="See [it](key.txt)."), {f"{OWN}key.txt": ""}, "key.txt"),
        (page(), {"user/.claude/CLAUDE.md": "Read skills/maps.md."}, "CLAUDE.md"),
    ],
)
def test_a_loose_file_stays_if_its_move_would_break_something(home, commands, text, others, why):
    home({f"{OWN}maps.md": text, **others})

    result = fix(commands)

    assert result["change"] is None
    assert any(why in each["why"] for each in result["left"])


def test_no_name_is_added_that_a_link_contradicts(home, commands):
    home({"user/kit/charts/SKILL.md": page(SAID)}, links={f"{OWN}maps": "../../kit/charts"})

    assert codes(fix(commands)["left"]) == {"NAME_MISSING"}


@pytest.mark.parametrize("link", [".claude/skills/maps", ".claude/skills"])
def test_a_link_checked_out_as_text_is_restored(home, commands, world, link):
    target = "../" * link.count("/") + link.replace(".claude", ".agents")
    text = page(SAID, "Run `sh /Users/tkoch/maps/scripts/draw.sh`.")
    own = {"SKILL.md": text, "scripts/draw.sh": DRAW}
    files = {f"project/.agents/skills/maps/{name}": each for name, each in own.items()}
    home({**files, f"project/{link}": target})

    fix(commands, "--workspace", world.project)

    assert str((world.project / link).readlink()) == target
    assert output_of_command(world, world.project / HERE) == "drawn\n"
    assert fix(commands, "--workspace", world.project)["change"] is None


@pytest.mark.parametrize(("target", "is_linked"), [("kit/key.md", True), (".ssh/key.md", False)])
def test_a_bundled_link_is_restored_unless_its_target_is_hidden(home, commands, target, is_linked):
    files = {"SKILL.md": page(body="Read key.md."), "key.md": f"../../../{target}"}
    folder = home(
        {f"{OWN}maps/{n}": each for n, each in files.items()} | {f"user/{target}": "A key"}
    )

    fix(commands)

    assert (folder / "key.md").is_symlink() == is_linked


def test_a_path_follows_the_move_that_git_shows(home, commands, world):
    text, code = page(body="Read `src/old/draw.py` first.\n"), "print('a map')\n" * 5
    first = {".claude/skills/maps/SKILL.md": text, "src/old/draw.py": code}
    steps = [first, {"src/old/draw.py": None, "src/new/draw.py": code}]
    home({}, commits=[{"dir": "project", "files": each} for each in steps])

    assert codes(fix(commands, world.project)["fixed"]) == {"STALE_PATH"}
    assert (world.root / PROJECT / "maps/SKILL.md").read_text() == text.replace("old", "new")


def test_a_plugins_skill_is_left_alone(home, commands):
    files = {".claude-plugin/plugin.json": '{"name": "kit"}', "skills/maps/SKILL.md": "\n" + page()}
    folder = home({f"{OWN}kit/{name}": each for name, each in files.items()}).with_name("kit")

    for arguments in ([], [folder / "skills/maps"]):
        result = fix(commands, *arguments)
        assert result["change"] is None
        assert any("plugin" in each["why"] for each in result["left"])


def test_the_preview_names_a_change_that_no_line_shows(home, commands):
    text, script = "\ufeff" + page(body="Run `sh draw.sh`."), DRAW.replace("\n", "\r\n")
    home({f"{OWN}maps/SKILL.md": text, f"{OWN}maps/draw.sh": script})

    shown = commands.run("fix", "--dry-run")

    assert "(BOM) at the start is removed" in shown
    assert "from CRLF to LF" in shown


def test_a_read_only_file_is_not_marked_fixable(home, commands):
    entry = home({f"{OWN}maps/SKILL.md": "\ufeff" + page()}) / "SKILL.md"

    for mode, is_fixable in ((0o444, False), (0o644, True)):
        entry.chmod(mode)
        assert any(each["fixable"] for each in findings(commands)) == is_fixable
        todo = json.loads(commands.run("status", "--json"))["todo"]
        assert any(" fix " in each["command"] for each in todo) == is_fixable
