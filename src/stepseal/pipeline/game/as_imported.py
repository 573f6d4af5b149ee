"""What a model's import settings do to it, as far as that is known without an engine."""

import contextlib
import posixpath

from stepseal.engines.godot.sidecars import Params
from stepseal.errors import StepsealError
from stepseal.pipeline.facts import Facts
from stepseal.pipeline.game.imports import import_settings
from stepseal.records.entry import Json
from stepseal.wording import counted

ROOT_SCALE = "nodes/root_scale"


def names_under(document: Json, params: Params, path: str) -> Json:
    from stepseal.engines.godot.scene import forecast_scene

    return forecast_scene(document, params, posixpath.splitext(posixpath.basename(path))[0])


def names_today(facts: Facts) -> Json:
    settings = import_settings(facts)
    return names_under(facts.document, settings.params_of(settings.path), settings.path)


def for_the_sheet(facts: Facts) -> Json:
    """`scale` and `dropped_clips`, where the game won't get what the file has."""
    found: Json = {}
    with contextlib.suppress(StepsealError):  # step 15 says what can't be read
        if facts.record.model_file and (settings := import_settings(facts)).sealed:
            params = settings.params_of(settings.path)
            if 0 < params.get(ROOT_SCALE, 1) != 1:
                found["scale"] = params[ROOT_SCALE]
            if not params.get("animation/import", True) and facts.document.get("animations"):
                found["dropped_clips"] = len(facts.document["animations"])
    return found


def import_in_words(found: Json) -> list[str]:
    """Of what `for_the_sheet` gave."""
    words = []
    if "scale" in found:
        words.append(f"Godot imports it at {found['scale']:g} times the file's size")
    if "dropped_clips" in found:
        words.append(f"Godot leaves out its {counted(found['dropped_clips'], 'clip')}")
    return words
