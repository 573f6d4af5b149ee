"""Images that take more memory than one model should."""

from collections.abc import Iterator

from stepseal.gltf.measures import image_sizes, texture_memory
from stepseal.rules.subject import Subject

_LONGEST_SIDE = 4096
_TOO_MUCH = 256 << 20  # four images of that size


def find(subject: Subject) -> Iterator[str]:
    if "texture_size" in (subject.policy.get("limits") or {}):
        return  # the class has a limit of its own
    sizes, memory = image_sizes(subject.asset), texture_memory(subject.asset)
    large = [size for size in sizes if size[1] * size[2] > _LONGEST_SIDE**2]
    if large or memory >= _TOO_MUCH:
        name, width, height = max(sizes, key=lambda size: size[1] * size[2])
        yield (
            f"its textures take {memory / 2**20:,.0f} MiB decoded, and {name} is {width} x "
            f"{height} pixels; shrink them, or allow it with the class's limits.texture_size"
        )
