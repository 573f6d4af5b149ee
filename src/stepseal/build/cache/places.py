"""Where a shared cache is: a folder, or anything that fsspec can open."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import Future
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol, TypeVar

from stepseal.errors import StepsealError
from stepseal.storage.atomic import write_bytes

T = TypeVar("T")


class Place(Protocol):
    """Names are POSIX paths. What is not there raises FileNotFoundError."""

    def read(self, name: str, most: int) -> bytes: ...

    def write(self, name: str, data: bytes) -> None: ...

    def has(self, name: str) -> bool: ...

    def names_in(self, folder: str) -> list[str]: ...


class Folder:
    def __init__(self, path: Path) -> None:
        self._path = path

    def read(self, name: str, most: int) -> bytes:
        if not self.has(name):
            raise FileNotFoundError(name)
        with open(self._path / name, "rb") as file:
            return file.read(min(most, os.fstat(file.fileno()).st_size))

    def write(self, name: str, data: bytes) -> None:
        write_bytes(self._path / name, data, durable=False)

    def has(self, name: str) -> bool:
        return (self._path / name).is_file()

    def names_in(self, folder: str) -> list[str]:
        return os.listdir(self._path / folder)


class Url:
    def __init__(self, url: str) -> None:
        self._url = url

    def read(self, name: str, most: int) -> bytes:
        files, top = self._opened
        with files.open(f"{top}/{name}", "rb") as file:
            return file.read(min(most, getattr(file, "size", None) or most))

    def write(self, name: str, data: bytes) -> None:
        files, top = self._opened
        files.makedirs(f"{top}/{name.rpartition('/')[0]}", exist_ok=True)
        files.pipe_file(f"{top}/{name}", data)

    def has(self, name: str) -> bool:
        files, top = self._opened
        return files.exists(f"{top}/{name}")

    def names_in(self, folder: str) -> list[str]:
        files, top = self._opened
        files.invalidate_cache(f"{top}/{folder}")
        return [path.rpartition("/")[2] for path in files.ls(f"{top}/{folder}", detail=False)]

    @cached_property
    def _opened(self) -> tuple[Any, str]:
        try:
            from fsspec.core import url_to_fs
        except ImportError:
            raise StepsealError(
                "a URL needs fsspec; install stepseal[cluster], the extra"
            ) from None
        files, top = url_to_fs(self._url)
        return files, top.rstrip("/")


def place_at(typed: str, root: Path) -> Place:
    return Url(typed) if "://" in typed else Folder(root / os.path.expanduser(typed))


def within(seconds: float, work: Callable[[], T]) -> T:
    """A dead share or server may never answer, and a thread that waits on it must not hold us."""
    answer: Future[T] = Future()

    def attempt() -> None:
        try:
            answer.set_result(work())
        except BaseException as error:
            answer.set_exception(error)

    thread = threading.Thread(target=attempt, daemon=True)
    thread.start()
    thread.join(seconds)
    if not answer.done():
        raise TimeoutError(f"no answer in {seconds:g} s")
    return answer.result()
