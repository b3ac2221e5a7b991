import asyncio
import threading
from contextlib import suppress

import pytest
from jeepney import DBusAddress, HeaderFields, message_bus, new_signal
from jeepney.io.blocking import open_dbus_connection

from skillwarden.handlers.notify.notice import Notice, Severity
from skillwarden.handlers.platform import desktop as desktop_module
from skillwarden.handlers.platform.desktop import Desktop, find_server
from support.desktop import PATH, SERVICE, PrivateDesktop
from support.programs import wait_for

BUTTONS = {"open": "Open report", "snooze": "Snooze"}


def notice(skill="pdf", title="pdf needs work", body="It fails.", severity=Severity.WARNING):
    return Notice(
        id="1",
        time="2025-01-01T00:00:00.000+00:00",
        kind="refine",
        home="main",
        skill=skill,
        skill_id=f"/skills/{skill}",
        title=title,
        body=body,
        severity=severity,
        report=None,
    )


class Client:
    """A Desktop on a loop of its own, so that a test can block while it listens."""

    def __init__(self):
        self.presses = []
        self.presence = []
        self.desktop = Desktop(lambda *press: self.presses.append(press), self.presence.append)
        self.loop = asyncio.new_event_loop()
        self.running = self.loop.create_task(self.desktop.run())
        self.thread = threading.Thread(target=self._run, daemon=True)

    def _run(self):
        with asyncio.Runner(loop_factory=lambda: self.loop), suppress(asyncio.CancelledError):
            self.loop.run_until_complete(self.running)

    def start(self):
        self.thread.start()
        wait_for(lambda: self.presence)

    def stop(self):
        self.loop.call_soon_threadsafe(self.running.cancel)
        self.thread.join(20)
        assert self.running.cancelled()

    def call(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self.loop).result(20)

    def show(self, shown, buttons=BUTTONS):
        return self.call(self.desktop.show(shown, buttons))


@pytest.fixture
def screen(tmp_path, monkeypatch):
    with PrivateDesktop(tmp_path / "desktop") as private:
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", private.address)
        monkeypatch.setenv("XDG_RUNTIME_DIR", str(private.runtime_folder))
        monkeypatch.setattr(desktop_module, "RETRY_SECONDS", 0.05)
        yield private


@pytest.fixture
def connect(screen):
    clients = []

    def start_client():
        clients.append(Client())
        clients[-1].start()
        return clients[-1]

    yield start_client
    for each in clients:
        each.stop()


@pytest.fixture
def client(screen, connect):
    screen.start()
    return connect()


def test_a_notice_replaces_only_the_one_in_its_slot(screen, client):
    assert client.show(notice())
    assert client.show(notice(title="pdf got worse"))
    assert client.show(notice(skill="xlsx"))
    # Plasma would not show the replacement of a popup that had expired.
    assert [each.replaces_id for each in screen.shown()] == [0, 0, 0]
    wait_for(lambda: screen.displayed_count() == 2)


def test_simultaneous_notices_in_one_slot_make_one_popup(screen, client):
    async def show_three():
        return await asyncio.gather(*(client.desktop.show(notice(), {}) for _ in range(3)))

    assert client.call(show_three()) == [True] * 3
    wait_for(lambda: screen.displayed_count() == 1)


def test_severity_sets_the_urgency(screen, client):
    for severity in (Severity.NEWS, Severity.WARNING, Severity.CRITICAL):
        assert client.show(notice(severity=severity))
    assert [each.urgency for each in screen.shown()] == [1, 1, 2]


def test_markup_and_unsendable_characters_stay_text(screen, client):
    awkward = notice(title="a\0<b>\ud800c", body="Vec<String> &\0b\udfff\n日本語")
    assert client.show(awkward, {"snooze": "La\0ter"})
    [shown] = screen.shown()
    assert shown.summary == "a <b> c"
    assert shown.body == "Vec&lt;String&gt; &amp; b\n日本語"
    assert shown.actions == {"snooze": "La ter"}
    assert client.presence == [True]


def test_the_body_is_not_escaped_for_a_server_without_markup(screen, connect):
    screen.start_server(markup=False)
    assert connect().show(notice(body="Vec<String> & co"))
    assert screen.shown()[0].body == "Vec<String> & co"


def test_a_press_reports_the_latest_notice_and_the_key(screen, client):
    latest = notice(title="pdf got worse")
    client.show(notice())
    client.show(latest)
    screen.press("Snooze")
    assert wait_for(lambda: client.presses) == [(latest, "snooze")]


def test_a_click_on_the_popup_counts_as_open(screen, client):
    client.show(notice())
    screen.click()
    assert wait_for(lambda: client.presses) == [(notice(), "open")]


def test_only_the_server_can_report_a_press(screen, client):
    client.show(notice())
    popup_id = client.desktop.popups_with_buttons()[0].number
    with open_dbus_connection(screen.address) as other:
        [names] = other.send_and_get_reply(message_bus.ListNames()).body
        for name in (name for name in names if name.startswith(":")):
            emitter = DBusAddress(PATH, interface=SERVICE)
            press = new_signal(emitter, "ActionInvoked", "us", (popup_id, "open"))
            press.header.fields[HeaderFields.destination] = name
            other.send(press)
        # The bus keeps order, so this answer means that the signals have been passed on.
        other.send_and_get_reply(message_bus.GetId())
    screen.press("Snooze")
    assert wait_for(lambda: client.presses) == [(notice(), "snooze")]


def test_withdraw_closes_only_its_slot(screen, client):
    client.show(notice())
    client.show(notice(skill="xlsx"))
    wait_for(lambda: screen.displayed_count() == 2)
    client.call(client.desktop.withdraw("no such slot"))
    client.call(client.desktop.withdraw(notice().slot))
    wait_for(lambda: screen.displayed_count() == 1)
    screen.press("Open report")
    assert wait_for(lambda: client.presses) == [(notice(skill="xlsx"), "open")]


def test_a_dismissed_popup_is_forgotten(screen, client):
    client.show(notice())
    wait_for(screen.displayed_count)
    screen.dismiss_all()
    wait_for(lambda: screen.displayed_count() == 0)
    wait_for(lambda: client.desktop.popups_with_buttons() == [])


def test_the_bus_and_the_server_may_appear_later(screen, connect):
    client = connect()
    assert not client.show(notice())
    screen.start_bus()
    assert not client.show(notice())
    assert client.presence == [False]
    screen.start_server()
    wait_for(lambda: client.presence == [False, True])
    assert client.desktop.present
    assert client.show(notice())


@pytest.mark.parametrize("stop", [PrivateDesktop.stop_server, PrivateDesktop.stop_bus])
def test_a_restart_is_noticed_and_forgets_the_ids(screen, client, stop):
    client.show(notice())
    stop(screen)
    wait_for(lambda: client.presence == [True, False])
    assert not client.show(notice())
    screen.start()
    wait_for(lambda: client.presence == [True, False, True])
    assert client.desktop.popups_with_buttons() == []
    assert client.show(notice())
    screen.press("Snooze")
    wait_for(lambda: client.presses)


def test_an_activatable_server_counts_as_present(screen, connect):
    screen.start_bus(activatable=True)
    client = connect()
    assert not screen.has_server()
    assert client.show(notice())
    screen.press("Snooze")
    wait_for(lambda: client.presses)
    assert client.presence == [True]


def test_a_hung_server_times_out_and_shows_nothing_late(screen, client, monkeypatch):
    screen.freeze_server()
    with monkeypatch.context() as patch:
        patch.setattr(desktop_module, "TIMEOUT_SECONDS", 0.2)
        assert not client.show(notice(title="while hung"))
        assert client.call(find_server()) is None
    screen.thaw_server()
    assert client.show(notice(title="afterwards"))
    assert [each.summary for each in screen.shown()] == ["afterwards"]


def test_find_server_falls_back_to_the_runtime_folder(screen, monkeypatch):
    monkeypatch.delenv("DBUS_SESSION_BUS_ADDRESS")
    assert asyncio.run(find_server()) is None
    screen.start_bus()
    assert asyncio.run(find_server()) is None
    screen.start_server()
    assert asyncio.run(find_server()).startswith("dunst 1.")


@pytest.mark.parametrize("address", ["", "nonsense", "autolaunch:scope=none"])
def test_an_unusable_address_means_no_server(address, monkeypatch):
    monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", address)
    monkeypatch.delenv("XDG_RUNTIME_DIR", raising=False)
    assert asyncio.run(find_server()) is None
