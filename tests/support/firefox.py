"""A stock Firefox, driven through its own Marionette port. Playwright needs a patched build.

with firefox(tmp_path) as tab:
    tab.goto(url)
    tab.click("#read")
    tab.wait_for_text("#toast", "Read keg.")
"""

import base64
import contextlib
import json
import os
import shutil
import socket
import subprocess
import time

from stepseal import process

ENTER, ESCAPE, LEFT, RIGHT = "\ue007", "\ue00c", "\ue012", "\ue014"
_SECONDS = 240
_PREFERENCES = {
    "marionette.port": 0,
    "browser.shell.checkDefaultBrowser": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
}


class Refused(Exception):
    """WebDriver's error, such as "no such element"."""


def until(probe, what):
    """The first true value of `probe()`."""
    deadline = time.monotonic() + _SECONDS
    while time.monotonic() < deadline:
        with contextlib.suppress(Refused, OSError):
            if found := probe():
                return found
        time.sleep(0.1)
    raise AssertionError(f"gave up waiting for {what}")


class Tab:
    def __init__(self, stream):
        self._stream = stream
        self._receive()  # the greeting
        self.send("NewSession")

    def send(self, command, **parameters):
        """Any WebDriver command, by Marionette's name for it."""
        data = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self._stream.write(b"%d:%b" % (len(data), data))
        self._stream.flush()
        _, _, error, result = self._receive()
        if error:
            raise Refused(f"{error['error']}: {error['message']}")
        return result.get("value", result) if isinstance(result, dict) else result

    def _receive(self):
        length = b""
        while (byte := self._stream.read(1)) != b":":
            assert byte, "Firefox has closed the connection"
            length += byte
        return json.loads(self._stream.read(int(length)))

    def goto(self, url):
        self.send("Navigate", url=url)

    def resize(self, width, height):
        self.send("SetWindowRect", width=width, height=height)

    def run(self, script, *arguments):
        """The body of a function, which may `return` and use `arguments`."""
        return self.send("ExecuteScript", script=script, args=arguments)

    def find(self, selector):
        return self.send("FindElement", using="css selector", value=selector)

    def click(self, selector, times=1):
        """With the mouse, once it is shown and enabled."""
        self.wait_for(selector, "node.checkVisibility() && !node.disabled")
        self.run("arguments[0].scrollIntoView({block: 'nearest'})", self.find(selector))
        self.mouse(selector, *[{"type": "pointerDown"}, {"type": "pointerUp"}] * times)

    def drag(self, selector, right, down=0):
        """From its middle, by so many pixels."""
        move = {"type": "pointerMove", "origin": "pointer", "x": right, "y": down}
        self.mouse(selector, {"type": "pointerDown"}, move, {"type": "pointerUp"})

    def mouse(self, selector, *actions):
        start = {"type": "pointerMove", "origin": self.find(selector), "x": 0, "y": 0}
        steps = [{"button": 0} | action for action in (start, *actions)]
        self.send("PerformActions", actions=[{"type": "pointer", "id": "mouse", "actions": steps}])

    def press(self, keys):
        """Each character in turn, wherever the focus is."""
        steps = [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]
        self.send("PerformActions", actions=[{"type": "key", "id": "keys", "actions": steps}])

    def wait_for(self, selector, condition="true", *values):
        """Until `condition`, in JavaScript, holds of the first `node` that matches."""
        script = f"const node = document.querySelector(arguments[0]); return node && ({condition})"
        until(lambda: self.run(script, selector, *values), f"{selector}: {condition} {values}")

    def wait_for_text(self, selector, text):
        self.wait_for(
            selector, "node.checkVisibility() && node.textContent.includes(arguments[1])", text
        )

    def screenshot(self, path):
        path.write_bytes(base64.b64decode(self.send("TakeScreenshot", full=False)))


@contextlib.contextmanager
def firefox(folder):
    """Headless, with its profile and its home in `folder`."""
    names = [os.environ["STEPSEAL_FIREFOX"]] if "STEPSEAL_FIREFOX" in os.environ else []
    program = next(filter(None, map(shutil.which, names or ["firefox-esr", "firefox"])), None)
    assert program, "Firefox was not found; put it on PATH, or set STEPSEAL_FIREFOX"
    profile = folder / "profile"
    profile.mkdir(parents=True)
    lines = (f"user_pref({json.dumps(k)}, {json.dumps(v)});\n" for k, v in _PREFERENCES.items())
    (profile / "user.js").write_text("".join(lines), "utf-8")
    command = [program, "--headless", "--marionette", "--no-remote", "--profile", str(profile)]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with process.start(command, cwd=folder, env={"HOME": str(folder)}, **quiet):
        port = until((profile / "MarionetteActivePort").read_bytes, "Firefox to start")
        with (
            socket.create_connection(("127.0.0.1", int(port)), _SECONDS) as connection,
            connection.makefile("rwb") as stream,
        ):
            tab = Tab(stream)
            tab.resize(1200, 760)
            yield tab
