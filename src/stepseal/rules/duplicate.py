"""A part that is drawn twice in the same place."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from stepseal.geometry.surface import Surface
from stepseal.rules.subject import Subject, names


def find(subject: Subject) -> Iterator[str]:
    # A game may show one of two twins at a time, or move them apart.
    if "animations" in subject.document:
        return
    alike: dict[object, list[Surface]] = defaultdict(list)
    for surface in subject.surfaces:
        entry = subject.asset.item("meshes", surface.mesh)["primitives"][surface.primitive]
        ends = surface.positions[surface.triangles[[0, -1]]].tobytes()
        alike[entry.get("material"), len(surface.triangles), ends].append(surface)
    twins = [
        f"{copy.part} on {first.part}"
        for first, *others in alike.values()
        for copy in others
        if all(
            np.array_equal(getattr(first, name), getattr(copy, name))  # None equals None
            for name in ("positions", "triangles", "uvs", "colours")
        )
    ]
    if twins:
        yield f"a copy lies exactly on its original ({names(twins)}); delete the copy"
