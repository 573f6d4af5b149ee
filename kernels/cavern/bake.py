"""Supervises the one child that bakes a mask into an asset.

Only `poll` replaces the asset, by a rename, after checking what the child staged. So a bake that is
cancelled, superseded or failed can't reach the asset, however late its child finishes.
"""

import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import Literal, Self

from kernels.cavern import bake_child
from kernels.cavern.asset import BakeRequest, Freshness, freshness, load_asset
from kernels.cavern.rules import Error
from kernels.common import documents
from stepseal.process import Child, MissingProgram, start

IMPORT_ROOT = Path(__file__).resolve().parents[2]

# For tests, the child can stop half-way through writing: to wait, to die, or to claim success.
Fault = Literal["", "hold", "crash", "truncate"]


class State(Enum):
    RUNNING = "running"
    PUBLISHED = "published"
    CANCELLED = "cancelled"
    SUPERSEDED = "superseded"
    NO_IMAGE = "no image"
    REJECTED = "rejected"
    TIMED_OUT = "timed out"
    FAILED = "failed"


@dataclass
class Bake:
    """What each consumer of one request holds. `error` is the kernel's, when it rejects."""

    request_sha256: str
    state: State = State.RUNNING
    error: Error = Error.NONE


@dataclass
class _Outstanding:
    bake: Bake
    process: Child
    request_path: Path
    staged: Path
    deadline: float


class Baker:
    """Bakes into one asset file, with the kernel whose digest is `image`."""

    def __init__(self, asset: Path | str, image: str | None, seconds: float = 300) -> None:
        self.asset = Path(asset).absolute()
        self.image = image
        self.seconds = seconds
        self._child: _Outstanding | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.cancel()

    @property
    def process(self) -> Child | None:
        return self._child.process if self._child else None

    @property
    def writing(self) -> bool:
        """Whether the child has begun to stage its result."""
        return self._child is not None and self._child.staged.exists()

    def freshness(self, request: BakeRequest) -> Freshness:
        return freshness(self.asset, request, self.image)

    def submit(self, request: BakeRequest, debug_fault: Fault = "") -> Bake:
        """Join the outstanding bake if it is of this request; otherwise supersede it."""
        bake = Bake(request.sha256)
        if self._child and self._child.bake.request_sha256 == bake.request_sha256:
            return self._child.bake
        if self.image is None:
            bake.state = State.NO_IMAGE
            return bake
        self._end(State.SUPERSEDED)
        request_path, staged = (documents.staging_path(self.asset) for _ in range(2))
        command = [sys.executable, "-m", bake_child.__name__, str(request_path)]
        command += [bake.request_sha256, self.image, str(staged), debug_fault]
        try:
            request_path.write_bytes(documents.encode(request.body))
            process = start(command, cwd=IMPORT_ROOT, stdout=None, stderr=None)
        except (OSError, MissingProgram):
            with suppress(OSError):
                request_path.unlink()
            bake.state = State.FAILED
            return bake
        self._child = _Outstanding(
            bake, process, request_path, staged, time.monotonic() + self.seconds
        )
        return bake

    def poll(self) -> None:
        """Settle the outstanding bake if its child has ended or overrun. Never waits for it."""
        if (child := self._child) is None:
            return
        code = child.process.poll()
        if code is None:
            if time.monotonic() > child.deadline:
                self._end(State.TIMED_OUT)
        elif code == 0:
            self._end(self._publish(child))
        elif code - bake_child.REJECTED in set(Error):
            child.bake.error = Error(code - bake_child.REJECTED)
            self._end(State.REJECTED)
        else:
            self._end(State.NO_IMAGE if code == bake_child.NO_IMAGE else State.FAILED)

    def wait(self) -> None:
        """Poll until the outstanding bake is settled, which its time limit ensures."""
        while self._child:
            time.sleep(0.002)
            self.poll()

    def cancel(self) -> None:
        self._end(State.CANCELLED)

    def _publish(self, child: _Outstanding) -> State:
        try:
            staged = load_asset(child.staged)
            if (staged.request_sha256, staged.image) != (child.bake.request_sha256, self.image):
                return State.FAILED
            child.staged.replace(self.asset)
        except (OSError, documents.DamagedFile):
            return State.FAILED
        return State.PUBLISHED

    def _end(self, state: State) -> None:
        child, self._child = self._child, None
        if child is None:
            return
        with child.process:  # leaving the block ends the process
            child.bake.state = state
        for path in (child.request_path, child.staged):
            with suppress(OSError):
                path.unlink()
