"""What a kit is written with. docs/kits.md is the manual.

Lengths are metres and angles are degrees. Y is up, and a model faces +Z. Everything here gives
the same bytes on every CPU and Python.
"""

from stepseal.kit._knobs import choice, num, seed, switch, whole
from stepseal.kit._maths import Random, Vec, cos, lerp, noise, sin
from stepseal.kit._model import Model
from stepseal.kit._paint import Material, mix, png
from stepseal.kit._shape import Shape
from stepseal.kit._solids import ball, box, hull, lathe, loft, prism, tube

__all__ = [
    "Material",
    "Model",
    "Random",
    "Shape",
    "Vec",
    "ball",
    "box",
    "choice",
    "cos",
    "hull",
    "lathe",
    "lerp",
    "loft",
    "mix",
    "noise",
    "num",
    "png",
    "prism",
    "seed",
    "sin",
    "switch",
    "tube",
    "whole",
]
