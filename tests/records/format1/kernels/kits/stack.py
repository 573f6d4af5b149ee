"""Two overlapping shapes."""

from stepseal.kit import Material, Model, ball, box, num

SCHEMA = [num("size", 0.5, 2, default=1, step=0.1, group="Stack", help="A side, in metres.")]


def build(values):
    size, model = values["size"], Model()
    wood = Material("wood", colour="#a9733f")
    model.part("base", box(size, size, size, bevel=0.1).turned(y=20), wood)
    model.part("knob", ball(size / 3).moved(y=size / 2), wood)
    return model
