# RUN: %python %s %t
"""Transforms large enough to be split give the same bits on two threads."""

from qfft_test.cases.fourier import primitive
from qfft_test.configurations import THREADED
from qfft_test.dtypes import F64
from qfft_test.runner import run
from qfft_test.samples import Samples

samples = Samples(16)
cases = [
    primitive(samples, "r2c", [(1501, 400), (0, 400), (3, 400)]),
    primitive(samples, "c2r", (9601, 20)),
    primitive(samples, "c2c", (1, 2**18)),
    primitive(samples, "c2c", (515, 139), F64),
    primitive(samples, "c2c", (128, 1531), dims=[0]),
    primitive(samples, "r2c", (67, 64, 64), dims=[1, 2]),
    primitive(samples, "c2c", [(1, 1048583), (2, 1048583)]),
    primitive(samples, "r2c", [(2**17,), (50021,), (30,)]),
]
run(cases, THREADED)
