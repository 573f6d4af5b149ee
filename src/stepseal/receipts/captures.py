"""Pictures and short films from a harness: small enough to commit, readable and not blank."""

import io
import itertools
from typing import TYPE_CHECKING

from stepseal.receipts.receipt import Capture
from stepseal.storage.digests import digest_bytes

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_PIXELS = 4096 * 4096
MAX_FRAMES = 2000
_MAX_FILM_PIXELS = 500_000_000
_FORMATS = ("PNG", "JPEG", "GIF", "WEBP")
# Blank: in every channel, all but this share of the pixels lie this near the median.
_LEAST_SHARE = 0.0005
_FAINT_LEVELS = 8


class BadCapture(Exception):
    """The message follows the capture's name."""


def describe_capture(data: bytes, limit: int) -> Capture:
    from PIL import Image

    if len(data) > limit:
        raise BadCapture(f"is over {limit:,} bytes; shrink it, or raise `capture_limit`")
    try:
        with Image.open(io.BytesIO(data), formats=_FORMATS) as image:
            blank = _blank_frames(image)
            kind, (width, height) = image.format or "", image.size
    except BadCapture:
        raise
    except Image.UnidentifiedImageError:
        raise BadCapture("is unreadable: save it as PNG, JPEG, GIF or WebP") from None
    except Exception as error:  # Pillow's decoders raise many kinds on damaged files
        raise BadCapture(f"is unreadable ({error})") from None
    if kind == "GIF" and not data.endswith(b"\0;"):
        raise BadCapture("is unreadable: the film is cut short")
    if 2 * sum(blank) > len(blank):
        extent = f" in {sum(blank)} of its {len(blank)} frames" if len(blank) > 1 else ""
        raise BadCapture(f"is blank{extent}: nearly every pixel has the same colour")
    media_type = "image/" + ("jpeg" if kind == "MPO" else kind.lower())
    return Capture(digest_bytes(data), len(data), media_type, width, height, len(blank))


def _blank_frames(image: "Image") -> list[bool]:
    from PIL import ImageSequence

    blank: list[bool] = []
    for frame in ImageSequence.Iterator(image):
        pixels = frame.width * frame.height
        if pixels > MAX_PIXELS:
            raise BadCapture(f"has over {MAX_PIXELS:,} pixels; scale it down")
        if len(blank) >= min(MAX_FRAMES, _MAX_FILM_PIXELS // pixels):
            raise BadCapture(f"has over {len(blank):,} frames; shorten it, or scale it down")
        blank.append(_is_blank(frame))
    return blank


def _is_blank(frame: "Image") -> bool:
    if frame.mode.startswith("I"):  # 16-bit grey, which `convert` would clip to white
        frame = frame.convert("I").point(lambda level: level / 256).convert("L")
    # Premultiplied, so that colours under transparent pixels don't count.
    counts = frame.convert("RGBA").convert("RGBa").histogram()
    pixels = frame.width * frame.height
    for channel in (counts[start : start + 256] for start in range(0, 1024, 256)):
        running = enumerate(itertools.accumulate(channel))
        median = next(level for level, below in running if 2 * below >= pixels)
        near = sum(channel[max(0, median - _FAINT_LEVELS) : median + _FAINT_LEVELS + 1])
        if pixels - near > _LEAST_SHARE * pixels:
            return False
    return True
