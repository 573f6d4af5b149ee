import io
import random

import pytest
from PIL import Image
from support.receipts import World, passing

from stepseal.receipts.captures import BadCapture, describe_capture
from stepseal.receipts.viewing import load_receipt


def square(mode="RGB", ground="navy", ink="gold", at=8, side=16, size=64):
    image = Image.new(mode, (size, size), ground)
    image.paste(ink, (at, at, at + side, at + side))
    return image


def saved(kind, first, *rest):
    buffer = io.BytesIO()
    first.save(buffer, kind, **({"save_all": True, "append_images": rest} if rest else {}))
    return buffer.getvalue()


def film(kind):
    return saved(kind, *(square(at=at) for at in range(0, 40, 10)))


def faint_noise():
    chance = random.Random(1)
    return Image.frombytes("L", (64, 64), bytes(chance.randrange(6) for _ in range(4096)))


@pytest.mark.parametrize(
    ("data", "frames"),
    [
        *((saved(kind, square()), 1) for kind in ("PNG", "JPEG", "GIF", "WEBP")),
        *((film(kind), 4) for kind in ("PNG", "GIF", "WEBP")),
        (saved("PNG", square("RGBA", (0, 0, 0, 0), (0, 0, 0, 255))), 1),
        (saved("PNG", square("1", 0, 1)), 1),
        (saved("PNG", square("I", 20_000, 50_000).convert("I;16")), 1),
        (saved("PNG", square(side=14, size=512)), 1),
    ],
    ids=lambda value: str(value)[:8],
)
def test_ordinary_pictures_and_films_pass(data, frames):
    assert describe_capture(data, 300_000).frames == frames


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (saved("PNG", square(ink="navy")), "is blank"),
        (saved("JPEG", faint_noise()), "is blank"),
        (saved("PNG", square(side=1, size=256)), "is blank"),
        (saved("PNG", square("RGBA", (255, 0, 0, 0), (0, 255, 0, 0))), "is blank"),
        (saved("GIF", square(), square(ink="navy"), square("RGB", "red", "red")), "2 of its 3"),
        (b"", "is unreadable"),
        (b"\0\0\0\x18ftypmp42", "save it as PNG, JPEG, GIF or WebP"),
        (saved("PNG", square())[:-60], "is unreadable"),
        (saved("JPEG", square())[:-60], "is unreadable"),
        (film("GIF")[:-1], "is unreadable"),
        (saved("PNG", square()) + bytes(300_000), "is over 300,000 bytes"),
        (saved("PNG", Image.new("1", (5000, 5000))), "pixels; scale it down"),
    ],
    ids=lambda value: str(value)[:8],
)
def test_the_rest_are_refused(data, words):
    with pytest.raises(BadCapture, match=words):
        describe_capture(data, 300_000)


def test_the_first_runs_captures_reach_the_trace_and_the_report(tmp_path):
    picture = saved("PNG", square())
    harness = (
        "write({}); keep = env['STEPSEAL_CAPTURING'] == '1'; assert keep == (env['W'] == '1')\n"
        f"open(env['STEPSEAL_CAPTURES'] + '/cave.png', 'wb').write({picture!r} if keep else b'')"
    )
    world = World(tmp_path, harness, vary={"W": [1, 2]}, captures=["cave.png"])
    world.qualify()
    (capture,) = load_receipt(world.project, "sim").captures
    assert (capture.name, capture.media_type, capture.data) == ("cave.png", "image/png", picture)
    world.declare(capture_limit=50)
    assert "capture cave.png is over 50 bytes" in world.problems()


def test_a_declared_capture_must_be_there_and_any_other_must_be_good(tmp_path):
    world = World(tmp_path, captures=["cave.png"])
    problems = world.problems(lambda request: passing(captures={"other.png": b"junk"}))
    assert "cave.png is missing" in problems and "other.png is unreadable" in problems
