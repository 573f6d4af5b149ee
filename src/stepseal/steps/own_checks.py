"""A project's own checks, which join one of steps 3 to 11."""

import sys
import traceback
import types
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from stepseal.gltf.container import parse
from stepseal.steps.job import Job


@dataclass(frozen=True)
class CheckedModel:
    """What `check(model)` is given."""

    name: str
    document: dict[str, Any]  # the glTF JSON
    file: str  # the model's own key in `files`
    files: Mapping[str, bytes]
    numbers: Mapping[str, Any]  # what the step measured


def own_failures(job: Job, numbers: Mapping[str, Any]) -> Iterator[str]:
    bundle = job.bundle
    for path, source in job.bundles["checks"].files.items():
        document = parse(bundle.data).document
        model = CheckedModel(job.model, document, bundle.entry, dict(bundle.files), dict(numbers))
        yield from (f"{path}: {fault}" for fault in _faults(path, source, model))


def _faults(path: str, source: bytes, model: CheckedModel) -> list[str]:
    module = sys.modules["stepseal_check"] = types.ModuleType("stepseal_check")
    try:
        exec(compile(source, path, "exec", dont_inherit=True), vars(module))
        check = module.check
    except (Exception, SystemExit) as error:
        return [f"doesn't load ({_described(error, path)}); it must define check(model)"]
    try:
        answer = check(model)
        if answer is None or answer is True:
            return []
        if isinstance(answer, str):
            return [answer or "check(model) gave an empty reason"]
        if isinstance(answer, Iterable):
            return [str(fault) for fault in answer]
        return [f"check(model) gave {answer!r}"]
    except (Exception, SystemExit) as error:
        return [_described(error, path)]


def _described(error: BaseException, path: str) -> str:
    frames = [
        frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == path
    ]
    line = f"line {frames[-1].lineno}: " if frames else ""
    return f"{line}{type(error).__name__}: {error}"
