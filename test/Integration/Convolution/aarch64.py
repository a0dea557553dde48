# RUN: %python %s %t
# REQUIRES: aarch64-runner
"""Convolutions on Arm CPUs with no dot product, with sdot, and with smmla."""

from qfft_test.cases.convolution import one_of_each_kernel
from qfft_test.configurations import AARCH64_TARGETS
from qfft_test.runner import run
from qfft_test.samples import Samples

samples = Samples(22)
run((layer.case(samples) for layer in one_of_each_kernel()), AARCH64_TARGETS)
