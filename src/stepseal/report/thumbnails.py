"""A small picture of each model's built files: the sheet's own, or drawn now if that has gone."""

import contextlib
import io
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from PIL import Image

from stepseal.errors import StepsealError
from stepseal.gltf.bundle import Bundle
from stepseal.pipeline.facts import Facts
from stepseal.process import WorkerPool
from stepseal.records.pictures import THUMBNAIL, named_picture

SIDE = 224
_SECONDS = 600


def thumbnails(models: Sequence[Facts]) -> list[bytes | None]:
    """JPEGs. None for a model whose files are not as its record says, or can't be drawn."""
    workers = min(os.cpu_count() or 1, 4)
    with ThreadPoolExecutor(workers) as threads, WorkerPool(workers) as pool:
        return list(threads.map(lambda facts: _thumbnail(facts, pool), models))


def draw(model: Bundle) -> bytes:
    """Runs in a worker, which a monstrous model may crash."""
    from stepseal.gltf.asset import load
    from stepseal.gltf.scene import surfaces
    from stepseal.render import draw_view, prepare
    from stepseal.render.views import showing_side

    stage = prepare(surfaces(load(model)))
    yaw, pitch = showing_side(stage)
    return _jpeg(Image.fromarray(draw_view(stage, yaw=yaw, pitch=pitch, size=SIDE)))


def _thumbnail(facts: Facts, pool: WorkerPool) -> bytes | None:
    record = facts.record
    if record.model_file not in record.files or facts.changed_files:
        return None
    with contextlib.suppress(StepsealError, OSError, SyntaxError, ValueError):
        kept = facts.built.read(named_picture(record.model, record.subject, THUMBNAIL))
        return _jpeg(Image.open(io.BytesIO(kept), formats=["PNG"]))
    try:
        files = {name: facts.built.read(facts.path_of(name)) for name in record.files}
        model = Bundle(str(record.model_file), files)
        return pool.call(f"{__name__}:draw", model, timeout=_SECONDS)
    except StepsealError:
        return None


def _jpeg(picture: Image.Image) -> bytes:
    file = io.BytesIO()
    picture.convert("RGB").resize((SIDE, SIDE)).save(file, "JPEG", quality=82)
    return file.getvalue()
