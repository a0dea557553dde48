# RUN: %python %s %t
"""Seeded random layers: forward and transposed, in two and three dimensions."""

from qfft_test.cases.programs import any_layer, random_program
from qfft_test.runner import run

run(random_program(seed, [any_layer]) for seed in range(64))
