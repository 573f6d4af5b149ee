"""Mesh algorithms: arrays in, arrays out. They know nothing of glTF.

A `Surface` is the usual input. `weld`, `snap` and `topology` tidy and connect it. `collapse` and
`buried` remove triangles, and `deviation` measures the harm. `gaps` and `penetration` find floating
and clipping parts, and `signature` describes a shape. Inner loops use numba: see `compiling`.
"""
