"""Where numba keeps the steps' machine code, and whether it has yet to make it."""

import os
import sys
import tempfile
from pathlib import Path

from stepseal.policy.project import Project
from stepseal.storage.digests import digest_bytes

CACHE_VARIABLE = "NUMBA_CACHE_DIR"
# Every build draws a sheet, so the rasteriser stands for all the compiled code.
_RASTERISER = Path(__file__).parent.parent / "render" / "raster.py"
_BESIDE_SOURCE = _RASTERISER.with_name("__pycache__")


def cache_elsewhere(project: Project) -> Path | None:
    """None when the code can be kept inside the install, as it usually can."""
    if chosen := os.environ.get(CACHE_VARIABLE):
        return project.root / chosen
    if _can_write(_BESIDE_SOURCE):
        return None
    users = os.environ.get("LOCALAPPDATA" if sys.platform == "win32" else "XDG_CACHE_HOME")
    folder = Path(users or os.path.expanduser("~/.cache"), "stepseal")
    if not (folder.is_absolute() and _can_write(folder)):
        folder = project.cache_dir
    return folder / "compiled" / digest_bytes(os.fsencode(_RASTERISER))[:12]


def must_compile(project: Project) -> bool:
    elsewhere = cache_elsewhere(project)
    index = f"{_RASTERISER.stem}.*.py{sys.version_info.major}{sys.version_info.minor}.nbi"
    found = elsewhere.glob(f"*/{index}") if elsewhere else _BESIDE_SOURCE.glob(index)
    installed = _RASTERISER.stat().st_mtime
    # A newer numba goes by the source's digest, so a copy or a checkout costs it nothing.
    stamp = bytes.fromhex(digest_bytes(_RASTERISER.read_bytes()))
    return not any(
        path.stat().st_mtime >= installed or stamp in path.read_bytes() for path in found
    )


def _can_write(folder: Path) -> bool:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return False
    return True
