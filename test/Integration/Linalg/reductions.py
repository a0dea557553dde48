# RUN: %python %s %t
"""Reductions and softmax over any axes."""

from qfft_test.cases.linalg import reduction
from qfft_test.cases.programs import random_program
from qfft_test.runner import run

run(random_program(seed, [reduction]) for seed in range(96))
