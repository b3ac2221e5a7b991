"""The unit, `service`, and what the daemon tells systemd."""

import asyncio
import os
import signal
import socket
import subprocess

import pytest

from skillwarden.daemon.loop.watcher import Watcher
from skillwarden.daemon.process import pulse
from skillwarden.handlers.base.errors import WardenError
from support.programs import require, wait_for
from support.world import SKILLWARDEN


@pytest.fixture
def unit(world):
    return world.user / ".config/systemd/user/skillwarden.service"


@pytest.fixture
def calls(world):
    """Stands in for systemctl, which needs a machine that was booted with systemd."""
    world.install_program("systemctl", f'echo "$*" >> {world.root}/calls')
    return lambda: (world.root / "calls").read_text().splitlines()


def test_the_installed_unit_verifies_and_uninstall_undoes_it(world, unit, calls):
    require("systemd-analyze")
    config = world.root / 'odd 100% "$HOME"/config.toml'
    config.parent.mkdir()
    config.touch()
    world.env |= {"PATH": f"{config.parent}:.:{world.env['PATH']}", "ANTHROPIC_API_KEY": "made-up"}

    world.run("--config", config, "service", "install")

    text = unit.read_text()
    escaped = f"{world.root}/odd 100%% \\x22"
    assert f'ExecStart={SKILLWARDEN} --config "{escaped}$$HOME\\x22/config.toml" run\n' in text
    assert f'Environment="PATH={escaped}$HOME\\x22:{world.programs}:' in text
    assert "made-up" not in text
    assert calls()[-1] == "--user enable --now skillwarden.service"
    verified = subprocess.run(
        ["systemd-analyze", "verify", "--user", "--recursive-errors=no", unit],
        env=world.env | {"XDG_RUNTIME_DIR": str(world.root)},
        capture_output=True,
        text=True,
    )
    assert (verified.returncode, verified.stderr) == (0, "")

    world.run("service", "uninstall")
    assert not unit.exists()
    assert calls()[-2:] == ["--user disable --now skillwarden.service", "--user daemon-reload"]


def test_the_unit_carries_network_settings_and_names_the_keys_that_it_leaves(world, unit, calls):
    carried = {
        "HTTPS_PROXY": "http://127.0.0.1:3128",
        "NODE_EXTRA_CA_CERTS": "/etc/team.pem",
        "ANTHROPIC_BASE_URL": "http://127.0.0.1:4000/v1",
    }
    world.env |= carried | {"http_proxy": "http://me:made-up@127.0.0.1", "GH_TOKEN": "made-up"}

    said = world.run("service", "install").stderr

    assert [n for n, v in carried.items() if f"Environment={n}={v}\n" not in unit.read_text()] == []
    assert "does not get GH_TOKEN, http_proxy," in said
    assert "made-up" not in said + unit.read_text()


def test_install_warns_of_a_setuid_bubblewrap(world, calls):
    world.install_program("bwrap", "exit 1").chmod(0o4755)

    assert "NoNewPrivileges" in world.run("service", "install").stderr


@pytest.mark.slow
def test_with_a_bad_config_the_service_says_so_once_and_starts_when_it_is_mended(world, screen):
    world.configure(notify={"desktopp": True})
    world.env["SKILLWARDEN_SERVICE"] = "1"
    daemon = world.start(ready=False)
    daemon.wait_for_event("cannot_start")

    screen.start()  # as at login, the desktop comes later

    [popup] = wait_for(screen.shown)
    assert "not watching" in popup.summary
    assert "notify.desktopp" in popup.body
    world.configure()
    daemon.wait_for_event("ready")
    assert len(world.notifications("health")) == 1
    daemon.stop()


def test_a_unit_that_someone_else_wrote_is_not_replaced_unasked(world, unit, calls):
    unit.parent.mkdir(parents=True)
    unit.write_text("[Service]\n")

    world.run("service", "install", typed="n\n", status=1)

    assert unit.read_text() == "[Service]\n"


def test_without_systemd_it_says_what_to_run(world):
    world.env["PATH"] = str(world.programs)

    assert f"\n  {SKILLWARDEN} run" in world.run("service", "install", status=2).stderr


def test_the_daemon_says_ready_watchdog_reloading_and_stopping(world):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        name = f"skillwarden-test-{os.urandom(8).hex()}"
        systemd.bind(f"\0{name}")
        systemd.settimeout(20)
        world.env |= {"NOTIFY_SOCKET": f"@{name}", "WATCHDOG_USEC": "300000"}
        heard = iter(lambda: systemd.recv(100).decode(), None)
        others = (message for message in heard if message != "WATCHDOG=1")

        daemon = world.start()
        assert [next(heard) for _ in range(3)] == ["READY=1", "WATCHDOG=1", "WATCHDOG=1"]
        daemon.process.send_signal(signal.SIGHUP)
        assert [next(others), next(others)] == ["RELOADING=1", "READY=1"]
        daemon.stop()
        assert next(others) == "STOPPING=1"


def test_an_observer_that_delivers_nothing_starves_the_watchdog(tmp_path, monkeypatch):
    monkeypatch.setattr(pulse, "BEAT_SECONDS", 0.2)
    supervisor, said = pulse.Supervisor(), []
    supervisor.say = said.append

    async def with_a_deaf_observer():
        watcher = Watcher()
        watcher.on_any_event = lambda _: None
        try:
            await pulse.keep_pulse(watcher, tmp_path, supervisor)
        finally:
            watcher.stop()

    with pytest.raises(WardenError, match="watcher stopped"):
        asyncio.run(with_a_deaf_observer())
    assert said == []


def test_a_unit_that_could_not_be_enabled_is_not_said_to_start_at_login(world, unit):
    world.install_program("systemctl", "exit 1")
    assert "not installed" in world.run("service", "status").stdout
    world.run("service", "install", status=2)

    assert "does not start at login" in world.run("service", "status").stdout
    assert "login" not in world.run("stop").stdout

    (wanted := unit.parent / "default.target.wants").mkdir()
    (wanted / unit.name).symlink_to(unit)
    assert "starts at each login" in world.run("service", "status").stdout
    assert "login" in world.run("stop").stdout
