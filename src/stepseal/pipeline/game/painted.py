"""The extracted images that were painted over, so that a comparison can show them."""

import posixpath

from stepseal.engines.godot.game import MAX_BYTES
from stepseal.engines.godot.settings import is_override
from stepseal.pipeline.facts import Facts
from stepseal.pipeline.game.changes import import_of
from stepseal.pipeline.game.imports import import_settings
from stepseal.pipeline.game.old_files import old_bytes
from stepseal.pipeline.game.versions import Version


def painted_today(facts: Facts) -> dict[str, bytes]:
    """By file name."""
    files, paths = facts.snapshot.files, import_settings(facts).overrides
    return {posixpath.basename(path): files.read(path, MAX_BYTES) for path in paths}


def painted_before(old: Version, facts: Facts) -> dict[str, bytes]:
    """Those that were sealed with an old version, where their bytes can still be had."""
    imported, painted = import_of(old.record), {}
    for label, digest in imported["settings"].items() if imported else ():
        name = posixpath.basename(label)
        path = posixpath.join(posixpath.dirname(old.path), name)
        if is_override(label) and (data := old_bytes(facts.snapshot, path, digest)):
            painted[name] = data
    return painted
