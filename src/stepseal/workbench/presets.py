"""presets.json: how far each preset lets a knob move, in percent of its range, either side."""

import json

from stepseal.errors import StepsealError
from stepseal.policy.project import Project
from stepseal.records.editing import keep_a_copy
from stepseal.storage.atomic import write_json
from stepseal.storage.text import decode_text
from stepseal.workbench.workspace import inside

FILE = "presets.json"
DEFAULTS: dict[str, float] = {"minor": 5, "moderate": 15, "major": 35, "extreme": 65}


def read_presets(project: Project) -> dict[str, float]:
    try:
        stored = json.loads(decode_text(inside(project.root, FILE).read_bytes()))
    except FileNotFoundError:
        return dict(DEFAULTS)
    except (ValueError, RecursionError):
        stored = None
    if not isinstance(stored, dict) or not all(map(_is_percent, stored.values())):
        raise StepsealError(
            f'{FILE} must give each preset a number from 0 to 100, as in {{"minor": 5}}; fix it'
        )
    return DEFAULTS | stored


def save_presets(project: Project, changes: dict[str, float]) -> dict[str, float]:
    path = inside(project.root, FILE)
    try:
        presets = read_presets(project) | changes
    except StepsealError:
        keep_a_copy(project, FILE, path.read_bytes())
        presets = DEFAULTS | changes
    write_json(path, presets)
    return presets


def _is_percent(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value <= 100
