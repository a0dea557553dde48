# RUN: %python %s %t
"""Paired sites, views that move past kernels, and kernels that store several results."""

from qfft_test.cases.programs import planned_layer, random_program, reshaped_layer, sliced_transform
from qfft_test.configurations import THREADED
from qfft_test.runner import run

KINDS = [planned_layer, planned_layer, reshaped_layer, sliced_transform]
run((random_program(seed, KINDS) for seed in range(32)), THREADED)
