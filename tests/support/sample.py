"""A copy of the sample project as a fresh clone has it: records, and no built files."""

import shutil
from pathlib import Path

import yaml
from support.world import World

CHECKOUT = Path(__file__).parents[2]


def sample_clone(root, *left_out):
    world = World(root)
    for folder in ("models", "kernels/kits"):
        ignored = shutil.ignore_patterns("__pycache__", *left_out)
        shutil.copytree(CHECKOUT / folder, world.root / folder, ignore=ignored)
    policy = yaml.safe_load((CHECKOUT / "pipeline.yaml").read_bytes())
    world.policy = {key: policy[key] for key in ("format", "classes", "models")}
    return world.save()
