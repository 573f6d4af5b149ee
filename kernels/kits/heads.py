"""Heads: an orc, a goblin, a dwarf and a villager, alone or as a bust on a plinth."""

from stepseal.kit import Material, Model, Shape, Vec, lathe, num, switch, tube

from ._forms import Values, even_hull, top_lit
from ._head import (
    DWARF_FACE,
    GOBLIN_FACE,
    HEAD_KNOBS,
    ORC_FACE,
    VILLAGER_FACE,
    head_parts,
)

# key, least, most, step, default, group, help
SCHEMA = [
    num("size", 0.2, 1.2, 0.01, 0.36, "Form", "From chin to crown, in metres."),
    num("width", 0.8, 1.25, 0.004, 1, "Form", "From gaunt to broad."),
    switch("bust", default=True, group="Form", help="Add shoulders and a plinth."),
    *HEAD_KNOBS,
]

BASES = {"dwarf": DWARF_FACE, "orc": ORC_FACE, "goblin": GOBLIN_FACE, "villager": VILLAGER_FACE}

PAINT = Material("paint", roughness=0.8)


def build(values: Values) -> Model:
    size = values["size"]
    chin = 1.05 if values["bust"] else 0.25
    neck = tube([(0, -0.25, -0.08), (0, 0.35, -0.04)], [0.28, 0.24], sides=8)
    parts = head_parts(values) | {"neck": neck.painted(values["colours"]["skin"])}
    parts = {name: shape.moved(y=chin) for name, shape in parts.items()}
    if values["bust"]:
        parts |= bust()
    model = Model()
    for name, shape in parts.items():
        model.part(name, shape.scaled(size * values["width"], size, size), PAINT)
    model.socket("hat", Vec(0, chin + 1, 0) * size)
    return model


def bust() -> dict[str, Shape]:
    shoulders = even_hull(
        (0.3, 1.08, -0.3), (0.28, 0.98, 0.16), (0.72, 0.9, -0.22), (0.72, 0.86, 0.1),
        (0.74, 0.66, -0.06), (0.4, 0.66, 0.32), (0.4, 0.66, -0.4), (0.24, 0.38, 0.14),
        (0.24, 0.38, -0.24),
    )  # fmt: skip
    plinth = lathe([(0.5, 0), (0.5, 0.1), (0.4, 0.16), (0.24, 0.22), (0.2, 0.34), (0.22, 0.46)])
    return {
        "shoulders": shoulders.painted(top_lit("#3f6285")),
        "plinth": plinth.moved(z=-0.05).painted(top_lit("#6f6a72")),
    }
