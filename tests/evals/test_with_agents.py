"""Task evals through the real agent CLIs, against a scripted model."""

import json

import pytest

from support.agents import AGENTS, connect_world
from support.model_api import INPUT_TOKENS, OUTPUT_TOKENS, say, structured, use_skill, write_file

SECRET_WORDS = "The notes are tidy"


def model(request):
    """Does well only by loading the skill, and as a judge reads the files made."""
    if "<assertions>" in request.prompt:
        ruling = {"number": 1, "evidence": "Read it", "passed": "tidy-notes" in request.prompt}
        return structured({"grades": [ruling]})
    # Codex lists a skill by its name and path alone.
    if "Keeps notes tidy" in request.text or "notes/SKILL.md" in request.text:
        return [use_skill("notes"), write_file("out.txt", "tidy-notes\n")]
    return say("A mess.")


@pytest.fixture
def skill(world, evals):
    world.config.unlink()
    (evals.skill / "SKILL.md").write_text(
        "---\nname: notes\ndescription: Keeps notes tidy\n---\nWrite out.txt.\n"
    )
    return evals.skill


@pytest.mark.slow
@pytest.mark.timeout(400)  # a CLI starts eight times
@pytest.mark.parametrize("agent", AGENTS)
def test_an_evals_file_alone_leads_to_helps(world, evals, skill, api, agent):
    connect_world(world, agent, api)
    evals.write_cases(3, SECRET_WORDS, {"type": "file_exists", "path": "out.txt"}, prompt="Jot")
    api.script(model)

    result = evals.run(skill, "--agent", agent, "--parallel", "1")

    assert (result["effect"], result["delta"], result["never_loaded"]) == ("helps", 1, [])
    assert result["without_skill"]["tokens"] == INPUT_TOKENS + OUTPUT_TOKENS
    assert all(case["with_skill"]["runs"][0]["loaded_skill"] for case in result["cases"])
    working = [each for each in api.requests if "<assertions>" not in each.prompt]
    assert not any(SECRET_WORDS in each.text for each in working)


def test_an_unloaded_skill_is_noted_and_another_model_needs_a_new_baseline(
    world, evals, skill, api
):
    connect_world(world, "claude", api)
    evals.write_cases(1, {"type": "contains", "value": "Done"})

    assert evals.run(evals.file, "--yes")["never_loaded"] == ["1"]

    (world.user / ".claude").mkdir(exist_ok=True)
    (world.user / ".claude/settings.json").write_text(json.dumps({"model": "haiku"}))
    assert evals.run(skill, "--yes")["without_skill"]["cached"] == 0
