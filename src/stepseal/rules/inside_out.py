"""Faces that look inward, so that the engine draws the far side of a part, or a hole."""

import re
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from stepseal.geometry.shells import Shells
from stepseal.geometry.transforms import cross, inner, lengths
from stepseal.rules.subject import Subject, names

_MEANT = re.compile(
    r"(?<![a-z])(sky|outline|interior|backdrop|(room|cave)s?(?![a-z]))", re.IGNORECASE
)
_LEAST_SHELL, _LEAST_PATCH = 1e-4, 5e-3  # of the model's area
_MOST_TRIED = 24  # the largest suspects; each costs some rays
_BARE = 0.25
_SAMPLES = 512  # faces of a part whose normals are looked at


def find(subject: Subject) -> Iterator[str]:
    against = list(_lit_from_behind(subject))
    is_culled = any(not surface.material.double_sided for surface in subject.surfaces)
    flipped = list(_flipped(subject)) if is_culled else []
    if flipped:
        yield (
            f"{names(flipped)}: inside out, in whole or in part, so those faces vanish when seen "
            "from outside; in Blender's Edit Mode, select all and use Mesh > Normals > "
            "Recalculate Outside"
        )
    if against := [name for name in against if name not in flipped]:
        yield (
            f"{names(against)}: the normals point against the faces, so the light falls on the "
            "wrong side; in Blender, clear the custom split normals and use Recalculate Outside"
        )


def _lit_from_behind(subject: Subject) -> Iterator[str]:
    for surface in subject.surfaces:
        if surface.normals is not None and not surface.material.unlit:
            corners = surface.triangles[:: len(surface.triangles) // _SAMPLES | 1].T
            a, b, c = surface.positions[corners]
            faces = cross(b - a, c - a)
            areas = lengths(faces)
            against = inner(faces, surface.normals[corners[0]].astype(float)) < -0.7 * areas
            # Leaves often have normals bent on purpose, which puts up to half of them behind.
            if areas[against].sum() > 0.8 * areas.sum():
                yield surface.part


def _flipped(subject: Subject) -> Iterator[str]:
    shells, surfaces = subject.shells, subject.surfaces
    ends = np.cumsum([len(surface.triangles) for surface in surfaces])
    owners = np.searchsorted(ends, shells.first_face, side="right")
    share = shells.area / max(shells.area.sum(), 1e-30)
    inward = faces_inward(shells) & (share > _LEAST_SHELL)
    suspects = inward | (shells.is_patch & (share > _LEAST_PATCH))
    # Drawn from both sides, a flipped face looks like any other.
    suspects &= ~np.array([surface.material.double_sided for surface in surfaces])[owners]
    if not suspects.any():
        return
    suspects &= ~_are_rooms(shells, inward)
    largest_first = sorted(np.flatnonzero(suspects).tolist(), key=lambda shell: -share[shell])
    for shell in largest_first[:_MOST_TRIED]:
        surface = surfaces[owners[shell]]
        entry = subject.asset.item("meshes", surface.mesh)["primitives"][surface.primitive]
        paint = subject.asset.item("materials", entry["material"]) if "material" in entry else {}
        is_named = _MEANT.search(f"{surface.part} {paint.get('name', '')}")
        is_sky = surface.material.unlit and share[shell] > 0.99
        if inward[shell] and (is_named or is_sky or _is_outline(shells, shell)):
            continue
        bottom, top = (side[shell, 1] for side in shells.boxes)
        is_pit = inward[shell] and not shells.is_closed[shell] and top < -0.25 * bottom
        if not is_pit and shells.bare_share(shell) >= _BARE:
            yield surface.part


def faces_inward(shells: Shells) -> NDArray[np.bool_]:
    """An open shell must curve well round before it can be said to have an inside."""
    curls_in = (shells.lean < -0.3) & (shells.flatness < 0.55)
    return np.where(shells.is_closed, shells.lean < -0.01, curls_in)


def _are_rooms(shells: Shells, inward: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Large enough to stand in. None is a room if all else in the model lies outside them."""
    low, high = shells.boxes
    width, height, depth = (high - low).T
    rooms = inward & (height >= 2) & (np.minimum(width, depth) >= 1.5) & (width * depth >= 6)
    rooms &= -shells.volume > 0.15 * width * height * depth
    middles = ((low + high) / 2)[~inward & (shells.flatness < 0.55)]
    for room in np.flatnonzero(rooms)[:_MOST_TRIED]:
        if ((middles > low[room]) & (middles < high[room])).all(axis=1).any():
            return rooms
    return rooms & (len(middles) == 0)


def _is_outline(shells: Shells, shell: int) -> bool:
    """A slightly larger copy of another shell, flipped to draw a line round it."""
    low, high = shells.boxes
    sizes, faces = lengths(high - low), np.bincount(shells.of_face)
    within = ((low >= low[shell]) & (high <= high[shell])).all(axis=1)
    alike = (faces == faces[shell]) & (sizes > 0.75 * sizes[shell])
    return bool((within & alike & (shells.lean > 0)).any())
