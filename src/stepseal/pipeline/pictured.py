"""What steps 13 and 17 share: with `engine.sheets`, Godot draws their pictures."""

import posixpath
from weakref import WeakKeyDictionary

from stepseal.engines.godot.game import Game
from stepseal.engines.godot.settings import scene_files
from stepseal.errors import StepsealError
from stepseal.pipeline.engine import GODOT_IMPORT
from stepseal.pipeline.facts import Facts
from stepseal.pipeline.game.imports import import_settings
from stepseal.pipeline.step import Loader, Ref, Step
from stepseal.policy.project import Project
from stepseal.records.entry import Json
from stepseal.storage.digests import digest_bytes, digest_json
from stepseal.storage.paths import PIPELINE_FILE

_SCENES: WeakKeyDictionary[Game, tuple[str, dict[str, bytes], str]] = WeakKeyDictionary()


class Pictured(Step):
    def is_batched(self, project: Project) -> bool:
        return project.engine.sheets

    def options(self, facts: Facts) -> Json:
        return GODOT_IMPORT.options(facts) if facts.project.engine.sheets else {}

    def bundles(self, facts: Facts, loader: Loader) -> dict[str, Ref]:
        """What step 15 imports the model with, and the scene with all that it uses."""
        if not facts.project.engine.sheets:
            return {}
        bundles = GODOT_IMPORT.bundles(facts, loader)
        if facts.project.engine.scene:
            path, files, _ = _scene(facts)
            bundles["scene"] = loader.contents(path, files)
        return bundles

    def engine_digest(self, facts: Facts) -> str:
        """Of all that Godot's pictures depend on, besides the model."""
        try:
            scene = facts.project.engine.scene and _scene(facts)[2]
            return digest_json([GODOT_IMPORT.inputs(facts), scene])
        except StepsealError as error:
            return digest_json(str(error))  # drawing will fail, and say so


def _scene(facts: Facts) -> tuple[str, dict[str, bytes], str]:
    """Its path in the game, its files and their digest."""
    game, reference = import_settings(facts).game, str(facts.project.engine.scene)
    if game not in _SCENES:
        with game.files.for_every_model():
            path = game.resolve(reference)
            if path is None or not game.has(path):
                raise StepsealError(
                    f"engine.scene is {reference}, and the game in "
                    f"{posixpath.normpath(game.folder)} has no such file; "
                    f"correct it in {PIPELINE_FILE}"
                )
            files = scene_files(game, path)
        digest = digest_json([path, {name: digest_bytes(data) for name, data in files.items()}])
        _SCENES[game] = game.inner(path), files, digest
    return _SCENES[game]
