"""Removal of buried faces and the collapse together, held to a measured error."""

from collections.abc import Collection

from stepseal.geometry.deviation import Skin, deviation
from stepseal.geometry.topology import diagonal_of
from stepseal.gltf.asset import Asset
from stepseal.gltf.burial import find_buried, without
from stepseal.gltf.primitive import Primitive
from stepseal.gltf.rewrite import rewrite
from stepseal.gltf.rigid import Frames
from stepseal.gltf.scene import surfaces
from stepseal.gltf.simplify import Key, Simplifier, mesh_draws

Changes = dict[Key, Primitive | None]  # as `rewrite` takes them

LEAST_ERROR = 1e-6  # in diagonals: float32's rounding
# What one collapse may add, as shares of the error allowed. Tried until the total is within it.
STEP_LIMITS = (1.0, 0.8, 0.6, 0.4, 0.2, 0.05)
ROUNDS = 12


class Carver:
    """`frozen` meshes are left alone. The nodes in `apart` may be moved by the game."""

    def __init__(self, asset: Asset, frozen: Collection[int], apart: Collection[int]) -> None:
        self._asset, self._frozen, self._frames = asset, frozen, Frames(asset, apart)
        self._buried = find_buried(asset, self._frames, frozen)
        self.removal: Changes = without(asset, self._buried)

    def count(self, changes: Changes) -> int:
        """The larger of the stored and drawn triangles, after these changes."""
        draws, stored, drawn = mesh_draws(self._asset), 0, 0
        for (mesh, _), primitive in (self._asset.primitives() | changes).items():
            faces = len(primitive.triangles) if primitive else 0
            stored, drawn = stored + faces, drawn + faces * draws[mesh]
        return max(stored, drawn)

    def collapse(self, target: int, max_error: float) -> tuple[Changes, float]:
        """As near to `target` as `max_error`, in diagonals, allows; and the error in metres."""
        original = Skin(surfaces(self._asset, textures=False))
        limit = max(max_error, LEAST_ERROR) * diagonal_of(original.vertices)
        for share in STEP_LIMITS if limit else ():
            whole, changes = self._reduce(target, limit * share)
            if self.count(changes) >= self.count(self.removal):
                continue
            if (error := deviation(original, Skin(surfaces(whole, textures=False)))) <= limit:
                return changes, error
        return self.removal, 0.0

    def _reduce(self, target: int, step_limit: float) -> tuple[Asset, Changes]:
        """The collapsed model with all its faces, and the changes that also take out the buried.

        Buried faces ride along uncounted and are proved buried again afterwards. Cut out first,
        they would leave holes that a shrinking neighbour could uncover.
        """
        simplifier = Simplifier(
            self._asset, step_limit, strict=True, frozen=self._frozen, spare=self._buried
        )
        goal, last = target, -1
        for _ in range(ROUNDS):
            collapsed = simplifier.reduce(goal)
            whole = Asset(rewrite(self._asset, collapsed, likeness=True))
            changes = collapsed | without(whole, find_buried(whole, self._frames, self._frozen))
            count, size = self.count(changes), self.count({**collapsed})
            if count <= target or size == last:
                break
            goal, last = goal - (count - target) - 1, size
        return whole, changes
