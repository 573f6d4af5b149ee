"""Warm Python children, for work that may crash, hang or load a project's own code."""

import contextlib
import os
import pickle
import queue
import sys
import threading
import time
from pathlib import Path
from typing import Any, Self

from stepseal.errors import StepsealError
from stepseal.process import serve
from stepseal.process.child import Variables, start, stop_if_interrupted
from stepseal.process.output import Ends, Pipe, decode_output, plain
from stepseal.process.running import describe_exit
from stepseal.storage.text import one_line


class WorkerDied(StepsealError):
    """The worker's process ended in the middle of a call."""


class WorkerTimedOut(StepsealError):
    """A call ran past its time limit, and the worker was ended."""


class WorkerFailed(StepsealError):
    """The function raised something other than a StepsealError. `trace` is its traceback."""

    def __init__(self, message: str, trace: str = "") -> None:
        super().__init__(message)
        self.trace = trace


class Worker:
    """Starts at its first call, and again after it dies. Calls from several threads take turns."""

    def __init__(
        self, env: Variables | None = None, cwd: Path | None = None, home: Path | None = None
    ) -> None:
        self._settings = (env, cwd, home)
        self._process: _Process | None = None
        self._turn = threading.Lock()

    def call(self, target: str, *arguments: Any, timeout: float | None = None) -> Any:
        """Call "module:function" in the worker. Arguments and the result are pickled."""
        request = pickle.dumps((target, arguments), pickle.HIGHEST_PROTOCOL)
        with self._turn:
            if self._process and self._process.child.poll() is not None:
                self._discard()
            process = self._process = self._process or _Process(*self._settings)
            try:
                answer = process.exchange(request, timeout)
            except BaseException:
                self._discard()
                raise
            if answer is None:
                self._discard()
                stop_if_interrupted()
                raise WorkerDied(process.last_words())
        return _unpack(answer)

    def close(self) -> None:
        """End the worker. A call under way in another thread raises WorkerDied."""
        if process := self._process:
            process.child.kill_tree()
        with self._turn:
            self._discard()

    def _discard(self) -> None:
        process, self._process = self._process, None
        if process:
            process.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class WorkerPool:
    """Up to `size` workers. One is started only when all those already warm are busy."""

    def __init__(self, size: int, env: Variables | None = None, cwd: Path | None = None) -> None:
        self._workers = [Worker(env, cwd) for _ in range(max(1, size))]
        self._idle: queue.LifoQueue[Worker] = queue.LifoQueue()
        for worker in self._workers:
            self._idle.put(worker)

    def call(self, target: str, *arguments: Any, timeout: float | None = None) -> Any:
        worker = self._idle.get()
        try:
            return worker.call(target, *arguments, timeout=timeout)
        finally:
            self._idle.put(worker)

    def close(self) -> None:
        for worker in self._workers:
            worker.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class _Process:
    """One life of a worker."""

    def __init__(self, env: Variables | None, cwd: Path | None, home: Path | None) -> None:
        self._printed = Ends(16 << 10)
        self._prints = Pipe(self._printed.feed)
        argv = [sys.executable, "-P", serve.__file__, *_import_folders(cwd)]
        try:
            self.child = start(argv, cwd=cwd, env=env, home=home, stderr=self._prints.write_end)
        except BaseException:
            self._prints.close()
            raise
        self._requests: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._answers: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        threading.Thread(target=self._carry, daemon=True).start()

    def exchange(self, request: bytes, timeout: float | None) -> bytes | None:
        """The answer, or None if the process ended without one."""
        deadline = time.monotonic() + (float("inf") if timeout is None else timeout)
        self._requests.put(request)
        while (left := deadline - time.monotonic()) > 0:
            try:
                answer = self._answers.get(timeout=min(0.1, left))
            except queue.Empty:
                if self.child.poll() is not None:  # a fork of it may still hold the channel open
                    return None
            else:
                if answer is None:
                    self.child.wait(1)  # so that its own exit code is the one reported
                return answer
        raise WorkerTimedOut(f"the worker took more than {timeout:g} s and was ended")

    def last_words(self) -> str:
        lines = plain(decode_output(self._printed.value())).strip().splitlines()
        printed = f"; it last printed: {one_line(lines[-1][:300])}" if lines else ""
        return f"the worker process {describe_exit(self.child.poll() or 0)}{printed}"

    def close(self) -> None:
        self.child.kill_tree()
        self._requests.put(None)
        self._prints.close()

    def _carry(self) -> None:
        """All reading and writing is done here, where blocking can't hold up a time-out."""
        with contextlib.suppress(OSError), self.child.stdin, self.child.stdout:
            while (request := self._requests.get()) is not None:
                serve.send(self.child.stdin, request)
                self._answers.put(serve.receive(self.child.stdout))
        self._answers.put(None)


def _import_folders(cwd: Path | None) -> list[str]:
    """Where we import from, less the current folder: a project's files must shadow no module."""
    here = {os.path.realpath(folder) for folder in (os.curdir, cwd or os.curdir)}
    return [each for each in sys.path if os.path.isabs(each) and os.path.realpath(each) not in here]


def _unpack(answer: bytes) -> Any:
    outcome, value = pickle.loads(answer)
    if outcome == "returned":
        return value
    if outcome == "raised":
        raise WorkerFailed(*value)
    kind, arguments, fields = value
    error = kind.__new__(kind)
    error.args = arguments
    vars(error).update(fields)
    raise error
