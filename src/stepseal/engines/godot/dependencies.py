"""What a script, scene or resource needs in order to load, found without an engine."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from stepseal.engines.godot.binary import parse_binary
from stepseal.engines.godot.game import BINARY_RESOURCES, RES, SIDECAR, TEXT_RESOURCES, UID, Game
from stepseal.engines.godot.sidecars import SCENE, Params, parts, read_sidecar
from stepseal.engines.godot.variant import Call, decode, parse_resource, write_value
from stepseal.errors import StepsealError
from stepseal.gltf.container import GltfError, document_in
from stepseal.gltf.references import is_remote, references
from stepseal.storage.digests import digest_bytes, digest_text
from stepseal.storage.files import FileMissing

MODELS = (".glb", ".gltf")
ATTACHED_SCRIPTS = ("nodes/root_script", "node/script")  # they run in the game, not at the import
_SHADERS = (".gdshader", ".gdshaderinc", ".shader")
_OTHER_TEXT = (".cs", ".json", ".cfg", ".txt", ".csv", ".svg", ".obj", ".mtl", ".xml")
_NOT_COMPLETIONS = (SIDECAR, ".uid", ".pipeline.json", ".manifest.json", *MODELS)
_MOST_FILES = 5000

_SCRIPT_TOKEN = re.compile(
    r"""\#[^\n]*|(?P<loads>\b(?:extends|preload\s*\(|load\s*\()\s*)?"""
    r"""(?P<quote>"{3}|'{3}|["'])(?P<text>(?:\\.|[^\\])*?)(?P=quote)|(?P<word>[A-Za-z_]\w*)""",
    re.DOTALL,
)
_INCLUDE = re.compile(r'^\s*#include\s+"([^"]+)"', re.MULTILINE)
# The editor adds or renumbers these when it saves a file that nobody has changed.
_BOOKKEEPING = ("uid", "load_steps", "format", "id", "unique_id")


class Use(NamedTuple):
    reference: str
    uid: str | None = None
    is_needed: bool = True  # False for a path in a script, which may never be loaded


class _Parsed(NamedTuple):
    digest: str
    uses: tuple[Use, ...] = ()
    words: frozenset[str] = frozenset()  # any of them may be a class_name or an autoload


class Dependencies:
    """All the files that some first ones lead to."""

    def __init__(self, game: Game, left_out: Iterable[str] = ()) -> None:
        self.game = game
        self.digests: dict[str, str] = {}  # the same across line ends, and a save with no change
        self.autoloads: dict[str, str] = {}  # those that a script names
        self._left_out = set(left_out)

    def add(self, uses: Iterable[Use], user: str) -> None:
        """Raises if a file that `user` needs is missing, or can't be read."""
        waiting = [(use, user) for use in uses]
        while waiting:
            use, user = waiting.pop()
            for path in self._paths(use, user):
                if path not in self.digests and path not in self._left_out:
                    waiting += [(each, path) for each in self._read(path)]
            if len(self.digests) > _MOST_FILES:
                raise StepsealError(
                    f"{user} leads to over {_MOST_FILES:,} files; name a smaller folder in it"
                )

    def _paths(self, use: Use, user: str) -> list[str]:
        game, base = self.game, user.rpartition("/")[0]
        path = game.resolve(use.reference, use.uid, base)
        is_folder = path is not None and bool(game.files.names_in(path))
        if path and not is_folder and (game.has(path) or path in self._left_out):
            return [path]
        if use.is_needed:
            raise FileMissing(
                f"{user} needs {use.reference}, which is not in the game; restore or replace it"
            )
        return list(self._completions(use.reference, base))

    def _completions(self, reference: str, base: str) -> Iterator[str]:
        """The files that a script may mean by a folder, or by a path such as res://wood_%s.tres."""
        start = re.split(r"[%{]", reference)[0]
        path = self.game.resolve(start, base=base)
        if path is None or not start.startswith(RES):
            return
        prefix = f"{path}/" if start.endswith("/") or self.game.files.names_in(path) else path
        for found in self.game.walk(prefix.rpartition("/")[0]):
            if found.startswith(prefix) and not found.endswith(_NOT_COMPLETIONS):
                yield found

    def _read(self, path: str) -> list[Use]:
        game = self.game
        parsed = game.parsed(path, _parse) if _is_parsed(path) else _Parsed(game.files.digest(path))
        self.digests[path], uses = parsed.digest, list(parsed.uses)
        if parsed.words:
            uses += [
                Use(game.res(game.classes[word])) for word in parsed.words & game.classes.keys()
            ]
            for name, value in game.settings.get("autoload", {}).items():
                if name in parsed.words:
                    self.autoloads[name] = value
                    uses.append(Use(str(value).removeprefix("*")))
        if path.lower().endswith(MODELS) and (sidecar := read_sidecar(game, path, SCENE)):
            uses += uses_of_settings(sidecar.params)
        return sorted(uses, key=str)


def uses_of_settings(params: Params) -> Iterator[Use]:
    """The files that a sidecar has Godot read, without those that it has Godot write."""
    for settings in (params, *(each for _, _, each in parts(params))):
        for key, value in settings.items():
            if key not in ATTACHED_SCRIPTS and key != "_subresources":
                if key in ("import_script/path", "nodes/custom_script", "use_external/path"):
                    yield Use(value if str(value).startswith((RES, UID)) else f"{RES}{value}")
                yield from (
                    Use(str(call.arguments[-1]))
                    for call in _calls(value, "Resource")
                    if call.arguments
                )


def _is_parsed(path: str) -> bool:
    kinds = (".gd", *_SHADERS, *TEXT_RESOURCES, *BINARY_RESOURCES, *MODELS, *_OTHER_TEXT)
    return path.lower().endswith(kinds)


def _parse(data: bytes, path: str) -> _Parsed:
    name = path.lower()
    if name.endswith(".gd"):
        return _Parsed(digest_text(data), *_script_uses(decode(data, path)))
    if name.endswith(_SHADERS):
        return _Parsed(digest_text(data), tuple(map(Use, _INCLUDE.findall(decode(data, path)))))
    if name.endswith(TEXT_RESOURCES):
        return _parse_text_resource(data, path)
    if name.endswith(BINARY_RESOURCES):
        return _Parsed(
            digest_bytes(data), tuple(Use(*use) for use in parse_binary(data, path).uses)
        )
    if name.endswith(MODELS):
        try:
            uses = [Use(uri) for uri in references(document_in(data, path)) if not is_remote(uri)]
        except GltfError as error:
            raise GltfError(f"{path}: {error}", error.code) from None
        return _Parsed((digest_bytes if name.endswith(".glb") else digest_text)(data), tuple(uses))
    return _Parsed(digest_text(data))


def _script_uses(source: str) -> tuple[tuple[Use, ...], frozenset[str]]:
    uses, words = [], set()
    for token in _SCRIPT_TOKEN.finditer(source):
        text = token["text"]
        if token["word"]:
            words.add(token["word"])
        elif text and (token["loads"] or text.startswith((RES, UID))):
            uses.append(Use(text, is_needed=False))
    return tuple(uses), frozenset(words)


def _parse_text_resource(data: bytes, path: str) -> _Parsed:
    sections = parse_resource(data, path)
    uses: list[Use] = []
    words: set[str] = set()
    ids: dict[tuple[str, str], str] = {}
    lines: list[str] = []
    for tag, attributes, values in sections:
        kept = {key: value for key, value in attributes.items() if key not in _BOOKKEEPING}
        if tag == "ext_resource":
            uid = attributes.get("uid")
            uses.append(Use(str(attributes.get("path", "")), uid if isinstance(uid, str) else None))
            ids["ExtResource", str(attributes.get("id"))] = uses[-1].reference
            continue
        if tag == "sub_resource":
            ids["SubResource", str(attributes.get("id"))] = str(len(lines))
        if isinstance(source := values.get("script/source"), str):
            script_uses, script_words = _script_uses(source)
            uses += script_uses
            words |= script_words
        if isinstance(code := values.get("code"), str):
            uses += map(Use, _INCLUDE.findall(code))
        lines.append(write_value([tag, kept, values], canonical=True))
    if sections[0].tag == "gd_resource" and sections[-1].tag != "resource":
        raise StepsealError(f"{path} is cut short: it has no [resource]; restore it")
    text = re.sub(
        r'(ExtResource|SubResource)\("?([^")]*)"?\)',
        lambda found: f"{found[1]}({ids.get((found[1], found[2]))})",
        "\n".join(lines),
    )
    return _Parsed(digest_bytes(text.encode(errors="replace")), tuple(uses), frozenset(words))


def _calls(value: Any, name: str) -> Iterator[Call]:
    if isinstance(value, Call) and value.name == name:
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _calls(item, name)
