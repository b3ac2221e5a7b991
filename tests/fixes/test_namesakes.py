"""A fix makes no skill win over a different, working namesake, unless the person names it."""

import shlex

import pytest

from skillwarden.daemon.config.settings import ConfigSource
from skillwarden.daemon.services.fixing import fix_at_once
from skillwarden.handlers.base.errors import WardenError
from support.cases import lay_out

# Copilot CLI prefers a project's skill to a personal one, and .github to .agents and .claude.
OWN, PROJECT = "user/.copilot/skills/", "project/.github/skills/"
WORKING = "---\nname: maps\ndescription: 'Draws. Use when: asked'\n---\nDraw.\n"
OTHER = WORKING.replace("Draw.", "Erase.")
REFUSED = OTHER.replace("'", "")
WINNERS = {
    "refused": {f"{PROJECT}maps/SKILL.md": REFUSED},
    "by its declared name": {f"{PROJECT}old-maps/SKILL.md": REFUSED},
    "miscased": {f"{PROJECT}old-maps/skill.md": OTHER},
    "loose": {f"{PROJECT}maps.md": OTHER},
    "link as text": {f"{PROJECT}maps": "../../lib/maps", "project/lib/maps/SKILL.md": OTHER},
}


@pytest.fixture
def library(world, monkeypatch):
    def library(files):
        lay_out({"files": {"project/.git/HEAD": "", **files}, "cwd": "project"}, world.root)
        monkeypatch.chdir(world.project)

    return library


def is_own_skill_offered(commands):
    [own] = [each for each in commands.json("list") if each["origin"] == "personal"]
    return own["agents"]["copilot"]["offered"]


@pytest.mark.parametrize("files", WINNERS.values(), ids=WINNERS)
def test_a_skill_wins_only_when_it_is_named(library, commands, files):
    library({f"{OWN}maps/SKILL.md": WORKING, **files})

    result = commands.json("fix", "--yes")

    assert result["change"] is None
    assert is_own_skill_offered(commands)
    [why] = [each["why"] for each in result["left"]]
    assert "Copilot CLI would load it in place of ~/.copilot/skills/maps" in why

    shown = commands.run(*shlex.split(why.rpartition("run: skillwarden ")[2]), "--yes")

    assert "in place of ~/.copilot/skills/maps" in shown
    assert not is_own_skill_offered(commands)


def test_neither_the_hook_nor_the_button_names_a_skill(world, library, commands):
    library({f"{OWN}maps/SKILL.md": WORKING, f"{PROJECT}maps/SKILL.md": REFUSED})
    config = ConfigSource.choose(None).load()
    everything = config.library().with_project(world.project)
    [refused] = everything.catalog.at([world.root / PROJECT / "maps"])

    assert commands.json("fix", "--yes", ".github/skills/maps/SKILL.md")["change"] is None
    with pytest.raises(WardenError, match="in place of"):
        fix_at_once(config, everything, refused)


def test_no_third_skill_wins_instead(library, commands):
    refused = {f"project/.{each}/skills/maps/SKILL.md": REFUSED for each in ("github", "agents")}
    library({f"{OWN}maps/SKILL.md": WORKING, **refused})

    assert commands.json("fix", "--yes")["change"] is None


@pytest.mark.parametrize(
    ("own", "projects"),
    [(REFUSED, WORKING), (WORKING, WORKING.replace("'", "")), (WORKING.replace("'", ""), REFUSED)],
    ids=["it loses", "it is the same", "neither worked"],
)
def test_a_fix_that_hides_nothing_is_made(library, commands, own, projects):
    library({f"{OWN}maps/SKILL.md": own, f"{PROJECT}maps/SKILL.md": projects})

    result = commands.json("fix", "--yes")

    assert result["change"]
    assert not any("would load it" in each["why"] for each in result["left"])
