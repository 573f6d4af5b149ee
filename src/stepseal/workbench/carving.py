"""What steps 5 to 7 would make of a draft. It runs in a worker process."""

from pathlib import Path
from typing import Any

from stepseal.gltf.asset import load
from stepseal.gltf.count import count_triangles
from stepseal.gltf.tidy import tidy
from stepseal.steps import carve, theme_state
from stepseal.steps.job import Job
from stepseal.workbench.drafts import cached_draft

Json = dict[str, Any]


def carved(draft: Path, carving: Json, family: Json) -> Json:
    """`carving` and `family` are the policies of steps 5 and 6."""
    built = final = cached_draft(draft)
    if carving["geometry"] == "rewrite":
        made = carve.run(Job("", carving, {"model": built})).made or built
        final = tidy(load(made), snapping=bool(carving["snap"]))
    faults = theme_state.run(Job("", family, {"model": final, "uncarved": built})).failures
    return {"triangles": max(count_triangles(load(final).document)), "family": faults}
