"""Builds the game's native library: the Python kernels, compiled ahead of time, and native/*.c.

`entries/<lab>.py` declares the C functions and constants that a lab's kernel offers. `compiler`
turns one such file into an object file and a header, and `library` links them all with the host.
"""
