"""Replays one bunny from its seed, a frame at a time. It shares no code with the kernel.

numpy is here only for its float32 scalar.
"""

import struct
from collections.abc import Iterable
from typing import NamedTuple

from numpy import float32

Leg = tuple[int, float, float]  # so many frames, at this speed and this gravity


class Bunny(NamedTuple):
    x: float32
    y: float32
    vx: float32
    vy: float32
    scale: float32

    def state_bytes(self) -> bytes:
        return struct.pack("=5f", *self)

    def instance_bytes(self) -> bytes:
        return struct.pack("=8f", self.scale, 0, 0, self.x, 0, self.scale, 0, self.y)


def draw(seed: int, number: int) -> int:
    """MurmurHash3's 32-bit finaliser, over a sequence that climbs by the golden ratio."""
    value = (seed + (number + 1) * 0x9E3779B9) % 2**32
    for shift, factor in ((16, 0x85EBCA6B), (13, 0xC2B2AE35), (16, 1)):
        value = (value ^ value >> shift) * factor % 2**32
    return value


def born(seed: int, index: int) -> Bunny:
    a, b, c, d, e = (draw(seed, 5 * index + field) // 512 / 2**23 for field in range(5))
    return Bunny(*map(float32, (1280 * a, 360 * b, 500 * c - 250, 500 * d - 250, 0.5 + e)))


def replay(bunny: Bunny, legs: Iterable[Leg]) -> Bunny:
    x, y, vx, vy, scale = bunny
    origin, right, bottom, dt = float32(0), float32(1280), float32(720), float32(1 / 60)
    for frames, speed, gravity in legs:
        time, pull = float32(speed) * dt, float32(gravity) * dt
        for _ in range(frames):
            vy = vy + pull
            x = x + vx * time
            y = y + vy * time
            if x < origin:
                x, vx = origin, -vx
            elif x > right:
                x, vx = right, -vx
            if y < origin:
                y, vy = origin, -vy
            elif y > bottom:
                y, vy = bottom, -vy
    return Bunny(x, y, vx, vy, scale)
