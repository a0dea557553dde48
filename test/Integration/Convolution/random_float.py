# RUN: %python %s %t
"""Seeded random float layers over all attributes, on whole numbers so that a wrong term shows."""

from qfft_test.cases.convolution import random_layer
from qfft_test.dtypes import F32, F64
from qfft_test.runner import run
from qfft_test.samples import Samples

run(
    random_layer(samples, data=samples.choice([F32, F32, F32, F64]), values="whole").case(samples)
    for samples in map(Samples, range(100, 120))
)
