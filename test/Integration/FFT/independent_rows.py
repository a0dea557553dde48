# RUN: %python %s %t
"""A row that is NaN, huge or zero leaves the other rows of its batch within the error bound."""

import numpy as np
from qfft_test.cases.fourier import transform
from qfft_test.dtypes import C64, F32
from qfft_test.runner import run
from qfft_test.samples import Samples

samples = Samples(12)


def uneven_rows(size, dtype):
    rows = samples.noise((19, size), dtype)
    rows[[2, 18], 1] = np.nan
    rows[5] *= 1e12
    rows[[4, 9]] = 0
    rows[12] *= 1e-12
    return rows


def cases():
    for length in (16, 45, 62, 400):
        yield transform("fft_r2c", uneven_rows(length, F32))
        yield transform("fft_c2r", uneven_rows(length // 2 + 1, C64), last_dim_size=length)
    yield transform("fft_c2c", uneven_rows(47, C64))
    yield transform("fft_r2c", uneven_rows(32, F32).T, dims=[0])


run(cases())
