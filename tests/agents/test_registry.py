from inspect import signature
from pathlib import Path

import pytest

from skillwarden.handlers import agents
from skillwarden.handlers.agents.launch import Driver
from skillwarden.handlers.agents.listing import Loader
from skillwarden.handlers.agents.registry import AGENTS, RUNNABLE
from skillwarden.handlers.agents.transcripts.use import TranscriptFormat
from skillwarden.handlers.catalog.homes import homes_at
from skillwarden.handlers.catalog.projects import project_roots


def test_homes_and_project_folders_are_searched_in_the_documented_order():
    homes = homes_at(agent.usual_home() for agent in AGENTS.values())
    folders = [root.parent.name for root in project_roots(Path("project"))]

    assert [home.label for home in homes] == list(AGENTS)
    assert folders[:5] == [".github", ".claude", ".agents", ".codex", ".kiro"]


@pytest.mark.parametrize(("folder", "agent"), [(".Claude-work", "claude"), ("team", "copilot")])
def test_a_home_belongs_to_the_agent_that_its_name_tells(tmp_path, folder, agent):
    assert homes_at([tmp_path / folder])[0].agent == agent


@pytest.mark.parametrize("name", AGENTS)
def test_each_record_agrees_with_its_folder(name):
    folder = Path(agents.__file__).with_name(name)

    assert AGENTS[name].name == name
    assert (name in RUNNABLE) == (folder / "driver.py").exists()


@pytest.mark.parametrize("name", AGENTS)
def test_each_module_of_an_agent_follows_its_protocol(name):
    agent = AGENTS[name]
    modules = {
        Loader: agent.loader,
        Driver: agent.has_driver and agent.driver,
        TranscriptFormat: agent.has_transcripts and agent.transcripts,
    }

    for protocol, module in modules.items():
        for method in (each for each in vars(protocol) if module and each[0] != "_"):
            wanted = list(signature(getattr(protocol, method)).parameters)[1:]
            assert list(signature(getattr(module, method)).parameters) == wanted
