"""Saying, in one line, how two builds of a model differ."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stepseal.errors import StepsealError
from stepseal.gltf.asset import Asset, load
from stepseal.gltf.bundle import Bundle
from stepseal.gltf.count import INSTANCING
from stepseal.gltf.faults import extension, reading
from stepseal.gltf.images import image_pixels, image_size
from stepseal.gltf.measures import image_name, mesh_name

_LAYOUT = ("accessors", "bufferViews", "buffers")
_ABSENT = object()
_NOISE = 1e-5

Arrays = dict[tuple, tuple[str, NDArray]]  # role -> (its name in words, its values)


def describe_difference(first: Bundle, second: Bundle) -> str:
    """Empty if every file is the same. It never raises, even for files that aren't glTF."""
    for build, one, other in (("first", first, second), ("second", second, first)):
        if lone := sorted(set(one.files) - set(other.files)):
            return f"{lone[0]} is only in the {build} build"
    changed = [path for path in sorted(first.files) if first.files[path] != second.files[path]]
    changed.sort(key=lambda path: path != first.entry)  # the rest is made from the model
    for path in changed:
        is_model = path.lower().endswith((".glb", ".gltf"))
        entry = path if is_model else first.entry
        if found := _in_models(Bundle(entry, first.files), Bundle(entry, second.files)):
            return f"{entry}: {found}"
    return _in_bytes(changed[0], first, second) if changed else ""


def _in_models(first: Bundle, second: Bundle) -> str | None:
    try:
        one, other = load(first), load(second)
        with reading(first.entry, "the model"):
            content = [
                {key: value for key, value in asset.document.items() if key not in _LAYOUT}
                for asset in (one, other)
            ]
            return (
                _in_arrays(_arrays(one), _arrays(other))
                or next(_in_images(one, other), None)
                or next(_in_json(content[0], content[1], ""), None)
                or next(_in_json(one.document, other.document, ""), None)
            )
    except StepsealError:
        return None


def _arrays(asset: Asset) -> Arrays:
    """By what each is for, since equal data may sit at different accessor indices."""
    document, found = asset.document, {}

    def note(role: tuple, index: Any, words: str, values: NDArray | None = None) -> None:
        name = words if index is None else f"accessor {index} ({words})"
        found[role] = name, asset.floats(index) if values is None else values

    for (mesh, index), primitive in asset.primitives().items():
        entries = document["meshes"][mesh]["primitives"]
        stored = entries[index]
        place = mesh_name(asset, mesh) + (f", primitive {index}" if entries[1:] else "")
        for name, accessor in stored["attributes"].items():
            note((mesh, index, name), accessor, f"{name} of {place}", primitive.floats(name))
        note((mesh, index), stored.get("indices"), f"indices of {place}", primitive.triangles)
        for number, target in enumerate(stored.get("targets", ())):
            for name, accessor in target.items():
                note((mesh, index, name, number), accessor, f"{name} of morph {number} of {place}")
    for index, skin in enumerate(document.get("skins", ())):
        if "inverseBindMatrices" in skin:
            note(("skin", index), skin["inverseBindMatrices"], f"bind matrices of skin {index}")
    for index, animation in enumerate(document.get("animations", ())):
        for number, sampler in enumerate(animation["samplers"]):
            place = f"sampler {number} of animation {animation.get('name') or index}"
            for end in ("input", "output"):
                note((end, index, number), sampler[end], f"{end} of {place}")
    for index, node in enumerate(document.get("nodes", ())):
        for name, accessor in (extension(node, INSTANCING) or {}).get("attributes", {}).items():
            note(("node", index, name), accessor, f"{name} of the instances of node {index}")
    return found


def _in_arrays(first: Arrays, second: Arrays) -> str | None:
    pairs = [(*first[role], second[role][1]) for role in first if role in second]
    if resized := [(name, a, b) for name, a, b in pairs if a.shape != b.shape]:
        name, a, b = resized[0]
        sizes = f"{name} has {len(a):,} elements, then {len(b):,}"
        return "; ".join([sizes, *_split_by(first, second)][:2])
    changes = []
    for name, a, b in pairs:
        if not np.array_equal(a, b, equal_nan=True):
            gaps = np.nan_to_num(np.abs(a.astype(float) - b), nan=np.inf).reshape(len(a), -1)
            changes.append((a.dtype.kind == "f", gaps.max(), name, gaps.max(axis=1)))
    if not changes:
        return None
    _, largest, name, gaps = max(changes, key=lambda change: change[:2])
    line = (
        f"{name} differs by up to {largest:.3g}, at element {gaps.argmax():,} "
        f"({np.count_nonzero(gaps):,} of {len(gaps):,} differ)"
    )
    if largest > _NOISE:  # perhaps only noise, which made the exporter order vertices otherwise
        line = next(_split_by(first, second, only_noise=True), line)
    return line + (f"; {len(changes) - 1:,} more accessors differ" if changes[1:] else "")


def _split_by(first: Arrays, second: Arrays, only_noise: bool = False) -> Iterator[str]:
    """Compare attributes corner by corner, which is blind to how vertices are split and ordered."""
    changes = []
    for role, (name, a) in first.items():
        if len(role) == 3 and isinstance(role[0], int) and role in second:
            one, other = a[first[role[:2]][1]], second[role][1][second[role[:2]][1]]
            if one.shape == other.shape and (gap := np.abs(one - other).max(initial=0)):
                changes.append((gap, name))
    if changes and not (only_noise and max(changes)[0] > _NOISE):
        gap, name = max(changes)
        yield f"{name} differs by up to {gap:.3g} at the corners of the same faces"


def _in_images(first: Asset, second: Asset) -> Iterator[str]:
    for index in range(min(len(a.document.get("images", ())) for a in (first, second))):
        if first.image_bytes(index) == second.image_bytes(index):
            continue
        name, sizes = image_name(first, index), [image_size(a, index) for a in (first, second)]
        a, b = image_pixels(first, index), image_pixels(second, index)
        if sizes[0] != sizes[1]:
            yield f"{name} is " + ", then ".join(f"{width} x {height}" for width, height in sizes)
        elif a is None or b is None:
            yield f"{name} differs"
        elif gap := np.abs(a.astype(np.int16) - b).max():
            yield f"the pixels of {name} differ by up to {gap} of 255"
        else:
            yield f"{name} looks the same, but its encoding or metadata differs"


def _in_json(first: Any, second: Any, path: str) -> Iterator[str]:
    if isinstance(first, list) and isinstance(second, list):
        first, second = dict(enumerate(first)), dict(enumerate(second))
    if isinstance(first, dict) and isinstance(second, dict):
        for key in {**first, **second}:
            yield from _in_json(first.get(key, _ABSENT), second.get(key, _ABSENT), f"{path}/{key}")
    elif first != second:
        yield f"{path} is {_shown(first)}, then {_shown(second)}"


def _shown(value: Any) -> str:
    text = "absent" if value is _ABSENT else repr(value)
    return text if len(text) <= 60 else f"{text[:57]}..."


def _in_bytes(path: str, first: Bundle, second: Bundle) -> str:
    a, b = (np.frombuffer(bundle.files[path], np.uint8) for bundle in (first, second))
    shared = min(len(a), len(b))
    start = np.append(a[:shared] != b[:shared], True).argmax()
    return f"{path}: the bytes differ from offset {start:,} ({len(a):,} bytes, then {len(b):,})"
