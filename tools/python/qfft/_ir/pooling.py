"""Maxima and means of windows, on the last axes."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from qfft._ir import views
from qfft._ir.builder import Dim, Tensor, Unsupported, maximum, minimum, product
from qfft._ir.elementwise import compute, convert, widen
from qfft._ir.generic import fill, make_empty, make_reduction
from qfft._types import DTYPES

# Up to this stride, vectors run along the result, and beyond it along each window.
_LONGEST_SHORT_STRIDE = 4


@dataclass
class Window:
    """Along one axis."""

    size: int
    stride: int
    dilation: int = 1
    before: Dim = 0
    after: Dim = 0
    rounds_up: bool = False
    """Whether a last window counts that reaches past the padding."""

    def __post_init__(self) -> None:
        margins = (m for m in (self.before, self.after) if isinstance(m, int))
        if min(self.size, self.stride, self.dilation) < 1 or min(margins, default=0) < 0:
            raise Unsupported("a window that is empty, stands still or has a negative padding")

    @property
    def reach(self) -> int:
        return (self.size - 1) * self.dilation + 1

    @property
    def excess(self) -> int:
        return (self.stride - 1) * self.rounds_up

    def count(self, length: Dim) -> Dim:
        padded = length + self.before + self.after
        count = (padded + (self.excess - self.reach)) // self.stride + 1
        # It must start before the padding at the end.
        starts = (length + self.before - 1) // self.stride + 1
        return minimum(count, starts) if self.rounds_up else count


def find_maxima(x: Tensor, windows: Sequence[Window]) -> Tensor:
    if x.element in ("i8", "ui8"):
        lowest = np.iinfo(DTYPES[x.element]).min
        return convert(_reduce("maxsi", convert(x, "i32"), windows, lowest, lowest), x.element)
    return convert(_reduce("maximumf", widen(x), windows, -np.inf, -np.inf), x.element)


def find_sums(x: Tensor, windows: Sequence[Window]) -> Tensor:
    return _reduce("addf", widen(x), windows, 0, 0)


def find_means(x: Tensor, windows: Sequence[Window], counts_padding: bool) -> Tensor:
    sums = find_sums(x, windows)
    count: Tensor | Dim = product(window.size for window in windows)
    if any(w.excess or ((w.before or w.after) and not counts_padding) for w in windows):
        ones = fill(x.builder, sums.element, x.shape[-len(windows) :], 1)
        count = _reduce("addf", ones, windows, 0, counts_padding)
    return compute(operator.truediv, x.element, sums, count)


def _reduce(
    op: str, x: Tensor, windows: Sequence[Window], neutral: float, padding: float
) -> Tensor:
    b, first = x.builder, x.rank - len(windows)
    if first < 0:
        raise Unsupported("its windows have more axes than its input")
    shape = list(x.shape)
    for axis, window in enumerate(windows, first):
        shape[axis] = window.count(x.shape[axis])
        b.require_at_most(
            int(isinstance(shape[axis], int)), shape[axis], "a window is longer than its input"
        )
        x = views.pad(x, axis, window.before, window.after, value=padding)
        x = views.pad(x, axis, 0, window.excess, value=neutral)
        x = views.narrow(x, axis, 0, maximum((shape[axis] - 1) * window.stride + window.reach, 0))

    loops = [f"d{loop}" for loop in range(x.rank + len(windows))]
    start = x.rank - (windows[-1].stride <= _LONGEST_SHORT_STRIDE)
    taps = loops[start : start + len(windows)]
    kept = [loop for loop in loops if loop not in taps]
    positions = kept[:first] + [
        f"{loop} * {window.stride} + {tap} * {window.dilation}"
        for loop, tap, window in zip(kept[first:], taps, windows, strict=True)
    ]
    return make_reduction(
        len(loops),
        [(x, positions), (make_empty(b, x.element, [window.size for window in windows]), taps)],
        (fill(b, x.element, shape, neutral), kept),
        lambda term, _, before: term.apply(f"arith.{op}", before),
    )
