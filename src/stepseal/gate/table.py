"""The 19 steps: one table, the same for every model."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import NamedTuple

from stepseal.gate import policies
from stepseal.pipeline.names import STEP_NAMES
from stepseal.policy.project import Model, Project
from stepseal.storage.digests import digest_table


class Step(NamedTuple):
    number: int
    # Raise it when the step's results change, so that records made before are stale.
    revision: int
    policy: Callable[[Project, Model], policies.Slice]
    reads: Mapping[str, int]  # role -> the step whose files it looks at

    @property
    def name(self) -> str:
        return STEP_NAMES[self.number - 1]


_BUILT, _CARVED, _FINAL, _SEALED = {"model": 2}, {"model": 5}, {"model": 7}, {"model": 11}

STEPS = {
    step.number: step
    for step in (
        Step(1, 1, policies.spec, {}),
        Step(2, 1, policies.build, {}),
        Step(3, 1, policies.gaps, _BUILT),
        Step(4, 1, policies.clips, _BUILT),
        Step(5, 1, policies.carve, _BUILT),
        Step(6, 1, policies.nothing, {"model": 7, "uncarved": 2}),
        Step(7, 1, policies.file_pass, _CARVED),
        Step(8, 1, policies.nothing, _FINAL),
        Step(9, 1, policies.triangles, _FINAL),
        Step(10, 1, policies.class_fields, _FINAL),
        Step(11, 1, policies.lod_collision, _FINAL),
        Step(12, 1, policies.nothing, _SEALED),
        Step(13, 1, policies.nothing, _FINAL),
        Step(14, 1, policies.nothing, _FINAL),
        Step(15, 1, policies.godot_import, _SEALED),
        Step(16, 1, policies.nothing, {}),
        Step(17, 1, policies.nothing, _FINAL),
        Step(18, 1, policies.nothing, {}),
        Step(19, 1, policies.nothing, {}),
    )
}

MAKERS = (2, 5, 7, 11)
# Step 6 looks at the final files, so it runs after the file pass.
BUILD_ORDER = (1, 2, 3, 4, 5, 7, 6, 8, 9, 10, 11, 12, 13, 14, 15)
LAST_SEALED = 11
PICTURED = (13, 14)  # a machine draws, then somebody reads
REVIEWS = (13, 14, 19)  # bound to the subject and the manifest alone
LEVELS = {"install": 15, "game": 18, "approved": 19}

# The only way for a step not to apply: (step, class kind) -> the reason.
DOES_NOT_APPLY = {
    (4, "scenery"): "Nobody holds or wears scenery.",
    (4, "character"): "A character is the wearer: what it holds or wears is checked against it.",
}


def tool_of(step: Step, outside: Mapping[str, str], kit_hash: str = "") -> dict[str, object]:
    """The record's name for what ran a step. The package's version is no part of it."""
    digest = _tool_hash(step.number, step.revision, tuple(sorted(outside.items())), kit_hash)
    tool: dict[str, object] = {"name": f"stepseal {step.name}", "hash": digest}
    return tool | {"outside": dict(outside)} if outside else tool


@lru_cache(maxsize=256)
def _tool_hash(number: int, revision: int, outside: tuple[tuple[str, str], ...], kit: str) -> str:
    identity = {"step": STEP_NAMES[number - 1], "revision": str(revision), "kit": kit}
    return digest_table(identity | {f"outside {name}": version for name, version in outside})
