"""The pipeline.yaml that a project starts with: folders and budgets that fit the survey."""

import itertools
import json
import os
import re
import textwrap
from collections import Counter
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any, NamedTuple

import yaml

from stepseal.sources.imported import common_folder
from stepseal.starter.survey import Survey
from stepseal.storage.paths import folded, is_within

_ROUND = (10, 15, 20, 25, 30, 40, 50, 60, 80)
_OUTSIZE = 4  # times the triangles of an ordinary large prop
_ROOM = 2  # times the triangles of the largest model in a class
_SMOKE = "smoke: {run: [godot, --headless, -s, smoke.gd], expect: SMOKE_PASS}"
_GAME_DIR = """
# `stepseal audit` judges every model file in the game, those of its add-ons too.
game_dir: {}
addons: true"""


class Budget(NamedTuple):
    name: str
    kind: str
    target: int
    cap: int
    counts: list[int]  # the triangles of the models that it was fitted to, in order


def choose_install_to(found: Survey) -> str:
    """The game's folder that holds its models, wide enough to hold their textures too."""
    if not found.games:
        return "game/models"
    game = found.games[0]
    prefix = "" if game == "." else f"{game}/"
    inside = [path[len(prefix) :] for path in found.in_game]
    inside = [path for path in inside if not is_within(path, "addons")]
    tops = Counter(path.partition("/")[0] for path in inside if "/" in path)
    if prefix and inside and list(tops.values()) != [len(inside)]:
        return game
    if not tops:
        return prefix + ("models" if prefix else "assets/models")
    top = tops.most_common(1)[0][0]
    parts = common_folder(path for path in inside if is_within(path, top)).split("/")
    depth = next((count for count, part in enumerate(parts, 1) if folded(part) == "models"), 1)
    return prefix + "/".join(parts[:depth])


def choose_work_dir(root: Path, found: Survey, install_to: str) -> str:
    taken = {folded(name) for name in os.listdir(root) if _is_in_use(root, found, name)}
    taken.add(folded(install_to.partition("/")[0]))
    numbered = (f"model_work{number}" for number in itertools.count(2))
    return next(n for n in itertools.chain(("models", "model_work"), numbered) if n not in taken)


def _is_in_use(root: Path, found: Survey, name: str) -> bool:
    if not (root / name).is_dir() or name != folded(name):
        return True
    if any(is_within(path, name) for path in (*found.models, *found.games)):
        return True
    return "." in found.games and bool(set(os.listdir(root / name)) - {".gdignore"})


_USUAL = Budget("prop", "scenery", 2000, 10000, [])
_ENOUGH_TO_FIT = 3  # models; one small barrel says little about the next prop


def suggest_budgets(found: Survey) -> list[Budget]:
    """A class's target admits all of today's models, and its cap leaves them room to grow."""
    still, skinned = (
        sorted(m.triangles for m in found.measured.values() if m.triangles and m.skinned == wanted)
        for wanted in (False, True)
    )
    ordinary = _OUTSIZE * still[(len(still) - 1) * 3 // 4] if still else 0
    groups = (
        ("prop", "scenery", [count for count in still if count <= ordinary]),
        ("set_piece", "scenery", [count for count in still if count > ordinary]),
        ("character", "character", skinned),
    )
    fitted = [
        Budget(name, kind, _round_up(counts[-1]), _round_up(_ROOM * counts[-1]), counts)
        for name, kind, counts in groups
        if counts
    ]
    if len(still) < _ENOUGH_TO_FIT and all(count <= _USUAL.target for count in still):
        return [_USUAL, *(budget for budget in fitted if budget.name != _USUAL.name)]
    return fitted


def _round_up(count: int) -> int:
    steps = (step * 10**power for power in itertools.count() for step in _ROUND)
    return next(step for step in steps if step >= count)


def template(name: str) -> str:
    return (files("stepseal.starter") / "template" / f"{name}.txt").read_text(encoding="utf-8")


def policy_text(
    install_to: str,
    game_dir: str | None,
    work_dir: str,
    engine: str | None,
    budgets: list[Budget],
    example: bool,
    checks: dict[str, str],
) -> str:
    entries = Template(template("example.yaml" if example else "entries.yaml"))
    return Template(template("pipeline.yaml")).substitute(
        install_to=_scalar(install_to),
        game_dir=_GAME_DIR.format(_scalar(game_dir)) if game_dir else "",
        work_dir=work_dir,
        engine=f"{{kind: godot, command: {_scalar(engine)}}}" if engine else "{kind: builtin}",
        classes="\n".join(_class_text(budget, in_godot=bool(game_dir)) for budget in budgets),
        entries=entries.substitute(
            work_dir=work_dir, tiers=_tiers_text(checks, live=bool(engine))
        ).rstrip(),
    )


def _tiers_text(checks: dict[str, str], live: bool) -> str:
    """Ready checks need Godot, so without one they are only shown."""
    rows = [f"{name}: {{uses: {uses}}}" for name, uses in checks.items()] or [_SMOKE]
    text = "tiers:\n  fast:\n" + "\n".join(f"    {row}" for row in rows)
    return text if live and checks else textwrap.indent(text, "# ")


def class_entry(budget: Budget, in_godot: bool) -> dict[str, Any]:
    """Godot makes its own levels of detail, and nothing in a game would load our extra files."""
    entry = {"kind": budget.kind, "triangles": {"target": budget.target, "cap": budget.cap}}
    return entry | {"lods": [], "collision": "none"} if in_godot else entry


def _class_text(budget: Budget, in_godot: bool) -> str:
    counts, basis = budget.counts, ""
    if counts:
        basis = f"  # fitted to {len(counts)} of your models: {counts[0]} to {counts[-1]} triangles"
    keys = yaml.safe_dump(class_entry(budget, in_godot), default_flow_style=None, sort_keys=False)
    return f"  {budget.name}:{basis}\n{textwrap.indent(keys, '    ').rstrip()}"


def _scalar(text: str) -> str:
    plain = re.fullmatch(r"[A-Za-z/][\w./-]{4,}", text, re.ASCII) and text.lower() != "false"
    return text if plain else json.dumps(text, ensure_ascii=False)
