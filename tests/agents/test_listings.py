"""The catalog says what each real CLI sends its model, in random layouts.

LAYOUT_SEEDS=50 tries fifty layouts instead of two.
"""

import html
import os
import re
import tomllib
from collections import Counter
from pathlib import Path

import pytest
import tomli_w

from skillwarden.handlers.agents.listing import Start
from skillwarden.handlers.agents.registry import AGENTS as REGISTRY
from skillwarden.handlers.agents.skill_files import SkillFiles
from skillwarden.handlers.catalog.homes import default_homes, homes_at
from skillwarden.handlers.catalog.library import Library
from skillwarden.handlers.catalog.scanner import scan
from support.agents import ALL_AGENTS, agent_environment, say_hello
from support.layouts import WORDS, Layout

SEEDS = range(int(os.environ.get("LAYOUT_SEEDS", "2")))

OURS = re.compile("|".join([*WORDS, "bundle"]))


@pytest.mark.slow
@pytest.mark.parametrize("agent", ALL_AGENTS)
@pytest.mark.parametrize("seed", SEEDS)
def test_the_catalog_agrees_with_the_listing_that_is_sent(seed, agent, api, tmp_path, monkeypatch):
    layout = Layout(tmp_path / "layout", seed)
    environment = agent_environment(agent, api, layout.home) | layout.variables
    configure_codex(layout)
    for name, value in layout.variables.items():
        monkeypatch.setenv(name, value)
    foretold = Counter(foretell(agent, layout))

    request = say_hello(
        agent, layout.folder, environment, api, cache=tmp_path.parent / "agent-cache"
    )

    listed = READERS[agent](request.text, layout)
    sent = Counter(each for each in listed if OURS.search(each[0]) or not each[0])
    if agent == "opencode":
        foretold = with_winners(foretold, sent, layout)
    differences = [f"only sent: {each}" for each in sent - foretold]
    differences += [f"only foretold: {each}" for each in foretold - sent]
    assert not differences, "\n".join([f"started in {layout.folder}", *differences])
    assert sent.total() >= 3


def foretell(name, layout):
    """Each entry's name and description. Codex also lists the path, which a mark stands for."""
    agent = REGISTRY[name]
    listing = agent.loader.listing(Start(layout.folder, agent.current_home(), SkillFiles()))
    texts = {each.folder.resolve(): each.listed_text for each in listing.sightings}
    for skill in scan(Library(homes_at(default_homes()), []), layout.folder).skills:
        if (seen := skill.agents[name]).offered:
            mark = layout.marks[skill.path] if name == "codex" else None
            yield seen.name, " ".join(texts[skill.path].split()), mark


def with_winners(foretold, sent, layout):
    """Puts the copy that won a race in place of the one that the catalog counts as offered."""
    agent = REGISTRY["opencode"]
    listing = agent.loader.listing(Start(layout.folder, agent.current_home(), SkillFiles()))
    racing = [each for each in listing.sightings if each.visibility.rivals]
    names = {each.visibility.name for each in racing}
    copies = {(each.visibility.name, " ".join(each.listed_text.split()), None) for each in racing}
    winners = copies & sent.keys()
    # A winner that has no description is not listed.
    unlisted = {each.visibility.name for each in racing if each.visibility.cause == "hidden"}
    assert names - unlisted <= {each[0] for each in winners}
    return Counter([*(each for each in foretold if each[0] not in names), *winners])


def configure_codex(layout):
    provider = layout.home / ".codex/config.toml"
    config = (
        tomllib.loads(provider.read_text()) if provider.exists() else {}
    ) | layout.codex_config
    config["features"] |= dict.fromkeys(("apps", "remote_plugin", "daemon_auto_start"), False)
    config |= {"check_for_update_on_startup": False, "analytics": {"enabled": False}}
    (layout.homes["codex"] / "config.toml").write_text(tomli_w.dumps(config))


def read_claude(text, layout):
    listing = text.partition("available for use with the Skill tool")[2]
    for name, description in re.findall(
        r"^- (\S+)(?: \(\S+\))?(?:: (.*))?$", listing, re.MULTILINE
    ):
        yield name, " ".join(html.unescape(description).split()), None


def read_codex(text, layout):
    roots = dict(re.findall(r"^- `(r\d+)` = `(.+)`$", text, re.MULTILINE))
    for name, rest, file in re.findall(r"^- (.+?): (.*)\(file: (.+)\)$", text, re.MULTILINE):
        alias, _, below = file.partition("/")
        folder = Path(roots.get(alias, "/"), below).parent.resolve()
        yield name, rest.strip(), layout.marks.get(folder)


def read_copilot(text, layout):
    pattern = r"<skill>\s*<name>(.+?)</name>\s*<description>(.*?)</description>.*?</skill>\n"
    for entry in re.finditer(pattern, text, re.DOTALL):
        yield entry[1], " ".join(html.unescape(entry[2]).split()), None
    for names in re.findall(r"\(invoke by name\): (.+)", text):
        yield from ((name, "", None) for name in names.split(", "))


def read_unescaped(text, layout):
    pattern = r"<name>([^\n]*)</name>\s*<description>(.*?)</description>\s*<location>"
    for name, description in re.findall(pattern, text, re.DOTALL):
        yield name, " ".join(description.split()), None


READERS = {"claude": read_claude, "codex": read_codex, "copilot": read_copilot}
READERS |= dict.fromkeys(("gemini", "opencode"), read_unescaped)
