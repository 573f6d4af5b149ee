"""Where the eye is, and ways to place it. Angles are degrees; see `exact.direction`."""

import math
from dataclasses import dataclass

import numpy as np

from stepseal.render.exact import Vector, along, direction
from stepseal.render.stage import Points

PORTRAIT_LENS = 0.27  # the tangent of half the vertical field of view: 30 degrees in all
GAME_LENS = 0.577  # 60 degrees
Size = tuple[int, int]


@dataclass(frozen=True, eq=False)
class Camera:
    eye: Points
    yaw: float  # of the eye, seen from what it looks at
    pitch: float
    lens: float
    size: Size
    distance: float  # to the subject; sets the near plane and the haze

    @property
    def focal(self) -> float:
        return self.size[1] / (2 * self.lens)

    def matrix(self) -> Points:
        """From the stage to the rasteriser's projected vertices."""
        right, up, back = (np.array(axis) for axis in axes(self.yaw, self.pitch))
        width, height = self.size
        x, y = self.focal * right - width / 2 * back, -self.focal * up - height / 2 * back
        rows = np.array([x, y, -back, -back])
        return np.column_stack([rows, -along(rows, vector(self.eye))])

    def pixel(self, point: Points) -> tuple[float, float] | None:
        """Where a point is in the picture; None if it is behind the eye."""
        matrix = self.matrix()
        x, y, w, _ = (along(matrix, vector(point)) + matrix[:, 3]).tolist()
        return (x / w, y / w) if w > 0 else None

    def rays(self) -> tuple[Vector, Vector, Vector]:
        """The ray through the top left corner, and its change with each pixel across and down."""
        right, up, back = (np.array(axis) for axis in axes(self.yaw, self.pitch))
        per_x, per_y = right / self.focal, -up / self.focal
        corner = -back - per_x * self.size[0] / 2 - per_y * self.size[1] / 2
        return vector(corner), vector(per_x), vector(per_y)


def vector(values: Points) -> Vector:
    return float(values[0]), float(values[1]), float(values[2])


def axes(yaw: float, pitch: float) -> tuple[Vector, Vector, Vector]:
    """Right, up and back."""
    return direction(yaw + 90, 0), direction(yaw, pitch + 90), direction(yaw, pitch)


def orbiting(
    centre: Points, radius: float, yaw: float, pitch: float, zoom: float, size: Size
) -> Camera:
    """A sphere fills the picture at zoom 1, so the model keeps its scale as it turns."""
    narrowest = PORTRAIT_LENS * min(1, size[0] / size[1])
    distance = (radius or 1.0) * 1.04 * math.sqrt(1 + 1 / (narrowest * narrowest))
    eye = centre + np.array(direction(yaw, pitch)) * distance
    return Camera(eye, yaw, pitch, PORTRAIT_LENS / zoom, size, distance)


def fitted(
    points: Points,
    yaw: float,
    pitch: float,
    size: Size,
    lens: float = PORTRAIT_LENS,
    fill: float = 0.86,
) -> Camera:
    """As near as the eye can be with every point in the middle `fill` of the picture."""
    right, up, back = axes(yaw, pitch)
    toward = along(points, back)
    spreads = along(points, right), along(points, up)
    slopes = size[0] / size[1] * lens * fill, lens * fill
    nearest, farthest = toward.max(), toward.min()
    place = nearest + 0.05 * (nearest - farthest)
    for across, slope in zip(spreads, slopes, strict=True):
        high, low = (across + slope * toward).max(), (across - slope * toward).min()
        place = max(place, (high - low) / (2 * slope))
    distance = float(place - (nearest + farthest) / 2) or 1.0
    eye = np.array(back) * place
    for axis, across, slope in zip((right, up), spreads, slopes, strict=True):
        # Narrow the view until the points touch both its sides, and look through its middle.
        for _ in range(3):
            reach = slope * (toward - place)
            high, low = (across + reach).max(), (across - reach).min()
            slope += (high - low) / (2 * distance)
        eye += np.array(axis) * (high + low) / 2
    return Camera(eye, yaw, pitch, lens, size, distance)
