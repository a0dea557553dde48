# RUN: %python %s %t
# REQUIRES: aarch64-runner
"""Convolutions on Arm CPUs with no dot product, with sdot, and with smmla, real or emulated."""

from qfft_test.cases.convolution import one_of_each_kernel
from qfft_test.configurations import AARCH64_TARGETS, Configuration
from qfft_test.runner import run
from qfft_test.samples import Samples

samples = Samples(22)
emulated = Configuration(
    "emulated-smmla", ("--triple", "aarch64-linux-gnu"), emulate="neoverse-v2", is_aarch64=True
)
run((layer.case(samples) for layer in one_of_each_kernel()), (*AARCH64_TARGETS, emulated))
