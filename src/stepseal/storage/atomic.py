"""Writes that leave the whole old file or the whole new one."""

import contextlib
import json
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

PARTIAL_SUFFIX = ".stepseal-partial"
# Windows replaces or removes no file that is open, and editors and virus scanners open them all.
PATIENCE = 3.0 if sys.platform == "win32" else 0.0  # seconds

T = TypeVar("T")


def patiently(operation: Callable[[], T]) -> T:
    """Try again for a moment while another program has the file open."""
    deadline, pause = time.monotonic() + PATIENCE, 0.002
    while True:
        try:
            return operation()
        except PermissionError:
            if time.monotonic() >= deadline:
                raise
        time.sleep(pause)
        pause = min(2 * pause, 0.1)


def replace(source: Path, target: Path) -> None:
    """An error names the target, which is the file that the user knows."""
    try:
        patiently(lambda: os.replace(source, target))
    except OSError as error:
        error.filename = str(target)
        raise


def write_bytes(path: Path, data: bytes, *, durable: bool = True) -> None:
    """Replace `path`. A cache passes `durable=False`: it can afford to lose a power cut."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{os.urandom(6).hex()}{PARTIAL_SUFFIX}")
    try:
        with open(partial, "xb") as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        replace(partial, path)
    except BaseException as error:
        with contextlib.suppress(OSError):
            partial.unlink()
        if isinstance(error, OSError):
            error.filename = str(path)
        raise


def write_if_changed(path: Path, data: bytes, *, durable: bool = True) -> bool:
    with contextlib.suppress(OSError):
        if path.stat().st_size == len(data) and path.read_bytes() == data:
            return False
    write_bytes(path, data, durable=durable)
    return True


def json_bytes(value: Any) -> bytes:
    """JSON as it is stored: indented for diffs, UTF-8, LF."""
    return (json.dumps(value, indent=2, ensure_ascii=False, allow_nan=False) + "\n").encode()


def write_json(path: Path, value: Any) -> bool:
    """Write unless the file already says the same, whatever its line endings."""
    data = json_bytes(value)
    with contextlib.suppress(OSError):
        if path.read_bytes().replace(b"\r\n", b"\n") == data:
            return False
    write_bytes(path, data)
    return True
