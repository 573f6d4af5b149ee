"""Runs a command to its end."""

import contextlib
import signal
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from stepseal.process.child import Argv, Child, Variables, start, stop_if_interrupted
from stepseal.process.output import Ends, Pipe, Search, decode_output

OUTPUT_LIMIT = 4 << 20  # bytes, for the captured output and for the log


@dataclass(frozen=True)
class Finished:
    code: int  # never 0 after a time-out
    output: str  # standard output and errors together; past OUTPUT_LIMIT, its start and end
    timed_out: bool
    seconds: float
    found: dict[str, str] = field(default_factory=dict)  # each `look_for` seen -> its first line


def run(
    argv: Argv,
    *,
    cwd: Path,
    env: Variables | None = None,
    timeout: float | None = None,
    home: Path | None = None,
    log: Path | None = None,
    look_for: Sequence[str] = (),
) -> Finished:
    """Run a command, then end whatever it left running. `look_for` searches all of its output."""
    kept, search = Ends(OUTPUT_LIMIT), Search(look_for)
    with contextlib.ExitStack() as stack:
        live_log = _Log(log, kept) if log else None
        if live_log:
            stack.callback(live_log.close)

        def take(data: bytes) -> None:
            kept.feed(data)
            search.feed(data)
            if live_log:
                live_log.feed(data)

        pipe = stack.enter_context(contextlib.closing(Pipe(take)))
        began = time.perf_counter()
        child = stack.enter_context(
            start(
                argv, cwd=cwd, env=env, home=home, stdin=subprocess.DEVNULL, stdout=pipe.write_end
            )
        )
        code = wait_for(child, timeout)
        seconds = time.perf_counter() - began
    search.feed(b"", final=True)
    output = decode_output(kept.value())
    return Finished(-9 if code is None else code, output, code is None, seconds, search.found)


def output_of(
    argv: Argv, *, cwd: Path, env: Variables | None = None, timeout: float | None = 120
) -> bytes | None:
    """The exact and whole standard output of a query such as `git ls-files`; None if it fails."""
    pieces: list[bytes] = []
    quiet = subprocess.DEVNULL
    with (
        contextlib.closing(Pipe(pieces.append)) as pipe,
        start(argv, cwd=cwd, env=env, stdin=quiet, stdout=pipe.write_end, stderr=quiet) as child,
    ):
        code = wait_for(child, timeout)
    return b"".join(pieces) if code == 0 else None


def describe_exit(code: int) -> str:
    """Such as "exited with code 3" or "was killed by SIGSEGV"."""
    with contextlib.suppress(ValueError):
        return f"was killed by {signal.Signals(-code).name}"
    return f"exited with code {code:#x}" if code > 0xFFFF else f"exited with code {code}"


def wait_for(child: Child, timeout: float | None) -> int | None:
    """The exit code, or None after a time-out."""
    deadline = time.monotonic() + (float("inf") if timeout is None else timeout)
    while True:
        # Short waits: Windows lets Ctrl-C in only between them.
        left = deadline - time.monotonic()
        code = child.wait(min(0.1, max(0, left)))
        stop_if_interrupted()
        if code is not None or left <= 0:
            return code


class _Log:
    """Follows the output while it is within bounds, and in the end holds what was kept."""

    def __init__(self, path: Path, kept: Ends) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self._file = path.open("wb", buffering=0)
        self._kept = kept
        self._seen = 0

    def feed(self, data: bytes) -> None:
        self._seen += len(data)
        if self._seen <= OUTPUT_LIMIT:
            self._file.write(data)

    def close(self) -> None:
        with self._file:
            if self._seen > OUTPUT_LIMIT:
                self._file.seek(0)
                self._file.write(self._kept.value())
