"""Waits for files to be saved, and then until their writers have finished."""

import math
import os
import threading
import time
from collections.abc import Iterator
from pathlib import Path

from stepseal.errors import StepsealError
from stepseal.storage.atomic import PARTIAL_SUFFIX
from stepseal.storage.paths import CACHE_FOLDER

# For how many seconds a file must be left alone:
WHOLE = 0.02  # when its format shows that it is whole
UNSURE = 0.3  # when that can't be told, or more files may follow it
CUT_SHORT = 5.0  # when it is plainly not whole; after that, the build says what is wrong with it

_TICK_MS = 15
_IGNORED = {CACHE_FOLDER, ".git", ".godot", ".import", ".venv", "__pycache__", "node_modules"}
_LAST_BYTES = {".gltf": b"}", ".json": b"}", ".png": b"IEND\xaeB`\x82"}
# Any other file may be a log that never rests, so further writes don't put its turn off.
_SOURCES = (
    *_LAST_BYTES,
    *(".glb", ".bin", ".fbx", ".obj", ".mtl", ".blend", ".yaml", ".py"),
    *(".jpg", ".jpeg", ".webp", ".ktx2", ".tga", ".bmp"),
)


def saves(root: Path, stop: threading.Event | None = None) -> Iterator[set[str]]:
    """Each batch of changed paths, from the root. The first is empty, and says that it watches."""
    due: dict[str, float] = {}
    for turn, changed in enumerate(_changes(root, stop)):
        now = time.monotonic()
        for path in changed:
            if path not in due or path.lower().endswith(_SOURCES):
                due[path] = now + seconds_to_wait(root / path)
        if turn == 0:
            yield set()
        elif due and now >= _turn_of(due):
            yield set(due)
            due = {}


def seconds_to_wait(file: Path) -> float:
    suffix = file.suffix.lower()
    if suffix not in _SOURCES:
        return UNSURE
    try:
        with open(file, "rb") as opened:
            head, size = opened.read(12), opened.seek(0, os.SEEK_END)
            opened.seek(max(0, size - 64))
            tail = opened.read().rstrip()
    except PermissionError:  # on Windows, its writer still has it open
        return CUT_SHORT
    except OSError:  # many programs delete a file, then rename its new version
        return UNSURE
    if suffix == ".glb" and head.startswith(b"glTF"):
        return WHOLE if size >= max(20, int.from_bytes(head[8:], "little")) else CUT_SHORT
    return UNSURE if size and tail.endswith(_LAST_BYTES.get(suffix, b"")) else CUT_SHORT


def _turn_of(due: dict[str, float]) -> float:
    """An exporter's temporary file holds nothing up."""
    sources = [when for path, when in due.items() if path.lower().endswith(_SOURCES)]
    return max(sources) if sources else min(due.values(), default=math.inf)


def _changes(root: Path, stop: threading.Event | None) -> Iterator[set[str]]:
    """Empty at each tick with no change."""
    import watchfiles

    try:
        for events in watchfiles.watch(
            root,
            watch_filter=None,
            debounce=_TICK_MS,
            step=_TICK_MS,
            rust_timeout=_TICK_MS,
            yield_on_timeout=True,
            stop_event=stop,
            ignore_permission_denied=True,
        ):
            paths = (Path(os.path.relpath(path, root)) for _, path in events)
            yield {
                path.as_posix()
                for path in paths
                if _IGNORED.isdisjoint(path.parts) and not path.name.endswith(PARTIAL_SUFFIX)
            }
    except (OSError, RuntimeError) as error:
        raise StepsealError(
            f"{root} can't be watched ({error}); set WATCHFILES_FORCE_POLLING=1"
        ) from None
