"""The catalog agrees with layouts that were recorded from the real CLIs."""

import json
import os

import pytest

from skillwarden.handlers.catalog.homes import default_homes, homes_at
from skillwarden.handlers.catalog.library import Library
from skillwarden.handlers.catalog.scanner import scan
from skillwarden.handlers.messages import t
from support.homes import CASES

RECORDED = sorted((CASES / "catalog").glob("*.json"))


def lay_out(path, root):
    case = json.loads(path.read_text().replace("{root}", str(root)))
    for name, content in case["files"].items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content.encode())
    for name, target in case["links"].items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).symlink_to(target)
    (root / case["cwd"]).mkdir(parents=True, exist_ok=True)
    return case


@pytest.mark.parametrize("is_watched", [False, True])
@pytest.mark.parametrize("path", RECORDED, ids=lambda path: path.stem)
def test_each_agent_is_offered_what_its_cli_listed(path, is_watched, tmp_path, monkeypatch):
    case = lay_out(path, tmp_path)
    for name, value in {"HOME": str(tmp_path / "home"), **case["env"]}.items():
        monkeypatch.setenv(name, value)
    here = tmp_path / case["cwd"]
    project = next(each for each in (*reversed(here.parents), here) if is_project(each, tmp_path))

    catalog = scan(Library(homes_at(default_homes()), [project] * is_watched), here)

    assert_offered(
        case, tmp_path, lambda agent: [s.path for s in catalog.skills if s.agents[agent].offered]
    )
    withheld = [seen for each in catalog.skills for seen in each.agents.values() if seen.cause]
    for words in (each for seen in withheld for each in (seen.reason, seen.fix)):
        assert t(words.key, **words.values)


def assert_offered(case, root, offered_to):
    def offered(agent):
        return sorted(os.path.relpath(path, root) for path in offered_to(agent))

    assert {agent: offered(agent) for agent in case["offered"]} == case["offered"]
    for agent, race in case.get("races", {}).items():
        winners = [sorted(set(copies) & set(offered(agent))) for copies in race["one_of"]]
        assert [len(each) for each in winners] == [1] * len(winners)
        assert offered(agent) == sorted(race["always"] + [each[0] for each in winners])


def is_project(folder, root):
    return root in folder.parents and folder != root / "home"


@pytest.mark.parametrize("name", ["moved-homes-gemini-opencode", "plugins-skills-field"])
def test_list_agrees(name, world):
    case = lay_out(CASES / f"catalog/{name}.json", world.root)
    world.env.update(case["env"], HOME=str(world.root / "home"))

    skills = world.json("list", cwd=world.root / case["cwd"])

    assert_offered(
        case, world.root, lambda agent: [s["path"] for s in skills if s["agents"][agent]["offered"]]
    )
