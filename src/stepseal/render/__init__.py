"""Pictures of models from a CPU rasteriser, with the same pixels on every machine.

`prepare` packs surfaces into a `Stage`. `views` draws it through a `camera`, with `raster`, `shade`
and `shadows`. `sheet`, `comparison` and `turntable` put views together for a reviewer.
"""

from stepseal.render.canvas import png_bytes
from stepseal.render.sheet import Sheet, draw_sheet
from stepseal.render.stage import Stage, prepare
from stepseal.render.views import draw_view

__all__ = ["Sheet", "Stage", "draw_sheet", "draw_view", "png_bytes", "prepare"]
