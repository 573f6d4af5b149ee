"""One bake, in a process of its own. bake.py starts it, and publishes what it stages."""

import sys
from pathlib import Path

from kernels.cavern.asset import Asset, installed_image, load_request
from kernels.cavern.rules import Grid, read_mask
from kernels.common import documents

# Exit codes. The kernel's own errors are added to REJECTED, clear of Python's 1 and 2.
NO_IMAGE = 20
WRONG_REQUEST = 21
REJECTED = 100


def bake(request_path: str, request_sha256: str, image: str, staged: str, fault: str) -> int:
    if installed_image() != image:
        return NO_IMAGE
    request = load_request(Path(request_path))
    if request.sha256 != request_sha256:
        return WRONG_REQUEST
    arguments = (*request.mask, request.smoothing_steps, request.minimum_region_size)
    if error := read_mask(*arguments).error:
        return REJECTED + error
    if fault:
        return _stop_half_way(Path(staged), Asset(request.mask, request_sha256, image), fault)

    from kernels.cavern.generator import Generator  # slow to load, so only after the checks

    cells, error = Generator().process_mask(*arguments)
    if error:
        return REJECTED + error
    grid = Grid(cells, request.mask.width, request.mask.height)
    documents.write_durably(Path(staged), documents.encode(Asset(grid, request_sha256, image).body))
    return 0


def _stop_half_way(staged: Path, asset: Asset, fault: str) -> int:
    data = documents.encode(asset.body)
    staged.write_bytes(data[: len(data) // 2])
    if fault == "hold":
        sys.stdin.read()  # until the supervisor kills this process, or dies itself
    return 0 if fault == "truncate" else 1


if __name__ == "__main__":
    sys.exit(bake(*sys.argv[1:]))
