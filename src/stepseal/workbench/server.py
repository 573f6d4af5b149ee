"""Serves the workbench on localhost, with Host and token checks."""

import contextlib
import os
import secrets
import socket
import threading
from pathlib import Path
from typing import Self

import uvicorn
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from stepseal.errors import StepsealError
from stepseal.sources.kits import list_kits
from stepseal.workbench.desk import Desk
from stepseal.workbench.routes import make_app
from stepseal.workbench.sliders import Sliders
from stepseal.workbench.workers import BatchQueue, LiveQueue, PreviewWorker
from stepseal.workbench.workspace import Workspace

USUAL_PORT = 8719
_LOOPBACK = "127.0.0.1"
_MOST_BATCH_WORKERS = 4
TOKEN_HEADER = "X-Stepseal-Token"

_ALWAYS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; "
        "form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Workbench:
    """Serves from a thread while its `with` block lasts. Port 0 is any free one."""

    def __init__(self, root: Path, port: int | None = None, key: Path | None = None) -> None:
        self._workspace = workspace = Workspace(root)
        self._socket = _listen(port)
        self.port = self._socket.getsockname()[1]
        self.token = secrets.token_urlsafe(24)
        self.url = f"http://{_LOOPBACK}:{self.port}/?token={self.token}"
        self._live, self._orbit = LiveQueue(PreviewWorker()), LiveQueue(PreviewWorker())
        self._batches = BatchQueue([PreviewWorker() for _ in range(_spare_cores())], self._live)
        self._desk = Desk(workspace, self._batches, key)
        sliders = Sliders(workspace, self._live, self._orbit, self._batches)
        app = AccessCheck(make_app(workspace, sliders, self._desk), self.port, self.token)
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
                    for queue in (self._live, self._orbit):
                        queue.workers[0].warm()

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
    """One core is left for the live queue."""
    return max(1, min((os.cpu_count() or 2) - 1, _MOST_BATCH_WORKERS))


class AccessCheck:
    """Lets in only this machine's own page, and changes to files only with the token."""

    def __init__(self, app: ASGIApp, port: int, token: str) -> None:
        self._app, self._token = app, token
        names = ("127.0.0.1", "localhost")
        self._hosts = {f"{name}:{port}" for name in names} | set(names if port == 80 else ())

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_ALWAYS)
            await send(message)

        refusal = self._refusal(scope)
        app = JSONResponse({"error": refusal}, 403) if refusal else self._app
        await app(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> str | None:
        headers = Headers(scope=scope)
        # Another site's name can be made to resolve to this machine; its Host gives it away.
        if headers.get("host", "").lower() not in self._hosts:
            return "the Host is not this workbench; open the address that it printed"
        origins = {f"http://{host}" for host in self._hosts}
        # Browsers send no Origin for another site's <img> or <script>, but do say whose it is.
        foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site")
        if set(headers.getlist("origin")) - origins or (foreign and scope["path"] != "/"):
            return "the request came from another site; use the workbench's own page"
        if scope["method"] not in ("GET", "HEAD"):
            given = headers.get(TOKEN_HEADER, "").encode()
            if not secrets.compare_digest(given, self._token.encode()):
                return "changes need this start's token; open the address that it printed"
        return None
