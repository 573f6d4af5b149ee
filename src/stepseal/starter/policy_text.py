"""The pipeline.yaml that a project starts with."""

import json
import re
from importlib.resources import files
from string import Template

from stepseal.starter.suggest import Budget

_GAME_DIR = """
# The game has models elsewhere too, so the audit judges all of it but addons/.
game_dir: {}"""


def template(name: str) -> str:
    return (files("stepseal.starter") / "template" / f"{name}.txt").read_text(encoding="utf-8")


def policy_text(
    install_to: str,
    game_dir: str | None,
    work_dir: str,
    engine: str | None,
    budgets: list[Budget],
    example: bool,
) -> str:
    entries = Template(template("example.yaml" if example else "entries.yaml"))
    return Template(template("pipeline.yaml")).substitute(
        install_to=_scalar(install_to),
        game_dir=_GAME_DIR.format(_scalar(game_dir)) if game_dir else "",
        work_dir=work_dir,
        engine=f"{{kind: godot, command: {_scalar(engine)}}}" if engine else "{kind: builtin}",
        classes="\n".join(map(_class_text, budgets)),
        entries=entries.substitute(work_dir=work_dir).rstrip(),
    )


def _class_text(budget: Budget) -> str:
    name, kind, target, cap, counts = budget
    basis = ""
    if counts:
        basis = f"  # fitted to {len(counts)} of your models: {counts[0]} to {counts[-1]} triangles"
    return f"  {name}:{basis}\n    kind: {kind}\n    triangles: {{target: {target}, cap: {cap}}}"


def _scalar(text: str) -> str:
    plain = re.fullmatch(r"[A-Za-z/][\w./-]{4,}", text, re.ASCII) and text.lower() != "false"
    return text if plain else json.dumps(text, ensure_ascii=False)
