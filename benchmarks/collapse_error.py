"""The edge collapse's error against gltfpack's, at equal triangle counts, on the game models.

    STEPSEAL_NODE_MODULES=... python -m benchmarks.collapse_error [--each] [CORPUS]

gltfpack goes first, and ours is then held to the count that it reached. It runs in three modes. Its
default, which leaves most flat-shaded models as they are, and permissive (-sp) meet the collapse as
step 11 runs it. With borders locked too (-slb) it meets step 5's, which locks them. Both sides'
error limits are lifted.

A model counts where gltfpack removed a tenth of the triangles, but not all. Errors are two-sided
distances between the surfaces, by a brute-force search that shares no code with the collapse.
"""

import argparse
import json
import os
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numba
import numpy as np

from stepseal.gltf.asset import Asset
from stepseal.gltf.bundle import Bundle
from stepseal.gltf.count import count_triangles
from stepseal.gltf.rewrite import rewrite
from stepseal.gltf.scene import surfaces
from stepseal.gltf.simplify import Simplifier

SHARES = (0.5, 0.25)
MODES = {"default": [], "permissive": ["-sp"], "borders locked": ["-sp", "-slb"]}
SAMPLES = 4000
TARGET = 1.25
EXACT = 1e-5  # errors under this share of the diagonal are rounding


@numba.njit(cache=True)
def _to_triangle(p: np.ndarray, corners: np.ndarray, normal: np.ndarray) -> float:
    """Squared. The nearest edge, unless the point lies over the face."""
    best, over = np.inf, normal[0] != 0 or normal[1] != 0 or normal[2] != 0
    x = y = z = 0.0
    for slot in range(3):
        a, b = corners[slot], corners[(slot + 1) % 3]
        x, y, z = p[0] - a[0], p[1] - a[1], p[2] - a[2]
        u, v, w = b[0] - a[0], b[1] - a[1], b[2] - a[2]
        t = min(1.0, max(0.0, (x * u + y * v + z * w) / (u * u + v * v + w * w + 1e-300)))
        best = min(best, (x - t * u) ** 2 + (y - t * v) ** 2 + (z - t * w) ** 2)
        side = (
            normal[0] * (v * z - w * y) + normal[1] * (w * x - u * z) + normal[2] * (u * y - v * x)
        )
        over = over and side >= 0
    return (normal[0] * x + normal[1] * y + normal[2] * z) ** 2 if over else best


@numba.njit(cache=True)
def _search(points: np.ndarray, soup: np.ndarray, normals: np.ndarray, balls: np.ndarray):  # type: ignore[no-untyped-def]
    found, last = np.empty(len(points)), 0
    for index, p in enumerate(points):
        best = np.sqrt(_to_triangle(p, soup[last], normals[last]))
        for face in range(len(soup)):
            x, y, z = p[0] - balls[face, 0], p[1] - balls[face, 1], p[2] - balls[face, 2]
            if x * x + y * y + z * z < (best + balls[face, 3]) ** 2:
                distance = np.sqrt(_to_triangle(p, soup[face], normals[face]))
                if distance < best:
                    best, last = distance, face
        found[index] = best
    return found


def distances(points: np.ndarray, soup: np.ndarray) -> np.ndarray:
    """From each point to the nearest of (faces, 3, 3) triangles."""
    normals = np.cross(soup[:, 1] - soup[:, 0], soup[:, 2] - soup[:, 0])
    normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-300
    centres = soup.mean(axis=1)
    radii = np.linalg.norm(soup - centres[:, None], axis=2).max(axis=1)
    return _search(points, soup, normals, np.column_stack([centres, radii]))


def errors(before: np.ndarray, after: np.ndarray) -> tuple[float, float]:
    """The largest and the root mean square distance, in diagonals of `before`."""
    random = np.random.default_rng(0)
    worst, squares = 0.0, 0.0
    for here, there in ((before, after), (after, before)):
        areas = np.linalg.norm(np.cross(here[:, 1] - here[:, 0], here[:, 2] - here[:, 0]), axis=1)
        faces = np.sort(random.choice(len(here), SAMPLES, p=areas / areas.sum()))
        spots = (here[faces] * random.dirichlet([1, 1, 1], SAMPLES)[:, :, None]).sum(axis=1)
        spread = distances(spots, there)
        corners = distances(np.unique(here[areas > 0].reshape(-1, 3), axis=0), there)
        worst, squares = max(worst, spread.max(), corners.max()), squares + (spread**2).mean() / 2
    diagonal = np.linalg.norm(np.ptp(before.reshape(-1, 3), axis=0))
    return max(worst / diagonal, EXACT), max(np.sqrt(squares) / diagonal, EXACT)


def soup_of(asset: Asset) -> np.ndarray:
    return np.concatenate([s.positions[s.triangles] for s in surfaces(asset, textures=False)])


def game_models(corpus: Path) -> Iterator[tuple[Path, Asset]]:
    for entry in json.loads((corpus / "expected.json").read_text("utf-8")):
        if entry["kind"] == "game":
            path = corpus / entry["path"]
            files = {name: (path.parent / name).read_bytes() for name in entry["references"]}
            yield path, Asset(Bundle(path.name, {path.name: path.read_bytes(), **files}))


def gltfpack(path: Path, share: float, flags: list[str]) -> Asset:
    script = Path(os.environ["STEPSEAL_NODE_MODULES"]) / "gltfpack" / "cli.js"
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder) / "out.glb"
        options = ["-si", str(share), "-se", "1", "-noq", "-kn", *flags]
        argv = ["node", str(script), "-i", str(path), "-o", str(out), *options]
        subprocess.run(argv, check=True, capture_output=True)
        return Asset(Bundle(out.name, {out.name: out.read_bytes()}))


def compare(asset: Asset, peer: Asset, strict: bool) -> list[float] | None:
    """Triangles, largest error and RMS error: ours, then the peer's."""
    if not count_triangles(peer.document).drawn:
        return None
    before, theirs = soup_of(asset), soup_of(peer)
    if len(theirs) > 0.9 * len(before):
        return None
    stored = count_triangles(asset.document).stored
    budget = len(theirs) if stored <= len(before) else stored * len(theirs) // len(before)
    ours = soup_of(
        Asset(rewrite(asset, Simplifier(asset, strict=strict).reduce(budget), likeness=True))
    )
    return [len(ours), *errors(before, ours), len(theirs), *errors(before, theirs)]


def summary(results: dict[tuple[str, float], list[list[float]]]) -> bool:
    """Prints the table, and says whether every row meets the target."""
    means = []
    print(
        "| gltfpack | Share | Models | Error | Ours, median | Its median | Ratio, geometric mean",
        end="",
    )
    print(f" | Worst ratio | Over {TARGET} | Ours has more faces |\n|" + " --- |" * 10)
    for (mode, share), rows in results.items():
        table = np.array(rows)
        for name, column in (("largest", 1), ("RMS", 2)):
            ours, theirs = table[:, column], table[:, column + 3]
            ratios = ours / theirs
            means.append(np.exp(np.log(ratios).mean()))
            print(
                f"| {mode} | {share:.0%} | {len(rows)} | {name} | {np.median(ours):.3%} "
                f"| {np.median(theirs):.3%} | {means[-1]:.2f} "
                f"| {ratios.max():.2f} | {(ratios > TARGET).sum()} "
                f"| {(table[:, 0] > table[:, 3]).sum()} |"
            )
    return max(means) <= TARGET


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    default = os.environ.get("STEPSEAL_CORPUS", Path(__file__).parents[2] / "shared" / "corpus")
    parser.add_argument("corpus", nargs="?", type=Path, default=default)
    parser.add_argument("--each", action="store_true", help="also print every model's figures")
    options = parser.parse_args()
    results = defaultdict(list)
    for path, asset in game_models(options.corpus):
        for mode, flags in MODES.items():
            for share in SHARES:
                if row := compare(asset, gltfpack(path, share, flags), "-slb" in flags):
                    results[mode, share].append(row)
                    if options.each:
                        print(path.name, mode, share, *(f"{value:.4g}" for value in row))
    if not summary(dict(sorted(results.items()))):
        raise SystemExit(f"a mean ratio is over {TARGET}")


if __name__ == "__main__":
    main()
