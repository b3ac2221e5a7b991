"""Headless Chromium with a throw-away profile, driven over its DevTools pipe."""

import base64
import json
import os
import signal
import subprocess
from contextlib import suppress

from support.programs import require

_FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
    " --disable-back-forward-cache --disable-component-update"
    " --disable-sync --remote-debugging-pipe"
)
# Chromium reads commands from descriptor 3 and answers on 4.
_LAUNCH = 'exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1'
_KEYS = {
    "Tab": (9, ""),
    "Enter": (13, "\r"),
    " ": (32, " "),
    "ArrowDown": (40, ""),
    "/": (191, "/"),
}


class Tab:
    """What can be asked of a page in any browser, given a way to evaluate an expression."""

    def texts(self, selector):
        """Of the elements that are shown."""
        found = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return self.value(f"{found}.filter(e => e.checkVisibility()).map(e => e.innerText)")

    def words(self, selector):
        """As `texts`, whatever lines and cells they are laid out in."""
        return [" ".join(text.split()) for text in self.texts(selector)]


class Browser(Tab):
    def __init__(self, folder):
        require("chromium")
        flags = [*_FLAGS.split(), f"--user-data-dir={folder}/profile"]
        flags += ["--no-sandbox"] * (os.geteuid() == 0)
        self._process = subprocess.Popen(
            ["sh", "-c", _LAUNCH, "sh", *flags, "about:blank"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={"HOME": str(folder), "PATH": os.environ["PATH"], "LANG": "C.UTF-8"},
            start_new_session=True,
        )
        self._unread, self._calls, self._session, self._events = b"", 0, {}, []

    def __enter__(self):
        target = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", **target, flatten=True)
        for domain in ("Page", "Network", "Log", "Runtime"):
            self.call(f"{domain}.enable")
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)
        return self

    def __exit__(self, *_):
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.communicate()

    def call(self, method, **params):
        self._calls += 1
        message = {"id": self._calls, "method": method, "params": params, **self._session}
        self._process.stdin.write(json.dumps(message).encode() + b"\0")
        self._process.stdin.flush()
        while (answer := self._receive()).get("id") != self._calls:
            pass
        assert "error" not in answer, answer
        return answer["result"]

    def open(self, path, width=1280, height=900, dark=False, scripts=True):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        scheme = {"name": "prefers-color-scheme", "value": "dark" if dark else "light"}
        self.call("Emulation.setDeviceMetricsOverride", **size)
        self.call("Emulation.setScrollbarsHidden", hidden=True)
        self.call("Emulation.setEmulatedMedia", features=[scheme])
        self.call("Emulation.setScriptExecutionDisabled", value=not scripts)
        # From elsewhere, or the same page would count as reloaded, and keep its state.
        for url in ("about:blank", path if isinstance(path, str) else path.as_uri()):
            self._load(self.call, "Page.navigate", url=url)

    def value(self, expression):
        answer = self.call(
            "Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True
        )
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def click(self, selector):
        self.value(f"document.querySelector({json.dumps(selector)}).click()")

    def follow(self, selector):
        """Click on something that loads a page."""
        self._load(self.click, selector)

    def back(self):
        self._load(self.value, "history.back()")

    def reload(self):
        self._load(self.call, "Page.reload")

    def press(self, key):
        code, text = _KEYS[key]
        for kind, typed in (("keyDown", text), ("keyUp", "")):
            self.call(
                "Input.dispatchKeyEvent", type=kind, key=key, windowsVirtualKeyCode=code, text=typed
            )

    def tab_to(self, selector):
        for _ in range(100):
            self.press("Tab")
            if self.value(f"document.activeElement.matches({json.dumps(selector)})"):
                return
        raise AssertionError(f"Tab never reaches {selector}")

    def type(self, text):
        self.call("Input.insertText", text=text)

    def screenshot(self, path, height=None):
        size = self.call("Page.getLayoutMetrics")["cssContentSize"]
        clip = size | {"height": min(height or size["height"], size["height"]), "scale": 1}
        image = self.call("Page.captureScreenshot", clip=clip, captureBeyondViewport=True)
        path.write_bytes(base64.b64decode(image["data"]))

    def events(self, method):
        """Since the page was opened."""
        return [each["params"] for each in self._events if each["method"] == method]

    def requests(self):
        return [each["request"]["url"] for each in self.events("Network.requestWillBeSent")]

    def complaints(self):
        """Script errors, and anything that the page's policy blocked."""
        logged = [e for e in self.events("Log.entryAdded") if e["entry"]["source"] != "network"]
        return self.events("Runtime.exceptionThrown") + logged

    def _load(self, action, *arguments, **options):
        self._events.clear()
        action(*arguments, **options)
        while not self.events("Page.loadEventFired"):
            self._receive()

    def _receive(self):
        while b"\0" not in self._unread:
            chunk = self._process.stdout.read1(1 << 20)
            assert chunk, "Chromium has exited"
            self._unread += chunk
        raw, _, self._unread = self._unread.partition(b"\0")
        message = json.loads(raw)
        if "method" in message:
            self._events.append(message)
        return message
