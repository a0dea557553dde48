# RUN: %python %s %t
"""linalg's named convolutions."""

from qfft_test.cases.linalg import named_convolution
from qfft_test.cases.programs import random_program
from qfft_test.runner import run

run(random_program(seed, [named_convolution]) for seed in range(48))
