"""The `stamps` workload: `python -m tasks.stamps`.

Each campaign requires what must hold as it goes, and returns only what is the same on every run.
"""

import os
from collections.abc import Mapping
from typing import Any

from kernels.stamps.records import Refused
from stepseal import workload
from tasks.stamps import audits, layouts, views
from tasks.stamps.subjects import make_world
from tasks.stamps.volume import Volume


def qualify(variables: Mapping[str, str], control: str | None = None) -> dict[str, Any]:
    name, workers = variables.get("CAMERA", "spawn"), int(variables.get("WORKERS", "1"))
    known = ", ".join(views.CAMERAS)
    workload.require(name in views.CAMERAS, f"CAMERA is {name!r}; choose from {known}")
    fixed = views.CAMERAS[name]
    camera = [float(variables.get(f"CAMERA_{axis}", fixed[n])) for n, axis in enumerate("XYZ")]
    world = make_world(int(variables.get("SEED", "0")), control)
    results = {"views": views.campaign(world, camera, workers)}
    # These don't depend on the camera, so once for each seed is enough.
    if name == "spawn":
        volume = Volume(world, workers)
        results |= {"audits": audits.campaign(volume), "layout": layouts.campaign(world.layout)}
        if path := workload.capture_path("landmarks.jpg"):
            from tasks.stamps.picture import contact_sheet

            contact_sheet(volume).save(path, quality=80)
    return results


def main() -> None:
    try:
        workload.write_results(qualify(os.environ, workload.control()))
    except Refused as refusal:
        raise SystemExit(f"REJECTED: {refusal}") from None


if __name__ == "__main__":
    main()
