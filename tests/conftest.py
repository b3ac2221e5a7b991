import os

import pytest

from skillwarden.handlers.messages import PROGRAM, set_language, set_program
from support.commands import Commands
from support.desktop import PrivateDesktop
from support.model_api import ModelApi
from support.network import go_offline
from support.world import World


def pytest_configure():
    go_offline()


@pytest.fixture(autouse=True)
def throw_away_home(tmp_path, monkeypatch):
    """No test sees the real home, bus, locale or credentials."""
    kept = {name: os.environ[name] for name in ("PATH", "CI") if name in os.environ}
    for name in list(os.environ):
        if name not in kept and not name.startswith("PYTEST_"):
            monkeypatch.delenv(name)
    (tmp_path / "user").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    monkeypatch.setenv("LANG", "C.UTF-8")
    yield
    set_language(None)
    set_program(PROGRAM)


@pytest.fixture
def world(tmp_path):
    with World(tmp_path) as world:
        yield world


@pytest.fixture
def screen(tmp_path_factory, world):
    """A private desktop, not yet started, that the world's commands use."""
    with PrivateDesktop(tmp_path_factory.mktemp("desktop")) as desktop:
        world.env.update(desktop.env)
        yield desktop


@pytest.fixture
def api():
    with ModelApi() as api:
        yield api


@pytest.fixture
def commands(world, monkeypatch):
    monkeypatch.chdir(world.user)
    return Commands()
