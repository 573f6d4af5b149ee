"""Flora: broadleaf trees, pines, bushes and toadstools."""

from stepseal.kit import (
    Material,
    Model,
    Random,
    Shape,
    Vec,
    ball,
    choice,
    lathe,
    lerp,
    loft,
    mix,
    noise,
    num,
    png,
    seed,
    tube,
    whole,
)

from ._forms import Colour, Values, darker, joined, lighter, spike, top_lit

# key, least, most, step, default, group, help
SCHEMA = [
    choice("form", ["tree", "pine", "bush", "toadstools"], group="Form", help="What grows."),
    seed("seed", default=3, group="Form", help="Another plant of the same kind."),
    num(
        "height", 2.5, 9, 0.05, 4.6, "Size", "In metres.",
        within={"form": {"bush": (0.5, 2), "toadstools": (0.15, 1.5)}},
    ),
    num("spread", 0.6, 1.4, 0.008, 1, "Size", "From narrow to wide."),
    num("girth", 0.5, 1.6, 0.01, 1, "Size", "The thickness of trunks and stalks."),
    num("lean", -0.2, 0.2, 0.004, 0.06, "Form", "How far the top bends over."),
    whole("clumps", 3, 8, 1, 5, "Crown", "Boughs, tiers or toadstools."),
    num("ragged", 0, 1, 0.01, 0.5, "Crown", "From clipped to wild."),
    whole("fruit", 0, 14, 1, 0, "Crown", "Apples or berries."),
]  # fmt: skip

GREEN = {"shade": "#2f6138", "sun": "#93bd48", "bark": "#6d4a33", "berry": "#d8432f", "scars": None}

BASES = {
    "oak": GREEN,
    "birch": GREEN
    | {"shade": "#b5702a", "sun": "#f2cf52", "bark": "#e9e4d6", "scars": "#3b3634"}
    | {"height": 5.5, "spread": 0.68, "girth": 0.55, "clumps": 4, "lean": -0.05},
    "pine": GREEN
    | {"form": "pine", "height": 6, "shade": "#1d4a40", "sun": "#58955a", "lean": 0.02},
    "bush": GREEN | {"form": "bush", "height": 1.1, "fruit": 12},
    "toadstools": GREEN | {"form": "toadstools", "height": 0.55, "clumps": 3, "bark": "#efe3c6"},
}

LEAF = Material("leaf", roughness=0.85)


def build(values: Values) -> Model:
    """Each form is grown one unit high, then bent and scaled."""
    grow = {"tree": tree, "pine": pine, "bush": bush, "toadstools": toadstools}[values["form"]]
    model = Model()
    for name, shape in grow(values, Random(values["seed"])).items():
        material = LEAF
        if name == "wood" and values["scars"]:
            material = Material("bark", texture=scarred_bark(values), pixelated=True)
            shape = shape.painted("#ffffff").mapped(lambda at, _: ((at.x + at.z) * 9, at.y * 2.5))
        bent = shape.warped(lambda at: (at.x + values["lean"] * at.y * at.y, max(at.y, 0), at.z))
        model.part(name, bent.scaled(values["height"]), material)
    return model


def scarred_bark(values: Values) -> bytes:
    def colour(u: float, v: float) -> Colour:
        is_scar = noise((u * 4, v * 22, 0), values["seed"]) > 0.45
        return values["scars" if is_scar else "bark"]

    return png(32, 64, colour)


def clump(values: Values, random: Random, at: Vec, radius: float) -> Shape:
    """A lumpy ball of leaves, flatter beneath."""
    salt, tone = random.whole(0, 9999), random.uniform(-0.08, 0.08)

    def lumpy(point: Vec) -> Vec:
        x, y, z = point * (1 + values["ragged"] * 0.3 * noise(point * 2.3, salt))
        return Vec(x, y * (0.86 if y > 0 else 0.62), z) * radius + at

    def colour(centre: Vec, normal: Vec) -> Colour:
        light = 0.2 + 0.32 * normal.y + 0.45 * centre.y + tone + 0.12 * noise(centre * 14, salt)
        return mix(values["shade"], values["sun"], light)

    return ball().turned(*random.direction() * 180).warped(lumpy).painted(colour)


def fruit(values: Values, random: Random, clumps: list[tuple[Vec, float]], size: float) -> Shape:
    """Each on a stalk from its clump's middle, so that none hangs free of a ragged one."""
    shape = Shape()
    for index in range(values["fruit"]):
        at, radius = clumps[index % len(clumps)]
        outward = Vec(at.x, 0, at.z).unit().turned(y=random.uniform(-70, 70))
        way = (outward + Vec(0, random.uniform(0.05, 0.9), 0)).unit()
        end = at + Vec(way.x, way.y * 0.86, way.z) * radius
        shape += ball(size, detail=0).moved(*end).painted(top_lit(values["berry"]))
        shape += spike(at, end, size * 0.6, 3).painted(values["shade"])
    return shape


def trunk(values: Values, random: Random, top: float, girth: float) -> Shape:
    rows = [(0, 1.35), (0.07, 1), (top * 0.45, 0.85), (top * 0.75, 0.7), (top, 0.35)]
    path = [
        Vec(0, y, 0) + random.direction()._replace(y=0) * girth * 0.35 * (y > 0.1) for y, _ in rows
    ]
    shape = tube(path, [girth * share for _, share in rows], sides=7)
    for index in range(5):
        way = Vec(girth, 0, 0).turned(y=index * 72 + random.uniform(-20, 20))
        root = [way * 0.3 + Vec(0, girth * 1.6, 0), way * 1.3 + Vec(0, girth * 0.3, 0), way * 2.7]
        shape += tube(root, [girth * 0.5, girth * 0.5, 0], sides=4)
    return shape


def barked(values: Values, wood: Shape) -> Shape:
    return wood.painted(
        lambda centre, normal: darker(values["bark"], 0.12 + 0.14 * noise(normal * 3))
    )


def tree(values: Values, random: Random) -> dict[str, Shape]:
    girth, spread, count = 0.052 * values["girth"], values["spread"], values["clumps"]
    wood = trunk(values, random, 0.78, girth)
    clumps = [(Vec(0, 0.79, 0), 0.12 + 0.13 * spread)]
    for index in range(count):
        rise = index / count
        way = Vec(spread * lerp(0.29, 0.2, rise), 0, 0).turned(
            y=index * 137.5 + random.uniform(0, 25)
        )
        fork, end = Vec(0, 0.27 + 0.2 * rise, 0), way + Vec(0, 0.54 + 0.2 * rise, 0)
        elbow = fork.towards(end, 0.55) - Vec(0, 0.04, 0)
        wood += tube([fork, elbow, end], [girth * 0.55, girth * 0.4, girth * 0.2], sides=5)
        clumps.append((end, (0.07 + 0.11 * spread) * random.uniform(0.9, 1.12)))
    return {
        "wood": barked(values, wood),
        "leaves": joined(clump(values, random, *each) for each in clumps),
        "fruit": fruit(values, random, clumps[1:], 0.018),
    }


def pine(values: Values, random: Random) -> dict[str, Shape]:
    count, tiers = values["clumps"], Shape()
    for index in range(count):
        rise = index / (count - 1)
        low, radius = lerp(0.17, 0.78, rise), lerp(0.27, 0.1, rise) * values["spread"]
        high = min(low + 0.13 + 1.0 / count, 1) if rise < 1 else 1
        hem, waist, start = [], [], random.uniform(0, 360)
        for point in range(14):
            reach = (0.74 if point % 2 else 1) + random.uniform(-0.16, 0.16) * values["ragged"]
            way = Vec(radius, 0, 0).turned(y=start + point * 360 / 14)
            hem.append(way * reach + Vec(0, low + (1 - reach) * 0.12, 0))
            waist.append(way * 0.44 + Vec(0, lerp(low, high, 0.42), 0))
        tiers += loft([[(0, low + 0.05, 0)], hem, waist, [(0, high, 0)]])

    def colour(centre: Vec, normal: Vec) -> Colour:
        light = 0.1 + 0.5 * normal.y + 0.35 * centre.y + 0.15 * noise(centre * 20, values["seed"])
        return mix(values["shade"], values["sun"], light)

    wood = trunk(values, random, 0.86, 0.034 * values["girth"])
    return {"wood": barked(values, wood), "leaves": tiers.painted(colour)}


def bush(values: Values, random: Random) -> dict[str, Shape]:
    clumps = [(Vec(0, 0.5, 0), 0.56)]
    wood = spike((0, 0, 0), clumps[0][0], 0.07 * values["girth"])
    for index in range(values["clumps"]):
        radius, turn = random.uniform(0.32, 0.46), index * 360 / values["clumps"]
        at = Vec(0.52 * values["spread"], radius * 0.58, 0).turned(y=turn + random.uniform(0, 25))
        clumps.append((at, radius))
        wood += spike((0, 0.03, 0), at, 0.04 * values["girth"], 3)
    return {
        "wood": barked(values, wood),
        "leaves": joined(clump(values, random, *each) for each in clumps),
        "fruit": fruit(values, random, clumps[1:], 0.05),
    }


def toadstools(values: Values, random: Random) -> dict[str, Shape]:
    mound = lathe([(0.62, 0), (0.5, 0.07), (0, 0.13)], sides=9).painted(top_lit(values["shade"]))
    plants = toadstool(values, random).moved(y=0.02)
    for index in range(1, values["clumps"]):
        small = toadstool(values, random).scaled(0.62 - 0.055 * index).turned(z=-18)
        plants += small.moved(0.36, 0.04, 0).turned(y=index * 137.5 + 190)
    return {"moss": mound, "toadstools": plants}


def toadstool(values: Values, random: Random) -> Shape:
    girth, wide = 0.1 * values["girth"], 0.42 * values["spread"]
    stalk = lathe([(girth * 1.2, 0), (girth * 1.35, 0.16), (girth * 0.8, 0.76)], sides=6)
    profile = [
        (0, 0.7),
        (wide * 0.94, 0.62),
        (wide, 0.68),
        (wide * 0.8, 0.85),
        (wide * 0.4, 0.96),
        (0, 0.98),
    ]
    cap = lathe(profile, sides=10).painted(
        lambda centre, normal: (
            values["bark"] if normal.y < -0.8 else top_lit(values["berry"])(centre, normal)
        )
    )
    spots = Shape()
    for index in range(8):
        (inner, high), (outer, low) = profile[3 + index % 2], profile[2 + index % 2]
        spot = lathe([(0.06, -0.025), (0.04, 0.014)], sides=5).scaled(random.uniform(0.8, 1.2))
        spot = spot.turned(x=22 if index % 2 else 62).moved(
            0, (high + low) / 2, (inner + outer) * 0.475
        )
        spots += spot.turned(y=36 * round(index * 1.25))
    return (stalk + spots).painted(lighter(values["bark"], 0.2)) + cap
