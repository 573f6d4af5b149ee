"""The 19 steps, each declared once. Cheap to import: a step's work is in `steps`, loaded late.

`step` has the `Step` type and its defaults, and `facts` is what a declaration may ask about a
model. The declarations are in `source` (1, 2 and 12), `mesh` (3 to 7), `final` (8 to 11),
`reviews` (13 and 19), `compare` (14), `engine` (15) and `marks` (16 to 18). `game` reads what the
game holds. Other code asks a `Step` what it needs to know, and never tests its number.
"""

from stepseal.pipeline import compare, engine, final, marks, mesh, reviews, source
from stepseal.pipeline.step import DoneBy, Step

STEPS: dict[int, Step] = dict(
    sorted(
        (value.number, value)
        for module in (source, mesh, final, reviews, compare, engine, marks)
        for value in vars(module).values()
        if isinstance(value, Step)
    )
)
# By number, except that a step comes after those whose files or results it reads.
RUN_ORDER = tuple(sorted(STEPS.values(), key=lambda step: step.place))
BUILT = tuple(step for step in RUN_ORDER if step.done_by in (DoneBy.MACHINE, DoneBy.READER))
SEALED = tuple(step for step in BUILT if step.sealed)
MAKERS = tuple(step for step in SEALED if step.makes_files)
LEVELS = {step.level: step.number for step in STEPS.values()}  # the last step that each needs
