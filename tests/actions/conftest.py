import pytest

from support.homes import write_skill


@pytest.fixture
def trial(world):
    """A workspace skill, pdf, that is ready to promote."""
    world.configure(watch={"workspaces": [world.project]})
    world.home.register("pdf", source_path=".github/skills/pdf", other_tool={"kept": True})
    for _ in range(2):
        world.home.record("pdf")
    return write_skill(world.project / ".github/skills", "pdf")
