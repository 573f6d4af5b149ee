"""Sizes and pixels of images."""

import io
import struct
import warnings
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from stepseal.gltf.asset import Asset
from stepseal.gltf.faults import Undecodable

if TYPE_CHECKING:
    from PIL.Image import Image

LONGEST_DRAWN_SIDE = 2048
_KTX2 = b"\xabKTX 20\xbb\r\n\x1a\n"
_DDS = b"DDS "


def mime_type(data: bytes) -> str | None:
    if data[:4] == b"RIFF" and data[8:12] == b"WEBP":
        return "image/webp"
    if data[4:12] == b"ftypavif":
        return "image/avif"
    starts = {
        b"\x89PNG": "image/png",
        b"\xff\xd8": "image/jpeg",
        _KTX2: "image/ktx2",
        _DDS: "image/vnd-ms.dds",
    }
    return next((kind for start, kind in starts.items() if data.startswith(start)), None)


def image_size(asset: Asset, index: int) -> tuple[int, int]:
    """(Width, height), from the header alone."""
    return asset.once(f"the size of images[{index}]", lambda: _size(asset.image_bytes(index)))


def image_pixels(asset: Asset, index: int) -> NDArray[np.uint8] | None:
    """RGBA, reduced if it is huge. None for a GPU format such as KTX2, which is drawn plain."""
    return asset.once(f"images[{index}]", lambda: _pixels(asset.image_bytes(index)))


def _size(data: bytes) -> tuple[int, int]:
    if data.startswith(_KTX2) and len(data) >= 28:
        return struct.unpack_from("<II", data, 20)
    if data.startswith(b"\x89PNG") and data[12:16] == b"IHDR" and len(data) >= 24:
        return struct.unpack_from(">II", data, 16)
    return _open(data).size


def _open(data: bytes) -> "Image":
    from PIL import Image

    kind = mime_type(data)
    if kind is None:
        raise Undecodable("it is not a PNG, JPEG, WebP or KTX2 image")
    try:
        with warnings.catch_warnings(action="ignore"):
            return Image.open(io.BytesIO(data), formats=[kind.split("/")[1].split(".")[-1]])
    except Image.DecompressionBombError:
        raise Undecodable("it has too many pixels") from None
    except (OSError, SyntaxError):
        raise Undecodable("the image is damaged") from None


@lru_cache(maxsize=3)  # the models of a pack share theirs
def _pixels(data: bytes) -> NDArray[np.uint8] | None:
    if data.startswith((_KTX2, _DDS)):
        return None
    image = _open(data)
    try:
        image.load()
    except (OSError, SyntaxError) as fault:
        raise Undecodable(f"the image is damaged ({fault})") from None
    if image.mode.startswith("I"):  # 16-bit grey, which a plain conversion would clip
        from PIL.Image import fromarray

        image = fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if image.mode not in ("RGB", "RGBA") or "transparency" in image.info:
        image = image.convert("RGBA")
    if max(image.size) > LONGEST_DRAWN_SIDE:
        across, down = (-(-side // LONGEST_DRAWN_SIDE) for side in image.size)
        # Band by band: reducing RGBA as one would blacken the colour under zero alpha.
        bands = [np.asarray(band.reduce((across, down))) for band in image.split()]
        return np.stack([*bands, np.full_like(bands[0], 255)][:4], axis=-1)
    return np.array(image.convert("RGBA"))
