"""A shared cache's layout. Whatever is missing, damaged or out of reach is a miss, never a fault.

objects/<digest>            a built file
steps/<key>/<result>.json   the files that a step made; a second one here is nondeterminism
"""

import re
import threading
from collections.abc import Callable, Mapping
from typing import TypeVar

from stepseal.build.cache.places import Place, within
from stepseal.gltf.limits import FILE_BYTES
from stepseal.records.record import MAX_BYTES
from stepseal.storage.digests import canonical_json, digest_bytes

T = TypeVar("T")

_RESULT = re.compile(r"[0-9a-f]{64}\.json")
_SECRETS = re.compile(r"(?<=://)[^/\s]*@|\?\S*")


class Layout:
    def __init__(
        self, place: Place, name: str, timeout: float, read_only: bool, tell: Callable[[str], None]
    ) -> None:
        self.name = _SECRETS.sub("", name)
        self.readable, self.writable = True, not read_only
        self._place, self._timeout, self._tell = place, timeout, tell
        self._damaged: set[str] = set()
        self._turn = threading.Lock()

    def file(self, digest: str) -> bytes | None:
        return self._verified(_path("objects", digest), digest, FILE_BYTES)

    def lacks(self, digest: str) -> bool:
        name = _path("objects", digest)
        return name in self._damaged or not self._read(lambda: self._place.has(name))

    def put_file(self, data: bytes) -> bool:
        return self._write(_path("objects", digest_bytes(data)), data)

    def results(self, key: str) -> set[str]:
        """The digest of each whole result under the key."""
        folder = _path("steps", key)
        names = filter(_RESULT.fullmatch, self._read(lambda: self._place.names_in(folder)) or ())
        return {
            name[:64] for name in names if self._verified(f"{folder}/{name}", name[:64], MAX_BYTES)
        }

    def put_result(self, key: str, made: Mapping[str, str]) -> None:
        data = canonical_json(made)
        self._write(f"{_path('steps', key)}/{digest_bytes(data)}.json", data)

    def _verified(self, name: str, digest: str, most: int) -> bytes | None:
        data = self._read(lambda: self._place.read(name, most))
        if data is not None and digest_bytes(data) != digest:
            self._damaged.add(name)
            return None
        return data

    def _read(self, work: Callable[[], T]) -> T | None:
        try:
            return within(self._timeout, work) if self.readable else None
        except (FileNotFoundError, NotADirectoryError):
            return None
        except Exception as error:  # each of fsspec's back ends has its own kinds
            with self._turn:
                if self.readable:
                    self._report("read", error, "going on without it")
                self.readable = self.writable = False
            return None

    def _write(self, name: str, data: bytes) -> bool:
        if not self.writable:
            return False
        try:
            within(self._timeout, lambda: self._place.write(name, data))
        except Exception as error:
            with self._turn:
                if self.writable:
                    self._report("written", error, "set `read_only` if that is meant")
                self.writable = False
            return False
        self._damaged.discard(name)
        return True

    def _report(self, verb: str, error: Exception, what_next: str) -> None:
        cause = getattr(error, "strerror", None) or str(error) or type(error).__name__
        cause = _SECRETS.sub("", cause).partition("\n")[0]
        self._tell(f"warning: the shared cache {self.name} can't be {verb} ({cause}); {what_next}")


def _path(kind: str, digest: str) -> str:
    return f"{kind}/{digest[:2]}/{digest[2:]}"
