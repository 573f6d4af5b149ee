"""The business ends of weapons. Each starts at the origin, where the haft ends."""

from collections.abc import Callable

from stepseal.kit import (
    Material,
    Shape,
    Vec,
    box,
    hull,
    lathe,
    lerp,
    loft,
    mix,
    noise,
    prism,
    sin,
    tube,
)

from ._forms import Colour, Values, darker, joined, pair, spike, top_lit

Parts = list[tuple[str, Shape, Material]]

METAL = Material("metal", metallic=0.3, roughness=0.45)
WOOD = Material("wood")


def glowing(values: Values) -> Material:
    glow = values["colours"]["glow"]
    return Material("glow", glow=glow, roughness=0.3) if glow else METAL


def honed(values: Values) -> Callable[[Vec, Vec], Colour]:
    """Bright on the bevels, which are the faces that slope toward an edge."""
    colours = values["colours"]
    return lambda centre, normal: colours["edge" if 0.5 < abs(normal.z) < 0.975 else "metal"]


def blade(values: Values) -> Parts:
    length, width, curve, waves = (values["head"][k] for k in ("length", "width", "curve", "waves"))
    steps = 9 if waves else 6 if curve else 3

    def slab(share: float, reach: float, thick: float) -> Shape:
        rings = []
        for step in range(steps + 1):
            along = step / steps * 0.86
            belly = lerp(1 - 0.22 * along, 0.6 + 0.75 * along, min(abs(curve) * 5, 1))
            half = (width / 2 * belly + waves * sin(step * 180 + 90) * (step > 0)) * share
            x, y, flat = -curve * along * along, along * length, half * 0.6
            section = [
                (half, 0),
                (flat, thick),
                (-flat, thick),
                (-half, 0),
                (-flat, -thick),
                (flat, -thick),
            ]
            rings.append([(x + across, y, z) for across, z in section])
        return loft([*rings, [(-curve * reach * reach * 1.15, length * reach, 0)]])

    colours = values["colours"]
    if colours["glow"]:
        core = slab(0.68, 0.95, 0.018).painted(colours["metal"])
        edge = slab(1, 1, 0.01).moved(y=0.002).painted(colours["edge"])
        return [("blade", core, METAL), ("edge", edge, glowing(values))]
    return [("blade", slab(1, 1, 0.014).painted(honed(values)), METAL)]


def cleaver(values: Values) -> Parts:
    length, width = values["head"]["length"], values["head"]["width"]
    rings = []
    # Along the blade, how far the edge reaches, and how far the back does. One row is a nick.
    for along, edge, back in (
        (0, 0.2, 0.16), (0.07, 0.62, 0.18), (0.42, 0.74, 0.18), (0.46, 0.6, 0.18),
        (0.49, 0.75, 0.18), (0.8, 0.85, 0.18), (1, 0.8, 0.6),
    ):  # fmt: skip
        front, rear = edge * width, -back * width
        section = [
            (front, 0),
            (front - 0.04, 0.016),
            (rear, 0.018),
            (rear, -0.018),
            (front - 0.04, -0.016),
        ]
        rings.append([(x, along * (length - 0.4 * x), z) for x, z in section])
    rivets = joined(stud().moved(0, length * along, 0) for along in (0.12, 0.26, 0.4))
    shape = loft(rings).painted(honed(values)) + rivets.painted(values["colours"]["edge"])
    return [("blade", shape + collar(values, -0.025, 0.03), METAL)]


def stud() -> Shape:
    return lathe([(0, -0.03), (0.02, -0.014), (0.02, 0.014), (0, 0.03)], sides=4).turned(x=90)


def collar(values: Values, low: float, high: float, swell: float = 1.55) -> Shape:
    radius = values["haft"]["girth"] * swell
    band = lathe([(radius, low), (radius, high)], sides=6)
    return band.painted(top_lit(values["colours"]["trim"]))


def axe(values: Values) -> Parts:
    length, width, is_double = (values["head"][key] for key in ("length", "width", "double"))
    rings, beard = [], 0 if is_double else -0.14 * length
    for share in (-1, -0.55, 0, 0.55, 1):
        edge = Vec(width * (1 - 0.26 * share * share), share * length / 2 + beard, 0)
        neck = Vec(width * 0.42, share * length * 0.17 + beard * 0.2, 0.022)
        face = [Vec(0, share * 0.05, 0.026), neck, edge.towards(neck, 0.045 / (width * 0.58))]
        face[2] = face[2]._replace(z=0.016)
        rings.append([*face, edge, *(point._replace(z=-point.z) for point in face[::-1])])

    def colour(centre: Vec, normal: Vec) -> Colour:
        share = (centre.y - beard) / length * 2
        is_bevel = centre.x > width * (1 - 0.26 * share * share) - 0.058
        return values["colours"]["edge" if is_bevel else "metal"]

    bit = loft(rings).painted(colour)
    point = spike((0, 0, 0), (0, 0.24, 0) if is_double else (-0.14, -0.02, 0), 0.036)
    shape = (pair(bit) if is_double else bit) + point.painted(values["colours"]["metal"])
    return [("axe_head", shape + collar(values, -0.07, 0.07, 1.7), METAL)]


def hammer(values: Values) -> Parts:
    length, width, is_double = (values["head"][key] for key in ("length", "width", "double"))
    colours, side = values["colours"], length * 0.72
    face = lathe([(0.5, 0), (0.56, 0.5), (0.76, 0.66), (0.76, 0.92), (0.6, 1)], sides=4)
    face = face.scaled(length * 0.9, width / 2, length * 0.9).turned(z=-90)
    beak = tube(
        [(0, 0, 0), (-width * 0.36, 0, 0), (-width * 0.7, -length * 0.4, 0)],
        [side * 0.55, side * 0.42, 0],
        sides=4,
    )
    ends = (face + (face.mirrored() if is_double else beak)).painted(
        lambda centre, normal: colours["edge" if centre.x > width * 0.46 else "metal"]
    )
    block = box(side * 0.8, side * 1.2, side * 1.1, bevel=0.015).painted(top_lit(colours["trim"]))
    crown = spike((0, 0, 0), (0, side * 0.6 + 0.1, 0), 0.055).painted(colours["metal"])
    return [("hammer_head", ends + block + crown + collar(values, -side * 0.6 - 0.08, 0), METAL)]


def mace(values: Values) -> Parts:
    length, width, count = (values["head"][key] for key in ("length", "width", "points"))
    colours = values["colours"]
    outline = [(0.1, 0), (0.5, 0.14), (0.58, 0.4), (1, 0.66), (0.55, 0.8), (0.1, 1)]
    flange = prism([(x * width, y * length) for x, y in outline], 0.02)
    flange = flange.painted(lambda centre, normal: colours["metal" if normal.z else "edge"])
    flanges = joined(flange.turned(y=360 * index / count) for index in range(count))
    core = lathe([(0.04, -0.04), (0.034, length), (0, length + 0.07)], sides=6)
    return [("mace_head", flanges + core.painted(top_lit(colours["trim"])), METAL)]


def club(values: Values) -> Parts:
    length, width, count = (values["head"][key] for key in ("length", "width", "points"))
    colours, girth = values["colours"], values["haft"]["girth"]
    profile = [(girth * 1.3, -0.02), (width * 0.55, length * 0.3), (width * 0.9, length * 0.62),
               (width, length * 0.9), (width * 0.6, length)]  # fmt: skip
    trunk = lathe(profile, sides=7).painted(
        lambda centre, normal: mix(colours["wood"], "#3c261c", 0.2 + 0.3 * noise(normal * 3))
    )
    spikes = Shape()
    for index in range(count):
        root = Vec(0, length * lerp(0.6, 0.92, index / (count - 1)), 0)
        way = Vec(1, 0.15, 0).turned(y=index * 137.5)
        spikes += spike(root + way * width * 0.5, root + way * (width + 0.085), 0.036)
    band = lathe(
        [(width * 0.72 + 0.008, length * 0.42), (width * 0.8 + 0.008, length * 0.5)], sides=7
    )
    iron = spikes.painted(colours["edge"]) + band.painted(colours["trim"])
    return [("club_head", trunk, WOOD), ("spikes", iron, METAL)]


def spear(values: Values) -> Parts:
    length, half = values["head"]["length"], values["head"]["width"] / 2
    colours = values["colours"]
    leaf = hull(
        [(0, length, 0), (0, 0.02, 0.016), (0, 0.02, -0.016), (0, length * 0.3, 0.022),
         (0, length * 0.3, -0.022), (half, length * 0.28, 0), (-half, length * 0.28, 0)]
    )  # fmt: skip
    leaf = leaf.painted(lambda centre, normal: colours["edge" if centre.x > 0 else "metal"])
    lugs = pair(spike((0, 0.02, 0), (half * 1.5, -0.01, 0), 0.024)).painted(colours["metal"])
    socket = lathe([(0.04, -0.06), (0.02, 0.07)], sides=6).painted(colours["metal"])
    ways = (Vec(0.085, -0.26, 0).turned(y=turn) for turn in range(0, 360, 60))
    tassel = joined(
        tube([(0, -0.04, 0), way * 0.5 - (0, 0.02, 0), way], [0.02, 0.028, 0], sides=3)
        for way in ways
    )
    return [
        ("spear_head", leaf + lugs + socket, METAL),
        ("tassel", tassel.painted(top_lit(colours["trim"])), WOOD),
    ]


def staff(values: Values) -> Parts:
    length, width = values["head"]["length"], values["head"]["width"]
    colours = values["colours"]
    path = [
        (0, -0.06, 0),
        (width * 0.7, length * 0.16, 0),
        (width, length * 0.55, 0),
        (width * 0.6, length, 0),
    ]
    claw = tube(path, [0.028, 0.028, 0.022, 0], sides=4)
    claws = joined(claw.turned(y=turn) for turn in (0, 120, 240)).painted(top_lit(colours["wood"]))
    gem = lathe(
        [
            (0, -0.02),
            (width * 0.5, length * 0.36),
            (width * 0.42, length * 0.72),
            (0, length * 1.1),
        ],
        sides=5,
    )
    gem = gem.painted(lambda centre, normal: darker(colours["edge"], 0.15 - 0.15 * normal.x))
    return [("claws", claws + collar(values, -0.13, -0.06), WOOD), ("gem", gem, glowing(values))]


HEADS = {kind.__name__: kind for kind in (blade, cleaver, axe, hammer, mace, club, spear, staff)}
