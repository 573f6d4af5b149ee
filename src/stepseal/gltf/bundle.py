"""A model and all that it references, held in memory."""

import posixpath
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from stepseal.storage.digests import digest_bytes, digest_table


@dataclass(frozen=True, eq=False)
class Bundle:
    """`files` is keyed by POSIX paths from the common ancestor; `entry` is the model's own."""

    entry: str
    files: Mapping[str, bytes]

    @property
    def data(self) -> bytes:
        return self.files[self.entry]

    @cached_property
    def digests(self) -> dict[str, str]:
        return {path: digest_bytes(data) for path, data in sorted(self.files.items())}

    @cached_property
    def digest(self) -> str:
        return digest_table(self.digests)

    def path_of(self, reference: str) -> str:
        """The key in `files` of a percent-decoded URI, which is relative to the entry."""
        return posixpath.normpath(posixpath.join(posixpath.dirname(self.entry), reference))

    def read(self, reference: str) -> bytes:
        try:
            return self.files[self.path_of(reference)]
        except KeyError:
            raise FileNotFoundError(f"{reference} is missing") from None

    # Equal by content, so that work on a bundle can be memoised.
    def __hash__(self) -> int:
        return hash((self.entry, self.digest))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Bundle) and (self.entry, self.digest) == (
            other.entry,
            other.digest,
        )
