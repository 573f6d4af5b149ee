"""Whether a node's matrix is a translation, a rotation and a scale.

The Khronos validator takes the matrix apart, puts it together again in single precision, and
compares the two by their largest column sum. Files sit right at that tolerance, so this rounds
at the same places.
"""

import math
from array import array

_TOLERANCE = 5e-5


def is_trs(values: list[float]) -> bool:
    matrix = _singles(values)
    if not all(map(math.isfinite, matrix)) or matrix[3::4] != [0, 0, 0, 1]:
        return False
    columns = [matrix[start : start + 3] for start in (0, 4, 8)]
    volume = _determinant(*columns)
    if volume == 0:
        return False
    scales = [math.sqrt(sum(value * value for value in column)) for column in columns]
    scales[0] = math.copysign(scales[0], volume)
    axes = [
        _singles([value * (1 / scale) for value in column])
        for column, scale in zip(columns, scales, strict=True)
    ]
    rebuilt = [
        _singles([value * scale for value in axis])
        for axis, scale in zip(_axes(*_quaternion(axes)), _singles(scales), strict=True)
    ]
    return abs(_norm([*rebuilt, matrix[12:]]) - _norm([*columns, matrix[12:]])) < _TOLERANCE


def _singles(values: list[float]) -> list[float]:
    return array("f", values).tolist()


def _norm(columns: list[list[float]]) -> float:
    return max(sum(map(abs, column)) for column in columns)


def _determinant(a: list[float], b: list[float], c: list[float]) -> float:
    return (
        c[0] * (a[1] * b[2] - a[2] * b[1])
        - c[1] * (a[0] * b[2] - a[2] * b[0])
        + c[2] * (a[0] * b[1] - a[1] * b[0])
    )


def _quaternion(axes: list[list[float]]) -> list[float]:
    """Shepperd's method: solve for a large component first, and for the others from it."""
    diagonal = [axes[i][i] for i in range(3)]
    trace = diagonal[0] + diagonal[1] + diagonal[2]
    if trace > 0:
        root = math.sqrt(trace + 1)
        spin = [axes[j][k] - axes[k][j] for j, k in ((1, 2), (2, 0), (0, 1))]
        return _singles([*(value * (0.5 / root) for value in spin), root / 2])
    i = diagonal.index(max(diagonal))
    j, k = (i + 1) % 3, (i + 2) % 3
    root = math.sqrt(diagonal[i] - diagonal[j] - diagonal[k] + 1)
    parts = [0.0, 0.0, 0.0, (axes[j][k] - axes[k][j]) * (0.5 / root)]
    parts[i] = root / 2
    parts[j] = (axes[i][j] + axes[j][i]) * (0.5 / root)
    parts[k] = (axes[i][k] + axes[k][i]) * (0.5 / root)
    return _singles(parts)


def _axes(x: float, y: float, z: float, w: float) -> list[list[float]]:
    return [
        _singles([1 - 2 * (y * y + z * z), 2 * (x * y + w * z), 2 * (x * z - w * y)]),
        _singles([2 * (x * y - w * z), 1 - 2 * (x * x + z * z), 2 * (y * z + w * x)]),
        _singles([2 * (x * z + w * y), 2 * (y * z - w * x), 1 - 2 * (x * x + y * y)]),
    ]
