"""Each text that its maintainer would leave as it is, beside a nearby one that has a fault."""

import subprocess

import pytest

from support.alarms import each_pair, findings, md, severities


def tool(body):
    return {**md(body), "scripts/b.py": ""}


def moved_link(path):
    return {**md(f"[a]({path})"), path: "[b](docs/b.md)", "references/b.md": ""}


# For each code: what is expected of the harmless text and of the fault, then pairs of them.
PAIRS = {
    ("BODY_TOO_LONG", None, "warning"): [
        ({**md(f"[a](a.md) {'tide ' * 14_000}"), "a.md": ""}, md("tide " * 14_000)),
        (md(f"[a](../a.md) {'tide ' * 19_000}"), md(f"[a](../a.md) {'tide ' * 21_000}")),
    ],
    ("REF_BROKEN", "info", "warning"): [
        (md("See `references/filename.md`."), md("See `references/names.md`.")),
        (md("See `moons`'s `references/a.md`."), md("See the skill's `references/a.md`.")),
        (md("[a](.github/a.md)"), md("[a](guides/a.md)")),
        (md("[a](wiki/draw)"), md("[a](scripts/draw)")),
        (md("[a](wiki/ports)"), md("[a](wiki/ports.md)")),
        (md("Generate a.csv.\n\n- [a](./a.csv)"), md("Generate b.csv.\n\n- [a](./a.csv)")),
        (
            tool("```sh\npytest tests\npython scripts/train.py\n```"),
            tool("```sh\npip install a\npython scripts/train.py\n```"),
        ),
        (md("On [0,2](MON/WED)."), md("On [days](mon/wed.md).")),
        (md("Run `sh $SKILL_DIR/foo.sh`."), md("Run `sh $SKILL_DIR/food.sh`.")),
        (moved_link("references/upstream/a.md"), moved_link("references/ports/a.md")),
        (moved_link("references/tool/README.md"), moved_link("references/README.md")),
    ],
    ("DESC_NO_TRIGGER", None, "info"): [
        (md(description="Use tides for charts."), md(description="Use moons for charts.")),
        (md(description="A gate before every trip."), md(description="A gate of every port.")),
        (md(description="Intended for sailors."), md(description="A table for sailors.")),
        (md(description="Reads tides before sailing."), md(description="Reads the sea's tides.")),
        (md(description="For questions about tides."), md(description="Asks the user questions.")),
        (md(description="潮を聞かれたら読む。"), md(description="潮を読む。")),
        (
            md(description=f"{'Reads the tides. ' * 20}适用于航海"),
            md(description=f"{'Reads the tides. ' * 20}潮汐表"),
        ),
    ],
    ("DESC_NO_TRIGGER", "info", "warning"): [
        (md("", "Reads tides.", "argument-hint: port\n"), md("", "Reads tides.", "model: a\n")),
        (md("Read $ARGUMENTS.", "Reads tides."), md("Read a/tides.", "Reads tides.")),
        (md("Type `/tides`.", "Reads tides."), md("Type `/moons`.", "Reads tides.")),
        (md("# /sea:tides", "Reads tides."), md("Open /tides/today.", "Reads tides.")),
        (md("", "Reads tides. Usage /tides PORT"), md("", "Reads ebb/flow.")),
    ],
    ("FM_UNKNOWN_KEY", "info", "warning"): [
        (md(extra="version: 1\nauthor: a\n"), md(extra="version: 1\nallowed_tools: Read\n")),
        (
            md("", "Reads tides.", "trigger: QMOON\n"),
            md("", "Reads tides.", "when-to-use: At sea\n"),
        ),
        (md(extra="tags: [a]\nagents: [a]\n"), md(extra="tags: [a]\ndisabled: true\n")),
    ],
    ("REF_BROKEN", None, "warning"): [
        (
            {**md("For `Makefile` and `scripts/a.sh`: read the file."), "scripts/b.py": ""},
            {**md("Read `scripts/a.sh` first."), "scripts/b.py": ""},
        ),
        (
            {**md('```sh\nSKILL_DIR=$a/scripts\nsh "$SKILL_DIR/a.sh"\n```'), "scripts/a.sh": ""},
            {**md('```sh\nSKILL_DIR=$a/tides\nsh "$SKILL_DIR/a.sh"\n```'), "scripts/a.sh": ""},
        ),
        (md("Create `references/a.md`, and read it."), md("See `references/a.md` for ports.")),
        (md("Run `sh $MOON_SKILL_DIR/a.sh`."), md("Run `sh $TIDES_SKILL_DIR/a.sh`.")),
        (md("See `references/{port}.md`."), md("Run `${CLAUDE_SKILL_DIR}/scripts/a.py`.")),
        (
            {**md("```sh\npython3 scripts/a.py in.txt\n```"), "scripts/a.py": ""},
            {**md("```sh\npython3 scripts/a.py in.txt\n```"), "scripts/b.py": ""},
        ),
        (
            {**md("In your project:\n```sh\nnode scripts/a.js\n```"), "scripts/b.py": ""},
            {**md("Run `node scripts/a.js`, and again `scripts/a.js`."), "scripts/b.py": ""},
        ),
    ],
}


@each_pair(PAIRS)
def test_only_the_fault_gets_a_warning(tmp_path, expected, pair):
    code, mild, serious = expected
    harmless, real = pair

    assert severities(tmp_path / "harmless", harmless, code) == ([mild] if mild else [])
    assert severities(tmp_path / "real", real, code) == [serious]


@pytest.mark.parametrize(
    ("name", "code"), [("Tides", "NAME_FORMAT"), ("moons", "NAME_DIR_MISMATCH")]
)
def test_a_wrong_name_is_reported_once(tmp_path, name, code):
    [found] = [each for each in findings(tmp_path, md(name=name)) if each.is_serious]

    assert found.code == code
    assert "tides" in found.message + found.fix


@pytest.mark.parametrize(
    ("top", "folder", "severity"),
    [("a", "archive", "info"), ("a", "docs/ja-JP/skills", "info"), ("archive", "a", "warning")],
)
def test_a_skill_that_its_repository_has_shelved_gets_no_warning(tmp_path, top, folder, severity):
    subprocess.run(["git", "init", "-q", tmp_path / top], check=True)

    assert severities(tmp_path / top / folder, md("[a](a.md)"), "REF_BROKEN") == [severity]
