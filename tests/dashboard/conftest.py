import threading

import pytest

from skillwarden.daemon.config.settings import ConfigSource
from skillwarden.daemon.lanes.dashboard.lane import redraw
from support.browser import Browser
from support.firefox import Firefox


@pytest.fixture
def draw(world):
    """Draws the world's dashboard in this process."""

    def draw(cancel=None):
        redraw(cancel or threading.Event(), ConfigSource(world.config, named=False).load())

    return draw


@pytest.fixture(scope="session")
def browser(tmp_path_factory):
    with Browser(tmp_path_factory.mktemp("chromium")) as browser:
        yield browser


@pytest.fixture(scope="session")
def firefox(tmp_path_factory):
    with Firefox(tmp_path_factory.mktemp("firefox")) as firefox:
        yield firefox


@pytest.fixture(params=["browser", "firefox"], ids=["chromium", "firefox"])
def either(request):
    """For the main paths, which are taken in both browsers."""
    return request.getfixturevalue(request.param)
