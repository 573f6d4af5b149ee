"""The source stamp: a digest of every file in the project that git doesn't ignore.

It rests on the files' bytes and never on git's index, so a commit doesn't change it.
"""

import contextlib
import os
import re
import stat
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from stepseal.errors import StepsealError
from stepseal.policy.project import Project
from stepseal.process.git import git, in_git
from stepseal.records.tier import is_run_record
from stepseal.storage.atomic import PARTIAL_SUFFIX
from stepseal.storage.digests import digest_bytes, digest_file, digest_table
from stepseal.storage.line_ends import chunks_of, portable_digest
from stepseal.storage.paths import CACHE_FOLDER, PIPELINE_FILE
from stepseal.storage.patterns import matching_files
from stepseal.storage.stat_cache import StatCache

_CACHES = {CACHE_FOLDER, "__pycache__"}
_CACHE_OUTSIDE_GIT = re.compile(r"\.git|\.godot|\.stepseal|__pycache__|\.\w+_cache")
_LIST = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]
_LIST += [f"--exclude={name}/" for name in sorted(_CACHES)]
_MAYBE_LEFT_OUT = (*_CACHES, "evidence/", PARTIAL_SUFFIX)
_POINTER = re.compile(rb"\Aversion https://git-lfs\S+\r?\n.*?oid sha256:([0-9a-f]{64})", re.DOTALL)
_LONGEST_POINTER = 1024


class Stamp(NamedTuple):
    digest: str
    files: dict[str, str]  # SHA-256 by path, in order; in a text file, CRLF is read as LF
    not_fetched: list[str]  # Git LFS pointers, which count as the files that they stand for


def source_stamp(project: Project) -> Stamp:
    """Raises StepsealError if git can't list the files, or one can't be read."""
    reader = _Reader(project)
    with ThreadPoolExecutor(1) as pool:  # git walks the folders while we look at the known files
        listed = pool.submit(_source_paths, project)
        unchanged = reader.unchanged()
    paths, in_lfs = listed.result()
    files: dict[str, str] = {}
    for path in paths:
        if path in in_lfs or not (digest := unchanged.get(path)):
            files.update(reader.digests(path, path in in_lfs))
        else:
            files[path] = digest
    reader.cache.save()
    for pattern in project.stamp.exclude:
        for path in _excluded(project.root, pattern, files):
            files.pop(path, None)
    if not "".join(files).isascii():
        files = {storable(path): digest for path, digest in files.items()}
    return Stamp(digest_table(files), files, sorted(reader.pointers & files.keys()))


def outside_digests(project: Project, paths: Iterable[str]) -> dict[str, str]:
    """Of those paths above the project that are in its repository, and that git doesn't ignore."""
    wanted = {path for path in paths if path.startswith("../")}
    listed = _git_list(project.root, ":/") if wanted and in_git(project.root) else None
    present = (path for path in listed or () if path in wanted and (project.root / path).is_file())
    return {storable(path): portable_digest(chunks_of(project.root / path)) for path in present}


def storable(text: str) -> str:
    """A name that is not UTF-8 gets escapes, since JSON can't hold it."""
    return text.encode(errors="backslashreplace").decode()


def _source_paths(project: Project) -> tuple[list[str], set[str]]:
    """The paths, and those of them that Git LFS keeps."""
    root = project.root
    if in_git(root):
        paths, in_lfs = _repository_paths(root)
        # Otherwise the repository is not the project's, and ignores all of it.
        if PIPELINE_FILE in paths:
            return paths, in_lfs
    return sorted(filter(_counts, _walk(root, ""))), set()


def _repository_paths(folder: Path) -> tuple[list[str], set[str]]:
    paths = _git_list(folder)
    if paths is None:
        raise StepsealError(f"git can't list the files in {folder}; see what `git status` says")
    together = "\0".join(paths)
    own = [folder / path for path in paths if path.endswith(".gitattributes")]
    above = [each / ".gitattributes" for each in folder.parents]
    uses_lfs = any(map(_names_lfs, (*own, *above)))
    in_lfs = set(_git_list(folder, ":(attr:filter=lfs)") or ()) if uses_lfs else set()
    if any(word in together for word in _MAYBE_LEFT_OUT):
        paths = list(filter(_counts, paths))
    return paths, in_lfs


def _git_list(folder: Path, *pathspec: str) -> list[str] | None:
    output = git(folder, *_LIST, "--", *pathspec)
    return None if output is None else sorted(os.fsdecode(output).split("\0")[:-1])


def _names_lfs(file: Path) -> bool:
    with contextlib.suppress(OSError):
        return file.is_file() and b"filter=lfs" in file.read_bytes()
    return False


def _counts(path: str) -> bool:
    left_out = is_run_record(path) or path.endswith(PARTIAL_SUFFIX)
    return not left_out and _CACHES.isdisjoint(path.split("/"))


def _walk(folder: Path, prefix: str) -> Iterator[str]:
    with os.scandir(folder) as listing:
        entries = [entry for entry in listing if not _CACHE_OUTSIDE_GIT.fullmatch(entry.name)]
    for entry in entries:
        if entry.is_dir(follow_symlinks=False):
            yield from _walk(Path(entry.path), f"{prefix}{entry.name}/")
        else:
            yield prefix + entry.name


def _excluded(root: Path, pattern: str, files: Iterable[str]) -> set[str]:
    """A folder goes with its hidden files. The policy itself can't be left out."""
    folder = pattern.replace("\\", "/").removeprefix("./").removesuffix("/**").rstrip("/") + "/"
    below = (path for path in files if path.startswith(folder))
    return {*matching_files(root, pattern), *below} - {PIPELINE_FILE}


class _Reader:
    """Hashes the files that have changed since the last stamp."""

    def __init__(self, project: Project) -> None:
        self._prefix = os.path.join(project.root, "")
        self.cache = StatCache(project.cache_dir, "stamp.json")
        self.pointers: set[str] = set()

    def unchanged(self) -> dict[str, str]:
        return self.cache.unchanged(self._prefix)

    def digests(self, path: str, in_lfs: bool) -> Iterator[tuple[str, str]]:
        """One for a file or a link, none if it has been deleted, and many for a submodule."""
        file = self._prefix + path
        try:
            status = os.lstat(file)
            if stat.S_ISREG(status.st_mode):
                yield path, self._digest(path, status, in_lfs)
            elif stat.S_ISLNK(status.st_mode):
                # As the plain file that git writes where it can't make links.
                yield path, digest_bytes(os.fsencode(os.readlink(file).replace(os.sep, "/")))
            elif stat.S_ISDIR(status.st_mode) and os.path.exists(os.path.join(file, ".git")):
                paths, kept_by_lfs = _repository_paths(Path(file))
                for each in paths:
                    yield from self.digests(f"{path.rstrip('/')}/{each}", each in kept_by_lfs)
            elif stat.S_ISDIR(status.st_mode):  # a submodule's files, copied without its .git
                for each in sorted(filter(_counts, _walk(Path(file), f"{path}/"))):
                    yield from self.digests(each, False)
        except (FileNotFoundError, NotADirectoryError):
            return
        except OSError as error:
            raise StepsealError(
                f"{path} can't be read ({error.strerror}); check its permissions, or ignore it"
            ) from None

    def _digest(self, path: str, status: os.stat_result, in_lfs: bool) -> str:
        file = self._prefix + path
        may_be_pointer = in_lfs and status.st_size <= _LONGEST_POINTER
        if may_be_pointer and (pointer := _POINTER.match(Path(file).read_bytes())):
            self.pointers.add(path)
            return pointer[1].decode()
        # Git LFS converts no line ends, and its pointer names the exact bytes.
        key = f"/lfs/{path}" if in_lfs else path
        if digest := self.cache.get(key, status):
            return digest
        may_remember = self.cache.may_remember(status)
        digest = digest_file(file) if in_lfs else portable_digest(chunks_of(file))
        if may_remember:
            self.cache.put(key, status, digest)
        return digest
