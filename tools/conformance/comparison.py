"""What the comparisons with all frameworks share."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from qfft_test import checks
from qfft_test.case import Case, single_op
from qfft_test.dtypes import F32, F64, real_type

Array = NDArray[Any]
DType = np.dtype[Any]


@dataclass
class Difference:
    """An input on which qfft deliberately gives another result than the framework."""

    title: str
    # Expects qfft's documented result.
    case: Case
    framework_result: Array

    def is_real(self) -> bool:
        return not np.array_equal(self.framework_result, self.case.results[0].expected.sample(0))


Entries = Iterator[Case | Difference]
Group = Callable[[], Entries]

# Both sides round, so these are wider than qfft's own bounds.
_ERROR_BOUNDS = {F32: 2e-6, F64: 4e-15}


def approximately(
    expected: Array, name: str, *operands: Any, bound: float | None = None, **attributes: Any
) -> Case:
    """A case of one op that must come close to the framework's float result."""
    check = checks.relative_l2(bound or _ERROR_BOUNDS[real_type(expected.dtype)])
    return single_op(name, *operands, expected=expected, check=check, **attributes)


def integer_convolution(
    reference: Callable[[Array, Array], Array], data: Array, weight: Array, **attributes: Any
) -> Case:
    """qnn_conv2d_transpose against a float convolution, which is exact on small whole numbers."""
    input_zero_point, kernel_zero_point, one = np.int32(11), np.int32(-3), np.float32(1)
    centered = (data - input_zero_point).astype(F32), (weight - kernel_zero_point).astype(F32)
    expected = reference(*centered).astype(np.int32)
    operands = data, weight, input_zero_point, kernel_zero_point, one, one
    return single_op(
        "qnn_conv2d_transpose", *operands, dtype=expected.dtype, expected=expected, **attributes
    )


def near_ties(steps: Array, scale: Array) -> Array:
    """Values half way between two steps, where division and multiplication disagree."""
    return np.asarray((steps + 0.5) * scale, np.float32)
