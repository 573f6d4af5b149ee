"""A tracking allocator, so that an owner can say whether it freed all that it took."""

import weakref
from collections.abc import Callable

import numpy as np

Allocator = Callable[[int, type], np.ndarray]  # a zeroed flat array, as from `np.zeros`


class Ledger:
    """An array counts until it is really freed: a view or reference left anywhere is a leak."""

    def __init__(self) -> None:
        self.peak_bytes = 0
        self._arrays: list[tuple[weakref.ref, int]] = []

    @property
    def live_bytes(self) -> int:
        return sum(size for array, size in self._arrays if array() is not None)

    def allocate(self, count: int, dtype: type) -> np.ndarray:
        array: np.ndarray = np.zeros(count, dtype)
        live = [entry for entry in self._arrays if entry[0]() is not None]
        self._arrays = [*live, (weakref.ref(array), array.nbytes)]
        self.peak_bytes = max(self.peak_bytes, self.live_bytes)
        return array
