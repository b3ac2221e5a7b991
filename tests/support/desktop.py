"""A desktop of the test's own: a session bus, an X display and dunst."""

import os
import shlex
import shutil
import signal
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from jeepney import DBusAddress, HeaderFields, Properties, message_bus, new_method_call
from jeepney.bus_messages import Monitoring
from jeepney.io.blocking import open_dbus_connection
from jeepney.wrappers import unwrap_msg

from support.programs import require, wait_for

SERVICE = "org.freedesktop.Notifications"
PATH = "/org/freedesktop/Notifications"
DUNST = DBusAddress(PATH, SERVICE, "org.dunstproject.cmd0")

BUS_CONFIG = """\
<busconfig>
  <type>session</type>
  <listen>{address}</listen>
  <auth>EXTERNAL</auth>
  {services}
  <policy context="default">
    <allow send_destination="*" eavesdrop="true"/>
    <allow eavesdrop="true"/>
    <allow own="*"/>
  </policy>
</busconfig>
"""

# Merged duplicates would pass for a replacement, and an expiry for a withdrawal.
DUNST_CONFIG = """\
[global]
    stack_duplicates = false
    notification_limit = 0
    markup = {markup}
    font = DejaVu Sans 11
    width = 520
    dmenu = {menu}
    browser = true
[never_expire]
    summary = "*"
    timeout = 0
"""

# dunst offers each button as "#label (summary) [id,key]", and takes back the chosen line.
MENU = """\
#!/bin/sh
cd "$(dirname "$0")"
grep -F -f wanted | grep -v ',default]$' |
    awk -F '[' '$NF + 0 > id { id = $NF + 0; line = $0 } END { if (id) print line }' > choice
cat choice
mv choice chosen
"""


class Shown(NamedTuple):
    summary: str
    body: str
    actions: dict[str, str]  # key -> label
    urgency: int | None
    replaces_id: int


class PrivateDesktop:
    """Starts nothing until asked, so a test can begin without a bus or without a server."""

    def __init__(self, folder):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        # A socket's path is limited to 107 bytes, which pytest's folders can exceed.
        self.runtime_folder = Path(tempfile.mkdtemp(prefix="desktop-"))
        self.address = f"unix:path={self.runtime_folder}/bus"
        self.env = {"DBUS_SESSION_BUS_ADDRESS": self.address}
        self.display = None
        self._processes = {}
        self._control = None
        self._monitor = None
        self._shown = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop_bus()
        self._stop("Xvfb")
        shutil.rmtree(self.runtime_folder)

    def start(self):
        self.start_bus()
        self.start_server()
        return self

    def start_bus(self, activatable=False):
        """With `activatable`, the bus starts dunst itself on the first call to it."""
        require("dbus-daemon")
        if "dbus-daemon" in self._processes:
            return
        services = ""
        if activatable:
            service = self.runtime_folder / f"{SERVICE}.service"
            command = shlex.join(self._prepare_server())
            service.write_text(f"[D-BUS Service]\nName={SERVICE}\nExec={command}\n")
            services = f"<servicedir>{self.runtime_folder}</servicedir>"
        config = self.folder / "bus.conf"
        config.write_text(BUS_CONFIG.format(address=self.address, services=services))
        self._spawn_until_ready(
            "dbus-daemon", f"--config-file={config}", "--nofork", "--print-address"
        )
        self._control = open_dbus_connection(self.address, auth_timeout=20)
        self._monitor = open_dbus_connection(self.address, auth_timeout=20)
        watch = Monitoring().BecomeMonitor([f"interface='{SERVICE}',member='Notify'"])
        unwrap_msg(self._monitor.send_and_get_reply(watch, timeout=20))

    def stop_bus(self):
        self.shown()
        self._stop("dunst")
        self._stop("dbus-daemon")
        for connection in filter(None, (self._control, self._monitor)):
            connection.close()
        self._control = self._monitor = None

    def start_server(self, markup=True):
        self.start_bus()
        if "dunst" not in self._processes:
            server = self._spawn("dunst", self._prepare_server(markup))
            wait_for(lambda: self.has_server() or server.poll() is not None)
            assert server.poll() is None, self._log("dunst").read_text()

    def stop_server(self):
        self._stop("dunst")
        wait_for(lambda: not self.has_server())

    def freeze_server(self):
        self._processes["dunst"].send_signal(signal.SIGSTOP)

    def thaw_server(self):
        self._processes["dunst"].send_signal(signal.SIGCONT)

    def has_server(self):
        return bool(self._control and self.call(message_bus.NameHasOwner(SERVICE))[0])

    def call(self, request):
        return unwrap_msg(self._control.send_and_get_reply(request, timeout=20))

    def shown(self):
        """Every Notify call so far, oldest first."""
        with suppress(TimeoutError, ConnectionError):
            while self._monitor:
                message = self._monitor.receive(timeout=0.005)
                if message.header.fields.get(HeaderFields.member) == "Notify":
                    _, replaces_id, _, summary, body, actions, hints, _ = message.body
                    labels = dict(zip(actions[::2], actions[1::2], strict=True))
                    _, urgency = hints.get("urgency", ("y", None))
                    self._shown.append(Shown(summary, body, labels, urgency, replaces_id))
        return list(self._shown)

    def displayed_count(self):
        [(_, count)] = self.call(Properties(DUNST).get("displayedLength"))
        return count

    def press(self, label):
        """Press the button with this label, on the newest popup if several have it."""
        (self.runtime_folder / "wanted").write_text(f"#{label} (\n", encoding="utf-8")
        chosen = self.runtime_folder / "chosen"

        def button_is_found():
            if not self.displayed_count():
                return False
            chosen.unlink(missing_ok=True)
            self.call(new_method_call(DUNST, "ContextMenuCall"))
            wait_for(chosen.exists)
            return chosen.read_bytes()

        wait_for(button_is_found)

    def click(self):
        """Click the top popup itself."""
        wait_for(self.displayed_count)
        self.call(new_method_call(DUNST, "NotificationAction", "u", (0,)))

    def dismiss_all(self):
        self.call(new_method_call(DUNST, "NotificationCloseAll"))

    def screenshot(self, path):
        from PIL import ImageGrab

        def drawn_screen():
            screen = ImageGrab.grab(xdisplay=self.display)
            return screen if screen.getbbox() or not self.displayed_count() else None

        wait_for(drawn_screen).save(path)

    def _prepare_server(self, markup=True):
        require("Xvfb", "dunst")
        if not self.display:
            # Without -noreset the display refuses clients for a moment after dunst leaves.
            options = ["-screen", "0", "800x600x24", "-nolisten", "tcp", "-noreset", "-displayfd"]
            self.display = ":" + self._spawn_until_ready("Xvfb", *options)
        menu = self.runtime_folder / "menu"
        menu.write_text(MENU)
        menu.chmod(0o700)
        config = self.folder / "dunstrc"
        config.write_text(DUNST_CONFIG.format(menu=menu, markup="full" if markup else "no"))
        return [shutil.which("dunst"), "-config", str(config)]

    def _spawn_until_ready(self, name, *arguments):
        """Start a program whose last option takes a descriptor, and return what it writes there."""
        answer = self.folder / f"{name}.ready"
        with answer.open("w") as file:
            command = [name, *arguments, str(file.fileno())]
            process = self._spawn(name, command, pass_fds=[file.fileno()])
        wait_for(lambda: answer.read_text().endswith("\n") or process.poll() is not None)
        assert process.poll() is None, self._log(name).read_text()
        return answer.read_text().strip()

    def _spawn(self, name, command, **options):
        env = {
            **self.env,
            "PATH": os.environ["PATH"],
            "HOME": str(self.folder),
            "XDG_RUNTIME_DIR": str(self.runtime_folder),
            "DISPLAY": self.display or "",
            "LANG": "C.UTF-8",
        }
        with self._log(name).open("a") as log:
            self._processes[name] = subprocess.Popen(
                command, env=env, stdout=log, stderr=log, start_new_session=True, **options
            )
        return self._processes[name]

    def _stop(self, name):
        if (process := self._processes.pop(name, None)) and process.poll() is None:
            os.killpg(process.pid, signal.SIGCONT)
            os.killpg(process.pid, signal.SIGTERM)
            try:
                process.wait(timeout=5)
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()

    def _log(self, name):
        return self.folder / f"{name}.log"
