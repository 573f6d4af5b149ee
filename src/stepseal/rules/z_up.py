"""A figure that lies along z with its feet at the origin: it was exported with Z up."""

from collections.abc import Iterator

from stepseal.rules.subject import Subject

FIX = "in Blender's exporter, tick Transform > +Y Up, or turn it 90 degrees about x"


def find(subject: Subject) -> Iterator[str]:
    if subject.policy.get("size") or not subject.is_figure:
        return  # a class's size tells this better
    low, high = subject.bounds
    width, height, depth = high - low
    ends_at_origin = min(abs(low[2]), abs(high[2])) < 0.02 * depth
    is_centred = min(-low[1], high[1]) > 0.15 * height  # an animal would stand on y = 0
    if depth > max(0.9 * width, 2 * height) and width > height and ends_at_origin and is_centred:
        yield f"the figure lies along z, {depth:.4g} m long and {height:.4g} m high; {FIX}"
