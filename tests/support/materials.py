"""Models that Godot draws otherwise than their colour alone would say, or than glTF says."""

import io

import numpy as np
from PIL import Image
from support.gltf_files import data_uri, model


def texture(draft, pixels):
    file = io.BytesIO()
    Image.fromarray(np.array(pixels, np.uint8)).save(file, "PNG")
    image = draft.add("images", {"uri": data_uri(file.getvalue(), "image/png")})
    return {"index": draft.add("textures", {"source": image})}


def ball(change=None):
    """A smooth orange ball with UVs, after `change(draft, material, primitive)`."""
    draft = model(800, texture="embedded")
    material = draft.document["materials"][0]
    material["pbrMetallicRoughness"] |= {"metallicFactor": 0, "roughnessFactor": 0.7}
    if change:
        change(draft, material, draft.document["meshes"][0]["primitives"][0])
    return draft


def vertex_count(draft, primitive):
    return draft.document["accessors"][primitive["attributes"]["POSITION"]]["count"]


def metal(draft, material, primitive):
    del material["pbrMetallicRoughness"]["metallicFactor"]


def half_metal(draft, material, primitive):
    packed = texture(draft, [[(0, 255, 255)] * 8 + [(0, 255, 0)] * 8] * 16)
    material["pbrMetallicRoughness"] |= {"metallicFactor": 1, "metallicRoughnessTexture": packed}


def bent_up(draft, material, primitive):
    material["normalTexture"] = texture(draft, [[(128, 240, 180)] * 4] * 4)


def bent_right(draft, material, primitive):
    material["normalTexture"] = texture(draft, [[(240, 128, 180)] * 4] * 4)


def no_normals(draft, material, primitive):
    del primitive["attributes"]["NORMAL"]


def glow_without_factor(draft, material, primitive):
    material["emissiveTexture"] = texture(draft, [[(0, 0, 200)] * 4] * 4)


def transmission(draft, material, primitive):
    draft.use("KHR_materials_transmission")
    material["extensions"] = {"KHR_materials_transmission": {"transmissionFactor": 1}}


def default_morph(draft, material, primitive):
    shift = np.array([(0, 0, 0), (0.5, 0, 0)] * 500)[: vertex_count(draft, primitive)]
    primitive["targets"] = [{"POSITION": draft.accessor(shift, bounds=True)}]
    draft.document["meshes"][0]["weights"] = [1]


def stripes(draft, material, primitive):
    halves = texture(draft, [[(0, 200, 0)] * 8 + [(0, 0, 200)] * 8] * 16)
    material["pbrMetallicRoughness"]["baseColorTexture"] = halves


def stripes_on_second_uvs(draft, material, primitive):
    stripes(draft, material, primitive)
    still = np.full((vertex_count(draft, primitive), 2), 0.25)
    primitive["attributes"]["TEXCOORD_1"] = draft.accessor(still)
    material["pbrMetallicRoughness"]["baseColorTexture"]["texCoord"] = 1


SEEN = (metal, half_metal, bent_up, bent_right, no_normals, glow_without_factor, stripes)
# Each looks like the ball that the second makes.
IGNORED = ((transmission, None), (default_morph, None), (stripes_on_second_uvs, stripes))
