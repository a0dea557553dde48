# RUN: %python %s %t
"""requantize and requantize_fixed in every rounding."""

from itertools import product

import numpy as np
from qfft_test.case import single_op
from qfft_test.cases.convolution import RESCALES
from qfft_test.cases.quantization import narrow_bounds, requantize_case, zero_points
from qfft_test.dtypes import F32, F64, I8, I16, I32, I64, STORAGE_TYPES
from qfft_test.runner import run
from qfft_test.samples import Samples

samples = Samples(3)
SOURCE_TYPES = (*STORAGE_TYPES, I64)
INTEGER_RESCALES = [rescale for rescale in RESCALES if rescale != "float"]
ZERO = np.int32(0)


def every_type():
    for source, rescale, kind in product(SOURCE_TYPES, RESCALES, ("tensor", "channel")):
        yield requantize_case(
            samples,
            source,
            samples.choice(STORAGE_TYPES),
            kind,
            samples.choice([F32, F64]),
            bounded=samples.chance(0.3),
            runtime=samples.chance(),
            rescale=rescale,
        )


def ties():
    """The last two ratios round their multiplier up to 2^31, and shift everything out."""
    ratios = np.float64([0.25, 0.5, 0.375, 2**-5, 1, 3, 1 - 2**-40, 1e-12])
    sums = np.tile(np.arange(-70, 71, dtype=I32), (len(ratios), 1))
    operands = sums, ratios, ZERO, np.float64(1), np.int32(1)
    for rescale, runtime in product(RESCALES, (False, True)):
        yield single_op(
            "requantize", *operands, dtype=I16, axis=0, rescale=rescale, runtime=runtime
        )
    yield single_op("requantize", *operands, dtype=I16, axis=0)


def fixed_every_type():
    for source, rescale in product(SOURCE_TYPES, INTEGER_RESCALES):
        storage = samples.choice(STORAGE_TYPES)
        axis = samples.choice([None, 0, -1])
        q = samples.full_range((5, 37), source)
        shape = () if axis is None else q.shape[axis]
        shift = min(max(31 + 8 * (source.itemsize - storage.itemsize), 6), 58)
        yield single_op(
            "requantize_fixed",
            q,
            samples.integers(shape, I32, 2**30, 2**31 - 1),
            samples.integers(shape, I32, shift - 1, shift + 4),
            zero_points(samples, (), source),
            zero_points(samples, (), storage),
            *(narrow_bounds(samples, storage) if samples.chance(0.3) else []),
            dtype=storage,
            axis=axis,
            rescale=rescale,
            runtime=samples.chance(),
        )


def fixed_every_shift():
    """Inputs of every magnitude; some products need more than 64 bits."""
    shifts = np.arange(2, 63, dtype=I32)
    for source, rescale in product((I32, I64), INTEGER_RESCALES):
        shape = (67, len(shifts))
        q = samples.noise(shape, source) >> samples.integers(shape, source, 0, 8 * source.itemsize)
        q[0], q[1] = np.iinfo(source).min, np.iinfo(source).max
        multipliers = samples.sprinkle(
            samples.integers(len(shifts), I32, 0, 2**31 - 1), [0, 1, 2**30, 2**31 - 1]
        )
        operands = q, multipliers, shifts, np.int32(-1000), np.int32(77)
        options = {"axis": 1, "rescale": rescale, "runtime": samples.chance()}
        yield single_op("requantize_fixed", *operands, dtype=I32, **options)


def dynamic_sizes():
    sums = [samples.integers((n, 3), I32, -9000, 9000) for n in (19, 0, 1, 64)]
    scale = samples.uniform(3, 0.01, 0.02)
    yield single_op("requantize", sums, scale, ZERO, np.float32(1), ZERO, dtype=I8, axis=1)
    fixed = np.int32(2**30 + 12345), np.int32(36), ZERO, ZERO
    yield single_op("requantize_fixed", sums, *fixed, dtype=I8).rejects(-1)


run([*every_type(), *ties(), *fixed_every_type(), *fixed_every_shift(), *dynamic_sizes()])
