"""What comparisons of the range ops need, given that their multiply-add may fuse."""

import numpy as np

from .. import checks, oracles
from ..dtypes import BF16, F32

MODES = ("min_combined", "min_first", "scaled")


def unaffected_by_fusing(x, min_range, max_range, **attributes):
    """Replaces the values of `x` that quantize_range may round in two ways."""
    with np.errstate(all="ignore"):
        apart, fused = (
            oracles.quantize_range(x, min_range, max_range, fused=fused, **attributes)[0]
            for fused in (False, True)
        )
    return np.where(apart == fused, x, np.finfo(F32).min)


def dequantize_range_check(min_range, max_range, dtype, mode):
    if mode == "scaled":
        return checks.same_bits
    magnitude = max(np.abs(min_range).max(), np.abs(max_range).max())
    return checks.within(2 * np.finfo(F32).eps * magnitude, 2**-7 if dtype == BF16 else 0)
