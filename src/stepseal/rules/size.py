"""A size that suggests the wrong unit. glTF and Godot count in metres."""

from collections.abc import Iterator

from stepseal.geometry.transforms import Floats, lengths
from stepseal.rules.inside_out import faces_inward
from stepseal.rules.subject import Subject

# What the file's numbers may really be -> the scale that makes them metres.
UNITS = {
    "in centimetres": 0.01,
    "in millimetres": 0.001,
    "in inches": 0.0254,
    "scaled from centimetres twice": 100,
    "scaled from millimetres twice": 1000,
}


def find(subject: Subject) -> Iterator[str]:
    if not subject.surfaces:
        return
    low, high = subject.bounds
    size, stated = high - low, subject.policy.get("size") or {}
    longest = float(size.max())
    if "max" not in stated and _is_too_large(subject, size):
        unit = "in millimetres" if longest >= 1000 else "in centimetres"
    elif "min" not in stated and _is_too_small(subject, size):
        unit = f"scaled from {'milli' if longest < 0.003 else 'centi'}metres twice"
    else:
        return
    sides = " x ".join(f"{side:.4g}" for side in size)
    yield (
        f"the model is {sides} m; if it is {unit}, scale it by {UNITS[unit]:g} to "
        f"{longest * UNITS[unit]:.3g} m and apply the scale, or else state the class's `size`"
    )


def _is_too_large(subject: Subject, size: Floats) -> bool:
    if subject.policy.get("kind") in ("held", "worn"):
        return bool(size.max() > 10)
    if subject.is_figure:
        return bool(size.max() > 30)
    width, height, depth = size
    # Levels and roads are low for their extent.
    if height < 40 or height < 0.3 * min(width, depth):
        return False
    shells = subject.shells
    largest = shells.area.argmax()
    is_sky = faces_inward(shells)[largest]
    is_ground = shells.normals[shells.of_face == largest, 1].sum() > 0.5 * shells.area[largest]
    low, high = shells.boxes
    # A level holds many things of a person's size, which a prop in centimetres does not.
    is_furnished = ((lengths(high - low) < size.max() / 30) & shells.is_closed).sum() >= 20
    return not (is_sky or is_ground or is_furnished)


def _is_too_small(subject: Subject, size: Floats) -> bool:
    _, middle, longest = sorted(size)
    if subject.is_figure:
        return bool(longest < 0.05)
    is_round = middle > 0.9 * longest  # a coin, a ring or a die
    return bool(longest < (0.012 if is_round else 0.02))
