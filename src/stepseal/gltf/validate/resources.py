"""The bytes of buffers and images: present, long enough, and of the declared format."""

from collections.abc import Callable
from pathlib import PureWindowsPath

from stepseal.errors import StepsealError
from stepseal.gltf import limits
from stepseal.gltf.container import Chunks
from stepseal.gltf.foreign import lfs_hint
from stepseal.gltf.references import decode_uri, is_data_uri, is_remote
from stepseal.gltf.validate import extensions
from stepseal.gltf.validate.image_headers import (
    JPEG,
    KTX2,
    PNG,
    WEBP,
    Header,
    media_type_of,
    read_header,
)
from stepseal.gltf.validate.report import shown
from stepseal.gltf.validate.sizes import hold
from stepseal.gltf.validate.state import Json, Validation, extension
from stepseal.gltf.validate.uris import Inline, read_data_uri, syntax_fault

# Given a percent-decoded, relative URI. Raises OSError or StepsealError.
Reader = Callable[[str], bytes | memoryview]

_BUFFER_TYPES = ("application/octet-stream", "application/gltf-buffer")


def check_resources(model: Validation, chunks: Chunks, read: Reader) -> None:
    resources = _Resources(model, chunks, read)
    for index, buffer in enumerate(model.all("buffers")):
        resources.check_buffer(index, buffer)
    kinds = [resources.check_image(index, image) for index, image in enumerate(model.all("images"))]
    if model.report.valid:
        hold(model, resources.pixels, limits.MODEL_PIXELS, "pixels in its images")
    for pointer, texture in model.each("textures"):
        _check_source(model, texture, kinds, (JPEG, PNG), pointer)
        if webp := extension(texture, extensions.WEBP):
            _check_source(model, webp, kinds, (WEBP,), f"{pointer}/extensions/{extensions.WEBP}")


def _check_source(
    model: Validation, holder: Json, kinds: list[str | None], allowed: tuple[str, ...], pointer: str
) -> None:
    source = holder.get("source")
    if source is not None and kinds[source] not in (None, *allowed):
        message = f"expected {' or '.join(allowed)}, got {shown(kinds[source])}"
        model.error("TEXTURE_INVALID_IMAGE_MIME_TYPE", f"{pointer}/source", message)


class _Resources:
    def __init__(self, model: Validation, chunks: Chunks, read: Reader) -> None:
        self.model, self.chunks, self.read = model, chunks, read
        self.pixels = 0

    def check_buffer(self, index: int, buffer: Json) -> None:
        pointer, length = f"/buffers/{index}", buffer.get("byteLength")
        data = self._buffer_bytes(index, buffer, pointer)
        if data is None or length is None:
            return
        if len(data) >= length:
            self.model.buffers[index] = memoryview(data)
        else:
            fix = lfs_hint(bytes(data[:64])) or "copy or export it again"
            name = _name(buffer, "the buffer")
            message = f"{name} has {len(data):,} bytes of the {length:,} declared: {fix}"
            self.model.error("BUFFER_BYTE_LENGTH_MISMATCH", pointer, message)

    def _buffer_bytes(self, index: int, buffer: Json, pointer: str) -> bytes | memoryview | None:
        if "uri" not in buffer:
            return self._chunk(buffer, pointer) if index == 0 and self.chunks.is_glb else None
        found = self._follow(buffer["uri"], f"{pointer}/uri")
        if not isinstance(found, Inline):
            return found
        if found.media_type in _BUFFER_TYPES:
            return found.data
        message = f"expected {' or '.join(_BUFFER_TYPES)}, got {shown(found.media_type)}"
        self.model.error("BUFFER_DATA_URI_MIME_TYPE_INVALID", f"{pointer}/uri", message)
        return None

    def _chunk(self, buffer: Json, pointer: str) -> memoryview | None:
        binary = self.chunks.binary
        if binary is None:
            message = "the GLB has no binary chunk; export the model again"
            self.model.error("BUFFER_MISSING_GLB_DATA", pointer, message)
        elif (spare := len(binary) - (buffer.get("byteLength") or len(binary))) > 3:
            message = f"the binary chunk ends in {spare:,} unused bytes"
            self.model.warn("BUFFER_GLB_CHUNK_TOO_BIG", pointer, message)
        return binary

    def _follow(self, uri: str | None, pointer: str) -> Inline | bytes | memoryview | None:
        model = self.model
        if uri is None:
            return None
        try:
            if is_data_uri(uri):
                if self.chunks.is_glb:
                    model.warn("DATA_URI_GLB", pointer, "the binary chunk would hold it in less")
                return read_data_uri(uri)
            if fault := syntax_fault(uri):
                raise ValueError(fault)
        except ValueError as error:
            model.error("INVALID_URI", pointer, f"{shown(uri)}: {error}")
            return None
        reference = decode_uri(uri)
        if is_remote(uri) or PureWindowsPath(reference).anchor:  # %2F can hide a root
            message = (
                f"{shown(uri)} is never fetched; put the file beside the model and export again"
            )
            model.warn("NON_RELATIVE_URI", pointer, f"{shown(uri)} is not a relative path")
            model.error("IO_ERROR", pointer, message)
            return None
        if "?" in uri or "#" in uri:
            message = f"{shown(uri)} is read as a file's name; write ? as %3F and # as %23"
            model.warn("NON_RELATIVE_URI", pointer, message)
        try:
            return self.read(reference)
        except FileNotFoundError:
            model.error("IO_ERROR", pointer, f"{reference} is missing; put it beside the model")
        except OSError as error:
            model.error("IO_ERROR", pointer, f"{reference} can't be read: {error.strerror}")
        except StepsealError as error:
            model.error(getattr(error, "code", "IO_ERROR"), pointer, str(error))
        return None

    def check_image(self, index: int, image: Json) -> str | None:
        """Returns its media type, as declared or else as found."""
        model, declared, pointer = self.model, image.get("mimeType"), f"/images/{index}"
        if index in model.holes["images"]:
            return None
        if image.get("bufferView") is not None and declared is None:
            model.error("UNSATISFIED_DEPENDENCY", f"{pointer}/bufferView", "mimeType is missing")
        if ("bufferView" in image) == ("uri" in image):
            model.error("ONE_OF_MISMATCH", pointer, "an image has either a uri or a bufferView")
        data = self._follow(image.get("uri"), f"{pointer}/uri")
        if isinstance(data, Inline):
            data = self._inline_image(data, f"{pointer}/uri")
        if image.get("bufferView") is not None:
            data = self._view_bytes(image["bufferView"], f"{pointer}/bufferView")
        found = None if data is None else self._check_pixels(image, data, pointer)
        return found if declared is None else declared

    def _inline_image(self, inline: Inline, pointer: str) -> bytes | None:
        if media_type_of(inline.data) == inline.media_type:
            return inline.data
        message = f"the data URI doesn't hold the {shown(inline.media_type)} that it declares"
        self.model.error("INVALID_URI", pointer, message)
        return None

    def _view_bytes(self, index: int, pointer: str) -> memoryview | None:
        model = self.model
        view = model.at("bufferViews", index)
        model.use_view(index, "an image", pointer)
        if view.get("byteStride"):
            model.error("IMAGE_BUFFER_VIEW_WITH_BYTESTRIDE", pointer, "an image has no stride")
        buffer = model.buffers.get(view.get("buffer", -1))
        start, length = view.get("byteOffset", 0), view.get("byteLength")
        if buffer is None or start is None or length is None or start + length > len(buffer):
            return None
        return buffer[start : start + length]

    def _check_pixels(self, image: Json, data: bytes | memoryview, pointer: str) -> str | None:
        model, name, kind = self.model, _name(image, "the image"), media_type_of(data)
        if kind in (None, KTX2):
            cause = lfs_hint(bytes(data[:64])) or "it is not PNG, JPEG or WebP"
            model.warn("IMAGE_UNRECOGNIZED_FORMAT", pointer, f"{name}: {cause}")
        if kind is None:
            return None
        fault = model.block if kind == KTX2 else model.error
        try:
            header = read_header(kind, data)
        except EOFError:
            fault("IMAGE_UNEXPECTED_EOS", pointer, f"{name} is cut short; copy or save it again")
            return None
        except ValueError as error:
            fault("IMAGE_DATA_INVALID", pointer, f"{name}: {error}")
            return None
        self._check_header(header, name, pointer)
        if kind == KTX2:
            return None
        if image.get("mimeType") not in (None, kind):
            message = f"{name} is {kind}, but is declared as {shown(image['mimeType'])}"
            model.error("IMAGE_MIME_TYPE_INVALID", pointer, message)
        if kind == WEBP and extensions.WEBP not in model.extensions:
            message = f"{name} is WebP, which needs {extensions.WEBP}; or save it as PNG"
            model.error("IMAGE_NON_ENABLED_MIME_TYPE", pointer, message)
        return kind

    def _check_header(self, header: Header, name: str, pointer: str) -> None:
        width, height, unusual = header
        self.pixels += width * height
        if max(width, height) > limits.IMAGE_SIDE or width * height > limits.IMAGE_PIXELS:
            message = (
                f"{name} is {width} x {height}, and the limits are {limits.IMAGE_SIDE:,} a side "
                f"and {limits.IMAGE_PIXELS:,} pixels; scale it down"
            )
            self.model.error(limits.LIMIT_EXCEEDED, pointer, message)
        if unusual:
            message = f"{name} has a colour space, pixel shape or animation that glTF ignores"
            self.model.warn("IMAGE_FEATURES_UNSUPPORTED", pointer, message)


def _name(holder: Json, otherwise: str) -> str:
    uri = holder.get("uri")
    return otherwise if not uri or is_data_uri(uri) else decode_uri(uri)
