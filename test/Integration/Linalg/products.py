# RUN: %python %s %t
"""linalg's matrix products, with constant and with run-time matrices."""

from qfft_test.cases.linalg import product
from qfft_test.cases.programs import random_program
from qfft_test.runner import run

run(random_program(seed, [product]) for seed in range(64))
