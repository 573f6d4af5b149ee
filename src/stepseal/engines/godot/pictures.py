"""Views drawn by a real Godot 4, from the scenes that it imported: many models to a start.

As with imports, its exit code says little. A model is drawn only if all its pixels were written.
"""

import json
import os
import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from stepseal import process
from stepseal.engines.godot.program import Godot
from stepseal.engines.godot.scratch import Placed, Scratch, compatible_groups, scratch_project
from stepseal.errors import StepsealError
from stepseal.render import lights
from stepseal.render.camera import axes
from stepseal.render.figure import figure
from stepseal.render.layout import View
from stepseal.render.street import figure_place
from stepseal.render.views import Shot, enclosing_sphere, haze_for
from stepseal.storage.atomic import write_bytes
from stepseal.storage.paths import CACHE_FOLDER, PIPELINE_FILE

_BATCH = 50
_LOG = "pictures.log"
_ROWS = ("sun", "overhead", "bounce", "fill", "zenith", "horizon", "ground")  # of a light


class Drawn(NamedTuple):
    """Only the first shot's `cover` is measured."""

    shots: list[Shot]
    renderer: str


def draw(
    godot: Godot, models: Sequence[Placed], views: Sequence[Sequence[View]], scene: str | None
) -> Iterator[tuple[int, Drawn | str]]:
    """Each model's number, with its pictures or why it has none. Raises if none can be drawn.

    `scene` is a res:// path among the models' files. Daylight views with a ground are drawn in it.
    """
    if godot.adapter.oldest < (4,):
        raise StepsealError(
            f"engine.sheets needs Godot 4, and this is {godot.version}; "
            f"take it out of {PIPELINE_FILE}"
        )
    command = with_display(godot.engine.command)
    for group in compatible_groups(models, _BATCH):
        with scratch_project(godot, [models[number] for number in group]) as scratch:
            scratch.import_all()
            wanted = {number: (models[number].res, views[number]) for number in group}
            yield from _draw_all(scratch, command, wanted, scene)


def with_display(command: Sequence[str]) -> list[str]:
    """Godot draws nothing when it is headless. Xvfb has no GPU, so it gets a light renderer."""
    has_display = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    if sys.platform in ("win32", "darwin") or has_display:
        return list(command)
    if not shutil.which("xvfb-run"):
        raise StepsealError(
            "engine.sheets needs a display, and there is none; install Xvfb and Mesa "
            "(on Debian: xvfb, xauth and libgl1-mesa-dri), or take engine.sheets out"
        )
    return ["xvfb-run", "--auto-servernum", *command, "--rendering-driver", "opengl3"]


def _draw_all(
    scratch: Scratch,
    command: Sequence[str],
    wanted: Mapping[int, tuple[str, Sequence[View]]],
    scene: str | None,
) -> Iterator[tuple[int, Drawn | str]]:
    """After a model that crashes Godot, start it again for the rest."""
    waiting, folder = dict(wanted), scratch.folder
    see = f"see its output in {CACHE_FOLDER}/{scratch.godot.folder.name}/{_LOG}"
    while waiting:
        finished = _start(scratch, command, waiting, scene)
        ending = "timed out (engine.timeout)" if finished.timed_out else "stopped"
        if (folder / "pictures_scene_failed.txt").exists():
            raise StepsealError(f"Godot could not load {scene}, which is engine.scene; {see}")
        begun = [number for number in waiting if (folder / f"pictures_{number}.begun").exists()]
        if not begun:
            raise StepsealError(f"Godot {ending} before it drew anything for engine.sheets; {see}")
        renderer = (folder / "pictures_renderer.txt").read_text(encoding="utf-8")
        for number in begun:
            shots = _read(folder / f"pictures_{number}.rgba", waiting.pop(number)[1])
            yield number, Drawn(shots, renderer) if shots else f"Godot could not draw it; {see}"


def _start(
    scratch: Scratch,
    command: Sequence[str],
    wanted: Mapping[int, tuple[str, Sequence[View]]],
    scene: str | None,
) -> process.Finished:
    godot = scratch.godot
    corners = np.concatenate([part.positions[part.triangles[:, ::-1]] for part in figure()])
    job = {
        "scene": scene or "",
        "lights": {
            name: dict(zip(_ROWS, lights.light_table([name])[0].tolist(), strict=True))
            for name in ("day", "night")
        },
        "figure": {
            "corners": corners.reshape(-1, 3).tolist(),
            "colour": figure()[0].material.colour,
        },
        "models": [
            {"number": number, "path": path, "views": list(_pictures(views))}
            for number, (path, views) in wanted.items()
        ],
    }
    script = files("stepseal.engines.godot").joinpath("pictures.gd").read_bytes()
    scratch.write({"pictures.json": json.dumps(job).encode(), "pictures.gd": script})
    arguments = ("--audio-driver", "Dummy", "--disable-vsync", "--resolution", "64x64")
    # X11 looks for its key in the home folder, and Godot is given another one.
    key = os.environ.get("XAUTHORITY") or os.path.expanduser("~/.Xauthority")
    finished = process.run(
        [*command, "--path", str(scratch.folder), *arguments, "--script", "res://pictures.gd"],
        cwd=godot.root,
        env={"XAUTHORITY": key},
        timeout=godot.engine.timeout,
        home=godot.folder / "home",
    )
    scratch.output += finished.output
    write_bytes(godot.folder / _LOG, scratch.output.encode(errors="replace"), durable=False)
    return finished


def _pictures(views: Sequence[View]) -> Iterator[dict[str, Any]]:
    """The first view's silhouette, then each view in each of its lights."""
    yield _picture(views[0], "day") | {"mask": True, "grid": 0, "in_scene": False}
    yield from (_picture(view, light) for view in views for light in view.lights)


def _picture(view: View, light: str) -> dict[str, Any]:
    stage, camera = view.stage, view.camera
    centre, radius = enclosing_sphere(stage.points)
    away, haze = float(np.linalg.norm(camera.eye - centre)), haze_for(stage, camera, view.figure)
    is_sunk = stage.bounds[0][1] < -0.01 * stage.size.max()
    in_scene = light == "day" and view.grid > 0 and camera.eye[1] > 0
    return {
        "size": camera.size,
        "eye": camera.eye.tolist(),
        "axes": axes(camera.yaw, camera.pitch),
        "yaw": camera.yaw,
        "lens": camera.lens,
        "near": camera.distance / 30 if view.grid else max(away - 1.1 * radius, away / 1000),
        "far": 10 * haze if view.grid else away + 1.1 * radius + away / 100,
        "reach": away + 3 * radius + 3 * view.figure,  # of shadows
        "origin": stage.origin.tolist(),
        "light": light,
        "sun": lights.sun_for(camera.yaw),
        "fill": lights.fill_for(camera.yaw, camera.pitch),
        "grid": view.grid,
        "shift": (stage.origin[::2] % (view.grid or 1)).tolist(),
        "haze": haze,
        # Where ours would hide nothing that is under it, Godot's ground goes under the model.
        "ground": min(stage.bounds[0][1], 0) * (not (is_sunk and view.veil)) - radius / 500,
        "opacity": view.veil if is_sunk and view.veil else 1,
        "figure": figure_place(stage.size, camera.yaw).tolist() if view.figure else None,
        "clip": view.pose and view.pose.clip,
        "time": view.pose and view.pose.time,
        "in_scene": bool(in_scene),
        "mask": False,
    }


def _read(path: Path, views: Sequence[View]) -> list[Shot] | None:
    sizes = [(len(view.lights), *view.camera.size[::-1], 4) for view in views]
    shapes = [sizes[0][1:], *sizes]
    ends = np.cumsum([np.prod(shape) for shape in shapes])
    if not path.is_file() or path.stat().st_size != ends[-1]:
        return None
    parts = np.split(np.fromfile(path, np.uint8), ends[:-1])
    path.unlink()
    mask, *pictures = (part.reshape(shape) for part, shape in zip(parts, shapes, strict=True))
    covers = [mask[..., 3], *(picture[0, ..., 3] for picture in pictures[1:])]
    return [Shot(p[..., :3].copy(), cover) for p, cover in zip(pictures, covers, strict=True)]
