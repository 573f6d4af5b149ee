"""The schema of pipeline.yaml."""

from stepseal.policy.schemas.cache import CACHE
from stepseal.policy.schemas.models import CLASS, MODEL, PACK
from stepseal.policy.schemas.terms import either, list_of, named, number, one_of, section, text
from stepseal.policy.schemas.tiers import GUARD, TIERS
from stepseal.policy.schemas.trust import REVIEWS
from stepseal.policy.schemas.workloads import WORKLOADS

ENGINE = section(
    "Step 15: what imports each model.",
    {
        "kind": one_of("builtin needs no engine installed.", "builtin", "godot"),
        "command": either(
            "How to start Godot.",
            text("A program's name or path."),
            list_of("A program and its first arguments.", text("A word."), minItems=1),
        ),
        "version": text("What the engine's version must start with, such as 4.3."),
        "timeout": number("Seconds that one start of the engine may take.", exclusiveMinimum=0),
    },
    ["kind"],
)

PIPELINE = section(
    "A stepseal project's policy.",
    {
        "format": {"type": "integer", "const": 1, "description": "Write `format: 1`."},
        "install_to": text("The game's folder of models. By default game/models."),
        "game_dir": text("The whole game's folder, if it has models outside install_to."),
        "work_dir": text("Where built files and records are kept. By default models."),
        "credits": text("Step 18: the game's credits file. By default CREDITS.md."),
        "kits": list_of("Folders that hold kits. By default kernels/kits.", text("A folder.")),
        "engine": ENGINE,
        "classes": named("Classes by name.", CLASS),
        "models": named("Models by name.", MODEL),
        "packs": list_of("Folders of models.", PACK),
        "reviews": REVIEWS,
        "cache": CACHE,
        "tiers": TIERS,
        "guard": GUARD,
        "workloads": WORKLOADS,
    },
    ["format"],
)
