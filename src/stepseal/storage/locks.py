"""Operating-system locks, which a killed process gives up by itself."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from stepseal.storage.digests import digest_bytes


@contextmanager
def locked(cache_dir: Path, name: str) -> Iterator[None]:
    """Hold the project's lock called `name`, waiting for whoever has it."""
    from filelock import FileLock

    folder = cache_dir / "locks"
    folder.mkdir(parents=True, exist_ok=True)
    # doit may take a lock in one thread and release it in another.
    with FileLock(folder / f"{digest_bytes(name.encode())[:24]}.lock", thread_local=False):
        yield
