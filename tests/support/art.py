"""Small models with one fault each, and healthy ones that a careless rule would take for them."""

import io

import numpy as np
from PIL import Image
from support.solids import (
    Scene,
    ball,
    box,
    following,
    inside_out,
    opened,
    sheet,
    together,
    unwelded,
)

BODY = box((0.9, 1.8, 0.4), (0, 0.9, 0))
STILL, TURNED = [0, 0, 0, 1], [0, 0, 0.28, 0.96]


class Art(Scene):
    """Parts have flat normals that agree with their faces, and UVs."""

    def part(self, name, shape, material=(), attributes=(), **more):
        positions, faces = unwelded(shape)
        a, b, c = positions[faces.T]
        normals = np.cross(b - a, c - a)
        normals = np.repeat(normals / np.linalg.norm(normals, axis=1)[:, None], 3, axis=0)
        made = {"NORMAL": normals, "TEXCOORD_0": np.abs(normals[:, :2])}
        made |= {key: make(made) for key, make in dict(attributes).items()}
        material = {"name": "Paint", **dict(material)}
        self.use(*material.get("extensions", ()))
        return super().part(name, (positions, faces), material, made, **more)

    def use(self, *extensions):
        if extensions:
            super().use(*extensions)

    def texture(self, pixels, kind="PNG", **texture):
        out = io.BytesIO()
        (pixels if isinstance(pixels, Image.Image) else _image(pixels)).save(out, kind)
        image = {"name": "Map", "bufferView": self.view(out.getvalue())}
        source = self.add("images", image | {"mimeType": f"image/{kind.lower()}"})
        return {"index": self.add("textures", {"source": source, **texture})}

    def with_node(self, name, **node):
        self.use(*node.get("extensions", ()))
        self.node(name, **node)
        return self

    def named(self, name):
        self.document["nodes"][0]["name"] = name
        return self

    def without(self, key):
        primitive = self.document["meshes"][0]["primitives"][0]
        del (primitive if key in primitive else primitive["attributes"])[key]
        return self


def _image(pixels):
    return Image.fromarray(np.rint(pixels).astype(np.uint8))


def thing(shape=BODY, **part):
    art = Art()
    art.part("Body", shape, **part)
    return art


def painted(**material):
    return thing(material=material)


def extended(name, **body):
    return painted(extensions={f"KHR_materials_{name}": body})


def textured(slot, pixels, kind="PNG", sampler=None, use=(), material=(), **part):
    art = Art()
    texture = {"sampler": art.add("samplers", sampler)} if sampler else {}
    chosen = {slot: art.texture(pixels, kind, **texture) | dict(use)}
    art.use(*dict(use).get("extensions", ()))
    if slot == "baseColorTexture":
        chosen = {"pbrMetallicRoughness": chosen | {"metallicFactor": 0}}
    art.part("Body", BODY, chosen | dict(material), **part)
    return art


def figure(shape=BODY, clips=None, bones=("Hips", "Hand"), weights=None):
    skin = {
        key: lambda made, key=key: following(np.full(len(made["NORMAL"]), 0.5))[key]
        for key in ("JOINTS_0", "WEIGHTS_0")
    }
    art = thing(shape, attributes=weights or skin, skin=0)
    joints = [art.node(bones[0])]
    joints += [art.node(name, joints[0]) for name in bones[1:]]
    art.add("skins", {"joints": joints})
    for name, keys in (clips or {"Wave": [STILL, TURNED]}).items():
        art.animate(joints[1], "rotation", keys, name)
    return art


def weighted(count):
    rows = {"JOINTS": np.arange(12), "WEIGHTS": (np.arange(12) < count) / count}
    sets = {
        f"{kind}_{number}": lambda _, four=four: np.tile(four, (36, 1))
        for kind, row in rows.items()
        for number, four in enumerate(row.reshape(3, 4))
    }
    return figure(bones=[f"Bone{number}" for number in range(12)], weights=sets)


def moved(shape, scale=1, to=(0, 0, 0)):
    return shape[0] * scale + to, shape[1]


def ring(around=48, across=12):
    """Its faces come ring by ring, as Blender's do, starting underneath."""
    turn, tilt = np.mgrid[:around, :across] * 2 * np.pi / [[[around]], [[across]]]
    reach = 1 + 0.25 * np.sin(tilt)
    positions = np.stack(
        [reach * np.cos(turn), 0.25 - 0.25 * np.cos(tilt), reach * np.sin(turn)], -1
    )
    a = np.arange(around * across).reshape(around, across)
    b, c, d = np.roll(a, -1, 1), np.roll(a, (-1, -1), (0, 1)), np.roll(a, -1, 0)
    return positions.reshape(-1, 3), np.stack([a, b, c, a, c, d], -1).reshape(-1, 3)


def partly_flipped(shape, which):
    positions, faces = shape
    return positions, np.where(which(positions[faces].mean(axis=1))[:, None], faces[:, ::-1], faces)


def lit(**light):
    art = thing().with_node("Lamp", extensions={"KHR_lights_punctual": {"light": 0}})
    art.document["extensions"] = {"KHR_lights_punctual": {"lights": [light]}}
    return art


def filmed():
    art = thing().with_node("Camera", camera=0)
    art.add("cameras", {"type": "perspective", "perspective": {"yfov": 1, "znear": 0.1}})
    return art


def from_blender(art):
    art.document["asset"]["generator"] = "Khronos glTF Blender I/O v4.2.57"
    return art


_Y, _X = np.mgrid[:64, :64] / 4  # y runs down the image
HEIGHTS = np.sin(_X) * np.sin(_Y)
_SLOPES = np.stack([-np.cos(_X) * np.sin(_Y), np.sin(_X) * np.cos(_Y), 2 + 0 * _X], axis=-1)
BUMPS = _SLOPES / np.linalg.norm(_SLOPES, axis=-1, keepdims=True)
GREY = np.repeat(128 + 100 * HEIGHTS[..., None], 3, axis=-1)
WOOD = GREY * (0.9, 0.6, 0.3)
OPAQUE = np.dstack([WOOD, np.full((64, 64), 255)])
BLEND = {"alphaMode": "BLEND"}
ROOM = inside_out(box((6, 3, 5), (0, 1.5, 0)))
POSTS = [box((0.1, 1, 0.1), (0.1 * n, 0.5, 0.1 * (n % 2))) for n in range(20)]
HOUSES = [box(3, (7 * n - 80, 1.5, 0)) for n in range(24)]
CRATE = box(1, (0, 0.5, 0))
SHAPE_KEY = {"morph": np.full((36, 3), 0.1)}
MIRRORED = {"wrapS": 33648, "wrapT": 33648}


def normal_map(vectors, kind="PNG"):
    return textured("normalTexture", 127.5 + 127.5 * vectors, kind)


def mapping(**transform):
    return {"extensions": {"KHR_texture_transform": transform}}


def second_uvs(make):
    return textured("baseColorTexture", WOOD, use={"texCoord": 1}, attributes={"TEXCOORD_1": make})


def coloured(*colour):
    return {"COLOR_0": lambda _: np.tile(colour, (36, 1))}


def twice(**node):
    return thing().with_node("Body.001", mesh=0, **node)


# (rule, what is wrong) -> (the model, words of its one line)
FAULTY = {
    ("inside_out", "whole"): (lambda: thing(inside_out(BODY)), "Body: inside out"),
    ("inside_out", "the default cube"): (lambda: thing(inside_out(box(2))), "Body"),
    ("inside_out", "one of many"): (lambda: Art(*POSTS[1:], inside_out(POSTS[0])), "Part19:"),
    ("inside_out", "a ring"): (lambda: thing(inside_out(ring())), "Body"),
    ("inside_out", "open"): (lambda: thing(opened(inside_out(CRATE))), "Body"),
    ("inside_out", "a mirrored half"): (
        lambda: thing(partly_flipped(ball(200), lambda at: at[:, 0] > 0)),
        "Body",
    ),
    ("inside_out", "one face"): (
        lambda: thing(partly_flipped(CRATE, lambda at: at[:, 2] > 0.49)),
        "Body",
    ),
    ("inside_out", "a house with a chimney"): (lambda: Art(ROOM, box(1, (0, 3.4, 0))), "Part0"),
    ("inside_out", "only the normals"): (
        lambda: thing(attributes={"NORMAL": lambda made: -made["NORMAL"]}),
        "the normals point against the faces",
    ),
    ("duplicate", "a copy"): (twice, "Body.001 on Body"),
    ("normals", "none"): (lambda: thing().without("NORMAL"), "Body: no normals"),
    ("material", "none"): (lambda: thing().without("material"), "Body: no material"),
    ("metal", "no factor"): (lambda: painted(pbrMetallicRoughness={}), "material Paint"),
    ("metal", "matt"): (lambda: painted(pbrMetallicRoughness={"roughnessFactor": 0.8}), "Metallic"),
    ("blending", "no alpha"): (
        lambda: painted(pbrMetallicRoughness={"metallicFactor": 0}, **BLEND),
        "material Paint",
    ),
    ("blending", "opaque alpha"): (
        lambda: textured("baseColorTexture", OPAQUE, material=BLEND),
        "opaque all over",
    ),
    ("normal_map", "grey"): (lambda: textured("normalTexture", GREY), "height map"),
    ("normal_map", "grey JPEG"): (lambda: textured("normalTexture", GREY, "JPEG"), "height map"),
    ("normal_map", "colours"): (lambda: textured("normalTexture", WOOD), "holds colours"),
    ("normal_map", "object space"): (
        lambda: normal_map(BUMPS * np.where(_X > 8, (-1), 1)[..., None]),
        "object-space",
    ),
    ("normal_map", "sRGB"): (
        lambda: textured("normalTexture", np.tile((188, 188, 255), (8, 8, 1))),
        "Non-Color",
    ),
    ("normal_green", "PNG"): (lambda: normal_map(BUMPS * (1, -1, 1)), "DirectX"),
    ("normal_green", "JPEG"): (lambda: normal_map(BUMPS * (1, -1, 1), "JPEG"), "DirectX"),
    ("vertex_colours", "black"): (
        lambda: textured("baseColorTexture", WOOD, attributes=coloured(0, 0, 0)),
        "all black",
    ),
    ("texture_memory", "8K"): (
        lambda: textured("baseColorTexture", Image.new("1", (8192, 8192))),
        "256 MiB",
    ),
    ("transmission", "glass"): (lambda: extended("transmission", transmissionFactor=1), "opaque"),
    ("coating", "varnish"): (lambda: extended("clearcoat", clearcoatFactor=1), "the clearcoat"),
    ("emission", "no strength"): (lambda: textured("emissiveTexture", WOOD), "full strength"),
    ("second_uv", "colour"): (lambda: second_uvs(lambda made: made["TEXCOORD_0"] / 2), "colour"),
    ("texture_transform", "turned"): (
        lambda: textured("baseColorTexture", WOOD, use=mapping(rotation=1)),
        "turns no texture",
    ),
    ("mirrored_texture", "tiled"): (
        lambda: textured("baseColorTexture", WOOD, sampler=MIRRORED, use=mapping(scale=[4, 4])),
        "streaks",
    ),
    ("size", "a figure in centimetres"): (lambda: figure(moved(BODY, 100)), "by 0.01 to 1.8 m"),
    ("size", "a crate in millimetres"): (lambda: thing(moved(CRATE, 1200)), "in millimetres"),
    ("size", "a tiny figure"): (lambda: figure(moved(BODY, 0.01)), "by 100 to 1.8 m"),
    ("size", "a tiny crate"): (lambda: thing(CRATE, scale=[0.01] * 3), "by 100 to 1 m"),
    ("origin", "far"): (lambda: thing(translation=[40, 0, 0]), "39.55 m from its origin"),
    ("origin", "sunk"): (lambda: figure(moved(BODY, to=(0, -0.9, 0))), "0.9 m of"),
    ("z_up", "lying"): (lambda: figure(box((0.9, 0.4, 1.8), (0, 0, -0.9))), "+Y Up"),
    ("light", "point"): (lambda: lit(type="point", intensity=54351), "Lamp (point"),
    ("light", "sun"): (lambda: lit(type="directional"), "Lamp (directional"),
    ("camera", "one"): (filmed, "Camera"),
    ("still_clips", "at rest"): (
        lambda: figure(clips={"idle": [STILL] * 2, "walk": [STILL, [0, 0, 0, -1]]}),
        "no clip leaves the rest pose (idle, walk)",
    ),
    ("still_clips", "frozen"): (
        lambda: figure(clips={"idle": [TURNED] * 2, "walk": [TURNED] * 2}),
        "the same pose",
    ),
    ("weights", "twelve"): (lambda: weighted(12), "up to 12"),
    ("unweighted", "neutral"): (lambda: figure(bones=("Hips", "neutral_bone")), "36 of"),
    ("morph_defaults", "on"): (lambda: thing(weights=[1], **SHAPE_KEY), "shape key"),
}

HEALTHY = {
    "a crate": lambda: thing(CRATE),
    "a figure": figure,
    "a wall piece on the grid": lambda: thing(box((4, 4, 0.2), (2, 2, 4))),
    "a torch on a grid's wall": lambda: thing(box((0.1, 0.5, 0.1), (0, 2.5, 2))),
    "a sword held at its grip": lambda: thing(box((0.1, 1.2, 0.02), (0, 0.4, 0))),
    "a skinned bow": lambda: figure(box((0.3, 1.5, 0.04))),
    "a fish": lambda: figure(box((0.2, 0.3, 1))),
    "a dog": lambda: figure(box((0.3, 0.4, 1), (0, 0.2, 0.5))),
    "a hat at head height": lambda: thing(box(0.2, (0, 1.8, 0))),
    "a coin": lambda: thing(box((0.019, 0.002, 0.019))),
    "a level": lambda: Art(box((300, 1, 300)), box((20, 30, 20), (0, 15, 0))),
    "a town with a tower": lambda: Art(box((20, 90, 20), (0, 45, 40)), *HOUSES),
    "a valley": lambda: thing(moved(sheet(8, lambda x, z: 2 * (x - 0.5) ** 2), 200)),
    "a room": lambda: thing(ROOM),
    "a furnished room with no ceiling": lambda: Art(opened(ROOM), CRATE),
    "a sky": lambda: thing(inside_out(ball(200, 1000))),
    "a small unlit sky": lambda: thing(
        inside_out(ball()), material={"extensions": {"KHR_materials_unlit": {}}}
    ).without("NORMAL"),
    "a hollow ball": lambda: thing(together(ball(), inside_out(ball(100, 0.5)))),
    "an outline": lambda: Art(ball(), inside_out(ball(size=1.05))),
    "a flipped part drawn from both sides": lambda: thing(
        inside_out(BODY), material={"doubleSided": True}
    ),
    "a part mirrored by its node": lambda: twice(scale=[-1, 1, 1], translation=[0.9, 0, 0]),
    "a ring": lambda: thing(ring()),
    "an open box": lambda: thing(opened(CRATE)),
    "a collider with no looks": lambda: (
        thing().without("material").without("NORMAL").named("Body-colonly")
    ),
    "vertex colours alone": lambda: thing(attributes=coloured(1, 0, 0)).without("material"),
    "shiny metal": lambda: painted(pbrMetallicRoughness={"roughnessFactor": 0.3}),
    "worn metal from Blender": lambda: from_blender(
        painted(pbrMetallicRoughness={"roughnessFactor": 0.8})
    ),
    "tinted glass": lambda: painted(**BLEND),
    "alpha in the texture": lambda: textured(
        "baseColorTexture", np.dstack([WOOD, GREY[..., 0]]), material=BLEND
    ),
    "alpha in the vertices": lambda: textured(
        "baseColorTexture", WOOD, material=BLEND, attributes=coloured(1, 1, 1, 0.5)
    ),
    "a normal map": lambda: normal_map(BUMPS),
    "a normal map as JPEG": lambda: normal_map(BUMPS, "JPEG"),
    "a flat normal map": lambda: normal_map(BUMPS * 0 + (0, 0, 1)),
    "a normal map with no blue": lambda: normal_map(BUMPS * (1, 1, 0) - (0, 0, 1)),
    "a normal map on black": lambda: normal_map(np.where(_X[..., None] > 4, -1, BUMPS)),
    "a 4K texture": lambda: textured("baseColorTexture", Image.new("1", (4096, 4096))),
    "a glow": lambda: textured("emissiveTexture", WOOD, material={"emissiveFactor": [1, 1, 1]}),
    "a second UV map like the first": lambda: second_uvs(lambda made: made["TEXCOORD_0"]),
    "a tiled texture": lambda: textured("baseColorTexture", WOOD, use=mapping(scale=[4, 4])),
    "a mirrored sampler that never repeats": lambda: textured(
        "baseColorTexture", WOOD, sampler=MIRRORED
    ),
    "a pose among moving clips": lambda: figure(clips={"a": [STILL] * 2, "b": [STILL, TURNED]}),
    "a set of poses": lambda: figure(clips={"stand": [STILL], "sit": [TURNED]}),
    "only a T-pose": lambda: figure(clips={"T-Pose": [STILL] * 2}),
    "eight weights": lambda: weighted(8),
    "a shape key at 0": lambda: thing(weights=[0], **SHAPE_KEY),
}
