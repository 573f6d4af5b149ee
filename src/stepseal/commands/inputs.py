"""The files that a command reads, and their digests."""

import contextlib
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from stepseal.errors import StepsealError
from stepseal.storage.digests import digest_file
from stepseal.storage.line_ends import chunks_of, portable_digest
from stepseal.storage.paths import inside, is_plain_relative
from stepseal.storage.patterns import matching_files


@dataclass(frozen=True)
class Inputs:
    """The files that `patterns` matched at one moment."""

    root: Path
    patterns: Sequence[str]
    files: dict[str, str]  # path -> SHA-256
    unmatched: tuple[str, ...] = ()  # the patterns that matched no file
    portable: bool = False  # the digests get committed, so they come from `portable_digest`
    ignore: Callable[[str], bool] | None = None

    @classmethod
    def read(
        cls,
        root: Path,
        patterns: Sequence[str],
        *,
        portable: bool = False,
        ignore: Callable[[str], bool] | None = None,
    ) -> "Inputs":
        def counts(path: str) -> bool:
            # A pipe would block the read. A broken link has no bytes, which evidence must not hide.
            broken = portable and not os.path.exists(root / path)
            return (broken or os.path.isfile(root / path)) and not (ignore and ignore(path))

        found = {each: list(filter(counts, matching_files(root, each))) for each in patterns}
        paths = sorted({path for matched in found.values() for path in matched})
        files = {path: _digest(root, path, portable) for path in paths}
        unmatched = tuple(pattern for pattern, matched in found.items() if not matched)
        return cls(root, patterns, files, unmatched, portable, ignore)

    @staticmethod
    def listed(root: Path, patterns: Sequence[str]) -> set[str]:
        return {path for pattern in patterns for path in matching_files(root, pattern)}

    def changes(self, *, new_files: bool = False) -> dict[str, str]:
        """How each file differs now. New files count only if asked: Godot writes some itself."""
        today = {}
        if new_files:
            now = self.read(self.root, self.patterns, portable=self.portable, ignore=self.ignore)
            today = now.files
        for path in self.files.keys() - today.keys():
            if os.path.isfile(self.root / path):
                today[path] = _digest(self.root, path, self.portable)
        return differences(self.files, today)

    def drop_bytecode(self, known: Mapping[str, str] | None = None) -> None:
        """Python would run an old .pyc after an edit that keeps a file's size and second.

        A file that still has its digest in `known` keeps its bytecode.
        """
        stems: dict[Path, set[str]] = {}
        for path, digest in self.files.items():
            if path.endswith(".py") and (known or {}).get(path) != digest:
                source = self.root / path
                stems.setdefault(source.parent, set()).add(source.stem)
        for folder, names in stems.items():
            for compiled in folder.glob("__pycache__/*.pyc"):
                if compiled.name.partition(".")[0] in names:
                    with contextlib.suppress(FileNotFoundError if self.portable else OSError):
                        compiled.unlink()


def differences(before: Mapping[str, str], after: Mapping[str, str]) -> dict[str, str]:
    """For each name that differs, in order: was added, changed or was removed."""
    return {
        name: "was added" if name not in before else "changed" if name in after else "was removed"
        for name in sorted(before.keys() | after.keys())
        if before.get(name) != after.get(name)
    }


def is_safe_to_write(path: str) -> bool:
    """For a path from evidence or a worker: it stays in its folder, and out of git's own files."""
    return is_plain_relative(path) and ".git" not in path.lower().split("/")


def portable_file_digest(root: Path, path: str) -> str:
    """Refuses a file outside the project, which another checkout would not have."""
    if os.path.isabs(path):
        raise StepsealError(
            f"the input {path} is an absolute path; give it from the project's root"
        )
    if not is_safe_to_write(path) or inside(root, path) is None:
        raise StepsealError(f"the input {path} leads outside the project; copy it in")
    try:
        return portable_digest(chunks_of(root / path))
    except OSError as error:
        raise StepsealError(f"the input {path} can't be read ({error.strerror})") from None


def _digest(root: Path, path: str, portable: bool) -> str:
    return portable_file_digest(root, path) if portable else digest_file(root / path)
