# RUN: %python %s %t
"""Convolutions as shaped for other x86 CPUs."""

from qfft_test.cases.convolution import one_of_each_kernel, random_layer
from qfft_test.configurations import X86_TARGETS
from qfft_test.runner import run
from qfft_test.samples import Samples

samples = Samples(21)
layers = [*one_of_each_kernel(), *(random_layer(samples) for _ in range(8))]
run((layer.case(samples) for layer in layers), X86_TARGETS)
