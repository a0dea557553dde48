"""The Python side of native/Tiling.h, whose loops join library calls tile by tile."""

import ctypes
from typing import Any

from bench.harness import buffers, native
from bench.harness.contest import Contestant
from bench.harness.settings import Settings
from bench.rivals.transform import FftLibrary, Kind, Problem

SCRATCH_BYTES = 256 << 10
"""The most that one tile may hold."""


class Tiling(ctypes.Structure):
    """Plans the `problems`, which each transform `tile` of the `items`."""

    _fields_ = (
        ("transforms", ctypes.c_void_p * 4),
        ("items", ctypes.c_int64),
        ("tile", ctypes.c_int64),
        ("threads", ctypes.c_int64),
    )

    def __init__(
        self, settings: Settings, library: FftLibrary, items: int, tile: int, *problems: Problem
    ) -> None:
        self._plans = [library.plan(problem) for problem in problems]
        words = (word for plan in self._plans for word in (plan.execute, plan.handle))
        super().__init__(tuple(map(native.address, words)), items, tile, settings.threads)

    def describe(self, label: str = "") -> str:
        return f"{label or f'tiles of {self.tile}'} {self._plans[0].detail}".strip()

    def contestant(self, loop: Any, *arguments: Any, label: str = "") -> Contestant:
        """`loop` is a C function that takes this tiling, and then the `arguments`."""
        return Contestant(native.Call(loop, self, *arguments), self.describe(label))


def in_scratch(kind: Kind, tile: int, length: int) -> Problem:
    """A transform of f32 rows from one scratch buffer to another."""
    is_real = kind != "c2c"
    signal = buffers.zeros((tile, length), "f4" if is_real else "c8")
    spectrum = buffers.zeros((tile, length // 2 + 1 if is_real else length), "c8")
    ends = (spectrum, signal) if kind == "c2r" else (signal, spectrum)
    return Problem(kind, (1,), *ends, may_destroy_source=True)
