"""Today's files, read only from inside the project and only by their exact spelling."""

import contextlib
import os
import stat
import sys
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path

from stepseal.errors import StepsealError
from stepseal.storage.digests import digest_bytes, digest_file
from stepseal.storage.paths import PIPELINE_FILE, case_fault, folded, inside, leads_outside
from stepseal.storage.stat_cache import StatCache, signature

_FOR_READING = os.O_RDONLY | getattr(os, "O_BINARY", 0)
_LARGE_FOLDER = 256  # names
_SMALL = 1 << 17  # bytes; a larger file is hashed in pieces


class FileFault(StepsealError):
    """A file is missing, misspelt, unreadable or outside the project."""


class FileMissing(FileFault):
    """Nothing is there, in any spelling."""


def remove_tree(folder: Path, *, ignore_errors: bool = False) -> None:
    """Delete a folder, read-only contents too. A link, a file or a missing path is left alone."""
    if _is_link(folder) or not folder.is_dir():
        return
    import shutil  # it loads the compression libraries, which the gate has no use for

    shutil.rmtree(folder, ignore_errors=True)
    if folder.exists():
        _make_writable(folder)
        shutil.rmtree(folder, ignore_errors=ignore_errors)


def _make_writable(path: Path) -> None:
    with contextlib.suppress(OSError):
        if not _is_link(path):
            path.chmod(stat.S_IRWXU)
            for child in path.iterdir():
                _make_writable(child)


def _is_link(path: Path) -> bool:
    return path.is_symlink() or (path.exists() and _is_junction(path.lstat()))


def _is_junction(status: os.stat_result) -> bool:
    return sys.platform == "win32" and status.st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT


def _read(path: str, size: int) -> bytes:
    """`open(path).read()` in half the system calls, for a file that still has that size."""
    descriptor = os.open(path, _FOR_READING)
    try:
        data = os.read(descriptor, size + 1)
    finally:
        os.close(descriptor)
    return data if len(data) == size else Path(path).read_bytes()


@cache
def _ignores_case(root: str) -> bool:
    return os.path.exists(root + PIPELINE_FILE.upper())


@cache
def _names_in(folder: str) -> set[str]:
    return set(os.listdir(folder))


_large_folders: dict[str, frozenset[str]] = {}


def _may_be_misspelt(missing: str) -> bool:
    """A large folder is listed only once, or each new model would list all the others.

    So a name that comes later is called missing, and gets no hint about its spelling.
    """
    folder, name = os.path.split(missing)
    if (names := _large_folders.get(folder)) is None:
        try:
            names = frozenset(map(folded, os.listdir(folder)))
        except (OSError, ValueError):
            return False
        if len(names) > _LARGE_FOLDER:
            _large_folders[folder] = names
    return folded(name) in names


class Files:
    """One look at the project: each file is hashed at most once. Paths are from the root."""

    def __init__(self, root: Path, stat_cache: StatCache | None = None) -> None:
        self.root = root
        self._prefix = os.path.join(root, "")
        self._stat_cache = stat_cache
        self._digests: dict[str, str] = {}
        self._signatures: dict[str, str] = {}
        self._checked_folders = {""}
        self._listings: dict[str, tuple[dict[str, bool], str, os.stat_result]] = {}
        self._last_read = b"", digest_bytes(b"")
        self._seen: dict[str, os.stat_result] | None = None

    def watch(self) -> dict[str, os.stat_result]:
        """A table that gains each file and folder read from now on, as it first stood."""
        self._seen = {}
        if self._stat_cache and self._stat_cache.works:
            self._digests.clear()  # cheap to look up again, and only then is the file seen
        return self._seen

    @contextlib.contextmanager
    def for_every_model(self) -> Iterator[None]:
        """Round work whose result other models will use without reading its files again."""
        own = self._seen
        if self._stat_cache:
            self.watch()
            self._seen = self._stat_cache.shared
        try:
            yield
        finally:
            self._seen = own

    def again(self) -> "Files":
        return Files(self.root, self._stat_cache)

    def digest(self, path: str, most: int | None = None) -> str:
        digest = self._digests.get(path)
        if digest is None:
            status = self._stat_within(path, most)
            try:
                digest = self._digests[path] = self._hash(path, status)
            except OSError as error:
                raise self._unreadable(path, error) from None
        return digest

    def read(self, path: str, most: int | None = None) -> bytes:
        size = self._stat_within(path, most).st_size
        try:
            return _read(self._prefix + path, size)
        except OSError as error:
            raise self._unreadable(path, error) from None

    def read_hashed(self, path: str, most: int | None = None) -> tuple[bytes, str]:
        """The bytes, and the digest of those very bytes."""
        data = self.read(path, most)
        digest = digest_bytes(data)
        self._digests.setdefault(path, digest)
        self._last_read = data, digest
        return data, digest

    def stat(self, path: str) -> os.stat_result:
        status = self.find(path)
        if not stat.S_ISREG(status.st_mode):
            raise FileFault(f"{path} is not a file; name a file")
        return status

    def find(self, path: str) -> os.stat_result:
        """The status of a file or a folder."""
        folder = path.rpartition("/")[0]
        if folder not in self._checked_folders:
            self.check_folder(folder, path)
        status = self._follow(path, path)
        if self._seen is not None:
            self._seen.setdefault(path, status)
        return status

    def signatures(self, paths: Iterable[str]) -> str:
        """Joined, for paths that `find` has passed before. Only the same inode can match again."""
        known, found = self._signatures, ""
        for path in paths:
            if path not in known:
                try:
                    known[path] = signature(os.stat(self._prefix + path))
                except OSError:
                    known[path] = "missing "
            found += known[path]
        return found

    def names_under(self, folder: str, prefix: str = "") -> Iterator[str]:
        """Every file and link below a folder, by its path from there."""
        try:
            self.find(folder)
            with os.scandir(self._prefix + folder) as listing:
                entries = list(listing)
        except (FileFault, FileNotFoundError, NotADirectoryError):
            return
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                yield from self.names_under(f"{folder}/{entry.name}", f"{prefix}{entry.name}/")
            else:
                yield prefix + entry.name

    def names_in(self, folder: str) -> Mapping[str, bool]:
        """Each name in a folder, and whether it is a real folder. Empty if there is no folder."""
        if folder not in self._listings:
            self._listings[folder] = self._list(folder)
        names, nearest, status = self._listings[folder]
        if self._seen is not None:
            self._seen.setdefault(nearest, status)
        return names

    def _list(self, folder: str) -> tuple[dict[str, bool], str, os.stat_result]:
        """Also the nearest folder that exists, whose status changes when a name is added."""
        above, _, name = folder.rpartition("/")
        if folder and name not in self.names_in(above):
            return {}, *self._listings[above][1:]
        try:
            status = os.stat(self._prefix + folder)
            with os.scandir(self._prefix + folder) as listing:
                names = {entry.name: entry.is_dir(follow_symlinks=False) for entry in listing}
        except (FileNotFoundError, NotADirectoryError):
            return {}, *self._listings[above][1:]
        except OSError as error:
            raise self._unreadable(folder, error) from None
        if sys.platform == "darwin":  # it may list a name with its accents apart
            names = {unicodedata.normalize("NFC", name): names[name] for name in names}
        return names, folder or ".", status

    def _stat_within(self, path: str, most: int | None) -> os.stat_result:
        status = self.stat(path)
        if most is not None and (size := status.st_size) > most:
            raise FileFault(f"{path} is {size} bytes, over the limit of {most}; make it smaller")
        return status

    def check_folder(self, folder: str, wanted: str) -> None:
        """Refuse a folder that is misspelt, or reached by a link that leaves the project."""
        if folder not in self._checked_folders:
            self.check_folder(folder.rpartition("/")[0], wanted)
            self._follow(folder, wanted)
            self._checked_folders.add(folder)

    def _follow(self, path: str, wanted: str) -> os.stat_result:
        if leads_outside(path):
            raise FileFault(f"{wanted} is outside the project; copy it in")
        full = self._prefix + path
        try:
            status = os.lstat(full)
            # st_reparse_tag marks a Windows junction.
            if stat.S_ISLNK(status.st_mode) or (sys.platform == "win32" and status.st_reparse_tag):
                if inside(self.root, path) is None:
                    raise FileFault(f"{path} is a link that leaves the project; copy the file in")
                status = os.stat(full)
            if _ignores_case(self._prefix):
                folder, name = os.path.split(full)
                if name not in _names_in(folder):
                    _names_in(folder).update(os.listdir(folder))
                    self._check_spelling(wanted)
        except (FileNotFoundError, NotADirectoryError, ValueError):
            if _may_be_misspelt(full):
                self._check_spelling(wanted)
            raise FileMissing(f"{wanted} is missing") from None
        except OSError as error:
            raise self._unreadable(wanted, error) from None
        return status

    def _check_spelling(self, path: str) -> None:
        # From the deepest folder that is known to be right: one above may hold thousands.
        folder = path.rpartition("/")[0]
        while folder not in self._checked_folders:
            folder = folder.rpartition("/")[0]
        above = folder and f"{folder}/"
        if spelt := case_fault(self.root / folder, path.removeprefix(above)):
            spelt = above + spelt
            raise FileFault(f"{path} is spelt {spelt} on disk; make the letter case agree")

    def _hash(self, path: str, status: os.stat_result) -> str:
        remembered = self._stat_cache
        if remembered is None:
            data, known = self._last_read
            if len(data) == status.st_size or status.st_size <= _SMALL:
                # Often a built model's source, and comparing is quicker than hashing.
                found = _read(self._prefix + path, status.st_size)
                return known if found == data else digest_bytes(found)
            return digest_file(self._prefix + path)
        if digest := remembered.get(path, status):
            return digest
        unchanging = remembered.may_remember(status)
        digest = digest_file(self._prefix + path)
        if unchanging:
            remembered.put(path, status, digest)
        return digest

    @staticmethod
    def _unreadable(path: str, error: OSError) -> FileFault:
        return FileFault(f"{path} can't be read ({error.strerror}); check its permissions")
