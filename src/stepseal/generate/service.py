"""Kit work for callers that own no runner. Any number of threads may call at once."""

import atexit
import copy
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

from stepseal.errors import StepsealError
from stepseal.generate.blender import blender_version
from stepseal.generate.command import command_version
from stepseal.generate.runner import KitRunner
from stepseal.generate.values import spec_faults
from stepseal.gltf.bundle import Bundle
from stepseal.policy.project import Project
from stepseal.sources.kits import Recipe, find_kit, read_kit

_idle: list[KitRunner] = []


def load_kit(project: Project, name: str) -> Bundle:
    """The files of the kit with this name, as they are now."""
    kit = read_kit(project.root, find_kit(project, name))
    return Bundle(kit.path, kit.sources)


def kit_sources(project: Project, recipe: Recipe) -> Bundle:
    """The very files that the recipe's digests speak for."""
    kit = read_kit(project.root, recipe.kit_path)
    if changed := sorted(kit.files.items() ^ recipe.kit_files.items()):
        raise StepsealError(f"{changed[0][0]} changed during the build; build again")
    return Bundle(kit.path, kit.sources)


def describe_kit(kit: Bundle) -> dict[str, Any]:
    """{about, schema, knobs: [{key, kind, default, ...}], bases: {name: {key: value}}}."""
    return copy.deepcopy(_description(kit))


def check_spec(kit: Bundle, spec: Mapping[str, Any]) -> list[str]:
    return spec_faults(_description(kit), spec)


def build_model(
    kit: Bundle, spec: Mapping[str, Any], entry_name: str
) -> tuple[Bundle, dict[str, str]]:
    with _runner() as runner:
        return runner.build_model(kit, spec, entry_name)


def outside_versions(recipe: Recipe) -> dict[str, str]:
    """What `build_model` would report today. It starts the tools, so only `build` may ask."""
    return dict(_versions(recipe.uses_blender, recipe.version_command))


@lru_cache(maxsize=32)
def _versions(uses_blender: bool, version_command: tuple[str, ...]) -> dict[str, str]:
    return {"blender": blender_version()} if uses_blender else command_version(version_command)


@lru_cache(maxsize=32)
def _description(kit: Bundle) -> dict[str, Any]:
    with _runner() as runner:
        return runner.describe_kit(kit)


@contextmanager
def _runner() -> Iterator[KitRunner]:
    try:
        runner = _idle.pop()
    except IndexError:
        runner = KitRunner()
    try:
        yield runner
    finally:
        _idle.append(runner)


@atexit.register
def _close_runners() -> None:
    for runner in _idle:
        runner.close()
