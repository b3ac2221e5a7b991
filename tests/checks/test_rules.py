import os

import pytest

from skillwarden.handlers.checks.checker import RULES
from skillwarden.handlers.messages import set_language
from support.checks import check_skill

GOOD = "Reads tide tables. Use when the user asks about tides."
MB = 1 << 20
# These need a catalog, and their examples are in test_loading.py.
IN_PLACE = {r.code for r in RULES if r.code.startswith(("LOAD_", "LISTING_", "COPY_", "FM_MANUAL"))}
# These need a project, and their examples are in test_stale_references.py.
IN_PLACE |= {"STALE_PATH", "STALE_TASK"}


def page(body="Read the table.\n", name="tides", description=GOOD, extra=""):
    lines = [f"{k}: {v}\n" for k, v in (("name", name), ("description", description)) if v]
    return f"---\n{''.join(lines)}{extra}---\n{body}"


def citing(text, **more):
    return {"SKILL.md": page("See [it](references/a.md).\n"), "references/a.md": text, **more}


def beside(body, tier="core"):
    sibling = page(name="moon-phase", extra=f"metadata:\n  tier: {tier}\n")
    return {"SKILL.md": page(body), "../moon-phase/SKILL.md": sibling}


def build(root, files):
    folder = root / "skills/tides"
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in ({"SKILL.md": files} if isinstance(files, str) else files).items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if callable(content):
            content(path)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def found(root, files, code, profile="default"):
    return [f for f in check_skill(build(root, files), profile).findings if f.code == code]


def fill(path):
    path.mkdir()
    for number in range(5001):
        (path / str(number)).touch()


def plus(name, content):
    return {"SKILL.md": page(), name: content}


# For each code: the skills on which it fires, and those on which it must not.
EXAMPLES = {
    "FM_CUT_BY_DASHES": ([page(description="Tides --- high and low.")], [page("a\n\n---\nb\n")]),
    "BODY_RUNS_EXAMPLE": (
        [page("```\nStatus: !`git status`\n```\n")],
        [
            page("Status: !`git status`\n"),
            page("```\n!`git status`\n```\n", extra="allowed-tools: Bash(git status:*)\n"),
            page("```js\nsay(`Hi!`, `there`)\n```\n"),
        ],
    ),
    "NO_SKILL_MD": ([{"scripts/a.py": ""}], [{"skill.md": page()}]),
    "FILE_NAME_CASE": ([{"Skill.md": page()}], [plus("skill.md", "notes")]),
    "FILE_ENCODING": (
        [{"SKILL.md": page("café").encode("cp1252")}, {"SKILL.md": page().encode("utf-16-le")}],
        [page("A real \ufffd."), plus("a.png", b"\x89PNG\0\xff"), plus("a.csv", b"caf\xe9")],
    ),
    "FILE_UNREADABLE": (
        [plus("pipe", os.mkfifo), plus("a.md", lambda path: path.symlink_to("gone"))],
        [plus("a.md", lambda path: path.symlink_to("SKILL.md"))],
    ),
    "FILE_TOO_LARGE": ([plus("a.txt", "word\n" * MB)], [plus("a.bin", b"\0" * 2 * MB)]),
    "FILE_TOO_MANY": ([plus("data", fill)], [plus("node_modules", fill)]),
    "EXTRA_DOC": (
        [plus("README.md", ""), plus("release_notes", "")],
        [plus("scripts/README.md", ""), {"SKILL.md": page("[More](notes.md)"), "notes.md": ""}],
    ),
    "FM_BOM": (["\ufeff" + page()], [plus("a.csv", "\ufeffa,b")]),
    "FM_NO_FRONTMATTER": (
        ["# Tides\n", "", "\n" + page(), page().replace("\n", "\r")],
        [page().replace("---", "--- "), "---\nname: tides\n"],
    ),
    "FM_INVALID_YAML": (
        [
            *(page(description=text) for text in ("Use: now", '"open', "*bold*", "!x y", "a\x01")),
            page(extra="name: again\n"),
            "---\nname: tides\n",
            "---\n- tides\n---\n",
        ],
        [page(description='"a --- b: c"'), page(extra="metadata:\n  a: &x b\n  c: *x\n")],
    ),
    "FM_UNKNOWN_KEY": ([page(extra="version: 1\n")], [page(extra="model: a\nlicense: MIT\n")]),
    "FM_FIELD_TYPE": (
        [page(extra="argument-hint: [file]\n"), page(extra="metadata: none\n")],
        [page(extra='argument-hint: "[file]"\nallowed-tools: [Read]\n')],
    ),
    "COMPAT_LENGTH": (
        [page(extra=f"compatibility: {'a' * 501}\n"), page(extra='compatibility: ""\n')],
        [page(extra=f"compatibility: {'a' * 500}\n")],
    ),
    "META_NOT_STRINGS": (
        [page(extra="metadata:\n  version: 1.0\n")],
        [page(extra="metadata:\n  version: 1.0.0\n  language: no\n")],
    ),
    "META_NO_VERSION": ([page()], [page(extra="metadata: {version: 1}\n")]),
    "NAME_MISSING": ([page(name=""), page(name="~")], [page(), "No frontmatter"]),
    "NAME_FORMAT": (
        [page(name=name) for name in ("Tides", "a--b", "-a", "a_b", "a b", "潮汐", "123")],
        [page(name="tides # a comment"), page(name="3d-2")],
    ),
    "NAME_TOO_LONG": ([page(name="a" * 65)], [page(name="a" * 64)]),
    "NAME_DIR_MISMATCH": ([page(name="tide")], [page(name='"tides"'), page(name="")]),
    "NAME_RESERVED_WORD": ([page(name="anthropic-docs")], [page(name="claude-docs")]),
    "NAME_AMBIGUOUS": ([page(name="data-utils")], [page(name="pdf-utils"), page(name="")]),
    "DESC_MISSING": (
        [page(description=text) for text in ("", '" "', "[TODO: write]")],
        [page(description="\n  On the next line."), page(description="Use: now")],
    ),
    "DESC_HARD_LIMIT": ([page(description="あ" * 1025)], [page(description="あ" * 1024)]),
    "DESC_TOO_LONG": (
        [page(description="a" * 201)],
        [page(description="a" * 200), page(description="a" * 1025)],
    ),
    "DESC_TOO_SHORT": ([page(description="a" * 19)], [page(description="a" * 20)]),
    "DESC_CUT_BY_COMMENT": (
        [page(description="Posts to #general when asked.")],
        [page(description=text) for text in ("Writes C#.", '"To #general"', "Posts. # a note")],
    ),
    "DESC_MULTILINE": ([page(description="|-\n  Text")], [page(description="Wrapped\n  text")]),
    "DESC_XML_TAG": ([page(description="Reads <file>.")], [page(description="If a < b or <3.")]),
    "DESC_FIRST_PERSON": (
        [page(description="I can read tides."), page(description="潮の確認をお手伝いします")],
        [page(description='Use on "what I can see".'), page(description="The API can do it.")],
    ),
    "DESC_NO_TRIGGER": (
        [page(description="Reads tide tables."), page(description="潮見表を読むスキル。")],
        [
            page(description="Use this before sailing."),
            page(description="潮を聞かれたときに使う。"),
            page(description="读取潮汐表。当用户询问潮汐时使用。"),
            page(description="Reads tides.", extra="when_to_use: On the coast\n"),
            page(description="Reads tides.", extra="disable-model-invocation: true\n"),
        ],
    ),
    "BODY_TOO_LONG": ([page("a\n" * 501)], [page("\n" + "a\n" * 500)]),
    "BODY_NEAR_LIMIT": ([page("a\n" * 450)], [page("a\n" * 449), page("a\n" * 501)]),
    "BODY_TOO_MANY_TOKENS": ([page("word " * 4100)], [page("word " * 3900)]),
    "PATH_BACKSLASH": (
        [page(r"Run `scripts\run.py`."), page("```\npython scripts\\tide.py\n```")],
        [
            page("On Windows:\n```\npython scripts\\tide.py\n```"),
            page(r"Write scripts/a.py, never scripts\a.py."),
            page(r'print("no scripts\n") or $(Root)\scripts\a.targets or scripts\_old'),
        ],
    ),
    "REF_BROKEN": (
        [
            page("![map](assets/map.png)"),
            page("> - [a](<references/a b.md#top>)"),
            page("[a]({baseDir}/references/a.md)"),
            page("See [a].\n\n[a]: references/a.md"),
            page("[a](../gone/SKILL.md)"),
            page("text\n\n" * 200 + "| a | [b](b.md) |"),
            citing("[b](b.md)"),
        ],
        [
            page("```\n[a](a.md)\n```\n\n    [b](b.md)\n\n`[c](c.md)` <!-- [d](d.md) -->"),
            page("<example>\n~~~\n\n[a](a.md)\n~~~\n> ```\n> [b](b.md)\n> ```"),
            page("[a](url) [b](#top) [c](https://example.com/c.md) [d]({name}.md) [e](path/to/e)"),
            page("`references/absent.md`\n\n[unused]: a.md"),
            {
                "SKILL.md": page("[a](${CLAUDE_SKILL_DIR}/a%20b.md#x) [d](s/)"),
                "a b.md": "",
                "s/a": "",
            },
            {"SKILL.md": page("[a](docs/a.md) [b](../../docs/a.md)"), "../../docs/a.md": ""},
            citing("[b](scripts/b.py)", **{"scripts/b.py": ""}),
        ],
    ),
    "REF_NESTED": (
        [citing("[b](b.md)", **{"references/b.md": ""})],
        [citing("[up](../SKILL.md) [me](a.md) `[b](b.md)`", **{"references/b.md": ""})],
    ),
    "REF_NO_TOC": (
        [citing("a\n" * 100), {"SKILL.md": page("Read `docs/a.md`."), "docs/a.md": "a\n" * 100}],
        [citing("a\n" * 99), citing("## 目次\n" + "a\n" * 100), plus("docs/a.md", "a\n" * 100)],
    ),
    "REF_LARGE_NO_GREP": (
        [citing("word " * 10_001)],
        [citing("word " * 10_000), {"SKILL.md": page("Grep [a](a.md)"), "a.md": "w " * 20_000}],
    ),
    "REF_UNREFERENCED": (
        [plus("references/a.md", "a.md")],
        [citing("See b.md", **{"references/b.md": "", "references/.gitkeep": ""})],
    ),
    "XREF_BROKEN": (
        [page("Use the `moon-phase` skill."), page("月齢は moon-phase に委譲する。")],
        [
            beside("Use the `moon-phase` skill."),
            page("draft → in-review, and a well-known skill"),
            page("For example, the `moon-phase` skill.\n```\nsun-rise スキル\n```"),
        ],
    ),
    "XREF_DEPRECATED": (
        [beside("Ask `moon-phase`.", "deprecated"), beside("moon-phaseスキル", "deprecated")],
        [beside("Ask `moon-phase`."), beside("Ask nobody.", "deprecated")],
    ),
}


def examples(side):
    return [
        pytest.param(code, files, id=f"{code}-{number}")
        for code, sides in EXAMPLES.items()
        for number, files in enumerate(sides[side])
    ]


def test_every_rule_has_examples_of_both_kinds():
    codes = {rule.code for rule in RULES if rule.area == "checks"}

    assert {code for code, sides in EXAMPLES.items() if all(sides)} == codes - IN_PLACE


@pytest.mark.parametrize(("code", "files"), examples(0))
def test_a_rule_fires_with_one_identity_in_both_languages(tmp_path, code, files):
    [english] = found(tmp_path, files, code)
    set_language("ja")
    findings = check_skill(tmp_path / "skills/tides", "default").findings
    [japanese] = [finding for finding in findings if finding.code == code]

    assert english.identity == japanese.identity
    assert english.message != japanese.message
    assert english.fix != japanese.fix


@pytest.mark.parametrize(("code", "files"), examples(1))
def test_a_rule_stays_quiet(tmp_path, code, files):
    assert found(tmp_path, files, code) == []


def test_strict_refuses_agent_keys_and_house_style(tmp_path):
    folder = build(tmp_path, page(description=f">\n  {GOOD}", extra="model: a\n"))

    def serious(profile):
        return {f.code for f in check_skill(folder, profile).findings if f.is_serious}

    assert serious("default") == set()
    assert serious("strict") == {"FM_UNKNOWN_KEY", "DESC_MULTILINE"}


def test_a_finding_points_at_its_place_and_survives_a_move(tmp_path):
    body = "x" * 300 + " [a](a.md) [b](b.md)\n"
    before = found(tmp_path, page(body), "REF_BROKEN")
    after = found(tmp_path, page("New.\n\nEdited " + body), "REF_BROKEN")

    assert [f.line for f in before + after] == [5, 5, 7, 7]
    assert [f.excerpt[f.column - 1 :][: f.width] for f in after] == ["a.md", "b.md"]
    assert [f.identity for f in before] == [f.identity for f in after]
    assert before[0].identity != before[1].identity


def test_a_misspelt_key_and_a_moved_file_get_a_suggestion(tmp_path):
    files = {"SKILL.md": page("[a](A.md)", extra="licence: MIT\n"), "references/a.md": ""}

    assert "'license'" in found(tmp_path, files, "FM_UNKNOWN_KEY")[0].fix
    assert "references/a.md" in found(tmp_path, files, "REF_BROKEN")[0].fix


@pytest.mark.parametrize("line", ["license:\xa0MIT", "license：MIT", "\tlicense: MIT"])
def test_a_look_alike_character_is_named_as_the_cause(tmp_path, line):
    [finding] = found(tmp_path, page(extra=line + "\n"), "FM_INVALID_YAML")

    assert finding.line == 4
    assert "no-break space" in finding.message


@pytest.mark.parametrize(
    "body",
    [
        "\n# Tides\n\nRead this: it's the table: all of it.\n",
        "# Tides\n- read the table\n",
        "\nNote: read it: slowly\n",
        "\n```sh\nread: a\n```\n",
    ],
)
def test_a_missing_closing_line_is_not_blamed_on_the_body(tmp_path, body):
    text = f"---\nname: tides\ndescription: {GOOD}\n{body}\n---\n\nMore.\n"

    findings = check_skill(build(tmp_path, text), "default").findings

    [fault] = [f for f in findings if f.code.startswith("FM_")]
    assert (fault.message, fault.line) == ("The frontmatter is never closed.", 4)


@pytest.mark.parametrize(
    "extra", ["\n# a comment\nlicense: a: b\n", "wrapped without indent\n", "\nlicense: [a\n"]
)
def test_a_fault_among_the_keys_is_not_taken_for_a_missing_closing_line(tmp_path, extra):
    [fault] = found(tmp_path, page(extra=extra), "FM_INVALID_YAML")

    assert "not valid YAML" in fault.message


def test_no_finding_repeats_a_secret_that_shares_its_line(tmp_path):
    secret = "ghp_" + "k3Jd8sLq0Zx7Vb2Nm5Rt9Wy4Hc6Fg1PaE8uT"
    text = page(f"[a]({secret}.md)", name=secret, description=f"{'a ' * 45}{secret}")

    assert secret[8:16] not in repr(check_skill(build(tmp_path, text), "strict"))
