# RUN: %python %s %t
"""Transforms as shaped for other x86 CPUs."""

from qfft_test.cases.fourier import one_of_each_strategy
from qfft_test.configurations import X86_TARGETS
from qfft_test.runner import run
from qfft_test.samples import Samples

run(one_of_each_strategy(Samples(14)), X86_TARGETS)
