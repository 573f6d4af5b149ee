"""Materials, cameras and lights: settings that contradict each other."""

import math
from typing import NamedTuple

from stepseal.gltf.validate.extensions import JUDGED, LIGHTS, SPOT, TRANSFORM
from stepseal.gltf.validate.rules import Rule
from stepseal.gltf.validate.schema import LENSES
from stepseal.gltf.validate.state import Json, Validation, children, extension

_PREFIX = "KHR_materials_"
_WHOLE_MODELS = (f"{_PREFIX}unlit", f"{_PREFIX}pbrSpecularGlossiness")  # each replaces the others


class Needs(NamedTuple):
    """What a material asks of the primitives that wear it."""

    texcoords: dict[str, int]  # texture -> the TEXCOORD set that it reads
    tangents: bool
    normal_map: bool


def needs_of(material: Json) -> Needs:
    layers = [body for name, body in (material.get("extensions") or {}).items() if name in JUDGED]
    texcoords = {
        key: _texcoord(use)
        for holder in (material, material.get("pbrMetallicRoughness") or {}, *layers)
        for key, use in holder.items()
        if key.endswith("Texture") and use is not None
    }
    normal_map = "normalTexture" in texcoords
    anisotropic = extension(material, f"{_PREFIX}anisotropy") is not None
    return Needs(
        texcoords, normal_map or anisotropic or "clearcoatNormalTexture" in texcoords, normal_map
    )


def _texcoord(use: Json) -> int:
    moved = (extension(use, TRANSFORM) or {}).get("texCoord")
    return (use.get("texCoord") or 0) if moved is None else moved


def check_materials(model: Validation) -> None:
    for pointer, material in model.each("materials"):
        if "alphaCutoff" in material and material.get("alphaMode") != "MASK":
            message = "alphaCutoff has no effect unless alphaMode is MASK"
            model.warn("MATERIAL_ALPHA_CUTOFF_INVALID_MODE", pointer, message)
        if material.get("extensions"):
            for code, message in _advice(material):
                model.warn(code, pointer, message)


def _advice(material: Json) -> list[tuple[str, str]]:
    used = material["extensions"]
    layers = {name.removeprefix(_PREFIX): body for name, body in used.items() if name in JUDGED}
    sets = needs_of(material).texcoords
    glow = layers.get("emissive_strength", {}).get("emissiveStrength", 1)
    thick = layers.get("volume", {}).get("thicknessFactor")

    def off_the_normal_map(texture: str) -> bool:
        return len({sets[key] for key in (texture, "normalTexture") if key in sets}) > 1

    findings = {
        "MULTIPLE_EXTENSIONS": (
            len(used) > 1 and any(name in used for name in _WHOLE_MODELS),
            "an unlit or specular-glossiness material ignores other extensions",
        ),
        "KHR_MATERIALS_ANISOTROPY_ANISOTROPY_TEXTURE_TEXCOORD": (
            off_the_normal_map("anisotropyTexture"),
            "the anisotropy texture and the normal map read different UV sets",
        ),
        "KHR_MATERIALS_CLEARCOAT_CLEARCOAT_NORMAL_TEXTURE_TEXCOORD": (
            off_the_normal_map("clearcoatNormalTexture"),
            "the two normal maps read different UV sets",
        ),
        "KHR_MATERIALS_DISPERSION_NO_VOLUME": (
            "dispersion" in layers and "volume" not in layers,
            "dispersion has no effect without a volume",
        ),
        "KHR_MATERIALS_EMISSIVE_STRENGTH_ZERO_FACTOR": (
            glow != 1 and not any(material.get("emissiveFactor") or ()),
            "emissive strength has no effect on a black emissiveFactor",
        ),
        "KHR_MATERIALS_VOLUME_DOUBLE_SIDED": (
            thick and material.get("doubleSided"),
            "a volume's faces have an inside and an outside; make it single-sided",
        ),
        "KHR_MATERIALS_VOLUME_NO_TRANSMISSION": (
            "volume" in layers and "transmission" not in layers and set(used) <= set(JUDGED),
            "a volume has no effect unless light passes through the surface",
        ),
    }
    return [(code, message) for code, (found, message) in findings.items() if found]


def check_cameras(model: Validation) -> None:
    for pointer, camera in model.each("cameras"):
        if "orthographic" in camera and "perspective" in camera:
            message = "a camera is either orthographic or perspective"
            model.error("ONE_OF_MISMATCH", pointer, message)
        if (kind := camera.get("type")) in LENSES:
            lens = _part_for_type(model, camera, LENSES[kind], pointer)
            _check_lens(model, lens, f"{pointer}/{kind}")


def _part_for_type(model: Validation, holder: Json, rule: Rule, pointer: str) -> Json:
    """Reads the member that is named by the holder's own type."""
    kind = holder["type"]
    if holder.get(kind) is None:
        model.error("UNDEFINED_PROPERTY", pointer, f"{kind} is missing")
    return (kind in holder and rule.read(holder[kind], f"{pointer}/{kind}", model)) or {}


def _check_lens(model: Validation, lens: Json, pointer: str) -> None:
    near, far = lens.get("znear"), lens.get("zfar")
    if near is not None and far is not None and far <= near:
        model.error("CAMERA_ZFAR_LEQUAL_ZNEAR", pointer, f"zfar {far} isn't beyond znear {near}")
    for key in ("xmag", "ymag"):
        if lens.get(key) == 0:
            model.error("CAMERA_XMAG_YMAG_ZERO", pointer, f"{key} is 0, so nothing is in view")
        elif (lens.get(key) or 0) < 0:
            model.warn("CAMERA_XMAG_YMAG_NEGATIVE", pointer, f"a negative {key} mirrors the view")
    if (lens.get("yfov") or 0) >= math.pi:
        model.warn("CAMERA_YFOV_GEQUAL_PI", pointer, "yfov is in radians, and should be below pi")


def check_lights(model: Validation) -> None:
    lights = extension(model.document, LIGHTS) or {}
    for pointer, light in children(lights, "lights", f"/extensions/{LIGHTS}"):
        if light.get("type") != "spot":
            continue
        cone = _part_for_type(model, light, SPOT, pointer)
        inner, outer = cone.get("innerConeAngle", 0), cone.get("outerConeAngle", math.pi / 4)
        if inner is not None and outer is not None and outer <= inner:
            message = f"the outer angle {outer:g} isn't wider than the inner, {inner:g}"
            model.error("KHR_LIGHTS_PUNCTUAL_LIGHT_SPOT_ANGLES", f"{pointer}/spot", message)
