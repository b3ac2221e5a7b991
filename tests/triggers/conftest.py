import json

import pytest

from support.homes import write_skill

CASES = [
    {"query": "Merge these two PDF files", "should_trigger": True},
    {"query": "Fill in the tax form in this PDF", "should_trigger": True},
    {"query": "What is the capital of France?", "should_trigger": False},
]


@pytest.fixture
def pdf(world):
    """A skill with a trigger set that it passes, and one unrelated sibling."""
    write_skill(
        world.home.skills, "deploy", "Deploys containers to Kubernetes. Use when releasing."
    )
    folder = write_skill(
        world.home.skills, "pdf", "Merges, splits and rotates PDF files, and fills in forms."
    )
    (folder / "evals").mkdir()
    (folder / "evals/trigger-eval.json").write_text(json.dumps(CASES))
    return folder
