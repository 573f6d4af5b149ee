"""Rocks: a boulder, an arch and ground litter, all chiselled from convex stones."""

from typing import Any

from stepseal.kit import (
    Material,
    Model,
    Random,
    Shape,
    Vec,
    choice,
    cos,
    hull,
    lerp,
    mix,
    noise,
    num,
    seed,
    sin,
    whole,
)

Values = dict[str, Any]

# key, least, most, step, default, group, help
SCHEMA = [
    choice("form", ["boulder", "arch", "litter"], group="Form", help="What the stones make."),
    seed("seed", default=7, group="Form", help="Another rock of the same kind."),
    whole(
        "stones", 1, 6, 1, 4, "Form", "How many stones there are.",
        within={"form": {"arch": (5, 11), "litter": (3, 16)}},
    ),
    num(
        "size.0", 0.5, 5, 0.05, 2.2, "Size", "Width, in metres.",
        within={"form": {"arch": (3.5, 8), "litter": (0.4, 2)}},
    ),
    num(
        "size.1", 0.4, 4, 0.01, 1.45, "Size", "Height, in metres.",
        within={"form": {"arch": (2.8, 6), "litter": (0.08, 0.45)}},
    ),
    num(
        "size.2", 0.5, 5, 0.05, 1.8, "Size", "Depth, in metres.",
        within={"form": {"arch": (1, 3), "litter": (0.4, 2)}},
    ),
    whole("facets", 10, 60, 1, 34, "Surface", "Corners on the largest stone."),
    num("rough", 0, 1, 0.01, 0.45, "Surface", "From worn round to broken."),
    num("blocky", 0, 1, 0.01, 0.5, "Surface", "From an egg to a quarried block."),
    num("moss", 0, 1, 0.01, 0.4, "Surface", "How far moss comes down the sides."),
    num("turn.0", -30, 30, 1, 0, "Turn", "Tip forward, in degrees.",
        within={"form": {"arch": (-6, 6), "litter": (-6, 6)}}),
    num("turn.1", -180, 180, 1, 0, "Turn", "Spin, in degrees."),
    num("turn.2", -30, 30, 1, 0, "Turn", "Lean sideways, in degrees.",
        within={"form": {"arch": (-6, 6), "litter": (-6, 6)}}),
]  # fmt: skip

GRANITE = {"dark": "#565b68", "light": "#a9a9a6", "growth": "#6f9440"}
SANDSTONE = {"dark": "#96553a", "light": "#dfae78", "growth": "#8d9a48"}

BASES = {
    "boulder": GRANITE,
    "arch": SANDSTONE
    | {"form": "arch", "stones": 7, "size": [5.6, 4.2, 1.9], "moss": 0.15, "blocky": 0.8},
    "litter": GRANITE
    | {"form": "litter", "stones": 12, "size": [1.2, 0.33, 1.1]}
    | {"facets": 30, "blocky": 0.25, "rough": 0.3, "moss": 0.25},
}

STONE = Material("stone", roughness=0.95)


def build(values: Values) -> Model:
    form = {"boulder": boulder, "arch": arch, "litter": litter}[values["form"]]
    stones = settled(form(values, Random(values["seed"])), values)
    model = Model()
    for number, shape in enumerate(stones, 1):
        model.part(f"stone_{number}", weathered(shape, values, number), STONE)
    return model


def stone(values: Values, random: Random, radii: Vec, share: float = 1) -> list[Vec]:
    """Points spread over a rounded block by the golden angle, each knocked a little aside."""
    count = max(round(values["facets"] * share), 10)
    points, start = [], random.uniform(0, 360)
    for index in range(count):
        climb = Vec(0, 0, 1).turned(x=lerp(-78, 78, index / (count - 1)))
        way = climb.turned(y=start + index * 137.5) + random.direction() * 0.22
        on_block = way / max(abs(way.x), abs(way.y), abs(way.z)) * 0.86
        x, y, z = way.unit().towards(on_block, values["blocky"])
        dent = 1 - random.uniform(0, 0.25) * values["rough"]
        points.append(Vec(x * radii.x, y * radii.y, z * radii.z) * dent)
    return points


def placed(points: list[Vec], at: Vec, spin: float = 0, lean: float = 0) -> list[Vec]:
    return [point.turned(y=spin, z=lean) + at for point in points]


def boulder(values: Values, random: Random) -> list[list[Vec]]:
    """One great stone, with smaller ones sunk into its foot."""
    core = Vec(0, 0.3, 0)
    stones = [placed(stone(values, random, Vec(1, 1.15, 0.9)), Vec(0, 0.6, 0), lean=9)]
    start = random.uniform(0, 360)
    for index in range(values["stones"] - 1):
        size, turn = 0.62 - 0.085 * index, start + index * 137.5
        at = Vec(cos(turn) * 0.92, size * 0.4, sin(turn) * 0.82)
        points = stone(values, random, Vec(size, size * 0.95, size * 0.85), size)
        stones.append([*placed(points, at, turn, random.uniform(-15, 15)), core.towards(at, 0.2)])
    return stones


def arch(values: Values, random: Random) -> list[list[Vec]]:
    """Stones along a curve. Each holds the joints at both its ends, so none can come loose."""
    count = values["stones"]

    def curve(share: float) -> Vec:
        turn = lerp(-4, 184, share)
        return Vec(cos(turn) * (1 + 0.12 * sin(2 * turn) * sin(2 * turn)), 1.5 * sin(turn), 0)

    stones = []
    for index in range(count):
        start, at, end = (curve((index + share) / count) for share in (-0.2, 0.5, 1.2))
        girth = lerp(0.45, 0.27, at.y / 1.5) * random.uniform(0.9, 1.15)
        points = stone(values, random, Vec(girth, (end - start).length() * 0.6, girth * 1.2), 0.8)
        along, side = (end - start).unit(), (end - start).unit().cross((0, 0, 1))
        stones.append([*(at + side * x + along * y + (0, 0, z) for x, y, z in points), start, end])
    for foot in (-1, 1):
        points = stone(values, random, Vec(0.42, 0.36, 0.46), 0.5)
        at = Vec(foot * 1.32, 0.1, foot * 0.22)
        stones.append([*placed(points, at, random.uniform(0, 90)), curve(0.5 - foot * 0.46)])
    return stones


def litter(values: Values, random: Random) -> list[list[Vec]]:
    """A spill of pebbles, each leaning on an earlier and larger one."""
    places = [(Vec(0, 0.4, 0), 1.0)]
    stones = [placed(stone(values, random, Vec(1.1, 1, 0.95)), places[0][0])]
    for index in range(1, values["stones"]):
        host, host_size = places[max(index - 5, 0)]
        size = host_size * random.uniform(0.5, 0.8)
        turn = index * 144 + random.uniform(-14, 14) + (index - 1) // 5 * 75
        way = (Vec(cos(turn), 0, sin(turn)) + Vec(host.x, 0, host.z).unit() * 0.8).unit()
        at = Vec(host.x, size * 0.45, host.z) + way * (host_size + size) * 0.9
        places.append((at, size))
        points = stone(values, random, Vec(size * 1.15, size * 0.9, size), size)
        stones.append([*placed(points, at, turn), host])
    return stones


def settled(stones: list[list[Vec]], values: Values) -> list[Shape]:
    """Scaled to the wanted size, turned, and pressed flat where it meets the ground."""
    xs, ys, zs = zip(*(point for points in stones for point in points), strict=True)
    wide, high, deep = values["size"]
    scale = Vec(wide / (max(xs) - min(xs)), high / max(ys), deep / (max(zs) - min(zs)))
    middle = Vec(max(xs) + min(xs), 0, max(zs) + min(zs)) / 2
    tip, spin, lean = values["turn"]

    def settle(point: Vec) -> Vec:
        x, y, z = (point - middle).turned(x=tip, z=lean) if tip or lean else point - middle
        return Vec(x * scale.x, max(y * scale.y, 0), z * scale.z)

    shapes = [[settle(point) for point in points] for points in stones]
    above = (points for points in shapes if max(point.y for point in points) > 0.001)
    return [hull(points).turned(y=spin) for points in above]


def weathered(shape: Shape, values: Values, number: int) -> Shape:
    high = values["size"][1]
    tone = Random(values["seed"] + number).uniform(-0.1, 0.1)

    def colour(centre: Vec, normal: Vec) -> tuple[float, ...]:
        patch = noise(centre * (2.2 / high), values["seed"])
        if normal.y + 0.3 * patch > 1.25 - values["moss"] * 1.1 and values["moss"]:
            return mix(values["growth"], values["dark"], 0.15 - 0.25 * patch)
        light = 0.3 + 0.4 * centre.y / high + 0.18 * normal.y + 0.15 * patch + tone
        return mix(values["dark"], values["light"], light)

    return shape.painted(colour)
