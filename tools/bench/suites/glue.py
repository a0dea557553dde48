"""The Python side of native/Glue.cpp, which joins library calls tile by tile."""

import ctypes

from bench.harness.native import address
from bench.rivals.transform import Plan

SCRATCH_BYTES = 256 << 10
"""The most that one tile may hold."""


class Tiling(ctypes.Structure):
    """As in native/Tiling.h. The plans transform `tile` of the `items` at a time."""

    _fields_ = (
        ("transforms", ctypes.c_void_p * 4),
        ("items", ctypes.c_int64),
        ("tile", ctypes.c_int64),
        ("threads", ctypes.c_int64),
    )

    def __init__(self, plans: list[Plan], items: int, tile: int, threads: int) -> None:
        words = tuple(address(word) for plan in plans for word in (plan.execute, plan.handle))
        super().__init__(words, items, tile, threads)
        self.kept_alive = plans
