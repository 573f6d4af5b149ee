"""Puts the rooms behind the guard, on a loopback socket."""

import contextlib
import os
import secrets
import socket
import threading
from pathlib import Path
from typing import Self

import uvicorn

from stepseal.errors import StepsealError
from stepseal.sources.kits import list_kits
from stepseal.workbench.bench import Bench
from stepseal.workbench.desk import Desk
from stepseal.workbench.guard import Guard
from stepseal.workbench.lanes import BatchLanes, LiveLane
from stepseal.workbench.routes import make_app
from stepseal.workbench.sliders import SliderRoom
from stepseal.workbench.workspace import Workspace

USUAL_PORT = 8719
_LOOPBACK = "127.0.0.1"
_MOST_BATCH_BENCHES = 4


class Workbench:
    """Serves from a thread while its `with` block lasts. Port 0 is any free one."""

    def __init__(self, root: Path, port: int | None = None, key: Path | None = None) -> None:
        self._workspace = workspace = Workspace(root)
        self._socket = _listen(port)
        self.port = self._socket.getsockname()[1]
        self.token = secrets.token_urlsafe(24)
        self.url = f"http://{_LOOPBACK}:{self.port}/?token={self.token}"
        self._live, self._orbit = LiveLane(Bench()), LiveLane(Bench())
        self._batches = BatchLanes([Bench() for _ in range(_spare_cores())], self._live)
        self._desk = Desk(workspace, self._batches, key)
        sliders = SliderRoom(workspace, self._live, self._orbit, self._batches)
        app = Guard(make_app(workspace, sliders, self._desk), self.port, self.token)
        config = uvicorn.Config(
            app, log_level="error", lifespan="off", ws="none", proxy_headers=False
        )
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(
            target=self._server.run, args=([self._socket],), daemon=True
        )

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def warm(self) -> None:
        """Start the painters while the browser is still opening."""

        def start() -> None:
            with contextlib.suppress(StepsealError, OSError, KeyboardInterrupt):
                if list_kits(self._workspace.project()):
                    for lane in (self._live, self._orbit):
                        lane.benches[0].warm()

        threading.Thread(target=start, daemon=True).start()

    def wait(self) -> None:
        while self._thread.is_alive():
            self._thread.join(0.5)  # on Windows, Ctrl-C can't break a wait that has no limit

    def __exit__(self, *exception: object) -> None:
        self._server.should_exit = True
        for part in (self._live, self._orbit, self._batches, self._desk):
            part.close()
        self._thread.join(3)


def _listen(port: int | None) -> socket.socket:
    try:
        listener = socket.create_server((_LOOPBACK, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _listen(0)
        cause = os.strerror(error.errno or 0)
        raise StepsealError(f"port {port} can't be used ({cause}); give another, or 0") from None
    # Connections inherit this. Without it, a short answer waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _spare_cores() -> int:
    """One core is left for the live lane."""
    return max(1, min((os.cpu_count() or 2) - 1, _MOST_BATCH_BENCHES))
