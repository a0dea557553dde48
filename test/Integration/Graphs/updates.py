# RUN: %python %s %t
"""Tensors are values, whatever updates them, and run-time scales may have either sign."""

from qfft_test.cases.programs import random_program, signed_scales
from qfft_test.cases.updates import random_updates
from qfft_test.configurations import BOTH_PATHS, HOSTED
from qfft_test.runner import run

cases = [random_program(seed, [random_updates]) for seed in range(60)]
cases += [random_program(seed, [signed_scales]) for seed in range(16)]
run(cases, [*BOTH_PATHS, HOSTED])
