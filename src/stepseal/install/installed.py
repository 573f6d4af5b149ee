"""Now in `pipeline.game.installed`."""

from stepseal.pipeline.game.installed import (
    GAME_FILE,
    GDIGNORE,
    GLTF_SUFFIXES,
    MODEL_SUFFIXES,
    NOT_THE_GAMES,
    SWAP_SUFFIXES,
    Installed,
    game_entries,
    has_model_files,
    installed_models,
    is_model_file,
    is_passed_over,
)

__all__ = [
    "GAME_FILE",
    "GDIGNORE",
    "GLTF_SUFFIXES",
    "MODEL_SUFFIXES",
    "NOT_THE_GAMES",
    "SWAP_SUFFIXES",
    "Installed",
    "game_entries",
    "has_model_files",
    "installed_models",
    "is_model_file",
    "is_passed_over",
]
