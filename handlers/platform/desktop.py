"""Popups on the desktop, through the notification server on the session bus."""

import asyncio
import html
import os
import re
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager, suppress
from typing import NamedTuple

from jeepney import (
    DBusAddress,
    DBusErrorResponse,
    HeaderFields,
    MatchRule,
    Message,
    MessageType,
    message_bus,
    new_method_call,
)
from jeepney.io.asyncio import DBusConnection, open_dbus_connection
from jeepney.io.common import RouterClosed

from ..base.text import one_line, printable
from ..notify.notice import Notice, Severity

RETRY_SECONDS = 2.0
TIMEOUT_SECONDS = 5.0

_BUS = "org.freedesktop.DBus"
_SERVICE = "org.freedesktop.Notifications"
_PATH = "/org/freedesktop/Notifications"
_CLICK_ACTION = "default"
_OPEN_BUTTON = "open"
_REPLACES_NOTHING = 0
_SERVER_CHOOSES_EXPIRY = -1
_URGENCY_AND_ICON = {
    # GNOME shows no banner for urgency 0.
    Severity.NEWS: (1, "dialog-information"),
    Severity.WARNING: (1, "dialog-warning"),
    Severity.CRITICAL: (2, "dialog-error"),
}
# OSError covers time-outs. jeepney raises ValueError for a malformed address or a refused login,
# and RuntimeError for a transport that it lacks.
_BUS_TROUBLE = (OSError, EOFError, ValueError, RuntimeError, DBusErrorResponse, RouterClosed)


class PopupId(NamedTuple):
    """A popup's number, with the server and the bus outside which that number means nothing."""

    bus: str
    server: str
    number: int


class _Popup(NamedTuple):
    id: PopupId
    notice: Notice
    buttons: frozenset[str]


class Desktop:
    """Shows notices and reports presses, for as long as `run` is running."""

    def __init__(
        self, on_press: Callable[[Notice, str], None], on_presence: Callable[[bool], None]
    ) -> None:
        self.present = False
        self._on_press = on_press
        self._on_presence = on_presence
        self._presence_reported = False
        self._bus: _Bus | None = None
        self._bus_id = ""
        self._popups: dict[str, _Popup] = {}
        # Closing a slot's popup needs the id that the call before it is still waiting for.
        self._turn = asyncio.Lock()

    async def run(self) -> None:
        """Connects, listens and reconnects until cancelled."""
        while True:
            try:
                with suppress(*_BUS_TROUBLE):
                    async with _connect() as self._bus:
                        await self._listen(self._bus)
            finally:
                self._bus = None
                self._popups.clear()
            self._set_present(False)
            await asyncio.sleep(RETRY_SECONDS)

    async def show(self, notice: Notice, buttons: Mapping[str, str]) -> bool:
        """Shows a notice in place of the last one in its slot. `buttons` maps keys to labels."""
        with suppress(*_BUS_TROUBLE):
            async with asyncio.timeout(TIMEOUT_SECONDS), self._turn:
                if self._bus:
                    await self._notify(self._bus, notice, buttons)
                    return True
        return False

    async def withdraw(self, slot: str) -> None:
        with suppress(*_BUS_TROUBLE):
            async with asyncio.timeout(TIMEOUT_SECONDS), self._turn:
                if popup := self._popups.pop(slot, None):
                    await self.close(popup.id)

    async def withdraw_all(self) -> None:
        await asyncio.gather(*map(self.withdraw, list(self._popups)))

    def is_showing(self, slot: str) -> bool:
        return slot in self._popups

    def popups_with_buttons(self) -> list[PopupId]:
        return [popup.id for popup in self._popups.values() if popup.buttons]

    async def close(self, popup: PopupId) -> None:
        """Closes a popup, which an earlier process may have shown."""
        # A server may call it an error that the popup is already gone.
        with suppress(*_BUS_TROUBLE):
            if self._bus and popup.bus == self._bus_id:
                await self._bus.call(_request(popup.server, "CloseNotification", "u", popup.number))

    async def _notify(self, bus: "_Bus", notice: Notice, buttons: Mapping[str, str]) -> None:
        # Asking each time starts an activatable server, and spares a hung one a queue of popups
        # that it would show after they were reported as failed.
        offer = await bus.call(_request(_SERVICE, "GetCapabilities"), returns="as")
        server, capabilities = offer.header.fields[HeaderFields.sender], offer.body[0]
        # Closed rather than replaced, as Plasma does not show the replacement of an expired popup.
        if earlier := self._popups.pop(notice.slot, None):
            await self.close(earlier.id)
        urgency, icon = _URGENCY_AND_ICON[notice.severity]
        body = printable(notice.body)
        request = _request(
            server,
            "Notify",
            "susssasa{sv}i",
            "skillwarden",
            _REPLACES_NOTHING,
            icon,
            one_line(notice.title),
            html.escape(body, quote=False) if "body-markup" in capabilities else body,
            _actions(buttons) if "actions" in capabilities else [],
            {"urgency": ("y", urgency)},
            _SERVER_CHOOSES_EXPIRY,
        )
        reply = await bus.call(request, returns="u")
        popup_id = PopupId(self._bus_id, server, reply.body[0])
        self._popups[notice.slot] = _Popup(popup_id, notice, frozenset(buttons))

    async def _listen(self, bus: "_Bus") -> None:
        self._bus_id = (await bus.call(message_bus.GetId(), returns="s")).body[0]
        owner_changes = MatchRule(type="signal", sender=_BUS, member="NameOwnerChanged")
        owner_changes.add_arg_condition(0, _SERVICE)
        for rule in (
            owner_changes,
            MatchRule(type="signal", sender=_BUS, member="ActivatableServicesChanged"),
            MatchRule(type="signal", sender=_SERVICE, interface=_SERVICE),
        ):
            await bus.call(message_bus.AddMatch(rule))
        self._set_present(await _has_server(bus))
        while signal := await bus.signals.get():
            sender = signal.header.fields.get(HeaderFields.sender)
            match signal.header.fields.get(HeaderFields.member), signal.body:
                case "NameOwnerChanged", (name, _, owner) if (sender, name) == (_BUS, _SERVICE):
                    self._keep_popups_of(owner)
                    self._set_present(bool(owner) or await _can_start_server(bus))
                case "ActivatableServicesChanged", _ if sender == _BUS:
                    self._set_present(await _has_server(bus))
                case "ActionInvoked", (int(id_), str(key)) if popup := self._find(sender, id_):
                    self._press(popup, _OPEN_BUTTON if key == _CLICK_ACTION else key)
                case "NotificationClosed", (int(id_), _) if popup := self._find(sender, id_):
                    del self._popups[popup.notice.slot]

    def _find(self, server: str | None, id_: int) -> _Popup | None:
        wanted = (self._bus_id, server, id_)
        return next((each for each in self._popups.values() if each.id == wanted), None)

    def _keep_popups_of(self, server: str) -> None:
        self._popups = {
            slot: each for slot, each in self._popups.items() if each.id.server == server
        }

    def _press(self, popup: _Popup, key: str) -> None:
        if key in popup.buttons:
            _call_back(self._on_press, popup.notice, key)

    def _set_present(self, present: bool) -> None:
        if present != self.present or not self._presence_reported:
            self.present, self._presence_reported = present, True
            _call_back(self._on_presence, present)


async def find_server() -> str | None:
    """Returns the notification server's name and version, or None if no server answers."""
    with suppress(*_BUS_TROUBLE):
        async with _connect() as bus:
            reply = await bus.call(_request(_SERVICE, "GetServerInformation"), returns="ssss")
            name, _vendor, version, _specification = reply.body
            return one_line(f"{name} {version}")
    return None


class _Bus:
    """Calls and signals on one connection.

    jeepney's router cannot be asked to report a lost connection, and crashes on a reply that
    arrives just as its caller gives up.
    """

    def __init__(self, connection: DBusConnection) -> None:
        self.signals: asyncio.Queue[Message | None] = asyncio.Queue()  # None is the end
        self._connection = connection
        self._replies: dict[int, asyncio.Future[Message | None]] = {}

    async def call(self, request: Message, returns: str = "") -> Message:
        serial = next(self._connection.outgoing_serial)
        self._replies[serial] = asyncio.get_running_loop().create_future()
        try:
            async with asyncio.timeout(TIMEOUT_SECONDS):
                await self._connection.send(request, serial=serial)
                reply = await self._replies[serial]
        finally:
            del self._replies[serial]
        if reply is None:
            raise EOFError
        signature = reply.header.fields.get(HeaderFields.signature, "")
        if reply.header.message_type is MessageType.error or signature != returns:
            raise DBusErrorResponse(reply)
        return reply

    async def receive(self) -> None:
        try:
            with suppress(*_BUS_TROUBLE):
                while True:
                    message = await self._connection.receive()
                    if message.header.message_type is MessageType.signal:
                        self.signals.put_nowait(message)
                    else:
                        self._answer(message.header.fields.get(HeaderFields.reply_serial), message)
        finally:
            self.signals.put_nowait(None)
            for serial in self._replies:
                self._answer(serial, None)

    def _answer(self, serial: int | None, reply: Message | None) -> None:
        waiting = self._replies.get(serial or 0)
        if waiting and not waiting.done():
            waiting.set_result(reply)


@asynccontextmanager
async def _connect() -> AsyncIterator[_Bus]:
    async with asyncio.timeout(TIMEOUT_SECONDS):
        connection = await open_dbus_connection(_bus_address())
    bus = _Bus(connection)
    receiver = asyncio.create_task(bus.receive())
    try:
        # jeepney swallows a cancellation that arrives as it finishes logging in.
        if (task := asyncio.current_task()) and task.cancelling():
            raise asyncio.CancelledError
        yield bus
    finally:
        receiver.cancel()
        # An orderly close would wait for a hung bus to read what is left.
        connection.writer.transport.abort()


def _bus_address() -> str:
    if address := os.environ.get("DBUS_SESSION_BUS_ADDRESS"):
        return address
    if folder := os.environ.get("XDG_RUNTIME_DIR"):
        escaped = re.sub("[%,;]", lambda found: f"%{ord(found[0]):02x}", folder)
        return f"unix:path={escaped}/bus"
    raise FileNotFoundError


async def _has_server(bus: _Bus) -> bool:
    reply = await bus.call(message_bus.NameHasOwner(_SERVICE), returns="b")
    return bool(reply.body[0]) or await _can_start_server(bus)


async def _can_start_server(bus: _Bus) -> bool:
    reply = await bus.call(message_bus.ListActivatableNames(), returns="as")
    return _SERVICE in reply.body[0]


def _request(server: str, method: str, signature: str | None = None, *body: object) -> Message:
    return new_method_call(DBusAddress(_PATH, server, _SERVICE), method, signature, body)


def _actions(buttons: Mapping[str, str]) -> list[str]:
    # A server reports a click on the popup itself only when that is offered as an action.
    click = {_CLICK_ACTION: buttons[_OPEN_BUTTON]} if _OPEN_BUTTON in buttons else {}
    return [one_line(text) for action in {**buttons, **click}.items() for text in action]


def _call_back(callback: Callable[..., None], *arguments: object) -> None:
    # Through the loop, so that an error in the callback is not taken for bus trouble.
    asyncio.get_running_loop().call_soon(callback, *arguments)
