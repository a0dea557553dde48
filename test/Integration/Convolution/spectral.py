# RUN: %python %s %t
"""Layers whose plans have transforms, with the same bits on two threads."""

from qfft_test.cases.programs import random_program, spectral_layer
from qfft_test.configurations import THREADED
from qfft_test.runner import run

run((random_program(seed, [spectral_layer]) for seed in range(20)), THREADED)
