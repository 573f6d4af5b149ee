"""What Godot would load from a pack, worked out with no engine, so that none of its scripts runs.

A pack holds no x.glb. It holds x.glb.import, which names the imported file, and likewise an
x.tscn.remap for a scene that the export turned into a binary one.
"""

import hashlib
import posixpath
import re
import struct
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from stepseal.engines.godot.binary import MAGIC, Link, Raw, Resource, uid_text
from stepseal.engines.godot.game import RES, SIDECAR, TEXT_RESOURCES
from stepseal.engines.godot.pack import Pack
from stepseal.engines.godot.variant import Unreadable, parse_config, parse_resource
from stepseal.storage.digests import digest_bytes, digest_text
from stepseal.storage.paths import is_plain_relative

REMAP = ".remap"
IMPORTED = ".godot/imported/"
_UIDS = ".godot/uid_cache.bin"
_MAX_REDIRECT = 1 << 20
_PATH_KEY = re.compile(rb'"?path(?:\.\w+)*"?=')
# Godot draws these at random at each import.
_RANDOM = ("resource_scene_unique_id", "node_ids", "id_paths")


class PackFiles:
    """A `name` is a path that a game would load, and a `file` is a path in the pack."""

    def __init__(self, pack: Pack) -> None:
        self.pack = pack
        self._files: dict[str, dict[str, str]] = {}
        self._uses: dict[str, list[str]] = {}
        self._contents: dict[str, dict[str, str]] = {}

    @cached_property
    def redirected(self) -> list[str]:
        """The names that stand for other files."""
        ends = (path for path in self.pack.sizes if path.endswith((SIDECAR, REMAP)))
        return sorted({path.rpartition(".")[0] for path in ends})

    def has(self, name: str) -> bool:
        return any(name + end in self.pack.sizes for end in ("", SIDECAR, REMAP))

    def files_of(self, name: str) -> dict[str, str]:
        """By the key that names each. A texture has one for each kind of graphics card."""
        if name not in self._files:
            redirect = next((name + e for e in (REMAP, SIDECAR) if name + e in self.pack.sizes), "")
            files = self._redirect(redirect) if redirect else {}
            self._files[name] = files or ({"path": name} if name in self.pack.sizes else {})
        return self._files[name]

    def is_resource(self, file: str) -> bool:
        return file.endswith(TEXT_RESOURCES) or self.pack.first_bytes(file, 4) in MAGIC

    def uses(self, file: str) -> list[str]:
        """The names that a file needs in order to load."""
        if file not in self._uses:
            self._uses[file] = [self._name(*use, file) for use in self._stored_uses(file)]
        return self._uses[file]

    def needed_by(self, name: str) -> list[str]:
        """It and all that it leads to, whether or not the pack has them."""
        names = [name]
        for each in names:
            files = (file for file in self.files_of(each).values() if file in self.pack.sizes)
            found = (used for file in files for used in self.uses(file))
            names += [used for used in dict.fromkeys(found) if used not in names]
        return names

    def content(self, file: str) -> dict[str, str]:
        """Digests that two imports of the same thing share, by the class of object."""
        if file not in self._contents:
            data = self.pack.read(file)
            if data[:4] in MAGIC:
                self._contents[file] = _content(Resource(data, file), self.uses(file))
            else:
                is_text = file.endswith((*TEXT_RESOURCES, ".gdshader", ".gdshaderinc"))
                self._contents[file] = {"": (digest_text if is_text else digest_bytes)(data)}
        return self._contents[file]

    def _redirect(self, file: str) -> dict[str, str]:
        data = self.pack.first_bytes(file, _MAX_REDIRECT).rstrip(b"\0")
        remap = parse_config(data, file).get("remap", {})
        found = {key: str(path) for key, path in remap.items() if key.partition(".")[0] == "path"}
        # Given a key twice, Godot takes the first.
        is_plain = len(_PATH_KEY.findall(b"".join(data.split()))) == len(found)
        files = {key: path.removeprefix(RES) for key, path in found.items()}
        if (
            not is_plain
            or len(data) == _MAX_REDIRECT
            or not all(map(is_plain_relative, files.values()))
        ):
            raise Unreadable(f"{file} is not as Godot writes it; delete it, and export again")
        return files

    def _stored_uses(self, file: str) -> Iterator[tuple[str, str | None]]:
        if file.endswith(TEXT_RESOURCES):
            for tag, attributes, _ in parse_resource(self.pack.read(file), file):
                if tag == "ext_resource":
                    yield str(attributes.get("path")), str(attributes.get("uid"))
        elif self.is_resource(file):
            yield from Resource(self.pack.read(file), file).uses

    def _name(self, path: str, uid: str | None, user: str) -> str:
        """As in Godot, a UID that the pack knows wins over the path beside it."""
        path = self._paths_by_uid.get(uid, path)
        start = "" if path.startswith(RES) else posixpath.dirname(user)
        return posixpath.normpath(posixpath.join(start, path.removeprefix(RES)))

    @cached_property
    def _paths_by_uid(self) -> dict[str | None, str]:
        data, at = self.pack.read(_UIDS) if _UIDS in self.pack.sizes else b"", 4
        paths: dict[str | None, str] = {}
        for _ in range(int.from_bytes(data[:4], "little")):
            if at + 12 > len(data):
                break
            number, length = struct.unpack_from("<qI", data, at)
            paths[uid_text(number)] = data[at + 12 : at + 12 + length].decode(errors="replace")
            at += 12 + length
        paths.pop(None, None)
        return paths


def _content(resource: Resource, uses: list[str]) -> dict[str, str]:
    """An object counts by what it holds, and not by its place or its ID."""
    objects: list[bytes] = []

    def digest(value: Any) -> bytes:
        parts: list[bytes]
        if isinstance(value, Link):
            # An object may only use those before it, so an unknown one is known by its place.
            known = objects if value.is_own else uses
            parts = [repr(known[value.place] if value.place < len(known) else value).encode()]
        elif isinstance(value, Raw):
            parts = [bytes([value.kind]), value.data]
        elif isinstance(value, dict):
            parts = sorted(digest(pair) for pair in value.items() if pair[0] not in _RANDOM)
        elif isinstance(value, list | tuple):
            parts = list(map(digest, value))
        else:
            parts = [value if isinstance(value, bytes) else repr(value).encode()]
        return hashlib.sha256(b"".join([type(value).__name__.encode(), b":", *parts])).digest()

    by_kind: dict[str, list[bytes]] = {}
    for place, kind in enumerate(resource.kinds):
        try:
            objects.append(digest([kind, resource.properties(place)]))
        except RecursionError:
            raise Unreadable(f"{resource.path} is nested too deeply; restore it") from None
        by_kind.setdefault(kind, []).append(objects[-1])
    by_kind[""] = objects[-1:]
    return {kind: digest_bytes(b"".join(sorted(each))) for kind, each in by_kind.items()}
