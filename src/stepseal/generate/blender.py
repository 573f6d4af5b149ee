"""A headless Blender that stays warm between calls."""

import contextlib
import json
import os
import queue
import re
import shutil
import sys
import tempfile
import threading
from collections import deque
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from stepseal import process
from stepseal.errors import StepsealError
from stepseal.generate import blender_server
from stepseal.process.child import stop_if_interrupted
from stepseal.process.running import describe_exit
from stepseal.storage.text import one_line

VARIABLE = "STEPSEAL_BLENDER"
_MODULE = "bpy"  # as the variable's value, it asks for the module
_MAC_PROGRAM = "/Applications/Blender.app/Contents/MacOS/Blender"
_START_SECONDS = 180
_HOW_TO_GET = (
    "install it from blender.org or your package manager and put it on PATH, "
    f"set {VARIABLE} to the program, or run `pip install bpy --no-deps`"
)


def find_blender() -> str | None:
    """The program, or None for the bpy module."""
    named = os.environ.get(VARIABLE)
    if named != _MODULE:
        for name in [named] if named else ["blender", _MAC_PROGRAM]:
            if program := shutil.which(name):
                return os.path.abspath(program)
    if (not named or named == _MODULE) and find_spec(_MODULE):
        return None
    missing = f"{VARIABLE} names {named}, which was not found" if named else "it was not found"
    raise StepsealError(f"it needs Blender, but {missing}; {_HOW_TO_GET}")


def blender_version() -> str:
    program = find_blender()
    script = "import bpy; print('Blender %d.%d.%d' % bpy.app.version)"
    argv = [program, "--version"] if program else [sys.executable, "-P", "-c", script]
    finished = process.run(argv, cwd=Path(tempfile.gettempdir()), timeout=_START_SECONDS)
    if found := re.search(r"^Blender (\d+\.\d+\.\d+)", finished.output, re.MULTILINE):
        return found[1]
    raise StepsealError(f"{program or _MODULE} gave no Blender version; {_HOW_TO_GET}")


class Blender:
    """One life of a Blender process. After any error it is closed, and a new one is needed."""

    def __init__(self) -> None:
        program, script = find_blender(), blender_server.__file__
        argv = [sys.executable, "-P", script]
        if program:
            argv = [program, "--background", "--factory-startup", "-noaudio", "--python", script]
        # Its own home, so that no add-on or preference of the user's shapes a model.
        self._home = tempfile.TemporaryDirectory(prefix="stepseal-", ignore_cleanup_errors=True)
        home = Path(self._home.name)
        variables = {"TMPDIR": str(home), **(_own_python(program) if program else {})}
        self._child = process.start(argv, cwd=home, env=variables, home=home)
        self._replies: queue.SimpleQueue[dict[str, Any] | None] = queue.SimpleQueue()
        self._printed: deque[str] = deque(maxlen=20)
        self.version = ""
        threading.Thread(target=self._listen, daemon=True).start()

    @property
    def alive(self) -> bool:
        return self._child.poll() is None

    def call(self, arguments: dict[str, Any], timeout: float) -> dict[str, Any]:
        try:
            self.version = self.version or self._reply(_START_SECONDS)["version"]
            with contextlib.suppress(OSError, ValueError):  # The reader will see that it ended.
                self._child.stdin.write(json.dumps(arguments).encode() + b"\n")
                self._child.stdin.flush()
            return self._reply(timeout)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._child.kill_tree()
        with contextlib.suppress(OSError):
            self._child.stdin.close()
        self._home.cleanup()

    def _reply(self, timeout: float) -> dict[str, Any]:
        try:
            reply = self._replies.get(timeout=timeout)
        except queue.Empty:
            raise process.WorkerTimedOut(f"Blender gave no answer in {timeout:g} s") from None
        if reply is not None:
            return reply
        stop_if_interrupted()
        ending = f"Blender {describe_exit(self._child.wait(5) or 0)}"
        if self.version:
            raise process.WorkerDied(ending)
        errors = [line for line in self._printed if "Error" in line] or list(self._printed) or [""]
        raise StepsealError(
            f"{ending} before its first call ({one_line(errors[-1])}); version 3.1 or later is "
            f"needed: {_HOW_TO_GET}"
        )

    def _listen(self) -> None:
        with self._child.stdout as lines:
            for data in lines:
                line = data.decode(errors="replace").strip()
                if line.startswith(blender_server.MARK):
                    self._replies.put(json.loads(line.removeprefix(blender_server.MARK)))
                elif line:
                    self._printed.append(line[:200])
        self._replies.put(None)


def _own_python(program: str) -> dict[str, str | None]:
    """A distribution's Blender finds its Python by PATH, and must not find our environment's."""
    path = os.pathsep.join([os.path.dirname(os.path.realpath(program)), os.environ.get("PATH", "")])
    return {"PATH": path, "PYTHONHOME": None, "PYTHONPATH": None}
