# RUN: %python %s %t
"""Seeded random integer layers over all attributes, bit for bit."""

from qfft_test.cases.convolution import random_layer
from qfft_test.runner import run
from qfft_test.samples import Samples

run(random_layer(samples).case(samples) for samples in map(Samples, range(64)))
