"""The images that Godot copies out of a model, into files that the game draws from then on."""

import base64
import contextlib
import io
import posixpath
import warnings
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from stepseal.engines.godot.game import Game, join, md5
from stepseal.engines.godot.images import extracted_names, extraction_prefix
from stepseal.engines.godot.sidecars import NOT_IMPORTED, SCENE, Sidecar, read_sidecar
from stepseal.errors import StepsealError
from stepseal.gltf.container import document_in, split
from stepseal.gltf.limits import FILE_BYTES
from stepseal.gltf.references import decode_uri, is_data_uri

if TYPE_CHECKING:
    from PIL.Image import Image

Read = Callable[[str], bytes]  # a file's bytes, by its path from the model's folder

_EXTRACT = 1


def extracts(sidecar: Sidecar | None) -> bool:
    if sidecar is None:
        return True
    handling = sidecar.params.get("gltf/embedded_image_handling", _EXTRACT)
    return sidecar.importer not in NOT_IMPORTED and handling == _EXTRACT


def embedded_pictures(read: Read, name: str) -> dict[str, bytes]:
    """What Godot would write beside the model called `name`, by file name."""
    data = read(name)
    document = document_in(data, name)

    def fetch(uri: str) -> bytes:
        return (
            base64.b64decode(uri.partition(",")[2]) if is_data_uri(uri) else read(decode_uri(uri))
        )

    buffers: dict[int, bytes | memoryview] = {}
    pictures = {}
    for index, file in extracted_names(document, name).items():
        image = document["images"][index]
        if "uri" in image:
            pictures[file] = fetch(image["uri"])
            continue
        view = document["bufferViews"][int(image["bufferView"])]
        if (number := int(view["buffer"])) not in buffers:
            uri = document["buffers"][number].get("uri")
            buffers[number] = fetch(uri) if uri else split(data).binary or b""
        start = int(view.get("byteOffset", 0))
        pictures[file] = bytes(buffers[number][start : start + int(view["byteLength"])])
    return pictures


def neighbours(
    game: Game, folder: str, wanted: Iterable[str], left_out: Container[str]
) -> Iterator[tuple[str, dict[str, bytes]]]:
    """Each model in a folder of the game that may extract one of those names, with its pictures."""
    starts = {name[: at + 1].lower() for name in wanted for at, c in enumerate(name) if c == "_"}

    def read(name: str) -> bytes:
        return game.files.read(posixpath.normpath(join(folder, name)), FILE_BYTES)

    for name in sorted(game.files.names_in(folder)):
        is_other = name.lower().endswith((".glb", ".gltf")) and join(folder, name) not in left_out
        if is_other and extraction_prefix(name).lower() in starts:
            # One that can't be read is refused by itself, and was perhaps never validated.
            with contextlib.suppress(
                StepsealError, LookupError, TypeError, ValueError, AttributeError
            ):
                if extracts(read_sidecar(game, join(folder, name), SCENE)):
                    yield join(folder, name), embedded_pictures(read, name)


def clash(path: str, ours: str, theirs: str) -> str:
    return (
        f"{ours} and {theirs} have different pictures for {path}, so in Godot one would wear the "
        "other's; rename a model or its image, or set gltf/embedded_image_handling=3 in its .import"
    )


def same_picture(first: bytes, second: bytes) -> bool:
    """Godot before 4.2 encoded each image again, and so do tools that shrink PNGs."""
    if first == second:
        return True
    one, other = _decoded(first), _decoded(second)
    if one is None or other is None or one.size != other.size:
        return False
    if one.mode.startswith("I") or other.mode.startswith("I"):  # converting would clip 16 bits
        return one.tobytes() == other.tobytes()
    return one.convert("RGBA").tobytes() == other.convert("RGBA").tobytes()


def is_untouched(data: bytes, remap: Mapping[str, Any]) -> bool:
    """Whether a file is as Godot extracted it. Godot then replaces it for a new picture."""
    noted, image = remap.get("generator_parameters"), _decoded(data)
    if image is None or not isinstance(noted, dict):
        return False
    # Its sidecar has the MD5 of the pixels, in whichever of these forms the decoder gave.
    forms = ("RGB", "RGBA", "L", "LA") if image.mode in ("L", "LA", "1") else ("RGB", "RGBA")
    return any(md5(image.convert(form).tobytes()) == noted.get("md5") for form in forms)


def picture_size(data: bytes) -> tuple[int, int] | None:
    image = _decoded(data, pixels=False)
    return image.size if image else None


def _decoded(data: bytes, *, pixels: bool = True) -> "Image | None":
    from PIL import Image

    try:
        with warnings.catch_warnings(action="ignore"):
            image = Image.open(io.BytesIO(data), formats=("PNG", "JPEG", "WEBP"))
            if pixels:
                image.load()
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None
    return image
