"""Pictures of models from a CPU rasteriser, with the same pixels on every machine.

`prepare` packs surfaces into a `Stage`. `views` draws it through a `camera`: `raster` finds each
pixel's faces, `shade` and `shadows` light them, and `backdrop` lays them over the ground and sky.
`layout` and `turntable` say which views a reviewer gets, and `painter` draws those, unless an
engine does. `sheet` puts them together with `marks` and words. `comparison` shows two models.
"""

from stepseal.render.canvas import png_bytes
from stepseal.render.painter import fitted_view
from stepseal.render.sheet import Sheet, draw_sheet
from stepseal.render.stage import Stage, prepare
from stepseal.render.views import draw_view

__all__ = ["Sheet", "Stage", "draw_sheet", "draw_view", "fitted_view", "png_bytes", "prepare"]
