"""Reads and validates a model that belongs to no project, with the files that it references."""

import errno
import os
import stat
from pathlib import Path
from typing import Any, NamedTuple

from stepseal.errors import StepsealError
from stepseal.gltf import limits
from stepseal.gltf.bundle import Bundle
from stepseal.gltf.container import GltfError
from stepseal.gltf.validate import Issue, Report, validate_bytes
from stepseal.storage.paths import case_fault


class Inspected(NamedTuple):
    report: Report
    bundle: Bundle | None = None  # with every file that could be read


def read_and_validate(path: Path) -> Inspected:
    """A large file stays mapped, as a memoryview, for as long as its bundle is kept."""
    try:
        data = _read(path)
    except FileNotFoundError:
        spelt = case_fault(path.parent, path.name)
        fix = f"it is spelt {spelt}" if spelt else "check the path"
        return Inspected(Report([Issue("IO_ERROR", f"there is no such file; {fix}")]))
    except OSError as error:
        return Inspected(Report([Issue("IO_ERROR", f"the file can't be read: {error.strerror}")]))
    except GltfError as error:
        return Inspected(Report([Issue(error.code, str(error))]))
    files: dict[str, Any] = {path.name: data}
    bundle = Bundle(path.name, files)

    def read(reference: str) -> Any:
        if (key := bundle.path_of(reference)) not in files:
            files[key] = _read_beside(path.parent, reference)
        return files[key]

    return Inspected(validate_bytes(data, path.name, read), bundle)


def _check_size(path: Path) -> int:
    try:
        return limits.check_file_size(path)
    except ValueError:  # a name that no file can have
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT)) from None
    except StepsealError as error:
        ordinary = stat.S_ISREG(path.stat().st_mode)
        raise GltfError(str(error), limits.LIMIT_EXCEEDED if ordinary else "IO_ERROR") from None


def _read_beside(folder: Path, reference: str) -> bytes | memoryview:
    if "\\" in reference:  # written as %5C; a plain one has become a slash
        fix = "write it with forward slashes"
        raise GltfError(f"{reference} can be found only on Windows; {fix}", "IO_ERROR")
    if spelt := case_fault(folder, reference):
        raise GltfError(
            f"the model says {reference} but the file is {spelt}; make the letter case agree",
            "IO_ERROR",
        )
    return _read(folder / reference)


def _read(path: Path) -> bytes | memoryview:
    size = _check_size(path)
    with open(path, "rb") as file:
        if size < 1 << 20:
            return file.read(size)
        import mmap

        # Mapped, so that only the bytes that the model uses are ever read.
        return memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
