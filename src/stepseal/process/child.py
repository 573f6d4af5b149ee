"""A started process and its tree, and the list of all that are alive."""

import atexit
import contextlib
import os
import select
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import FrameType
from typing import IO, Any, Self, cast

from stepseal.errors import StepsealError
from stepseal.process.home import home_environment
from stepseal.process.programs import MissingProgram, find_program, with_own_scripts
from stepseal.process.reaper import Reaper
from stepseal.process.tree import TOKENS_VARIABLE, end_tree

if sys.platform == "win32":
    from stepseal.process.windows_job import CREATE_SUSPENDED, Job

    _APART: dict[str, Any] = {
        "creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | CREATE_SUSPENDED
    }
    _ATTACHED: dict[str, Any] = {"creationflags": CREATE_SUSPENDED}
else:
    _APART: dict[str, Any] = {"start_new_session": True}
    _ATTACHED: dict[str, Any] = {}

Argv = Sequence[str | os.PathLike[str]]
Variables = Mapping[str, str | None]  # added to the inherited ones; None takes one away
Stream = int | IO[bytes] | None

_alive: set["Child"] = set()
_reaper = Reaper()
_stopping = threading.Event()
_deaf_until = 0.0


class Child:
    """A process made by `start`. Leaving its `with` block ends its tree and closes its pipes."""

    def __init__(self, popen: subprocess.Popen[bytes], token: str) -> None:
        self._popen = popen
        self._token = token
        self.pid, self._began = popen.pid, time.monotonic()
        self.stdin = cast(IO[bytes], popen.stdin)
        self.stdout = cast(IO[bytes], popen.stdout)
        self.stderr = cast(IO[bytes], popen.stderr)
        if sys.platform == "win32":
            self._job = Job(popen.pid)

    def poll(self) -> int | None:
        return self._popen.poll()

    def wait(self, timeout: float | None = None) -> int | None:
        """The exit code, or None if it is still running after `timeout` seconds."""
        if sys.platform == "linux" and timeout and self._popen.returncode is None:
            with contextlib.suppress(OSError, AttributeError):  # before Linux 5.3
                _sleep_until_exit(self.pid, timeout)
                timeout = 0.01  # another thread may be reaping it
        try:
            return self._popen.wait(timeout)
        except subprocess.TimeoutExpired:
            return None

    def kill_tree(self) -> None:
        """End it and all that it started. Safe to call again, and from any thread."""
        self._end()
        self.wait(5)

    def _end(self) -> None:
        import psutil

        if self not in _alive:
            return
        if sys.platform == "win32":
            self._job.close()
        number_reused = self._popen.returncode is not None and psutil.pid_exists(self.pid)
        end_tree(self._token, None if number_reused else self.pid, time.monotonic() - self._began)
        with contextlib.suppress(OSError):
            self._popen.kill()
        _reaper.note(self._token, "ended")
        _alive.discard(self)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.kill_tree()
        for pipe in filter(None, (self.stdin, self.stdout, self.stderr)):
            with contextlib.suppress(OSError):
                pipe.close()


def _sleep_until_exit(pid: int, seconds: float) -> None:
    """Popen.wait looks at growing intervals, which can double the time of a short command."""
    if sys.platform == "linux":
        handle, watch = os.pidfd_open(pid), select.poll()
        try:
            watch.register(handle, select.POLLIN)
            watch.poll(min(seconds * 1000, 2**31 - 1))
        finally:
            os.close(handle)


def start(
    argv: Argv,
    *,
    cwd: Path | None = None,
    env: Variables | None = None,
    home: Path | None = None,
    stdin: Stream = subprocess.PIPE,
    stdout: Stream = subprocess.PIPE,
    stderr: Stream = subprocess.STDOUT,
    attached: bool = False,
) -> Child:
    """Start a child with binary pipes. By default its errors join its output.

    An `attached` child shares our terminal, and gets its Ctrl-C.
    """
    if isinstance(argv, str | bytes) or not argv:
        raise TypeError("a command is a list of words, with the program first")
    stop_if_interrupted()
    cwd = cwd or Path.cwd()
    if not os.path.isdir(cwd):
        raise StepsealError(f"{cwd}: no such folder, so {argv[0]} can't run there; create it")
    token = os.urandom(12).hex()
    variables = _environment(cwd, env or {}, home, token)
    word, *arguments = [os.fspath(each) for each in argv]
    program = find_program(word, cwd, variables["PATH"])
    _reaper.note(token, "starting")
    try:
        streams: dict[str, Any] = {"stdin": stdin, "stdout": stdout, "stderr": stderr}
        streams |= _ATTACHED if attached else _APART
        popen = subprocess.Popen([program, *arguments], cwd=cwd, env=variables, **streams)
    except (OSError, ValueError) as error:
        _reaper.note(token, "ended")
        cause = getattr(error, "strerror", None) or error
        raise MissingProgram(
            f"{word} can't be started: {cause}; check the command, and a script's #! line"
        ) from None
    child = Child(popen, token)
    _alive.add(child)
    _reaper.note(token, child.pid)
    if _stopping.is_set():
        child.kill_tree()
    return child


def _environment(cwd: Path, added: Variables, home: Path | None, token: str) -> dict[str, str]:
    merged: dict[str, str | None] = {**os.environ, "PWD": os.path.abspath(cwd)}
    if sys.platform == "win32":
        # Or Python would print to a pipe in the code page, which lacks most signs.
        merged.setdefault("PYTHONIOENCODING", "utf-8")
    if home:
        merged |= home_environment(home)
    for name, value in added.items():
        merged[name.upper() if sys.platform == "win32" else name] = value
    merged["PATH"] = with_own_scripts(merged.get("PATH") or os.defpath)
    merged[TOKENS_VARIABLE] = f"{os.environ.get(TOKENS_VARIABLE, '')} {token}".strip()
    return {name: value for name, value in merged.items() if value is not None}


def stop_if_interrupted() -> None:
    """Stop this thread too, so that a child which we killed is never recorded as a failure."""
    if _stopping.is_set():
        raise KeyboardInterrupt


def end_all_on_signals() -> None:
    """Make Ctrl-C, SIGTERM and a closed terminal end every child, whichever thread started it."""
    if threading.current_thread() is not threading.main_thread():
        return
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"):
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) is not signal.SIG_IGN:  # as under nohup
            signal.signal(number, _on_signal)


def _on_signal(number: int, frame: FrameType | None) -> None:
    global _deaf_until
    # `timeout` and `doit -P process` send two at once, and the second would break the unwinding.
    if time.monotonic() < _deaf_until:
        return
    _deaf_until = time.monotonic() + 1
    _stopping.set()
    _end_all()
    if number == signal.SIGINT:
        raise KeyboardInterrupt
    raise SystemExit(128 + number)


def _end_all() -> None:
    for child in list(_alive):
        child._end()


@atexit.register
def _on_exit() -> None:
    _stopping.set()
    _end_all()
    _reaper.dismiss()


def _after_fork() -> None:
    _alive.clear()
    _reaper.disown()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_after_fork)
