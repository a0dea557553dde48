# RUN: %python %s %t
"""Stacks of layers give the same results in tiles, however short those are."""

from qfft_test.cases.programs import random_program
from qfft_test.cases.stacks import random_stack
from qfft_test.configurations import TILED, TUNED
from qfft_test.runner import run

run((random_program(seed, [random_stack]) for seed in range(12)), (TUNED, TILED))
