"""For step 15: a model with its settings, and what should arrive in the engine."""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from stepseal.engines.godot import obstacles
from stepseal.engines.godot.adapter import Dialect
from stepseal.engines.godot.extracted import embedded_pictures, picture_size
from stepseal.engines.godot.forecast import forecast
from stepseal.engines.godot.game import SIDECAR, join
from stepseal.engines.godot.images import extracted_names, image_names
from stepseal.engines.godot.scene import kept_images
from stepseal.engines.godot.scratch import Placed
from stepseal.engines.godot.settings import SEPARATOR
from stepseal.engines.godot.sidecars import NAMING, SCENE
from stepseal.engines.godot.variant import parse_config
from stepseal.errors import StepsealError
from stepseal.gltf import scene
from stepseal.gltf.asset import Asset, load
from stepseal.gltf.bundle import Bundle
from stepseal.gltf.container import document_in
from stepseal.gltf.count import count_triangles
from stepseal.gltf.faults import reading
from stepseal.gltf.references import decode_uri, references
from stepseal.steps.job import Job

# Settings that the forecast applies, or that change no count, size or name.
_UNDERSTOOD = re.compile(
    r"importer|nodes/(root_scale|apply_root_scale|root_name|use_\w+_suffixes)|gltf/embedded\w+"
    r"|animation/(import|fps|trimming|remove_immutable_tracks)|skins/.*|meshes/\w+"
    r"|meshes/.*/(save_to_file|generate|lods)/\w+|animations/.*"
    r"|nodes/PATH:.*/(import/skip_import|generate/physics|physics/\w+|optimizer/\w+)"
    r"|(compress|mipmaps)/\w+|process/(size_limit|fix_alpha_border)",
    re.DOTALL,
)


class Plan:
    """For the job's model, or the level of detail or collision shape called `entry`."""

    def __init__(self, job: Job, dialect: Dialect, entry: str | None = None) -> None:
        self.job = job
        self.in_game = job.policy.get("in_game", {})
        self.bundle = _with_references(job.bundle, entry or job.bundle.entry)
        # A job that was planned before its kit ran knows no paths for the kit's textures.
        self._paths = {name: name for name in job.bundle.files} | self.in_game.get("paths", {})
        self._game = job.bundles["game"].files if "game" in job.bundles else {}
        self.path: str = self._paths[self.bundle.entry]
        self.document = document = document_in(self.bundle.data, self.bundle.entry)
        sidecar = self._sidecar(self.path)
        self.importer = sidecar.get("remap", {}).get("importer", SCENE)
        self.params = sidecar.get("params", {})
        count_triangles(document)
        with reading(self.bundle.entry, "the scene"):
            stem = posixpath.splitext(posixpath.basename(self.path))[0]
            self.expected = forecast(document, dialect, self.params, stem)
            self.unsupported = obstacles.unsupported_extensions(document, dialect)
            self.refusals = list(obstacles.refusals(document))
            self.doubts = list(obstacles.doubts(document))
            self.extracted = extracted_names(document, self.path)

    @cached_property
    def asset(self) -> Asset:
        return load(self.bundle)

    @cached_property
    def unapplied(self) -> list[str]:
        """The settings and files whose effect only a real engine can tell."""
        found = []
        for label in self.in_game.get("settings", ()):
            name, _, key = label.partition(SEPARATOR)
            is_others = name in self._paths and name.endswith(".glb") and name != self.bundle.entry
            if (
                key
                and not is_others
                and not name.startswith("res://")
                and not _UNDERSTOOD.fullmatch(key)
            ):
                found.append(key)
        watched = (
            label.partition(SEPARATOR)[2] for label in self.in_game.get("other_settings", ())
        )
        return list(dict.fromkeys([*found, *(key for key in watched if key != NAMING)]))

    @cached_property
    def bounds(self) -> list[list[float]] | None:
        """Godot starts every morph target at 0."""
        asset, drawn = self.asset, self.expected.drawn
        weights = {node: np.zeros(len(scene.default_weights(asset, node))) for node in drawn}
        world = scene.world_matrices(asset)
        surfaces = scene.posed_surfaces(asset, world, weights, nodes=drawn, textures=False)
        if not surfaces:
            return None
        corners = np.array(scene.bounds(surfaces)) * self.params.get("nodes/root_scale", 1)
        return [corners.min(axis=0).tolist(), corners.max(axis=0).tolist()]

    @cached_property
    def textures(self) -> dict[str, list[int]]:
        """The size that each should have, by name. One that we can't decode has none."""
        names, sizes = image_names(self.document), {}
        for index in kept_images(self.document, self.expected, self.params):
            path, data = self._image(index)
            size = picture_size(data) or ()
            limit = self._sidecar(path).get("params", {}).get("process/size_limit", 0)
            if size and 0 < limit < max(size):
                size = (size[0] * limit // max(size), size[1] * limit // max(size))
            sizes[names[index]] = [int(side) for side in size]
        return sizes

    def moved_instances(self) -> Iterator[str]:
        for node in self.expected.drawn:
            places = scene.instance_matrices(self.asset, node)
            if places is not None and len(places) == 1 and not np.allclose(places[0], np.eye(4)):
                yield (
                    f"Godot ignores the GPU instance on {scene.part_name(self.asset, node)}, and "
                    "would draw it elsewhere; give the node itself that transform"
                )

    def placed(self, apart: bool = False) -> Placed:
        """With `apart`, its own files go into a folder that no other model is in."""
        own = {self._paths[name]: data for name, data in self.bundle.files.items()}
        pictures = {self._beside(name): data for name, data in self._pictures.items()}
        if not apart:
            return Placed(self.path, {**self._game, **own}, pictures if self._extracts else {})
        own |= {p + SIDECAR: self._game[p + SIDECAR] for p in own if p + SIDECAR in self._game}
        folder = Bundle(self.path, own).digest[:12]
        moved = {f"{folder}/{path}": data for path, data in own.items()}
        return Placed(f"{folder}/{self.path}", {**self._game, **moved})

    @property
    def _extracts(self) -> bool:
        return bool(self.params.get("gltf/embedded_image_handling", 1) == 1)

    @cached_property
    def _pictures(self) -> dict[str, bytes]:
        with reading(self.bundle.entry, "its images"):
            return embedded_pictures(self.bundle.read, posixpath.basename(self.bundle.entry))

    def _image(self, index: int) -> tuple[str, bytes]:
        """The file that Godot imports for an image, if there is one, and its bytes."""
        if name := self.extracted.get(index):
            path = self._beside(name) if self._extracts else ""
            return path, self._game.get(path) or self._pictures[name]
        name = self.bundle.path_of(decode_uri(self.document["images"][index]["uri"]))
        return self._paths[name], self.bundle.files[name]

    def _beside(self, name: str) -> str:
        return join(posixpath.dirname(self.path), name)

    def _sidecar(self, path: str) -> dict[str, dict[str, Any]]:
        return parse_config(self._game.get(path + SIDECAR, b""), path + SIDECAR)


def _with_references(bundle: Bundle, entry: str) -> Bundle:
    """The entry and what it references, without the other models."""
    whole = Bundle(entry, bundle.files)
    paths = [whole.path_of(uri) for uri in references(document_in(whole.data, entry))]
    for path in paths:
        # Godot would carry on without a texture, and without an error.
        if path not in bundle.files:
            alike = [name for name in bundle.files if name.casefold() == path.casefold()]
            fix = f"the file is spelt {alike[0]}" if alike else "put it there"
            raise StepsealError(f"{entry} needs {path}, which is missing; {fix}")
    return Bundle(entry, {path: bundle.files[path] for path in (entry, *paths)})
