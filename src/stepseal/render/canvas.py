"""Laying out pictures and words, and encoding them."""

import struct
import unicodedata
from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont
from zlib_ng import zlib_ng

PAPER, INK, FAINT_INK, ACCENT = (22, 25, 31), (238, 240, 244), (158, 167, 182), (240, 184, 92)
CARD = (33, 37, 46)
GUTTER = 4
_PNG_KINDS: dict[tuple[int, ...], int] = {(): 0, (3,): 2, (4,): 6}  # grey, RGB, RGBA
Colour = tuple[int, int, int]


def png_bytes(pixels: NDArray[np.uint8] | Image.Image) -> bytes:
    """Quickly, not tightly. The bytes depend on the zlib build: hash the pixels instead.

    Pillow tries five filters on each row, which would take a third of a sheet's time.
    """
    array = np.asarray(pixels)
    height, width = array.shape[:2]
    kind = _PNG_KINDS[array.shape[2:]]
    rows = array.reshape(height, -1)
    unfiltered = np.zeros((height, 1 + rows.shape[1]), np.uint8)
    unfiltered[:, 1:] = rows
    chunks = (
        b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, kind, 0, 0, 0),
        b"IDAT" + zlib_ng.compress(unfiltered.data, 1),
        b"IEND",
    )
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib_ng.crc32(chunk))
        for chunk in chunks
    )


def metres(length: float) -> str:
    unit, per_metre = _unit(length)
    return f"{_figures(length * per_metre)} {unit}"


def dimensions(size: Any) -> str:
    unit, per_metre = _unit(max(size))
    return " x ".join(_figures(side * per_metre) for side in size) + f" {unit}"


def _unit(length: float) -> tuple[str, int]:
    return ("mm", 1000) if 0 < length < 0.01 else ("cm", 100) if 0 < length < 0.2 else ("m", 1)


def _figures(value: float) -> str:
    return f"{value:,.0f}" if 100 <= value < 1e9 else f"{value:.3g}"


@cache
def _font(size: int) -> Any:
    return ImageFont.load_default(size)


@lru_cache(maxsize=4096)
def _drawable(char: str) -> str:
    """Pillow's font has little beyond ASCII. Codes, unlike empty boxes, keep names apart."""
    if " " <= char <= "~":
        return char
    if char.isspace():
        return " "
    if char.isprintable() and bytes(_font(16).getmask(char)) != bytes(_font(16).getmask("\uffff")):
        return char
    plain = unicodedata.normalize("NFKD", char).encode("ascii", "ignore").decode()
    return plain if plain.isalnum() else f"<{ord(char):X}>"


@lru_cache(maxsize=4096)
def _glyph(char: str, size: int) -> tuple[Image.Image, int]:
    """Its mask and its advance. FreeType takes far longer over a line than pasting these does."""
    font = _font(size)
    advance = round(0.3 * size if char == " " else font.getlength(char))
    mask = Image.new("L", (advance + 4, size * 4 // 3 + 1))
    ImageDraw.Draw(mask).text((1, 0), char, fill=255, font=font)
    return mask, advance


def _length(text: str, size: int) -> int:
    return sum(_glyph(char, size)[1] for char in text)


@lru_cache(maxsize=256)
def _lettering(text: str, size: int, room: int) -> Image.Image:
    """A mask of `text`, cut in the middle to fit: names often differ only at their ends."""
    shown = whole = "".join(map(_drawable, text if len(text) < 400 else text[:200] + text[-200:]))
    keep = len(whole) // 2
    while keep > 1 and (length := _length(shown, size)) > room:
        keep = max(1, min(keep - 1, int(keep * room / length)))
        shown = f"{whole[:keep]}...{whole[-keep:]}"
    mask, x = Image.new("L", (_length(shown, size) + 2, size * 4 // 3 + 1)), -1
    for char in shown:
        glyph, advance = _glyph(char, size)
        mask.paste(255, (x, 0), glyph)
        x += advance
    return mask


def wrapped(text: str, size: int, room: int, most: int) -> list[str]:
    """At most `most` lines; the last takes all that is left, and is cut when it is written."""
    lines, used = [""], 0
    for word in text[:2000].split():
        length = _length("".join(map(_drawable, word + " ")), size)
        if lines[-1] and used + length > room and len(lines) < most:
            lines, used = [*lines, ""], 0
        lines[-1], used = f"{lines[-1]} {word}".lstrip(), used + length
    return lines


class Canvas:
    def __init__(self, width: int, height: int) -> None:
        self.image = Image.new("RGB", (width, height), PAPER)

    def write(
        self,
        text: str,
        x: int,
        y: int,
        size: int,
        colour: Colour = INK,
        *,
        room: int = 4000,
        from_right: bool = False,
    ) -> int:
        """Returns the width that the text took."""
        mask = _lettering(text, size, room)
        self.image.paste(colour, (x - mask.width * from_right, y), mask)
        return mask.width

    def fill(self, x: int, y: int, width: int, height: int, colour: Colour) -> None:
        self.image.paste(colour, (x, y, x + width, y + height))

    def tag(self, text: str, x: int, y: int, room: int, colour: Colour = INK) -> None:
        """Words on a dark plate, which can be read over any picture."""
        box = (x, y, x + 14 + _lettering(text, 15, room - 16).width, y + 24)
        ImageDraw.Draw(self.image, "RGBA").rounded_rectangle(box, 5, (*PAPER, 200))
        self.write(text, x + 8, y + 3, 15, colour, room=room - 16)

    def place(
        self, picture: NDArray[np.uint8] | Image.Image, x: int, y: int, label: str = ""
    ) -> None:
        image = picture if isinstance(picture, Image.Image) else Image.fromarray(picture)
        self.image.paste(image, (x, y))
        if label:
            self.tag(label, x + 6, y + 6, image.width - 12)
