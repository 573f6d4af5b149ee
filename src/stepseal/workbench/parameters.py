"""What each route accepts. Anything else is refused in one line, before any work is done."""

import json
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta
from starlette.requests import Request as HttpRequest

from stepseal.errors import UsageError
from stepseal.pipeline import STEPS
from stepseal.policy.json_schema import misfit
from stepseal.policy.keys import Section
from stepseal.storage.digests import canonical_json
from stepseal.storage.text import one_line
from stepseal.workbench.workers import View

Json = dict[str, Any]

_MOST_BYTES = 4 << 20
_JSON_IN_QUERY = ("spec", "view")

Text = Annotated[str, Meta(max_length=10_000)]
Digest = Annotated[str, Meta(pattern=r"^[0-9a-f]{64}\Z")]
ShortDigest = Annotated[str, Meta(pattern=r"^[0-9a-f]{12,64}\Z")]
Percent = Annotated[float, Meta(ge=0, le=100)]
# Not int, which would refuse 3.0. Godot's JSON writes whole numbers that way.
Whole = Annotated[float, Meta(multiple_of=1)]
Side = Annotated[Whole, Meta(ge=16, le=2400)]


# These types only check: a default marks a key as optional, and a route gets the JSON as sent.
class _Spec(Section, frozen=True):
    generator: Text
    format: Annotated[float, Meta(ge=1, le=1)] = 1
    schema: Whole | None = None
    base: str | None = None
    values: Json = msgspec.field(default_factory=dict)
    name: Text = ""
    note: Text = ""
    date: Text = ""


class _View(Section, frozen=True):
    yaw: Annotated[float, Meta(ge=-360, le=360)] | msgspec.UnsetType = msgspec.UNSET
    pitch: Annotated[float, Meta(ge=-89, le=89)] | msgspec.UnsetType = msgspec.UNSET
    zoom: Annotated[float, Meta(ge=0.1, le=20)] | msgspec.UnsetType = msgspec.UNSET
    light: Literal["day", "night"] | msgspec.UnsetType = msgspec.UNSET
    figure: bool | msgspec.UnsetType = msgspec.UNSET
    width: Side | msgspec.UnsetType = msgspec.UNSET
    height: Side | msgspec.UnsetType = msgspec.UNSET


class _WithView(Section, kw_only=True, frozen=True):
    view: _View = msgspec.field(default_factory=_View)


class _Seen(Section, frozen=True):
    model: Text
    subject: Digest
    manifest: Digest
    history: Digest = ""
    drawn: Digest = ""


class GetByName(Section, frozen=True):
    name: Text


class Draft(_WithView, frozen=True):
    spec: _Spec


class GetView(_WithView, frozen=True):
    draft: Digest


class GetCarved(Section, frozen=True):
    draft: Digest
    spec: _Spec
    model_class: Text


class Variants(_WithView, frozen=True):
    spec: _Spec
    count: Annotated[Whole, Meta(ge=1, le=200)]
    percent: Percent
    seed: Whole = 1
    ranges: dict[str, Literal["locked"] | list[Any]] = msgspec.field(default_factory=dict)


class SaveSpec(Section, frozen=True):
    spec: _Spec
    replace: bool = False


SavePresets = dict[str, Percent]


class GetChange(Section, frozen=True):
    model: Text
    subject: ShortDigest


class GetPicture(GetChange, frozen=True):
    kind: Literal["sheet", "compare", "thumb", "change"]
    manifest: Digest = ""
    drawn: Digest = ""
    against: ShortDigest = ""


class SaveReviews(Section, frozen=True):
    models: Annotated[list[_Seen], Meta(min_length=1)]
    by: Text
    step: Whole
    note: Text = ""
    agent: bool = False
    rejected: bool = False
    together: bool = False
    accept_losses: bool = False

    def __post_init__(self) -> None:
        known = [number for number, step in STEPS.items() if step.is_review]
        if self.step not in known:
            raise ValueError(f"step must be one of {', '.join(map(str, known))}")


def query(request: HttpRequest, form: Any) -> Json:
    given = request.query_params.items()
    return _checked(
        {name: _parsed(text) if name in _JSON_IN_QUERY else text for name, text in given}, form
    )


async def body(request: HttpRequest, form: Any) -> Json:
    data = b""
    async for chunk in request.stream():
        data += chunk
        if len(data) > _MOST_BYTES:
            raise UsageError(f"the request is over {_MOST_BYTES} bytes; send less at a time")
    return _checked(_parsed(data), form)


def view_of(given: Json) -> View:
    view = View(**given.get("view", {}))
    return view._replace(
        yaw=float(view.yaw), pitch=float(view.pitch), width=int(view.width), height=int(view.height)
    )


def _parsed(text: str | bytes) -> Any:
    try:
        value = json.loads(text)
        canonical_json(value)
    except (ValueError, RecursionError):
        raise UsageError("the request must be JSON, with finite numbers and valid text") from None
    return value


def _checked(value: Any, form: Any) -> Json:
    if fault := misfit(value, form):
        cause, _, place = fault.partition(" - at `$")
        place = place.strip(".`") or "the request"
        raise UsageError(one_line(f"{place[:200]}: {cause[:200]}"))
    return value
