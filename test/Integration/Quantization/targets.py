# RUN: %python %s %t
"""Rounding and half-precision conversions on x86-64 without extensions, and on two threads."""

import numpy as np
from qfft_test.case import single_op
from qfft_test.cases.elementwise import one_of_each_conversion
from qfft_test.configurations import THREADED, X86_TARGETS
from qfft_test.dtypes import I8
from qfft_test.runner import run
from qfft_test.samples import Samples

samples = Samples(5)
large = single_op("quantize", samples.noise((1021, 1031)), np.float32(0.02), np.int32(3), dtype=I8)
run([*one_of_each_conversion(samples), large], [*THREADED, *X86_TARGETS])
