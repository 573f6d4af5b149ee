"""Who may ask: only this machine's own page, and only with the token if it would change a file."""

import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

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


class Guard:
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
