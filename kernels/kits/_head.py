"""A head one unit high, with its chin at y = 0, for the kits that need one."""

from stepseal.kit import Shape, Vec, ball, choice, hull, lathe, mix, num, tube

from ._forms import Values, darker, even_hull, joined, pair, spike, top_lit

# key, least, most, step, default, group, help
HEAD_KNOBS = [
    num("jaw.width", 0.75, 1.3, 0.006, 1.15, "Jaw", "Against the skull's width."),
    num("jaw.jut", 0, 0.16, 0.005, 0.11, "Jaw", "How far it juts out."),
    num("jaw.tusks", 0, 0.4, 0.01, 0.22, "Jaw", "Their length; 0 for none."),
    num("eyes.apart", 0.15, 0.22, 0.005, 0.19, "Eyes", "From the middle."),
    num("eyes.open.0", 0.3, 1.4, 0.01, 0.85, "Eyes", "How far the left is open."),
    num("eyes.open.1", 0.3, 1.4, 0.01, 0.85, "Eyes", "How far the right is open."),
    num("brow.weight", 0.4, 1.5, 0.01, 1.1, "Eyes", "From fine to beetling."),
    num("brow.scowl", -0.6, 1, 0.02, 0.75, "Eyes", "From worried to furious."),
    num("nose.length", 0.05, 0.4, 0.01, 0.1, "Features", "Out from the face."),
    num("nose.width", 0.06, 0.18, 0.005, 0.14, "Features", "At the nostrils."),
    num("ears", 0, 0.7, 0.01, 0.32, "Features", "From round to long."),
    choice("hair", ["topknot", "crest", "crop", "bald"], group="Features", help="How it is worn."),
    num("beard", 0, 0.7, 0.01, 0, "Features", "Its length; 0 for none."),
]  # fmt: skip

IVORY = "#f1e6c8"

ORC_FACE: Values = {"colours": {"skin": "#6f9a45", "hair": "#2b2530", "eye": "#ffd24a"}}
GOBLIN_FACE: Values = {
    "colours": {"skin": "#a3ad4a", "hair": "#b8452c", "eye": "#ffe9a0"},
    "jaw": {"width": 0.82, "jut": 0.03, "tusks": 0.06},
    "eyes": {"open": [1.35, 1.0]},
    "brow": {"weight": 0.6, "scowl": 0.55},
    "nose": {"length": 0.36, "width": 0.09},
    "ears": 0.68,
    "hair": "crest",
}
DWARF_FACE: Values = {
    "colours": {"skin": "#e3a580", "hair": "#b5572a", "eye": "#f7f3ea"},
    "jaw": {"width": 1.05, "jut": 0.02, "tusks": 0},
    "brow": {"weight": 1.2, "scowl": 0.25},
    "nose": {"length": 0.2, "width": 0.14},
    "ears": 0,
    "hair": "crop",
    "beard": 0.5,
}
VILLAGER_FACE: Values = {
    "colours": {"skin": "#d59c74", "hair": "#54372a", "eye": "#f7f3ea"},
    "jaw": {"width": 0.88, "jut": 0, "tusks": 0},
    "eyes": {"open": [1.2, 1.2], "apart": 0.175},
    "brow": {"weight": 0.5, "scowl": -0.15},
    "nose": {"length": 0.12, "width": 0.08},
    "ears": 0,
    "hair": "crop",
}


def head_parts(values: Values) -> dict[str, Shape]:
    skin, hair = values["colours"]["skin"], values["colours"]["hair"]
    is_furry = values["hair"] == "crop" or values["beard"] > 0
    brows = pair(brow(values)).painted(top_lit(hair if is_furry else darker(skin, 0.16)))
    flesh = (skull() + jaw(values)).painted(top_lit(skin))
    flesh += nose(values).painted(top_lit(mix(skin, "#c2604a", 0.16)))
    left, right = (eye(values, opening) for opening in values["eyes"]["open"])
    return {
        "face": flesh + brows + mouth(values) + pair(ear(values)),
        "eyes": left + right.mirrored(),
        "tusks": pair(tusk(values)),
        "hair": hairdo(values) + beard(values).painted(top_lit(hair)),
    }


def skull() -> Shape:
    return even_hull(
        (0.16, 1.0, 0.14), (0.16, 0.98, -0.2),
        (0.33, 0.86, 0.24), (0.15, 0.86, 0.36), (0.35, 0.84, -0.22), (0.16, 0.82, -0.42),
        (0.42, 0.6, 0.08), (0.31, 0.64, 0.385), (0.4, 0.55, -0.2), (0.18, 0.5, -0.44),
        (0.42, 0.43, 0.25), (0.29, 0.42, 0.4), (0.17, 0.27, 0.42),
        (0.28, 0.18, 0.2), (0.25, 0.22, -0.22),
    )  # fmt: skip


def jaw(values: Values) -> Shape:
    wide, jut = values["jaw"]["width"], values["jaw"]["jut"]
    return even_hull(
        (0.37 * wide, 0.38, -0.02), (0.39 * wide, 0.14, 0.03), (0.2, 0.08, -0.1),
        (0.34 * wide, 0.26, 0.29 + jut), (0.19 * wide, 0.255, 0.43 + jut),
        (0.29 * wide, 0.05, 0.27 + jut), (0.14 * wide, 0, 0.39 + jut),
    )  # fmt: skip


def mouth(values: Values) -> Shape:
    wide, front = 0.17 * values["jaw"]["width"], 0.428 + values["jaw"]["jut"] * 0.55
    corner = 0.285 - 0.015 * values["brow"]["scowl"]
    lips = even_hull(
        (wide * 0.6, 0.29, front), (wide * 0.6, 0.23, front),
        (wide * 1.1, corner + 0.01, front - 0.02), (wide, 0.23, 0.3), (wide, 0.3, 0.3),
    )  # fmt: skip
    return lips.painted("#46222a")


def nose(values: Values) -> Shape:
    tip, wide = 0.41 + values["nose"]["length"], values["nose"]["width"]
    return even_hull(
        (0.04, 0.63, 0.37), (0.035, 0.6, 0.42), (wide * 0.45, 0.47, tip), (wide * 0.4, 0.39, tip),
        (wide, 0.43, 0.43), (wide, 0.36, 0.43), (wide * 0.8, 0.35, 0.35),
    )  # fmt: skip


def brow(values: Values) -> Shape:
    weight, drop = values["brow"]["weight"], values["brow"]["scowl"] * 0.065
    section = [
        (0, -0.06),
        (0, 0.085 * weight),
        (0.085 * weight, 0.07 * weight),
        (0.13 * weight, -0.1),
    ]
    ends = [Vec(0.04, 0.665 - drop, 0.385), Vec(0.34, 0.655 + drop * 0.4, 0.35)]
    return hull(end + (0, up, out) for end in ends for up, out in section)  # noqa: RUF005


def eye(values: Values, opening: float) -> Shape:
    white = ball(1, detail=0).scaled(0.105, 0.07 * opening, 0.045).painted(values["colours"]["eye"])
    pupil = lathe([(0.036, 0), (0.032, 0.05)], sides=6).turned(x=90).scaled(1, opening * 1.1, 1)
    return (white + pupil.painted("#1d1620").moved(x=-0.008)).moved(
        values["eyes"]["apart"], 0.56, 0.39
    )


def ear(values: Values) -> Shape:
    skin, reach = values["colours"]["skin"], values["ears"]
    tip = (0.5 + reach, 0.64 + reach * 0.38, -0.06 - reach * 0.4)
    shape = hull(
        [(0.35, 0.64, 0.05), (0.35, 0.38, 0.06), (0.33, 0.52, -0.14), tip,
         (0.47 + reach * 0.35, 0.43, -0.02 - reach * 0.1),
         (0.46 + reach * 0.2, 0.67 + reach * 0.1, 0.03)]
    )  # fmt: skip
    inside = mix(skin, "#b4564c", 0.35)
    return shape.painted(lambda centre, normal: inside if normal.z > 0.6 and normal.y < 0 else skin)


def tusk(values: Values) -> Shape:
    length, wide, jut = (values["jaw"][key] for key in ("tusks", "width", "jut"))
    if not length:
        return Shape()
    root, girth = Vec(0.21 * wide, 0.19, 0.35 + jut), 0.04 + length * 0.13
    bend, tip = Vec(0.025, 0.08 + length * 0.4, 0.06), Vec(0.06, 0.09 + length, 0.055)
    return tube([root, root + bend, root + tip], [girth, girth * 0.85, 0], sides=5).painted(IVORY)


def hairdo(values: Values) -> Shape:
    colour = top_lit(values["colours"]["hair"], 0.18)
    if values["hair"] == "topknot":
        path = [
            (0, 0.9, -0.1),
            (0, 1.14, -0.17),
            (0, 1.3, -0.3),
            (0, 1.24, -0.54),
            (0, 0.86, -0.68),
        ]
        band = tube([(0, 1.07, -0.15), (0, 1.15, -0.18)], 0.115).painted("#b5482f")
        return tube(path, [0.2, 0.07, 0.14, 0.14, 0]).painted(colour) + band
    if values["hair"] == "crest":
        roots = (Vec(0, 0.36, 0).turned(x=tilt) for tilt in (32, 4, -24, -52, -80))
        middle = Vec(0, 0.55, -0.02)
        tufts = (spike(middle + at, middle + (at * 2.15).turned(x=-12), 0.17) for at in roots)
        return joined(tufts).scaled(0.6, 1, 1).painted(colour)
    if values["hair"] == "crop":
        cap = even_hull(
            (0.19, 1.08, 0.18), (0.19, 1.05, -0.24), (0.38, 0.92, 0.26), (0.17, 0.9, 0.45),
            (0.41, 0.88, -0.25), (0.19, 0.85, -0.5), (0.45, 0.66, 0.06), (0.44, 0.5, -0.2),
            (0.22, 0.32, -0.46), (0.3, 0.82, 0.37),
        )  # fmt: skip
        sweep = [(0.3, 0.9, 0.22), (0.16, 0.98, 0.33), (-0.14, 0.93, 0.37), (-0.4, 0.72, 0.3)]
        fringe = tube(sweep, [0.08, 0.16, 0.14, 0], sides=5)
        return (cap + fringe).painted(colour)
    return Shape()


def beard(values: Values) -> Shape:
    length, wide, jut = values["beard"], values["jaw"]["width"], values["jaw"]["jut"]
    if not length:
        return Shape()
    fall = even_hull(
        (0.42 * wide, 0.4, 0.08), (0.44 * wide, 0.1, 0.1), (0.37 * wide, 0.22, 0.35 + jut),
        (0.16, 0.19, 0.5 + jut), (0.28 * wide, -length * 0.45, 0.46 + jut),
        (0.06, -length - 0.04, 0.52 + jut), (0.18, -length * 0.4, 0.2),
    )  # fmt: skip
    whisker = [(0.01, 0.33, 0.45), (0.16, 0.29, 0.49 + jut), (0.3, 0.2, 0.48 + jut)]
    return fall + pair(tube([*whisker, (0.36, 0, 0.5 + jut)], [0.05, 0.09, 0.075, 0], sides=5))
