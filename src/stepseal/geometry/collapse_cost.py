"""Whether a point may move onto a neighbour, and what that costs."""

import math
from typing import Any

import numpy as np

from stepseal.geometry.collapse_nearest import nearest_on_segment, nearest_on_triangle
from stepseal.geometry.collapse_tables import CHANNELS, MAX_FAN, Fan, Tables, after, before
from stepseal.geometry.compiling import routine
from stepseal.geometry.contact import Point, cross, dot, minus
from stepseal.geometry.contact import point as row
from stepseal.geometry.quadric import AREA, quadric_error, seam_strength

NEVER = math.inf
LEAST_COSINE = 0.2  # how far one collapse may turn a face
LEAST_SINE = 1e-4  # no face may become a thinner sliver than this
EVENNESS = 1e-6  # on flat ground, where all else is free, short edges go first
MAX_WALK = 16 * MAX_FAN  # bounds the work spent on the hub of a huge fan
MISS_WEIGHT = 0.5


@routine
def gather(mesh: Tables, fan: Fan, point: int) -> bool:
    """Fills `fan`, and unlinks dead corners on the way. False if the point can't move."""
    if mesh.locked[point]:
        return False
    faces = neighbours = 0
    previous, corner = -1, mesh.first[point]
    while corner >= 0:
        if mesh.alive[corner // 3]:
            if faces == MAX_FAN:
                return False
            fan.corners[faces] = previous = corner
            faces += 1
            for other in (mesh.corners[after(corner)], mesh.corners[before(corner)]):
                slot = 0
                while slot < neighbours and fan.rim[slot] != other:
                    slot += 1
                if slot == neighbours:
                    fan.rim[slot], fan.shared[slot] = other, 0
                    neighbours += 1
                fan.shared[slot] += 1
        elif previous < 0:
            mesh.first[point] = mesh.following[corner]
        else:
            mesh.following[previous] = mesh.following[corner]
        corner = mesh.following[corner]
    fan.sizes[0], fan.sizes[1] = faces, neighbours
    return faces > 0


@routine
def corner_on(mesh: Tables, corner: int, point: int) -> int:
    """The corner of the same face that lies on `point`, or -1."""
    if mesh.corners[after(corner)] == point:
        return after(corner)
    return before(corner) if mesh.corners[before(corner)] == point else -1


@routine
def _priority(mesh: Tables, point: int, error: float) -> float:
    return error / math.sqrt(mesh.quadrics[point, AREA] + 1e-30)


@routine
def rank_neighbours(mesh: Tables, fan: Fan, point: int) -> float:
    """Fills `fan.bounds` from the quadric alone, and returns the least."""
    on_border = False
    for slot in range(fan.sizes[1]):
        on_border |= fan.shared[slot] == 1
    least = NEVER
    for slot in range(fan.sizes[1]):
        there = row(mesh.points, fan.rim[slot])
        edge = minus(there, row(mesh.points, point))
        error = quadric_error(mesh.quadrics, point, there)
        error += EVENNESS * mesh.quadrics[point, AREA] * dot(edge, edge)
        leaves_border = on_border and fan.shared[slot] != 1
        fan.bounds[slot] = NEVER if leaves_border else _priority(mesh, point, error)
        least = min(least, fan.bounds[slot])
    return least


@routine
def plan_sources(mesh: Tables, fan: Fan, target: int) -> bool:
    """Fills `fan.moved`. False if the move would carry a patch beyond its edge, or empty it.

    A corner takes over the target's attributes through a vanishing face on its own side of every
    seam. Where there is none it keeps its paint and shade, so no face ever spans a seam.
    """
    for slot in range(fan.sizes[0]):
        corner = fan.corners[slot]
        patch = mesh.patches[corner // 3]
        for channel in range(CHANNELS):
            fan.moved[slot, channel] = mesh.sources[corner, channel]
        vanishing = 0
        for other in fan.corners[: fan.sizes[0]]:
            landing = corner_on(mesh, other, target)
            if landing >= 0 and mesh.patches[other // 3] == patch:
                vanishing += 1
                for channel in range(CHANNELS):
                    if mesh.sources[other, channel] == mesh.sources[corner, channel]:
                        fan.moved[slot, channel] = mesh.sources[landing, channel]
        if vanishing == 0 or vanishing == mesh.patch_faces[patch]:
            return False
    return True


@routine
def _keeps_topology(mesh: Tables, fan: Fan, slot: int) -> bool:
    """The link condition: the two ends share no neighbour but those across the edge's faces."""
    target = fan.rim[slot]
    if fan.sizes[0] == fan.shared[slot]:
        return False
    common = 0
    for index in range(fan.sizes[1]):
        corner, steps, faces = mesh.first[target], 0, 0
        found = False
        while corner >= 0 and not found:
            if mesh.alive[corner // 3]:
                faces += 1
                found = corner_on(mesh, corner, fan.rim[index]) >= 0
            corner = mesh.following[corner]
            steps += 1
            if steps > MAX_WALK:
                return False
        common += found
        if index == slot and faces == 3 and fan.sizes[0] == 3 and fan.sizes[1] == 3:
            return False  # a tetrahedron would fold flat
    return common == fan.shared[slot]


@routine
def _turns_a_face(mesh: Tables, fan: Fan, point: int, target: int) -> bool:
    here, there = row(mesh.points, point), row(mesh.points, target)
    for corner in fan.corners[: fan.sizes[0]]:
        if corner_on(mesh, corner, target) >= 0:
            continue
        b = row(mesh.points, mesh.corners[after(corner)])
        c = row(mesh.points, mesh.corners[before(corner)])
        base, side = minus(c, b), minus(there, b)
        old, new = cross(base, minus(here, b)), cross(base, side)
        size, face = dot(new, new), corner // 3
        longest = max(dot(base, base), dot(side, side))
        if size <= LEAST_SINE * LEAST_SINE * longest * longest and size <= dot(old, old):
            return True
        if dot(old, new) < LEAST_COSINE * math.sqrt(dot(old, old) * size):
            return True
        facing = mesh.facing
        if new[0] * facing[face, 0] + new[1] * facing[face, 1] + new[2] * facing[face, 2] < 0:
            return True
    return False


@routine
def _miss(mesh: Tables, fan: Fan, point: int, target: int) -> tuple[float, float]:
    """Squared: how far the new faces pass from the point, and how far its attributes are off.

    Planes alone can't see a tip being cut off, or a joint's ring lost from a straight limb.
    """
    here, there = row(mesh.points, point), row(mesh.points, target)
    edge = minus(there, here)
    nearest, chosen, s, t = NEVER, -1, 0.0, 0.0
    for slot in range(fan.sizes[0]):
        corner = fan.corners[slot]
        if corner_on(mesh, corner, target) < 0:
            b = row(mesh.points, mesh.corners[after(corner)])
            c = row(mesh.points, mesh.corners[before(corner)])
            distance, on_b, on_c = nearest_on_triangle(here, there, b, c)
            if distance < nearest:
                nearest, chosen, s, t = distance, slot, on_b, on_c
    if chosen < 0:
        return dot(edge, edge), 0.0
    corner, off = fan.corners[chosen], 0.0
    for column in range(len(mesh.channels)):
        channel = mesh.channels[column]
        gap = (1 - s - t) * mesh.traits[fan.moved[chosen, channel], column]
        gap += s * mesh.traits[mesh.sources[after(corner), channel], column]
        gap += t * mesh.traits[mesh.sources[before(corner), channel], column]
        gap -= mesh.traits[mesh.sources[corner, channel], column]
        off += gap * gap
    return nearest, off


@routine
def _to_fan(mesh: Tables, fan: Fan, hub: Point, spot: Point, enough: float) -> float:
    """Squared: from `spot` to the fan with its hub at `hub`, but never less than `enough`."""
    nearest = NEVER
    for corner in fan.corners[: fan.sizes[0]]:
        b = row(mesh.points, mesh.corners[after(corner)])
        c = row(mesh.points, mesh.corners[before(corner)])
        nearest = min(nearest, nearest_on_triangle(spot, hub, b, c)[0])
        if nearest <= enough:
            return enough
    return nearest


@routine
def _stray(mesh: Tables, fan: Fan, point: int, target: int, worst: float) -> float:
    """Squared: `worst`, or more if the middles of the old and the new faces are further apart.

    A long face can swing far out although the surface still passes through the point.
    """
    here, there = row(mesh.points, point), row(mesh.points, target)
    for corner in fan.corners[: fan.sizes[0]]:
        b = row(mesh.points, mesh.corners[after(corner)])
        c = row(mesh.points, mesh.corners[before(corner)])
        normal = cross(minus(b, here), minus(c, here))
        lift = dot(normal, minus(there, here))
        if lift * lift > 4 * worst * dot(normal, normal):
            for end in (b, c, _middle(b, c)):
                worst = _to_fan(mesh, fan, here, _middle(there, end), worst)
                worst = _to_fan(mesh, fan, there, _middle(here, end), worst)
    return worst


@routine
def _middle(a: Point, b: Point) -> Point:
    return (a[0] + b[0]) / 2, (a[1] + b[1]) / 2, (a[2] + b[2]) / 2


@routine
def _slip(mesh: Tables, fan: Fan, point: int, target: int) -> float:
    """Squared: how far the move drags a seam from where it was. A faint seam counts for less."""
    there = row(mesh.points, target)
    here, worst = minus(row(mesh.points, point), there), 0.0
    for corner in fan.corners[: fan.sizes[0]]:
        end = mesh.corners[after(corner)]
        for other in fan.corners[: fan.sizes[0]]:
            if end != target and mesh.corners[before(other)] == end:
                strength = seam_strength(mesh, np.int64(corner), np.int64(other))
                if strength > 0:
                    distance, _ = nearest_on_segment(here, minus(row(mesh.points, end), there))
                    worst = max(worst, distance * strength * strength)
    return worst


@routine
def best_move(
    mesh: Tables, fan: Fan, point: int, limit: float, strict: bool
) -> tuple[float, int, float]:
    """The cheapest allowed move of a gathered point: priority, target, and error beyond planes."""
    rank_neighbours(mesh, fan, point)
    area = mesh.quadrics[point, AREA]
    best, chosen, chosen_extra = NEVER, -1, 0.0
    while True:
        # A plain 0, or a narrower `target`, would have the callees compiled twice.
        slot: Any = np.int64(0)
        for other in range(fan.sizes[1]):
            if fan.bounds[other] < fan.bounds[slot]:
                slot = other
        bound = fan.bounds[slot]
        target: Any = np.int64(fan.rim[slot])
        if bound >= best:
            return best, chosen, chosen_extra
        fan.bounds[slot] = NEVER
        if _turns_a_face(mesh, fan, point, target) or not plan_sources(mesh, fan, target):
            continue
        distance, off = _miss(mesh, fan, point, target)
        distance = _stray(mesh, fan, point, target, distance)
        extra = area * (MISS_WEIGHT * distance + off)
        cost = bound + _priority(mesh, point, extra)
        if cost >= best or max(distance, off) > limit * limit:
            continue
        if not strict or (
            _keeps_topology(mesh, fan, slot) and _slip(mesh, fan, point, target) <= limit * limit
        ):
            best, chosen, chosen_extra = cost, target, extra
