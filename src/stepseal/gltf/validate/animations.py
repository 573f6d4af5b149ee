"""Animations: each channel's keys and values suit what it moves."""

from typing import Any

from stepseal.gltf.validate.accessors import OTHER
from stepseal.gltf.validate.extensions import POINTER
from stepseal.gltf.validate.meshes import target_count
from stepseal.gltf.validate.state import (
    BYTE,
    FLOAT,
    SHORT,
    UBYTE,
    USHORT,
    Json,
    Validation,
    extension,
    format_of,
    formats,
)

_SMALL = (BYTE, UBYTE, SHORT, USHORT)
_TIMES = formats("SCALAR", plain=(FLOAT,))
_OUTPUTS = {
    "translation": formats("VEC3", plain=(FLOAT,)),
    "rotation": formats("VEC4", plain=(FLOAT,), unit=_SMALL),
    "scale": formats("VEC3", plain=(FLOAT,)),
    "weights": formats("SCALAR", plain=(FLOAT,), unit=_SMALL),
}
_CUBIC = "CUBICSPLINE"


def check_animations(model: Validation) -> None:
    checker = _Animations(model)
    for pointer, animation in model.each("animations"):
        checker.check(animation, pointer)


class _Animations:
    """A character has thousands of channels, so a pointer is spelt out only for a fault."""

    def __init__(self, model: Validation) -> None:
        self.model = model
        self.accessors, self.nodes = model.all("accessors"), model.all("nodes")
        self.strided = {
            i for i, view in enumerate(model.all("bufferViews")) if "byteStride" in view
        }
        self.inputs: set[int | None] = {None}

    def check(self, animation: Json, pointer: str) -> None:
        samplers = animation.get("samplers") or []
        for number, sampler in enumerate(samplers):
            self._check_sampler(sampler, f"{pointer}/samplers/{number}")
        moved: dict[tuple[Any, Any], int] = {}
        for number, channel in enumerate(animation.get("channels") or ()):
            where = f"{pointer}/channels/{number}"
            target, index = channel.get("target") or {}, channel.get("sampler")
            node, path = target.get("node"), target.get("path")
            width = self._check_target(target, node, path, where)
            if node is not None and moved.setdefault((node, path), number) != number:
                message = f"channel {moved[node, path]} moves the same thing"
                self.model.error("ANIMATION_DUPLICATE_TARGETS", where, message)
            if index is None or not samplers:
                continue
            if index >= len(samplers):
                message = f"it points to sampler {index}, and there are {len(samplers)}"
                self.model.error("UNRESOLVED_REFERENCE", f"{where}/sampler", message)
            elif path in _OUTPUTS:
                self._check_output(samplers[index], path, width, where)

    def _check_sampler(self, sampler: Json, pointer: str) -> None:
        times, values = sampler.get("input"), sampler.get("output")
        if times not in self.inputs:
            self.inputs.add(times)
            self._check_input(sampler["input"], pointer)
        if values is not None:
            self._use(values, "animated values", pointer)
        cubic = sampler.get("interpolation") == _CUBIC
        if cubic and self.model.at("accessors", times).get("count") == 1:
            message = "a cubic spline needs two keys or more"
            self.model.error("ANIMATION_SAMPLER_INPUT_ACCESSOR_TOO_FEW_ELEMENTS", pointer, message)

    def _use(self, index: int, use: str, pointer: str) -> Json:
        accessor = self.model.use_accessor(index, use, OTHER, pointer)
        if accessor.get("bufferView") in self.strided and self.model.stride_of(accessor):
            message = f"{use} can't have a stride"
            self.model.error("ANIMATION_SAMPLER_ACCESSOR_WITH_BYTESTRIDE", pointer, message)
        return accessor

    def _check_input(self, index: int, pointer: str) -> None:
        model = self.model
        accessor = self._use(index, "key times", pointer)
        code = "ANIMATION_SAMPLER_INPUT_ACCESSOR_INVALID_FORMAT"
        if model.check_format(accessor, _TIMES, code, pointer):
            model.expect_values(index, "times")
        if not (accessor.get("min") and accessor.get("max")):
            message = "key times need min and max"
            model.error("ANIMATION_SAMPLER_INPUT_ACCESSOR_WITHOUT_BOUNDS", pointer, message)

    def _check_target(self, target: Json, index: int | None, path: Any, pointer: str) -> int:
        """Returns how many values a key has, or 0 if that can't be told."""
        model = self.model
        if "extensions" in target and extension(target, POINTER) is not None:
            self._check_pointer(index, path, f"{pointer}/target")
        if index is None or path not in _OUTPUTS:
            return int(path != "weights")
        node = self.nodes[index]
        if path == "weights":
            width = target_count(model.at("meshes", node.get("mesh")))
            if not width:
                message = f"node {index} has no morph targets to weigh"
                model.error("ANIMATION_CHANNEL_TARGET_NODE_WEIGHTS_NO_MORPHS", pointer, message)
            return width
        if node.get("matrix"):
            message = f"node {index} has a matrix, so its {path} can't be animated"
            model.error("ANIMATION_CHANNEL_TARGET_NODE_MATRIX", pointer, message)
        if "skin" in node:
            message = "a skinned mesh follows its joints; moving its node has no effect"
            model.warn("ANIMATION_CHANNEL_TARGET_NODE_SKIN", pointer, message)
        return 1

    def _check_pointer(self, node: int | None, path: Any, pointer: str) -> None:
        if node is not None:
            message = "a channel with a pointer can't name a node too"
            self.model.error(
                "KHR_ANIMATION_POINTER_ANIMATION_CHANNEL_TARGET_NODE", pointer, message
            )
        if path != "pointer":
            message = 'a channel with a pointer must have the path "pointer"'
            self.model.error(
                "KHR_ANIMATION_POINTER_ANIMATION_CHANNEL_TARGET_PATH", pointer, message
            )

    def _check_output(self, sampler: Json, path: str, width: int, pointer: str) -> None:
        times, values = sampler.get("input"), sampler.get("output")
        if values is None:
            return
        model, accessor = self.model, self.accessors[values]
        cubic = sampler.get("interpolation") == _CUBIC
        if format_of(accessor) not in _OUTPUTS[path]:
            code = "ANIMATION_SAMPLER_OUTPUT_ACCESSOR_INVALID_FORMAT"
            model.check_format(accessor, _OUTPUTS[path], code, pointer)
        elif path == "rotation":
            model.expect_values(values, "cubic rotations" if cubic else "rotations")
        if sampler.get("interpolation", "") is None:
            return
        keys = times is not None and self.accessors[times].get("count")
        expected = keys and keys * width * (3 if cubic else 1)
        if expected and (accessor.get("count") or expected) != expected:
            message = f"expected {expected} values for {keys} keys, got {accessor['count']}"
            model.error("ANIMATION_SAMPLER_OUTPUT_ACCESSOR_INVALID_COUNT", pointer, message)
