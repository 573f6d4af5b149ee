"""The sliders tab: describes kits, and has the workers build and paint their drafts."""

import asyncio
import base64
import time
from collections.abc import AsyncIterator, Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from stepseal.errors import StepsealError, describe_os_error
from stepseal.generate.service import load_kit
from stepseal.generate.values import base_name, knob_values, spec_faults
from stepseal.gltf.bundle import Bundle
from stepseal.pipeline.facts import Facts, Snapshot
from stepseal.pipeline.mesh import CARVE
from stepseal.policy.project import Model, Project
from stepseal.sources.kits import find_kit, list_kits, read_kit
from stepseal.storage.paths import CACHE_FOLDER
from stepseal.workbench.drafts import ENTRY, Drafts, draft_key
from stepseal.workbench.variants import draw_variants, options_left_out
from stepseal.workbench.workers import (
    BatchQueue,
    LiveQueue,
    Painted,
    PreviewWorker,
    Superseded,
    View,
    WorkItem,
)
from stepseal.workbench.workspace import (
    DEFAULT_PRESETS,
    Workspace,
    read_presets,
    save_pick,
    save_spec,
)

Json = dict[str, Any]

_THUMBNAIL_SIDE = 280


@dataclass(frozen=True)
class Design:
    """A kit as it is now, and a value for each of its knobs."""

    name: str
    kit: Bundle
    description: Json
    base: str | None
    values: Json

    @property
    def key(self) -> str:
        return draft_key(self.kit, self.description["schema"], self.base, self.values)

    def spec(self, name: str = "", note: str = "") -> Json:
        """It holds only the values that differ from the base's."""
        start = knob_values(self.description, {"base": self.base})
        return {
            "format": 1,
            "generator": self.name,
            "schema": self.description["schema"],
            "name": name,
            "note": note,
            "base": self.base,
            "values": {key: value for key, value in self.values.items() if value != start[key]},
        }


class Sliders:
    def __init__(
        self, workspace: Workspace, live: LiveQueue, orbit: LiveQueue, batches: BatchQueue
    ) -> None:
        self._workspace = workspace
        self._live, self._orbit, self._batches = live, orbit, batches
        self._drafts = Drafts(workspace.root / CACHE_FOLDER / "drafts")
        self._descriptions: dict[str, tuple[Bundle, Json]] = {}

    def overview(self) -> Json:
        """Runs no kit, so the page can ask often and notice an edit by the kit's hash."""
        project = self._workspace.project()
        return {
            "kit_folders": project.kits,
            "kits": [{"name": name, **_kit_state(project, name)} for name in list_kits(project)],
            "classes": [
                {"name": each.name, "target": each.target, "cap": each.cap}
                for each in project.classes.values()
            ],
            **_presets(project),
        }

    async def describe(self, name: str) -> Json:
        kit, description = await self._described(name)
        return {"name": name, "hash": kit.digest, **description}

    async def draft(self, spec: Json, view: View) -> Json:
        design = await self._design(spec)
        return await _on(self._live, partial(self._drafted, design, view))

    async def view(self, key: str, view: View) -> Json:
        """Has a queue of its own, so that a model can be turned while the next is being built."""
        painted = await _on(
            self._orbit, lambda worker, _: worker.paint(self._drafts.path(key), view)
        )
        return _shown(key, painted)

    async def carved(self, key: str, spec: Json, class_name: str) -> Json:
        """The draft's triangles as a build would leave them, and its faults against its family."""
        policies = await asyncio.to_thread(
            lambda: _policies(self._workspace.project(), spec, class_name)
        )
        item = WorkItem(lambda worker, _: worker.carve(self._drafts.path(key), *policies))
        self._batches.submit([item])
        return await asyncio.wrap_future(item)

    async def variants(self, spec: Json, view: View, **how: Any) -> AsyncIterator[Json]:
        """All the variants' values, then each one's draft or error as it is finished."""
        start = await self._design(spec)
        drawn = await asyncio.to_thread(draw_variants, start.description, start.values, **how)
        notes = options_left_out(start.description, start.values, how["ranges"])
        small = view._replace(zoom=1, width=_THUMBNAIL_SIDE, height=_THUMBNAIL_SIDE)
        designs = [replace(start, values=values) for values in drawn]
        items = [WorkItem(partial(self._variant, n, each, small)) for n, each in enumerate(designs)]

        async def lines() -> AsyncIterator[Json]:
            try:
                self._batches.submit(items)
                yield {"variants": drawn, "notes": notes}
                for finished in asyncio.as_completed([asyncio.wrap_future(item) for item in items]):
                    yield await finished
            finally:
                for item in items:
                    item.cancel()

        return lines()

    async def save(self, spec: Json, *, replace: bool) -> Json:
        whole = (await self._design(spec)).spec(spec.get("name", ""), spec.get("note", ""))
        return await asyncio.to_thread(
            lambda: save_spec(self._workspace.project(), whole, replace=replace)
        )

    async def pick(self, spec: Json, view: View) -> Json:
        design = await self._design(spec)

        def work(worker: PreviewWorker, item: WorkItem) -> Painted:
            self._build(design, worker)
            return worker.paint(self._drafts.path(design.key), view, "PNG")

        painted = await _on(self._live, work)
        whole = design.spec(spec.get("name", ""), spec.get("note", ""))
        return await asyncio.to_thread(
            lambda: save_pick(
                self._workspace.project(), whole, design.values, design.kit.digest, painted
            )
        )

    async def _described(self, name: str) -> tuple[Bundle, Json]:
        kit = await asyncio.to_thread(lambda: load_kit(self._workspace.project(), name))
        known = self._descriptions.get(name)
        if known is None or known[0] != kit:
            description = await _on(self._live, lambda worker, _: worker.kits.describe_kit(kit))
            known = self._descriptions[name] = kit, description
        return known

    async def _design(self, spec: Json) -> Design:
        kit, description = await self._described(spec["generator"])
        if faults := spec_faults(description, spec):
            raise StepsealError(faults[0])
        base, values = base_name(description, spec), knob_values(description, spec)
        return Design(spec["generator"], kit, description, base, values)

    def _build(self, design: Design, worker: PreviewWorker) -> bool:
        """Whether the kit had to run."""
        if self._drafts.has(design.key):
            return False
        self._drafts.put(design.key, worker.kits.build_model(design.kit, design.spec(), ENTRY)[0])
        return True

    def _drafted(self, design: Design, view: View, worker: PreviewWorker, item: WorkItem) -> Json:
        started = time.perf_counter()
        built = self._build(design, worker)
        if item.done():
            raise Superseded
        shown = _shown(design.key, worker.paint(self._drafts.path(design.key), view))
        return shown | {"cached": not built, "seconds": round(time.perf_counter() - started, 3)}

    def _variant(
        self, index: int, design: Design, view: View, worker: PreviewWorker, item: WorkItem
    ) -> Json:
        try:
            return {"index": index, **self._drafted(design, view, worker, item)}
        except StepsealError as error:
            return {"index": index, "error": str(error)}
        except OSError as error:
            return {"index": index, "error": describe_os_error(error)}


async def _on(queue: LiveQueue, work: Callable[[PreviewWorker, WorkItem], Any]) -> Any:
    return await asyncio.wrap_future(queue.submit(WorkItem(work)))


def _policies(project: Project, spec: Json, class_name: str) -> tuple[Json, Json]:
    """Of steps 5 and 6, for a model of this class that is made from this spec."""
    if class_name not in project.classes:
        raise StepsealError(f"there is no class {class_name}; add it to pipeline.yaml")
    kit = read_kit(project.root, find_kit(project, spec["generator"]))
    name, base = spec.get("name"), spec.get("base")
    model = Model("draft", project.classes[class_name], "", {}, "", spec="draft")
    family = {"name": name or base or "MODEL", "base": base, "family": kit.family}
    return dict(CARVE.policy(Facts(Snapshot(project), model))), family


def _shown(key: str, painted: Painted) -> Json:
    picture = "data:image/jpeg;base64," + base64.b64encode(painted.picture).decode()
    return {"key": key, "numbers": painted.numbers, "picture": picture}


def _kit_state(project: Project, name: str) -> Mapping[str, str]:
    try:
        return {"hash": load_kit(project, name).digest}
    except StepsealError as error:
        return {"error": str(error)}


def _presets(project: Project) -> Json:
    try:
        return {"presets": read_presets(project)}
    except (StepsealError, OSError) as error:
        return {"presets": DEFAULT_PRESETS, "warning": str(error)}
