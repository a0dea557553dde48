# RUN: %python %s %t
# REQUIRES: aarch64-runner
"""Transforms on Arm CPUs."""

from qfft_test.cases.fourier import one_of_each_strategy
from qfft_test.configurations import AARCH64_TARGETS
from qfft_test.runner import run
from qfft_test.samples import Samples

run(one_of_each_strategy(Samples(15)), AARCH64_TARGETS)
