# RUN: %python %s %t
"""A run-time scale of any value gives one defined result, on every path and CPU."""

import dataclasses
import itertools

import numpy as np
from qfft_test import ir
from qfft_test.case import Case, names, types
from qfft_test.cases.convolution import RESCALES
from qfft_test.configurations import PORTABLE, runnable_targets
from qfft_test.dtypes import F32, F64, I8, I32, U16
from qfft_test.runner import run
from qfft_test.samples import Samples

SPECIALS = [np.nan, np.inf, -np.inf, 0.0, -0.0, -1, 1e-45, 1e-38, 3e38, -3e38, 2**31, 2**-63, 1]
PAIRS = np.array(list(itertools.product(SPECIALS, repeat=2))).T
SHAPE = (len(SPECIALS), PAIRS.shape[1])
ZERO_POINT = np.int32(1)


def hostile(name, operands, storage, **attributes):
    """No oracle says what the result is. The runner compares it across memory and targets."""
    case = Case(name)
    values = [case.input(operand) for operand in operands]
    written = ir.attribute_dictionary({"axis": 1, **attributes})
    result = ir.tensor_type(SHAPE, storage)
    text = f'"qfft.{name}"({names(values)}){written} : ({types(values)}) -> {result}'
    return case.returns(case.define(text, [np.zeros(SHAPE, storage)]), check=lambda *_: None)


def cases():
    x = np.broadcast_to(np.float32(SPECIALS)[:, None], SHAPE)
    q = Samples(0).full_range(SHAPE, I32)
    for storage, precision, flag in (I8, F32, False), (U16, F64, True), (I32, F32, True):
        first, second = PAIRS.astype(precision)
        yield hostile(
            "quantize",
            [x, first, ZERO_POINT],
            storage,
            reciprocal=flag,
            offset_first=storage == U16,
        )
        for rescale in RESCALES:
            yield hostile(
                "requantize", [q, first, ZERO_POINT, second, ZERO_POINT], storage, rescale=rescale
            )


others = (dataclasses.replace(target, same_bits_as=PORTABLE.name) for target in runnable_targets())
run(cases(), [PORTABLE, *others])
