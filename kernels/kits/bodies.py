"""Bodies: a villager, a dwarf and a goblin, skinned and animated, with or without a head."""

from stepseal.kit import Model, Shape, loft, num, switch

from ._body import BODY_KNOBS, Frame, assemble, body_parts
from ._forms import Values, darker, top_lit
from ._head import DWARF_FACE, GOBLIN_FACE, HEAD_KNOBS, VILLAGER_FACE, head_parts
from ._moves import animate

# key, least, most, step, default, group, help
SCHEMA = [
    *BODY_KNOBS,
    num("tunic", 0.1, 0.35, 0.01, 0.26, "Build", "How low its hem hangs."),
    switch("head.shown", default=True, group="Build", help="Off leaves the neck socket free."),
    *HEAD_KNOBS,
]


def dressed(face: Values, **colours: str) -> Values:
    return face | {"colours": face["colours"] | colours}


BASES = {
    "villager": dressed(VILLAGER_FACE, shirt="#3f7fa3", trousers="#6a5a48", buckle="#d9b04c")
    | {
        "torso": {"length": 0.56, "chest": 0.225, "belly": 0.185, "hunch": 0.01},
        "arms": {"length": 0.53, "girth": 0.58, "hands": 0.64},
        "legs": {"length": 0.78, "girth": 0.66},
        "head": {"size": 0.38},
    },
    "dwarf": dressed(DWARF_FACE, shirt="#8f3b35", trousers="#45495a", buckle="#d9b04c")
    | {
        "torso": {"length": 0.54, "chest": 0.3, "belly": 0.28, "hunch": 0.04},
        "arms": {"length": 0.46, "girth": 0.8, "hands": 0.85},
        "legs": {"length": 0.48, "girth": 0.92},
        "tunic": 0.2,
    },
    "goblin": dressed(GOBLIN_FACE, shirt="#6b4a7a", trousers="#4a4038", buckle="#9aa3ab")
    | {
        "scale": 0.8,
        "torso": {"length": 0.5, "chest": 0.19, "belly": 0.19, "hunch": 0.13},
        "arms": {"length": 0.6, "girth": 0.5, "hands": 0.72},
        "legs": {"length": 0.56, "girth": 0.55},
        "head": {"size": 0.48},
    },
}


def build(values: Values) -> Model:
    frame = Frame(values)
    parts = body_parts(frame) | {"tunic": tunic(frame)}
    if values["head"]["shown"]:
        parts |= {name: frame.on_head(shape) for name, shape in head_parts(values).items()}
    model = assemble(frame, parts, {})
    model.socket("neck", frame.chin * values["scale"], bone="head")
    animate(model, frame)
    return model


def tunic(frame: Frame) -> Shape:
    """The skirt below the belt, whose hem follows the thighs."""
    shirt = frame.values["colours"]["shirt"]
    drop = frame.values["tunic"] * frame.values["torso"]["length"]
    waist = frame.ring(0.06, 0.012)
    hem = [(x, y - drop, z) for x, y, z in frame.ring(0.06, 0.055)]
    collar = loft([frame.ring(1.03, 0.02), frame.ring(1.12, 0.022)]).skinned("chest")

    def weights(point: tuple[float, ...]) -> dict[str, float]:
        if point[1] > waist[0].y - 0.01:
            return {"hips": 1}
        return {"hips": 1, "thigh_l": point[0] >= 0, "thigh_r": point[0] <= 0}

    skirt = loft([waist, hem]).skinned(weights).painted(top_lit(shirt))
    return skirt + collar.painted(darker(shirt, 0.3))
