# RUN: %python %s %t
"""Programs that upstream's bufferization or deallocation once got wrong, through stock tools."""

import numpy as np
from qfft_test import checks
from qfft_test.case import Case, single_op
from qfft_test.cases.fourier import primitive
from qfft_test.cases.programs import random_program
from qfft_test.configurations import STOCK_ROUTES
from qfft_test.dtypes import I8, I32
from qfft_test.runner import run
from qfft_test.samples import Samples

samples = Samples(18)
zero, one = np.int32(0), np.float32(1)
data, weight = samples.noise((1, 8, 4, 4), I8), samples.noise((8, 8, 2, 2), I8)
layer = single_op(
    "qnn_conv2d_transpose", data, weight, zero, zero, one, one, dtype=I32, strides=[2, 2]
)

reread = Case(
    "a complex buffer is read again, behind a cast, after other buffers have come and gone"
)
rows = reread.op("rfft", reread.input(samples.noise((64, 256))))
for spectrum in rows, reread.op("fft", rows, dims=[0]):
    reread.returns(reread.op("irfft", spectrum), checks.relative_l2(1e-6))

# Loops that trade tensors or hand on other ones, and functions that return one tensor twice.
aliases = [random_program(seed) for seed in (72, 106, 196, 221, 305, 313, 398)]
shared = single_op("rfft", samples.noise((512, 1024)), check=checks.relative_l2(1e-6))
any_length = primitive(samples, "r2c", [(19, 30), (2, 67), (1, 1000)])
run([layer, reread, shared, any_length, *aliases], STOCK_ROUTES)
