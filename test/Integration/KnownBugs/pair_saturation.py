# RUN: %python %s %t
"""x86's vpmaddubsw saturates the sum of two byte products at 32767. No kernel may do so."""

import numpy as np
from qfft_test.case import single_op
from qfft_test.configurations import BOTH_PATHS, X86_TARGETS
from qfft_test.dtypes import I8, I32, U8
from qfft_test.runner import run


def largest_products(inputs, outputs, width, expected):
    data = np.full((1, inputs, 1, width), 255, U8)
    weight = np.full((inputs, outputs, 1, 1), 127, I8)
    parameters = np.int32(0), np.int32(0), np.float32(1), np.float32(1)
    expected = np.full((1, outputs, 1, width), expected)
    return single_op(
        "qnn_conv2d_transpose", data, weight, *parameters, dtype=I32, expected=expected
    )


cases = [largest_products(2, 1, 1, 64770), largest_products(64, 32, 19, 32 * 64770)]
run(cases, [*BOTH_PATHS, *X86_TARGETS])
