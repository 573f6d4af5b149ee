"""Four views of the built mesh, for the trace. What the stamps made is tinted."""

import json
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from kernels.stamps import document, oracle
from kernels.stamps.records import METRE
from tasks.stamps.volume import Array, Volume, index

WIDTH, HEIGHT, OVERSAMPLING = 480, 300, 2
NEAR, FAR = 0.2, 110.0  # metres
SUN = np.array([-0.45, -0.6, 0.66])
SKY, DARK = (176, 204, 228), (24, 24, 32)
GRASS, ROCK, ROAD = (116, 146, 84), (140, 134, 130), (206, 196, 170)
CARVED, FILLED = (214, 150, 100), (244, 214, 120)


class Shot(NamedTuple):
    caption: str
    eye: tuple[float, float, float]
    target: tuple[float, float, float]
    indoors: bool = False


SHOTS = [
    Shot("The shrine, the route and the passage", (-50, -15, 21), (-36, 8, 12)),
    Shot("The arch, from the route at eye height", (-44.6, -0.5, 11.8), (-44, 20, 13.4)),
    Shot("In the chamber, looking out", (-48.6, 30.6, 13.2), (-43.2, 22.5, 11.9), True),
    Shot("The hall below, and the way down to it", (47, 8, -12.5), (24, 6, -12.5), True),
]


def contact_sheet(volume: Volume) -> Image.Image:
    vertices, quads = volume.mesh
    corners = vertices[quads].astype(np.float64)
    sheet = Image.new("RGB", (2 * WIDTH, 2 * HEIGHT))
    faces = _Faces(volume, corners)
    for number, shot in enumerate(SHOTS):
        sheet.paste(faces.draw(shot), (number % 2 * WIDTH, number // 2 * HEIGHT))
    return sheet


def _unit(vectors: Array) -> Array:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


def _is_rock(volume: Volume, points: Array) -> Array:
    nearest = np.clip(index(points + 0.25), 0, np.array(volume.rock.shape) - 1)
    return volume.rock[tuple(nearest.T)]


class _Faces:
    def __init__(self, volume: Volume, corners: Array) -> None:
        self.volume, self.corners, self.centres = volume, corners, corners.mean(axis=1)
        diagonals = corners[:, 2] - corners[:, 0], corners[:, 3] - corners[:, 1]
        self.normals = _unit(np.cross(*diagonals))
        level = self.normals[:, 2] > 0.8
        self.colours = np.where((level & (self.centres[:, 2] > 6))[:, None], GRASS, ROCK)
        self.colours[level & (abs(self.centres[:, 1]) < 2)] = ROAD
        records = json.loads(document.to_json(volume.layout)).get("stamps", [])
        for stamp in sorted(records, key=lambda stamp: stamp["kind"]):  # carves, then fills
            low, high = np.array(stamp["bounds"]) / METRE
            for face in np.flatnonzero(((low < self.centres) & (self.centres < high)).all(axis=1)):
                if abs(oracle.distance(stamp, *self.centres[face].tolist())) < 0.25:
                    self.colours[face] = CARVED if stamp["kind"].startswith("carve") else FILLED

    def draw(self, shot: Shot) -> Image.Image:
        """Far to near, as a painter would."""
        eye = np.array(shot.eye)
        forward = _unit(np.array(shot.target) - eye)
        right = _unit(np.cross(forward, (0, 0, 1)))
        basis = np.array([right, np.cross(forward, right), forward]).T
        away = self.centres - eye
        x, y, depth = (away @ basis).T
        framed = (abs(x) < depth + 1) & (abs(y) < 0.6 * depth + 1) & (depth > NEAR) & (depth < FAR)
        # Faces of the other strate can't be seen, and are most of the work.
        same_strate = np.sign(eye[2]) * self.centres[:, 2] > -2
        seen = np.flatnonzero(framed & same_strate & ((away * self.normals).sum(axis=1) < 0.1))
        seen = seen[np.argsort(-depth[seen], kind="stable")]

        size = np.array([WIDTH, HEIGHT]) * OVERSAMPLING
        local = (self.corners[seen] - eye) @ basis
        outlines = size / 2 + local[..., :2] / np.maximum(local[..., 2:], NEAR) * size[0] * 0.6
        backdrop = SKY if eye[2] > 0 else DARK
        haze = (depth[seen, None] / (70 if shot.indoors else 1.3 * FAR)) ** 2
        lit = self.colours[seen] * self._light(seen, shot)[:, None]
        inks = np.clip(lit + (backdrop - lit) * np.minimum(haze, 1), 0, 255).astype(int)

        image = Image.new("RGB", tuple(size), backdrop)
        pen = ImageDraw.Draw(image)
        for outline, ink in zip(outlines.reshape(-1, 8).tolist(), inks.tolist(), strict=True):
            pen.polygon(outline, tuple(ink))
        image = image.reduce(OVERSAMPLING)
        ImageDraw.Draw(image).text(
            (8, 6), shot.caption, "white", font_size=14, stroke_width=2, stroke_fill=DARK
        )
        return image

    def _light(self, seen: Array, shot: Shot) -> Array:
        """A lamp beside the camera indoors; the sun and its shadows outside."""
        centres, normals = self.centres[seen], self.normals[seen]
        if shot.indoors:
            to_lamp = np.add(shot.eye, (2, -2, 1.5)) - centres
            fading = 1 / (1 + (to_lamp**2).sum(axis=1) / 900)
            return 0.4 + 0.8 * np.maximum((normals * _unit(to_lamp)).sum(axis=1), 0) * fading
        starts = centres + 0.6 * normals
        shaded = np.any([_is_rock(self.volume, starts + SUN * n / 2) for n in range(1, 24)], axis=0)
        return 0.42 + 0.1 * normals[:, 2] + 0.6 * np.maximum(normals @ SUN, 0) * ~shaded
