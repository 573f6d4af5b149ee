"""Colours, materials and textures."""

import math
import re
import struct
from binascii import crc32
from collections.abc import Callable, Sequence, Sized
from dataclasses import KW_ONLY, dataclass
from functools import lru_cache
from itertools import accumulate

from stepseal.kit._maths import lerp

# sRGB, as a colour picker shows it: "#rrggbb", "#rrggbbaa", or 3 or 4 numbers from 0 to 1.
Colour = str | Sequence[float]
Rgba = tuple[float, ...]

PNG_MARK = b"\x89PNG\r\n\x1a\n"
JPEG_MARK = b"\xff\xd8\xff"
_RUNS = re.compile(rb"(.)\1{0,258}", re.DOTALL)


@dataclass(frozen=True)
class Material:
    """Its colour multiplies the texture and the shape's own colours."""

    name: str
    _: KW_ONLY
    colour: Colour = "#ffffff"  # see-through if its alpha is below 1
    texture: bytes | None = None  # a PNG or JPEG file's bytes
    pixelated: bool = False
    metallic: float = 0.0
    roughness: float = 0.9
    glow: Colour = "#000000"
    cutout: bool = False  # alpha below a half is a hole
    double_sided: bool = False

    def __post_init__(self) -> None:
        rgba(self.colour), rgba(self.glow)
        if not (0 <= self.metallic <= 1 and 0 <= self.roughness <= 1):
            raise ValueError(f"{self.name}: metallic and roughness must be from 0 to 1")
        if self.texture is not None and self.texture[:3] not in (PNG_MARK[:3], JPEG_MARK):
            raise ValueError(f"{self.name}: a texture must be the bytes of a PNG or JPEG file")


def rgba(colour: Colour) -> Rgba:
    if isinstance(colour, str):
        return _from_hex(colour)
    if (
        not isinstance(colour, Sized)
        or len(colour) not in (3, 4)
        or not all(0 <= value <= 1 for value in colour)
    ):
        raise ValueError(f'{colour} is not a colour; give "#rrggbb", or numbers from 0 to 1')
    return (*map(float, colour), 1.0)[:4]


@lru_cache(maxsize=1024)
def _from_hex(text: str) -> Rgba:
    if not re.fullmatch(r"#[0-9a-fA-F]{6}([0-9a-fA-F]{2})?", text):
        raise ValueError(f'{text!r} is not a colour; give "#rrggbb", or numbers from 0 to 1')
    return (*(value / 255 for value in bytes.fromhex(text[1:])), 1.0)[:4]


def mix(first: Colour, second: Colour, share: float) -> Rgba:
    """`share` of the way from one colour to another; it stops at both ends."""
    share = min(max(share, 0.0), 1.0)
    pairs = zip(rgba(first), rgba(second), strict=True)
    return tuple([min(max(lerp(start, end, share), 0.0), 1.0) for start, end in pairs])


def linear(colour: Rgba) -> Rgba:
    """glTF's linear light, from the nearest 8-bit sRGB value."""
    return (*(_decoded(round(value * 255)) for value in colour[:3]), colour[3])


@lru_cache(maxsize=256)
def _decoded(level: int) -> float:
    if level <= 10:
        return level / 255 / 12.92
    base = (level / 255 + 0.055) / 1.055
    # base ** 2.4 is base squared times that square's fifth root, found by Newton's method.
    square, root = base * base, math.sqrt(base)
    for _ in range(8):
        root = (4 * root + square / (root * root * root * root)) / 5
    return min(square * root, 1.0)


def png(width: int, height: int, colour_at: Callable[[float, float], Colour]) -> bytes:
    """A texture. `colour_at(u, v)` is asked at each pixel's centre; v = 0 is the top."""
    if width < 1 or height < 1:
        raise ValueError("a texture needs at least one pixel")
    rows = bytearray()
    for y in range(height):
        pixels = (rgba(colour_at((x + 0.5) / width, (y + 0.5) / height)) for x in range(width))
        row = [round(value * 255) for pixel in pixels for value in pixel]
        # PNG's Sub filter turns flat colour into runs of zeros.
        rows += bytes([1, *((a - b) & 255 for a, b in zip(row, [0] * 4 + row, strict=False))])
    header = struct.pack(">IIBBBBB", width, height, 8, 6, 0, 0, 0)
    chunks = (b"IHDR" + header, b"IDAT" + _deflated(bytes(rows)), b"IEND")
    return PNG_MARK + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", crc32(chunk))
        for chunk in chunks
    )


def _deflated(data: bytes) -> bytes:
    """Run lengths in fixed Huffman codes (RFC 1951). zlib's own bytes depend on its build."""
    bits = ["110"]  # the last block, with fixed codes
    for run in _RUNS.finditer(data):
        literal, repeats = _code(data[run.start()]), run.end() - run.start() - 1
        bits.append(literal + (_repeat(repeats) if repeats >= 3 else literal * repeats))
    stream = "".join(bits) + _code(256)
    packed = int(stream[::-1], 2).to_bytes((len(stream) + 7) // 8, "little")
    sums = list(accumulate(data, initial=1))
    return b"\x78\x01" + packed + struct.pack(">HH", (sum(sums) - 1) % 65521, sums[-1] % 65521)


@lru_cache(maxsize=288)
def _code(symbol: int) -> str:
    if symbol < 144:
        return f"{symbol + 48:08b}"
    if symbol < 256:
        return f"{symbol + 256:09b}"
    return f"{symbol - 256:07b}" if symbol < 280 else f"{symbol - 88:08b}"


def _repeat(length: int) -> str:
    """Copy the last byte `length` times."""
    distance = "00000"
    if length == 258:
        return _code(285) + distance
    over = length - 3
    extra = max(over.bit_length() - 3, 0)
    return _code(257 + 4 * extra + (over >> extra)) + f"{over:08b}"[::-1][:extra] + distance
