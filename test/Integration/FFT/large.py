# RUN: %python %s %t
"""Lengths beyond the sweep, up to 2^20."""

from qfft_test.cases.fourier import primitive
from qfft_test.dtypes import F32, F64
from qfft_test.runner import run
from qfft_test.samples import Samples

POWERS_OF_TWO = [
    ("c2c", (3, 4096), F64),
    ("r2c", (19, 4096), F32),
    ("c2r", (9, 1024), F32),
    ("c2c", (1, 16384), F32),
    ("r2c", (1, 65536), F32),
    ("c2r", (1, 2**17), F64),
    ("c2c", (1, 2**20), F32),
    ("c2c", (1, 2**20), F64),
    ("r2c", (1, 2**21), F32),
]
SMOOTH = [
    ("r2c", (19, 960), F32),
    ("c2c", (12, 1200), F32),
    ("c2c", (1, 3**9), F32),
    ("c2c", (2, 2 * 3 * 5 * 7 * 11 * 13), F64),
    ("c2r", (1, 44100), F32),
]
PRIME = [
    ("c2c", (1, 1009), F32),
    ("c2c", (9, 2879), F64),  # 2879 starts a chain of primes p, (p - 1) / 2, ...
    ("c2c", (1, 65537), F32),
    ("c2c", (1, 100003), F64),
]
LARGE_PRIME_FACTOR = [
    ("c2c", (3, 17 * 19 * 23), F32),
    ("r2c", (2, 4 * 1013), F64),
    ("c2c", (1, 257 * 263), F32),
]
ODD_REAL = [
    ("r2c", (19, 441), F32),
    ("c2r", (1, 3375), F64),
    ("r2c", (1, 10007), F32),
    ("c2r", (3, 3 * 509), F32),
]

samples = Samples(9)
rows = POWERS_OF_TWO + SMOOTH + PRIME + LARGE_PRIME_FACTOR + ODD_REAL
run(primitive(samples, *row) for row in rows)
