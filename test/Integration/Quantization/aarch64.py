# RUN: %python %s %t
# REQUIRES: aarch64-runner
"""Rounding and half-precision conversions on Arm CPUs."""

from qfft_test.cases.elementwise import one_of_each_conversion
from qfft_test.configurations import AARCH64_TARGETS
from qfft_test.runner import run
from qfft_test.samples import Samples

run(one_of_each_conversion(Samples(6)), AARCH64_TARGETS)
