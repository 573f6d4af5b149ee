"""The shape of each known extension, by the kind of object that it attaches to."""

import math

from stepseal.gltf.count import INSTANCING
from stepseal.gltf.validate.rules import (
    Anything,
    Flag,
    Index,
    List,
    Number,
    Object,
    Objects,
    Rule,
    Table,
    Text,
    Whole,
)

DRACO = "KHR_draco_mesh_compression"
LIGHTS = "KHR_lights_punctual"
MESHOPT = ("EXT_meshopt_compression", "KHR_meshopt_compression")
POINTER = "KHR_animation_pointer"
QUANTIZATION = "KHR_mesh_quantization"
TRANSFORM = "KHR_texture_transform"
VARIANTS = "KHR_materials_variants"
WEBP = "EXT_texture_webp"

ROOT_LISTS = {"lights": LIGHTS, "variants": VARIANTS}

Places = dict[str, Rule]


def texture_use(**more: Rule) -> Object:
    return Object("texture use", {"index!": Index("textures"), "texCoord": Whole(0), **more})


FRACTION = Number(0, 1)
COLOUR = List(FRACTION, 3)
WITH_ALPHA = List(FRACTION, 4)
TEXTURE = texture_use()
NORMAL_MAP = texture_use(scale=Number())


def _on(kind: str, properties: dict[str, Rule]) -> Places:
    return {kind: Object("extension", properties)}


def _material(**properties: Rule) -> Places:
    return _on("material", properties)


_CONE: dict[str, Rule] = {
    "innerConeAngle": Number(0, below=math.pi / 2),
    "outerConeAngle": Number(high=math.pi / 2, above=0),
}
SPOT = Object("spot", _CONE)
_LIGHT = {
    "type!": Text("directional point spot"),
    "color": COLOUR,
    "intensity": Number(0),
    "range": Number(above=0),
    "spot": Anything(),  # read only on a spot light: see materials.py
}
_MAPPING = {
    "variants!": List(Index("variants"), unique=True, partial=True),
    "material!": Index("materials"),
    "name": Text(),
}
_TRANSFORM = {
    "offset": List(Number(), 2),
    "rotation": Number(),
    "scale": List(Number(), 2),
    "texCoord": Whole(0),
}
_OTHER_SOURCE = _on("texture", {"source": Index("images")})

# The extensions that the Khronos validator 2.0.0-dev.3.10 judges.
JUDGED: dict[str, Places] = {
    WEBP: _OTHER_SOURCE,
    POINTER: _on("channel target", {"pointer!": Text(pattern=r"(/([^~]|~[01])*)?")}),
    LIGHTS: _on("root", {"lights!": Objects("light", _LIGHT, core=False)})
    | _on("node", {"light!": Index("lights")}),
    VARIANTS: _on("root", {"variants!": Objects("variant", {"name!": Text()}, core=False)})
    | _on("primitive", {"mappings!": Objects("mapping", _MAPPING, core=False)}),
    QUANTIZATION: {},
    TRANSFORM: _on("texture use", _TRANSFORM),
    "KHR_materials_anisotropy": _material(
        anisotropyStrength=FRACTION, anisotropyRotation=Number(), anisotropyTexture=TEXTURE
    ),
    "KHR_materials_clearcoat": _material(
        clearcoatFactor=FRACTION,
        clearcoatTexture=TEXTURE,
        clearcoatRoughnessFactor=FRACTION,
        clearcoatRoughnessTexture=TEXTURE,
        clearcoatNormalTexture=NORMAL_MAP,
    ),
    "KHR_materials_dispersion": _material(dispersion=Number(0)),
    "KHR_materials_emissive_strength": _material(emissiveStrength=Number(0)),
    "KHR_materials_ior": _material(ior=Number(1, also=0)),
    "KHR_materials_iridescence": _material(
        iridescenceFactor=FRACTION,
        iridescenceTexture=TEXTURE,
        iridescenceIor=Number(1),
        iridescenceThicknessMinimum=Number(0),
        iridescenceThicknessMaximum=Number(0),
        iridescenceThicknessTexture=TEXTURE,
    ),
    "KHR_materials_pbrSpecularGlossiness": _material(
        diffuseFactor=WITH_ALPHA,
        diffuseTexture=TEXTURE,
        specularFactor=COLOUR,
        glossinessFactor=FRACTION,
        specularGlossinessTexture=TEXTURE,
    ),
    "KHR_materials_sheen": _material(
        sheenColorFactor=COLOUR,
        sheenColorTexture=TEXTURE,
        sheenRoughnessFactor=FRACTION,
        sheenRoughnessTexture=TEXTURE,
    ),
    "KHR_materials_specular": _material(
        specularFactor=FRACTION,
        specularTexture=TEXTURE,
        specularColorFactor=List(Number(0), 3),
        specularColorTexture=TEXTURE,
    ),
    "KHR_materials_transmission": _material(
        transmissionFactor=FRACTION, transmissionTexture=TEXTURE
    ),
    "KHR_materials_unlit": _material(),
    "KHR_materials_volume": _material(
        thicknessFactor=Number(0),
        thicknessTexture=TEXTURE,
        attenuationDistance=Number(above=0),
        attenuationColor=COLOUR,
    ),
}

_MESHOPT_VIEW = {
    "buffer!": Index("buffers"),
    "byteOffset": Whole(0),
    "byteLength!": Whole(1),
    "byteStride!": Whole(1, 256),
    "count!": Whole(1),
    "mode!": Text(pattern="ATTRIBUTES|TRIANGLES|INDICES"),
    "filter": Text(pattern="NONE|OCTAHEDRAL|QUATERNION|EXPONENTIAL|COLOR"),
}

BEYOND_KHRONOS: dict[str, Places] = {
    DRACO: _on("primitive", {"bufferView!": Index("bufferViews"), "attributes!": Table(Index())}),
    INSTANCING: _on("node", {"attributes!": Table(Index("accessors"))}),
    **dict.fromkeys(
        MESHOPT, _on("bufferView", _MESHOPT_VIEW) | _on("buffer", {"fallback": Flag()})
    ),
    "EXT_texture_avif": _OTHER_SOURCE,
    "KHR_texture_basisu": _OTHER_SOURCE,
    "KHR_node_hoverability": _on("node", {"hoverable": Flag()}),
    "KHR_node_selectability": _on("node", {"selectable": Flag()}),
    "KHR_node_visibility": _on("node", {"visible": Flag()}),
    "KHR_materials_diffuse_transmission": _material(
        diffuseTransmissionFactor=FRACTION,
        diffuseTransmissionTexture=TEXTURE,
        diffuseTransmissionColorFactor=COLOUR,
        diffuseTransmissionColorTexture=TEXTURE,
    ),
}
