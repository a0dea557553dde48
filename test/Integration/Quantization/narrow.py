# RUN: %python %s %t
"""4-bit and float8 storage: every value and tie, every granularity, and odd sizes and positions."""

from itertools import product

import numpy as np
from qfft_test.case import Case, single_op
from qfft_test.cases.quantization import (
    GRANULARITIES,
    SHAPES,
    Granularity,
    dequantize_case,
    quantize_case,
    scales,
)
from qfft_test.configurations import BASELINE_X86, PORTABLE, STOCK, THREADED, runnable_targets
from qfft_test.dtypes import F16, F32, F64, FLOAT8_TYPES, I4, NIBBLE_TYPES, U4, U8, widen
from qfft_test.runner import run
from qfft_test.samples import Samples
from qfft_test.upstream import take

samples = Samples(15)
ONE, ZERO = np.float32(1), np.int32(0)
UNBOUNDED = np.int32(-(2**31)), np.int32(2**31 - 1)


def nibbles():
    for storage, kind in product(NIBBLE_TYPES, GRANULARITIES):
        yield quantize_case(
            samples, F32, storage, kind, bounded=samples.chance(), runtime=samples.chance()
        )
        yield dequantize_case(
            samples, storage, samples.choice([F16, F32]), kind, F32, runtime=samples.chance()
        )
    lengths = [0, 1, 2, 3, 15, 64, 65, 131]
    yield single_op("quantize", [samples.noise(n) * 5 for n in lengths], ONE, ZERO, dtype=I4)
    rows = [samples.noise((3, n), U4) for n in lengths]
    yield single_op("dequantize", rows, scales(samples, 3), ZERO, dtype=F32, axis=0)
    # Two threads meet in the middle of a byte.
    x = samples.noise((1021, 1031)) * 5
    yield single_op("quantize", x, scales(samples, 1021), ZERO, dtype=I4, axis=0)

    case = Case("4-bit tensors are moved, stored and constant")
    q = case.op("quantize", case.input(samples.noise((1, 5, 7, 9)) * 5), ONE, ZERO, dtype=I4)
    moved = case.op("layout_transform", q, src_layout="NCHW", dst_layout="NHWC")
    case.returns(q).returns(moved).returns(take(case, q, 3, range(1, 8, 2)))
    weights = case.constant(samples.noise((3, 37), U4))
    yield case.returns(case.op("dequantize", weights, case.input(ONE), ZERO, dtype=F32))


def float8(storage):
    every = np.arange(256, dtype=U8).view(storage)
    yield single_op("dequantize", every, np.float32(0.3), ZERO, dtype=F32)
    values = np.unique(widen(every)[np.isfinite(widen(every))])
    beyond = values[-1] + (values[-1] - values[-2]) * np.float32([0.5, 1])
    ties = np.concatenate([values, (values[1:] + values[:-1]) / 2, beyond, -beyond])
    special = np.float32([0, -0.0, np.inf, -np.inf, np.nan, -np.nan, 1e-42, -1e-42, 3e38])
    x = np.concatenate([special, ties, *(np.nextafter(ties, side) for side in special[2:4])])
    for bounds in (), UNBOUNDED:
        yield single_op("quantize", x, ONE, ZERO, *bounds, dtype=storage)


def float8_granularities():
    for kind in GRANULARITIES:
        storage, shape = samples.choice(FLOAT8_TYPES), samples.choice(SHAPES)
        granularity = Granularity(samples, kind, shape)
        parameters = scales(samples, granularity.shape), np.int32(kind == "tensor")
        case = Case(f"float8 for each {kind}")
        q = case.op(
            "quantize",
            case.input(samples.noise(shape)),
            *parameters,
            dtype=storage,
            **granularity.attributes,
        )
        yield case.returns(q).returns(
            case.op("dequantize", q, *parameters, dtype=F16, **granularity.attributes)
        )
    # By way of f32, the first would be a tie, and round down.
    storage = FLOAT8_TYPES[0]
    x, expected = np.array([1.0625 + 2**-40, 1.0625], F64), np.array([1.125, 1], storage)
    yield single_op("quantize", x, ONE, ZERO, dtype=storage, expected=expected)


cases = [*nibbles(), *float8_granularities(), *(c for t in FLOAT8_TYPES for c in float8(t))]
others = [
    target for target in runnable_targets() if target == BASELINE_X86 or "generic" in target.name
]
run(cases, [*THREADED, PORTABLE, STOCK, *others])
