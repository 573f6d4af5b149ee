"""Generation on a background thread, within fixed budgets.

One request is active and one may be pending; a newer request replaces the pending one. One record
waits for `poll`; a newer completion displaces it.
"""

import threading
from enum import Enum
from typing import NamedTuple, Self

import numpy as np

from kernels.cavern import kernel
from kernels.cavern.rules import Error, Grid, Settings, check_settings
from kernels.cavern.workspace import Workspace, new_control
from kernels.common.ledger import Ledger


class Failure(Enum):
    WORKSPACE = "workspace"  # the workspace runs out of memory, part built
    COMPUTATION = "computation"  # the next computation ends in an error


class Ticket(NamedTuple):
    """Request ids count up from 1. A refusal has id 0."""

    request_id: int
    error: Error = Error.NONE


class Teardown(NamedTuple):
    joined: bool
    leaked_bytes: int
    peak_bytes: int


class _Request(NamedTuple):
    request_id: int
    settings: Settings


class _Record(NamedTuple):
    request: _Request
    error: Error
    cells: np.ndarray | None


class Worker:
    def __init__(self) -> None:
        self.ledger = Ledger()
        self._lock = threading.Lock()
        self._changed = threading.Condition(self._lock)
        self._control = new_control()
        self._words = self._control.data  # the same memory, with cheaper single reads and writes
        self._thread: threading.Thread | None = None
        self._workspace: Workspace | None = None
        self._closed = False
        self._last_id = 0
        self._pending: _Request | None = None
        self._active: _Request | None = None
        self._handoff: _Record | None = None
        self._published: tuple[int, Grid] | None = None
        self._failure: Failure | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.destroy()

    def start(self) -> Error:
        """Make the workspace and the thread, unless `submit` has. A failure is final."""
        with self._lock:
            if self._thread is None and not self._closed:
                try:
                    self._workspace = Workspace(self._allocate)
                    thread = threading.Thread(target=self._serve, name="cavern", daemon=True)
                    thread.start()
                    self._thread = thread
                except (MemoryError, RuntimeError):
                    self._closed = True
            return Error.WORKSPACE if self._closed else Error.NONE

    def submit(self, settings: Settings) -> Ticket:
        if error := check_settings(settings) or self.start():
            return Ticket(0, error)
        with self._lock:
            self._last_id += 1
            self._pending = _Request(self._last_id, settings)
            self._changed.notify_all()
            return Ticket(self._last_id)

    def cancel(self) -> None:
        """Without waiting, make sure that nothing submitted so far will come out of `poll`."""
        with self._lock:
            self._words[kernel.CANCEL] = 1
            self._pending = self._handoff = None

    @property
    def stopped(self) -> bool:
        """Whether the kernel has acknowledged a cancellation, or has nothing to compute."""
        return self._words[kernel.STOPPED] == 1 or self._active is None

    @property
    def progress(self) -> int:
        """Checkpoints that the active computation has reached; 0 if there is none."""
        return self._words[kernel.PROGRESS] if self._active else 0

    def wait_idle(self, seconds: float) -> bool:
        with self._lock:
            return self._changed.wait_for(lambda: not (self._active or self._pending), seconds)

    def poll(self) -> Ticket | None:
        """Take the waiting record. A failed one leaves the last valid cave published."""
        with self._lock:
            record, self._handoff = self._handoff, None
        if record is None:
            return None
        request_id, settings = record.request
        if record.cells is not None:
            grid = Grid(record.cells.tobytes(), int(settings.width), int(settings.height))
            self._published = request_id, grid
        return Ticket(request_id, record.error)

    def published(self, request_id: int) -> Grid | None:
        """The last valid cave that was polled, if it is this request's."""
        return self._published[1] if self._published and self._published[0] == request_id else None

    def destroy(self, seconds: float = 60) -> Teardown:
        """Cancel, join and drain. It is safe at any stage, and more than once."""
        with self._lock:
            self._closed = True
            self._changed.notify_all()
        self.cancel()
        if self._thread:
            self._thread.join(seconds)
        joined = not (self._thread and self._thread.is_alive())
        self._workspace = self._published = None
        return Teardown(joined, self.ledger.live_bytes, self.ledger.peak_bytes)

    def debug_inject_failure(self, failure: Failure) -> None:
        """For tests: arm one failure on this worker."""
        with self._lock:
            self._failure = failure

    def debug_hold(self, checkpoint: int) -> None:
        """For tests: make computations wait at this checkpoint. 0 releases them."""
        with self._lock:
            self._words[kernel.HOLD_AT] = checkpoint

    def _allocate(self, count: int, dtype: type) -> np.ndarray:
        if self._failure is Failure.WORKSPACE and self.ledger.live_bytes:
            raise MemoryError
        return self.ledger.allocate(count, dtype)

    def _serve(self) -> None:
        while request := self._next_request():
            self._finish(self._compute(request))

    def _next_request(self) -> _Request | None:
        with self._lock:
            self._changed.wait_for(lambda: self._pending or self._closed)
            if self._closed:
                return None
            for word in (kernel.CANCEL, kernel.STOPPED, kernel.PROGRESS):
                self._words[word] = 0
            self._active, self._pending = self._pending, None
            return self._active

    def _compute(self, request: _Request) -> _Record:
        with self._lock:
            injected = self._failure is Failure.COMPUTATION
            self._failure = None
            workspace = self._workspace
        if workspace is None:
            return _Record(request, Error.WORKSPACE, None)
        status, view = workspace.build(request.settings, self._control)
        if injected or status != kernel.DONE:
            return _Record(request, Error.VALIDATION, None)
        try:
            cells = self.ledger.allocate(len(view), np.uint8)
        except MemoryError:
            return _Record(request, Error.WORKSPACE, None)
        cells[:] = view
        return _Record(request, Error.NONE, cells)

    def _finish(self, record: _Record) -> None:
        with self._lock:
            # Tested under the lock: a cancellation after the last checkpoint still wins.
            if not self._words[kernel.CANCEL]:
                self._handoff = record
            self._active = None
            self._changed.notify_all()
