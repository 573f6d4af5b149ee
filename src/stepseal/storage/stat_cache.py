"""Digests remembered by size, mtime, ctime and inode. `status` and `build` use it; the gate never.

An edit can keep size and mtime, but not ctime. As in git, a file that changed within the current
tick of the file system's clock is not remembered, since it could change again unseen.
"""

import contextlib
import json
import os
import re
import sys
from functools import cached_property
from pathlib import Path

from stepseal.storage.atomic import write_bytes

SIGNATURE = re.compile(r"(?:\S+ ){4}")  # to take joined ones apart


def signature(status: os.stat_result) -> str:
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino} "


class StatCache:
    def __init__(self, cache_dir: Path, name: str = "digests.json") -> None:
        self.path = cache_dir / name
        self.changed = False
        self.shared: dict[str, os.stat_result] = {}  # see `Files.for_every_model`

    @cached_property
    def lines(self) -> dict[str, str]:
        """Path -> its signature, then its digest."""
        with contextlib.suppress(OSError, ValueError, AttributeError):
            stored = json.loads(self.path.read_bytes())
            return {path: line for path, line in stored.items() if isinstance(line, str)}
        return {}

    @property
    def works(self) -> bool:
        return self._clock is not None

    def read_clock(self) -> None:
        """From now on, whatever changed before this moment may be remembered."""
        self._clock = self._probe()
        self.shared.clear()

    def get(self, path: str, status: os.stat_result) -> str | None:
        line = self.lines.get(path, "")
        return line[-64:] if line[:-64] == signature(status) else None

    def unchanged(self, prefix: str) -> dict[str, str]:
        """`get` for every remembered file at once. `prefix` is their folder, with its slash."""
        found = {}
        for path, line in self.lines.items():
            try:
                if line[:-64] == signature(os.lstat(prefix + path)):
                    found[path] = line[-64:]
            except (OSError, ValueError):
                continue
        return found

    def may_remember(self, status: os.stat_result) -> bool:
        """Ask, or call `read_clock`, before reading the file."""
        now = self._clock
        return (
            now is not None and status.st_dev == now.st_dev and status.st_ctime_ns < now.st_ctime_ns
        )

    def put(self, path: str, status: os.stat_result, digest: str) -> None:
        self.lines[path] = signature(status) + digest
        self.changed = True

    def save(self) -> None:
        if self.changed:
            with contextlib.suppress(OSError):
                write_bytes(self.path, json.dumps(self.lines).encode(), durable=False)

    @cached_property
    def _clock(self) -> os.stat_result | None:
        return self._probe()

    def _probe(self) -> os.stat_result | None:
        """A file changed just now, or None where ctime is not the time of the last change."""
        if sys.platform == "win32":
            return None
        probe = self.path.with_name("clock")
        try:
            probe.parent.mkdir(exist_ok=True)
            probe.write_bytes(b"-")
            written = probe.stat()
            os.utime(probe, ns=(10**18, 10**18))
            backdated = probe.stat()
        except OSError:
            return None
        return written if backdated.st_ctime_ns >= written.st_mtime_ns > 10**18 else None
