"""What a model draws, as plain arrays. Metres, Y up, counter-clockwise front faces."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import NDArray

REPEAT, CLAMP, MIRROR = 10497, 33071, 33648


@dataclass(frozen=True, eq=False)
class Texture:
    pixels: NDArray[np.uint8]  # (height, width, 4), sRGB if it is a colour; row 0 is v = 0
    wrap: tuple[int, int] = (REPEAT, REPEAT)
    nearest: bool = False


@dataclass(frozen=True, eq=False)
class Material:
    colour: tuple[float, float, float, float] = (1.0, 1.0, 1.0, 1.0)  # linear
    texture: Texture | None = None
    emissive: tuple[float, float, float] = (0.0, 0.0, 0.0)  # linear, times its strength
    emissive_texture: Texture | None = None
    metallic: float = 0.0
    roughness: float = 1.0
    alpha_mode: Literal["OPAQUE", "MASK", "BLEND"] = "OPAQUE"
    alpha_cutoff: float = 0.5
    double_sided: bool = False
    unlit: bool = False
    metal_rough_texture: Texture | None = None  # roughness in green, metal in blue
    normal_texture: Texture | None = None
    normal_scale: float = 1.0
    occlusion_texture: Texture | None = None  # in red


@dataclass(frozen=True, eq=False)
class Surface:
    """One drawn primitive in world space: skinned, morphed, and wound for any mirroring."""

    positions: NDArray[np.float64]  # (vertices, 3)
    triangles: NDArray[np.int64]  # (faces, 3)
    normals: NDArray[np.float32] | None = None  # (vertices, 3); None means flat
    uvs: NDArray[np.float32] | None = None  # (vertices, 2), after any texture transform
    colours: NDArray[np.float32] | None = None  # (vertices, 4), linear
    material: Material = field(default_factory=Material)
    part: str = ""  # the node's name
    node: int = -1
    mesh: int = -1
    primitive: int = -1
