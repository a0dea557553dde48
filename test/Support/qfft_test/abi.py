"""One call through the C ABI of compiled code, and what came of it."""

from dataclasses import dataclass

import numpy as np

from .dtypes import widen

SIZE_MAX = 2**64 - 1
WORKSPACE_ALIGNMENT = 64
# Results and the workspace start as this byte, which reads as NaN in every float type.
DIRTY_BYTE = 0xFF
TIMEOUT_SECONDS = 120


class Fault(Exception):
    """The compiler or the compiled code misbehaved."""


@dataclass(eq=False)
class Call:
    function: str
    # Arrays, and ints for `index` arguments.
    arguments: list
    dynamic_sizes: list
    # The (shape, dtype) of each result.
    result_types: list
    is_valid: bool = True

    @property
    def shape_arguments(self):
        """What `f_workspace_size` and `f_result_shapes` take."""
        return [*self.dynamic_sizes, *(a for a in self.arguments if isinstance(a, int))]

    @property
    def inputs(self):
        return [argument for argument in self.arguments if not isinstance(argument, int)]

    @property
    def result_sizes(self):
        """What `f_result_shapes` should write."""
        return [size for shape, _ in self.result_types for size in shape]


@dataclass
class Outcome:
    workspace_size: int
    shapes_status: int
    result_sizes: list
    status: int
    results: list

    def has_same_bits(self, other):
        """Any NaN stands for any other."""
        pairs = zip(self.results, other.results, strict=True)
        return all(_bits(mine) == _bits(theirs) for mine, theirs in pairs)


def allocate_dirty(size, offset=0):
    """Bytes that start `offset` past a multiple of the workspace's alignment."""
    raw = np.full(size + WORKSPACE_ALIGNMENT, DIRTY_BYTE, np.uint8)
    return raw[(offset - raw.ctypes.data) % WORKSPACE_ALIGNMENT :][:size]


def _bits(array):
    array = widen(array).ravel()
    if array.dtype.kind not in "fc":
        return array.tobytes()
    parts = array.view(array.real.dtype)
    return np.where(np.isnan(parts), np.nan, parts).tobytes()
