import re
import tomllib
from pathlib import Path

import msgspec
import pytest

from skillwarden.daemon.config.settings import ConfigSource, Settings
from skillwarden.handlers.base.errors import WardenError

SAMPLE = Path(__file__).parents[1] / "config.toml"


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "config.toml").write_bytes(text.encode())
        return ConfigSource.choose(tmp_path / "config.toml").load()

    return load


def keys(table, prefix=""):
    found = set()
    for name, value in table.items():
        if not isinstance(value, dict) or not value:
            found.add(prefix + name)
        else:
            found |= keys(value, f"{prefix}{name}.")
    return found


def test_the_sample_holds_every_setting_at_its_default(load):
    # Those commented out depend on the machine. Examples after the rule are not settings.
    text = SAMPLE.read_text().partition("\n# ---")[0]
    uncommented = re.sub(r"^# (\w+ = )", r"\1", text, flags=re.MULTILINE)
    defaults = load("")

    assert load(SAMPLE.read_text()) == defaults
    every_key = keys(msgspec.to_builtins(Settings(), enc_hook=str))
    # TOML cannot say that these are unset.
    every_key -= {"triggers.agent", "triggers.model", "judge.agent", "judge.model"}
    assert keys(tomllib.loads(uncommented)) == every_key - {"suite", "watch.agent_homes"}
    assert load(uncommented).state_dir == defaults.state_dir
    assert load(uncommented).reports_dir == defaults.reports_dir


def test_paths_start_at_the_file_and_expand_the_tilde(load, tmp_path):
    config = load('\ufeffstate_dir = "state"\r\n[watch]\r\nagent_homes = ["~/.x/"]\r\n')

    assert config.reports_dir == tmp_path / "state/reports"
    assert config.watch.agent_homes == [tmp_path / "user/.x"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[watch]\nagent_home = []", "'watch.agent_home'.*'watch.agent_homes'"),
        ("[notfy]", "'notfy'.*'notify'"),
        ("[watch]\nlanguage = 'ja'", "'watch.language'.*is 'language'"),
        ("language = 'fr'", 'language: .*"en", "ja"'),
        ("[notify]\ncommand = 'curl x'", "notify.command: Expected `array`"),
        ("[watch]\nworkspaces = [3]", r"watch.workspaces\[0\]: Expected a path"),
        ("\nlanguage = ja", "not valid TOML.*line 2"),
    ],
)
def test_a_mistake_is_named_with_its_fix(load, text, message):
    with pytest.raises(WardenError, match=f"config.toml.*{message}"):
        load(text)


def test_the_option_beats_the_variable_and_a_named_file_must_exist(world):
    (world.root / "ja.toml").write_text('language = "ja"')
    world.env["SKILLWARDEN_CONFIG"] = str(world.root / "ja.toml")

    assert "デーモン" in world.run("status").stdout
    assert "does not exist" in world.run("--config", "nope.toml", "status", status=2).stderr


def test_init_writes_a_config_that_loads_and_never_replaces_one(world):
    world.run("init", "--workspace", world.project)
    written = world.config.read_text()

    assert world.json("status")["workspaces"] == [str(world.project)]
    assert "already exists" in world.run("init", status=2).stderr
    assert world.config.read_text() == written


@pytest.mark.parametrize("value", ["/elsewhere", "relative", ""])
def test_only_an_absolute_xdg_variable_moves_the_default_folders(monkeypatch, value):
    monkeypatch.setenv("XDG_CONFIG_HOME", value)
    monkeypatch.setenv("XDG_STATE_HOME", value)
    usual = Path.home() / ".config", Path.home() / ".local/state"
    config, state = (Path(value), Path(value)) if value == "/elsewhere" else usual

    assert ConfigSource.choose(None).path == config / "skillwarden/config.toml"
    assert Settings().state_dir == state / "skillwarden"
