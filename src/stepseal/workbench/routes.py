"""The HTTP routes. They are public: docs/workbench.md lists them, and they never change."""

import asyncio
import json
from collections.abc import AsyncIterator, Awaitable, Callable
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.requests import Request as HttpRequest
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route

from stepseal.errors import StepsealError, UsageError, describe_os_error
from stepseal.workbench import parameters
from stepseal.workbench.desk import Desk, NoPicture
from stepseal.workbench.sliders import Sliders
from stepseal.workbench.workers import Superseded
from stepseal.workbench.workspace import Taken, Workspace, list_specs, pick_picture, save_presets

Handler = Callable[[HttpRequest], Awaitable[Any]]

_STATIC = Path(__file__).with_name("static")
# Not from `mimetypes`, which on Windows believes a registry that may call scripts plain text.
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_STATUSES: dict[type, int] = {UsageError: 400, NoPicture: 404, Superseded: 409, Taken: 412}


def make_app(workspace: Workspace, sliders: Sliders, desk: Desk) -> Starlette:
    pages = {path.name: path for path in _STATIC.iterdir() if path.suffix in _TYPES}

    async def page(request: HttpRequest) -> Response:
        path = pages.get(request.path_params.get("name", "index.html"))
        if path is None:
            return _json({"error": "there is no such file"}, 404)
        return Response(path.read_bytes(), media_type=_TYPES[path.suffix])

    async def project(request: HttpRequest) -> Any:
        return {"name": workspace.root.name, **await asyncio.to_thread(sliders.overview)}

    async def kit(request: HttpRequest) -> Any:
        return await sliders.describe(parameters.query(request, parameters.GetByName)["name"])

    async def draft(request: HttpRequest) -> Any:
        given = parameters.query(request, parameters.Draft)
        return await sliders.draft(given["spec"], parameters.view_of(given))

    async def view(request: HttpRequest) -> Any:
        given = parameters.query(request, parameters.GetView)
        return await sliders.view(given["draft"], parameters.view_of(given))

    async def carved(request: HttpRequest) -> Any:
        given = parameters.query(request, parameters.GetCarved)
        return await sliders.carved(given["draft"], given["spec"], given["model_class"])

    async def variants(request: HttpRequest) -> Response:
        given = await parameters.body(request, parameters.Variants)
        lines = await sliders.variants(
            given["spec"],
            parameters.view_of(given),
            count=int(given["count"]),
            seed=int(given.get("seed", 1)),
            percent=given["percent"],
            ranges=given.get("ranges", {}),
        )
        return StreamingResponse(_json_lines(lines), media_type="application/x-ndjson")

    async def presets(request: HttpRequest) -> Any:
        changes = await parameters.body(request, parameters.SavePresets)
        return await asyncio.to_thread(lambda: save_presets(workspace.project(), changes))

    async def specs(request: HttpRequest) -> Any:
        return {"specs": await asyncio.to_thread(lambda: list_specs(workspace.project()))}

    async def save_spec(request: HttpRequest) -> Any:
        given = await parameters.body(request, parameters.SaveSpec)
        return await sliders.save(given["spec"], replace=given.get("replace", False))

    async def save_pick(request: HttpRequest) -> Any:
        given = await parameters.body(request, parameters.Draft)
        return await sliders.pick(given["spec"], parameters.view_of(given))

    async def pick(request: HttpRequest) -> Response:
        name = parameters.query(request, parameters.GetByName)["name"]
        data = await asyncio.to_thread(pick_picture, workspace.root, name)
        if data is None:
            raise NoPicture("that pick has no picture")
        return Response(data, media_type="image/png")

    async def models(request: HttpRequest) -> Any:
        return await asyncio.to_thread(desk.overview)

    async def picture(request: HttpRequest) -> Response:
        data = await desk.picture(**parameters.query(request, parameters.GetPicture))
        return Response(data, media_type="image/png")

    async def change(request: HttpRequest) -> Any:
        return (await desk.change(**parameters.query(request, parameters.GetChange))).as_json()

    async def review(request: HttpRequest) -> Any:
        return await asyncio.to_thread(
            desk.record, **await parameters.body(request, parameters.SaveReviews)
        )

    table: list[tuple[str, str, Handler]] = [
        ("GET", "/", page),
        ("GET", "/static/{name}", page),
        ("GET", "/api/project", project),
        ("GET", "/api/kit", kit),
        ("GET", "/api/draft", draft),
        ("GET", "/api/view", view),
        ("GET", "/api/carved", carved),
        ("POST", "/api/variants", variants),
        ("POST", "/api/presets", presets),
        ("GET", "/api/specs", specs),
        ("POST", "/api/specs", save_spec),
        ("POST", "/api/picks", save_pick),
        ("GET", "/api/pick", pick),
        ("GET", "/api/models", models),
        ("GET", "/api/picture", picture),
        ("GET", "/api/change", change),
        ("POST", "/api/reviews", review),
    ]
    return Starlette(
        routes=[Route(path, _answering(handler), methods=[verb]) for verb, path, handler in table]
    )


def _answering(handler: Handler) -> Handler:
    async def answer(request: HttpRequest) -> Response:
        try:
            result = await handler(request)
            return result if isinstance(result, Response) else _json(result)
        except Exception as error:
            return _json(*_fault(error))

    return answer


def _fault(error: Exception) -> tuple[dict[str, str], int]:
    if isinstance(error, StepsealError):
        return {"error": str(error)}, _STATUSES.get(type(error), 422)
    if isinstance(error, OSError):
        return {"error": describe_os_error(error)}, 422
    return {"error": f"the workbench failed: {type(error).__name__}: {error}"}, 500


def _json(value: Any, status: int = 200) -> Response:
    # As ASCII, which can carry even a file name that is not valid text.
    return Response(json.dumps(value, allow_nan=False), status, media_type="application/json")


async def _json_lines(lines: AsyncIterator[Any]) -> AsyncIterator[str]:
    try:
        async for line in lines:
            yield json.dumps(line) + "\n"
    except Exception as error:
        yield json.dumps(_fault(error)[0]) + "\n"
