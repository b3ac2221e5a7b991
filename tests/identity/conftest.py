import pytest
from identity.views import new_project, project_skill, watch


@pytest.fixture
def deploys(world):
    """The folders of two skills called `deploy`, in the watched projects `app` and `my site`."""
    world.home.path.mkdir()
    projects = [new_project(world, name) for name in ("app", "my site")]
    watch(world, *projects)
    return [project_skill(project) for project in projects]
