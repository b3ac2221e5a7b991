import os
import time

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillwarden.handlers.base.errors import WardenError
from skillwarden.handlers.checks.checker import RULES
from skillwarden.handlers.checks.rule import SkillSource
from skillwarden.handlers.skills.discovery import find_skill_folders
from skillwarden.handlers.skills.frontmatter import (
    is_hidden_from_model,
    parse_frontmatter,
    read_description,
)
from support.checks import check_skill

HEAD = "---\nname: tides\ndescription: Reads tide tables. Use when asked.\n"
PAGE = HEAD + "---\n"
BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "tides").mkdir()
    return tmp_path / "tides"


def write(path, text=PAGE):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def levels(folder):
    findings = check_skill(folder, "default").findings
    return [(f.code, f.severity) for f in findings if f.severity != "info"]


@pytest.mark.parametrize(
    ("make", "code"),
    [
        (os.mkfifo, "FILE_UNREADABLE"),
        (os.mkdir, "FILE_UNREADABLE"),
        (lambda path: path.symlink_to("SKILL.md"), "FILE_UNREADABLE"),
        (lambda path: path.symlink_to("gone"), "FILE_UNREADABLE"),
        (lambda path: path.write_text(PAGE, encoding="utf-16"), "FILE_ENCODING"),
        (lambda path: path.write_bytes(bytes(range(256)) * 9), "FILE_ENCODING"),
        (lambda path: (write(path), os.truncate(path, 1 << 33)), "FILE_TOO_LARGE"),
        (lambda path: write(path, f"{HEAD}{BOMB}---\n"), "FM_INVALID_YAML"),
        (lambda path: write(path, f"{HEAD}a: {'[' * 50_000}\n---\n"), "FM_INVALID_YAML"),
        (lambda path: write(path, f"{HEAD}a: {'b' * 500_000}\n---\n"), "FM_INVALID_YAML"),
    ],
)
def test_an_unusable_entry_file_is_one_error(folder, make, code):
    make(folder / "SKILL.md")

    assert [found for found in levels(folder) if found[1] == "error"] == [(code, "error")]


def test_a_folder_that_has_vanished_is_a_finding(folder):
    assert levels(folder / "gone") == [("FILE_UNREADABLE", "error")]


def test_loops_beside_the_entry_file_only_warn(folder):
    write(folder / "SKILL.md")
    for name, target in (("self", "self"), ("here", "."), ("up", "..")):
        (folder / name).symlink_to(target)

    assert levels(folder) == [("FILE_UNREADABLE", "warning")] * 3


def test_text_of_any_name_is_read_and_binaries_are_not(folder):
    write(folder / "SKILL.md")
    write(folder.parent / "common/a.md")
    (folder / "linked").symlink_to("../common")
    (folder / "run").write_bytes(b"#!/bin/sh\r\n\0caf\xe9\r\n")
    (folder / "a.png").write_bytes(b"\x89PNG\0")

    files = {file.path: file.text for file in SkillSource(folder, "default").files}

    assert files == {"SKILL.md": PAGE, "linked/a.md": PAGE, "run": "#!/bin/sh\n\0caf\ufffd\n"}


def test_odd_names_and_control_characters_can_be_stored_and_shown(tmp_path):
    folder = tmp_path / os.fsdecode(b"caf\xe9")
    write(folder / "SKILL.md", PAGE + f"\x1b[2J [a](a%00.md) [b]({'b' * 290}.md)")
    write(folder / "references" / os.fsdecode(b"\xff.md"))

    assert b"\\u001b" not in msgspec.json.encode(check_skill(folder, "default"))


def test_findings_are_bounded_and_say_so(folder):
    write(folder / "SKILL.md", PAGE + "".join(f"- [a](a{n}.md)\n" for n in range(100)))

    broken = [f for f in check_skill(folder, "default").findings if f.code == "REF_BROKEN"]

    assert len(broken) == 10
    assert "90 more" in broken[-1].message


@pytest.mark.parametrize(
    "unit",
    [
        *("[", "![", "](", "[a](a.md)", "[a]: a.md\n", "[a\n", "`a``", "<!--", "<a ", "&#", " "),
        *(
            "> # a\nb\n",
            ">",
            "- ",
            "- a\n",
            "\n",
            "a-",
            "aスキル",
            "scripts\\a",
            ".md",
            "`a` skill",
        ),
        "[" * 900 + "[a](a.md)\n\n",
    ],
    ids=lambda unit: repr(unit[:12]),
)
def test_repetition_takes_no_long_time(folder, unit):
    text = unit * (300_000 // len(unit))
    write(folder / "SKILL.md", f"{HEAD[:-1]}{text[:60_000]}\n---\n{text} [z](z.md)\n")
    started = time.process_time()

    skill = SkillSource(folder, "strict")
    for rule in RULES:
        if rule.area == "checks":
            list(rule.check(skill))

    assert time.process_time() - started < 5


@given(st.lists(st.sampled_from([*"\n\n :-[]{}'\"#&*!|>?,%\t\0\x85é", "a", "a: ", "---", "..."])))
def test_any_frontmatter_is_read_or_has_a_problem_on_one_of_its_lines(parts):
    text = f"---\n{''.join(parts)}\n---\n"

    problem = parse_frontmatter(text).problem

    assert problem is None or 1 <= problem.line <= text.count("\n") + text.count("\x85")


@pytest.mark.parametrize(
    ("text", "description"),
    [
        ("\ufeff---\r\nname: tides\r\ndescription: Reads.\r\n---\r\n", "Reads."),
        ("---\ndescription: Use when: asked\n  twice\n---\n", "Use when: asked twice"),
        ("---\ndescription: >\n  A\n  b.\nwhen_to_use: C.\nargument-hint: [a] [b]\n---", "A b. C."),
    ],
)
def test_a_description_is_read_as_agents_read_it(folder, text, description):
    write(folder / "SKILL.md", text)

    assert read_description(folder) == ("tides", description)
    assert not is_hidden_from_model(folder)


@pytest.mark.parametrize("text", ["# Tides", "---\nname: a\n---\n", '---\ndescription: "a\n---\n'])
def test_no_description_is_an_error_that_names_the_file(folder, text):
    write(folder / "SKILL.md", text)

    with pytest.raises(WardenError, match=r"tides/SKILL\.md:\d: "):
        read_description(folder)


def test_discovery_finds_each_skill_once_and_nothing_else(tmp_path):
    root = tmp_path / "repo"
    skills = [".claude/skills/a", "lib/b", "lib/group/c"]
    samples = ["lib/b/examples/d", "node_modules/e", ".git/f", "../outside/g"]
    for name in skills + samples:
        write(root / name / "SKILL.md")
    for name in ("lib/lower/skill.md", "lib/lost/scripts/a.py", "lib/saved/SKILL.md.txt"):
        write(root / name)
    for name in (
        "lib/shared/scripts/a.py",
        "lib/empty/a.txt",
        "site/scripts/a.py",
        "docs/skill.md",
    ):
        write(root / name, "# No skill")
    for name, target in (("again", "lib/b"), ("g", "../outside/g"), ("up", ".."), ("x", "x")):
        (root / ".claude/skills" / name).symlink_to(root / target)
    (root / "x").symlink_to("x")

    found = {str(path.relative_to(root)) for path in find_skill_folders(root)}

    assert found == {*skills, ".claude/skills/g", "lib/lower", "lib/lost", "lib/saved"}
    assert find_skill_folders(root / "lib/b") == [root / "lib/b"]
    assert find_skill_folders(root / "lib/lost") == [root / "lib/lost"]
    assert find_skill_folders(root / "site") == find_skill_folders(root / "gone") == []
