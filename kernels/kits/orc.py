"""The orc family: a plain root, a raider and a shaman, with idle, walk and attack."""

from stepseal.kit import Model, Shape, Vec, choice, prism

from ._body import BODY_KNOBS, Frame, assemble, body_parts
from ._forms import Values, top_lit
from ._head import HEAD_KNOBS, ORC_FACE, head_parts
from ._moves import animate
from ._orc_gear import GEAR_MATERIALS, raider, shaman

SCHEMA = [
    choice("theme", ["plain", "raider", "shaman"], group="Theme", help="What it wears."),
    *BODY_KNOBS,
    *HEAD_KNOBS,
]

COLOURS = ORC_FACE["colours"] | {"trousers": "#4d4039", "cloth": "#a07d4c", "buckle": "#b9ad94"}

BASES = {
    "plain": {"colours": COLOURS},
    "raider": {"theme": "raider", "colours": COLOURS | {"skin": "#5f8a48", "cloth": "#a3352a"}},
    "shaman": {"theme": "shaman", "colours": COLOURS | {"skin": "#5f9478", "cloth": "#6b4470"}},
}

# `stepseal family orc` prints this table.
FAMILY = {
    "plain": {
        "parts": {
            "torso": [204, "50f531c74a054d2e"],
            "arms": [264, "d6e7c922ab96f954"],
            "hands": [248, "042148612a4091b2"],
            "legs": [312, "5c610802bb2b6437"],
            "feet": [56, "4816d5a4750a25c4"],
            "belt": [80, "ad65b5d018427524"],
            "loincloth": [48, "31c82b8259582c9b"],
            "face": [160, "c394e544ad7c97e1"],
            "eyes": [80, "bf10bcdadbb9ebc4"],
            "tusks": [36, "c0b5f0b09ae0422c"],
            "hair": [66, "fce3e8985903c1d8"],
        },
    },
    "raider": {
        "root": "plain",
        "adds": ["helm", "pauldrons", "harness", "bracers", "knee_plates"],
    },
    "shaman": {"root": "plain", "adds": ["headdress", "mantle", "necklace"]},
}

THEMES = {"raider": raider, "shaman": shaman}


def build(values: Values) -> Model:
    frame = Frame(values)
    parts = body_parts(frame) | {"loincloth": loincloth(frame)}
    parts |= {name: frame.on_head(shape) for name, shape in head_parts(values).items()}
    if values["theme"] in THEMES:
        parts |= THEMES[values["theme"]](frame)
    model = assemble(frame, parts, GEAR_MATERIALS)
    animate(model, frame)
    return model


def loincloth(frame: Frame) -> Shape:
    """A ragged flap before and behind."""
    outline = [
        (-0.13, 0),
        (-0.11, -0.3),
        (-0.05, -0.27),
        (0, -0.37),
        (0.06, -0.28),
        (0.1, -0.32),
        (0.13, 0),
    ]
    top = frame.trunk(0.05) + Vec(0, 0, frame.girth(0.05)[1] + 0.005)
    flap = prism(outline, 0.024).scaled(1, frame.hip.y / 0.74, 1).turned(x=-7).moved(*top)
    flaps = flap + flap.turned(y=180)
    return flaps.painted(top_lit(frame.values["colours"]["cloth"])).skinned("hips")
