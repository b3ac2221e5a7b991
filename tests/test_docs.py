import re
from pathlib import Path

import click
import pytest

from skillwarden.daemon.cli import skillwarden

ROOT = Path(__file__).parents[1]
MANUAL = sorted(ROOT.glob("docs/**/*.md"))
PAGES = [ROOT / "README.md", *MANUAL, *sorted(ROOT.glob("examples/*/README.md"))]
REFERENCE = ROOT / "docs/reference.md"
# click adds the first, and the rest belong to uv, systemctl, pip, Copilot CLI and the benchmarks.
OTHER_FLAGS = {
    *("--help", "--isolated", "--no-dev", "--no-editable", "--reinstall-package"),
    *("--user", "--allow-tool", "--beside", "--suites", "--seed"),
}


def commands(group=skillwarden, prefix=""):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        if isinstance(command, click.Group):
            yield from commands(command, f"{name} ")
        else:
            yield prefix + name, command


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", re.sub(r"(?s)```.*?```", "", page.read_text()))
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize(("name", "command"), list(commands()))
def test_every_option_has_help_and_every_json_shape_is_in_the_reference(name, command):
    options = {each.opts[0]: each.help for each in command.params if isinstance(each, click.Option)}

    assert all(options.values())
    if "--json" in options:
        assert re.search(rf"(?m)^\| [^|]*`{name}`[^|]* \| .*`\{{", REFERENCE.read_text())


def test_every_flag_in_the_manual_exists():
    every = [skillwarden, *(command for _, command in commands())]
    flags = {flag for command in every for each in command.params for flag in each.opts}
    text = "".join(page.read_text() for page in PAGES)

    assert set(re.findall(r"(?<![\w-])--[a-z][\w-]*", text)) - flags == OTHER_FLAGS


def test_help_leads_with_the_commands_that_a_newcomer_needs():
    shown = skillwarden.get_help(click.Context(skillwarden))

    first_section = shown.partition("Start here:\n")[2].partition("\n\n")[0]
    names = re.findall(r"(?m)^  (\w+)", first_section)
    assert names == ["status", "fix", "undo", "report", "service"]
    assert shown.index("Start here:") < shown.index("  list ")


def test_every_promise_names_a_test_that_exists():
    named = set(re.findall(r"`([tT]est\w+)`", REFERENCE.read_text()))
    source = "".join(path.read_text() for path in ROOT.glob("tests/**/test_*.py"))

    assert len(named) > 10
    assert named <= set(re.findall(r"(?m)(?:def |^)([tT]est\w+)", source))


@pytest.mark.parametrize(
    "page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: str(page.relative_to(ROOT))
)
def test_every_link_leads_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text())
    for file, _, anchor in (x.partition("#") for x in re.findall(r"\]\((?!http)(.*?)\)", prose)):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            assert anchor in anchors(target)


def test_the_readme_links_to_every_page():
    linked = {ROOT / file for file in re.findall(r"\]\((docs/[^)#]*)", PAGES[0].read_text())}

    assert linked == set(MANUAL)


def test_every_page_that_the_product_names_exists():
    sources = [ROOT / "config.toml", *ROOT.glob("systemd/*.service")]
    for folder in ("daemon", "handlers"):
        sources += [*ROOT.glob(f"{folder}/**/*.py"), *ROOT.glob(f"{folder}/**/*.toml")]
    text = "".join(path.read_text() for path in sources)
    # That one is an example, in a comment on how a report is read.
    named = set(re.findall(r"docs/[\w/-]+\.md", text)) - {"docs/api.md"}

    assert named
    assert {ROOT / file for file in named} <= set(MANUAL)
