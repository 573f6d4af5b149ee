"""Hand weapons. The fist closes on the origin, the point is up, and the edge leads along +X."""

from stepseal.kit import Model, Shape, ball, choice, lathe, num, switch, tube, whole

from ._forms import Values, darker, lighter, top_lit
from ._weapon_heads import HEADS, METAL, WOOD

# key, least, most, step, default, group, help
SCHEMA = [
    choice("head.kind", list(HEADS), group="Head", help="What it strikes with."),
    num(
        "head.length", 0.15, 0.5, 0.01, 0.4, "Head", "In metres.",
        within={"head.kind": {"blade": (0.25, 1.3), "cleaver": (0.35, 0.9), "club": (0.35, 0.8)}},
    ),
    num(
        "head.width", 0.06, 0.2, 0.005, 0.12, "Head", "In metres.",
        within={"head.kind": {"axe": (0.15, 0.4), "hammer": (0.2, 0.45), "cleaver": (0.12, 0.26)}},
    ),
    num("head.curve", -0.05, 0.25, 0.01, 0, "Head", "A blade's sweep back."),
    num("head.waves", 0, 0.03, 0.002, 0, "Head", "A blade's ripple."),
    whole("head.points", 4, 9, 1, 6, "Head", "A mace's flanges, or a club's spikes."),
    switch("head.double", group="Head", help="An axe or a hammer is the same on both sides."),
    num("guard", 0, 0.2, 0.01, 0, "Hilt", "Half its span; 0 for none."),
    num(
        "haft.above", 0.3, 1.2, 0.01, 0.6, "Hilt", "From fist to head.",
        within={"head.kind": {"blade": (0.13, 0.9), "cleaver": (0.13, 0.4), "club": (0.14, 0.5)}},
    ),
    num("haft.below", 0.11, 0.7, 0.01, 0.14, "Hilt", "From fist to butt."),
    num("haft.girth", 0.018, 0.036, 0.001, 0.026, "Hilt", "Its radius."),
]  # fmt: skip

STEEL = {
    "metal": "#98a3b3",
    "edge": "#e6edf2",
    "trim": "#d3a544",
    "wood": "#86593a",
    "wrap": "#59302a",
    "glow": None,
}
CRUDE = STEEL | {"metal": "#646a76", "edge": "#c3c9cd", "trim": "#4d505a", "wrap": "#a07d4c"}
VOID = STEEL | {"metal": "#241c38", "edge": "#b06cff", "trim": "#4b4466", "glow": "#5a22b8"}
CRYSTAL = STEEL | {"edge": "#6ff0dc", "glow": "#1c9c8c", "wood": "#5f4436", "wrap": "#6b4470"}
GREEN_GRIP, BLUE_GRIP = STEEL | {"wrap": "#2d5a4c"}, STEEL | {"wrap": "#2c4a7c"}


def base(kind: str, size: tuple[float, float], haft: tuple[float, float], **more: object) -> Values:
    """`size` is the head's length and width, and `haft` its reach above and below the fist."""
    head = {key: more.pop(key) for key in ("curve", "waves", "double", "points") if key in more}
    return {
        "head": {"kind": kind, "length": size[0], "width": size[1], **head},
        "haft": {"above": haft[0], "below": haft[1]},
        "colours": STEEL,
        **more,
    }


BASES = {
    "longsword": base("blade", (0.95, 0.13), (0.14, 0.13), guard=0.17),
    "dagger": base("blade", (0.36, 0.09), (0.13, 0.11), guard=0.08, colours=GREEN_GRIP),
    "scimitar": base("blade", (0.8, 0.15), (0.14, 0.12), guard=0.11, curve=0.22, colours=BLUE_GRIP),
    "void_blade": base("blade", (1.15, 0.15), (0.15, 0.2), guard=0.2, waves=0.02, colours=VOID),
    "cleaver": base("cleaver", (0.68, 0.22), (0.15, 0.14), colours=CRUDE),
    "hand_axe": base("axe", (0.28, 0.23), (0.45, 0.14), colours=CRUDE),
    "battle_axe": base("axe", (0.48, 0.31), (0.75, 0.3), double=True),
    "war_hammer": base("hammer", (0.2, 0.38), (0.68, 0.24)),
    "mace": base("mace", (0.27, 0.13), (0.44, 0.14), points=6),
    "club": base("club", (0.62, 0.11), (0.16, 0.14), points=9, colours=CRUDE),
    "spear": base("spear", (0.42, 0.13), (1.05, 0.55), colours=STEEL | {"trim": "#b5402f"}),
    "staff": base("staff", (0.36, 0.13), (0.95, 0.55), colours=CRYSTAL),
}  # fmt: skip


def build(values: Values) -> Model:
    model = Model()
    model.part("haft", haft(values), WOOD)
    model.part("fittings", pommel(values) + guard(values), METAL)
    for name, shape, material in HEADS[values["head"]["kind"]](values):
        model.part(name, shape.moved(y=values["haft"]["above"]), material)
    model.socket("grip", (0, 0, 0))
    return model


def haft(values: Values) -> Shape:
    above, below, girth = (values["haft"][key] for key in ("above", "below", "girth"))
    colours = values["colours"]
    pole = lathe([(girth, -below), (girth * 0.92, above + 0.03)], sides=6).painted(colours["wood"])
    turns = [(girth * (1.3 if turn % 2 else 1.12), 0.035 * (turn - 3)) for turn in range(7)]
    wrap = lathe(turns, sides=6).painted(
        lambda centre, normal: (lighter if normal.y > 0 else darker)(colours["wrap"], 0.1)
    )
    return pole + wrap


def pommel(values: Values) -> Shape:
    girth = values["haft"]["girth"]
    knob = lathe([(0, -2.2), (1.7, -1), (1.7, 0), (1.15, 0.7)], sides=6).scaled(girth)
    return knob.moved(y=-values["haft"]["below"]).painted(top_lit(values["colours"]["trim"]))


def guard(values: Values) -> Shape:
    span, colours = values["guard"], values["colours"]
    if not span:
        return Shape()
    half = [(span * 0.45, 0, 0), (span * 0.9, span * 0.14, 0), (span * 1.1, span * 0.34, 0)]
    path = [(-x, y, z) for x, y, z in half[::-1]] + half
    bar = tube(path, [0, 0.028, 0.024, 0.024, 0.028, 0], sides=4).painted(top_lit(colours["trim"]))
    boss = ball(0.042, detail=0).painted(colours["edge"] if colours["glow"] else colours["wrap"])
    return (bar + boss).moved(y=values["haft"]["above"] + 0.005)
