"""A sleeping process that ends our children if we are killed too abruptly to do so ourselves.

It reads notes from a pipe, and acts when the pipe closes. Being a process of its own, it also ends
a worker that is stuck in compiled code.
"""

import contextlib
import os
import subprocess
import sys
import threading
from pathlib import Path

_PROGRAM = """\
import sys
notes = sys.stdin.read()
sys.path += sys.argv[1:]
from stepseal.process.tree import end_noted
end_noted(notes)
"""


class Reaper:
    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.RLock()  # a signal handler may come in on the thread that holds it

    def note(self, token: str, state: str | int) -> None:
        """`state` is "starting", the leader's pid, or "ended"."""
        if sys.platform == "win32":
            return  # a job object ends with its owner
        with self._lock, contextlib.suppress(OSError):
            self._process = self._process or _start()
            assert self._process.stdin
            self._process.stdin.write(f"{token} {state}\n".encode())

    def dismiss(self) -> None:
        process, self._process = self._process, None
        if process:
            with process:
                process.kill()

    def disown(self) -> None:
        """In a fork: the copy of the pipe would keep the parent's reaper asleep."""
        if self._process and self._process.stdin:
            self._process.stdin.close()
            self._process.returncode = 0
        self._process, self._lock = None, threading.RLock()


def _start() -> subprocess.Popen[bytes]:
    folders = [str(Path(__file__).parents[2]), *filter(os.path.isabs, sys.path)]
    return subprocess.Popen(
        [sys.executable, "-I", "-S", "-c", _PROGRAM, *folders],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        bufsize=0,
        cwd=os.sep,
        start_new_session=True,
    )
