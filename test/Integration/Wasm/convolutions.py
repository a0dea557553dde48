# RUN: %python %s %t
"""Convolutions in WebAssembly."""

from qfft_test.cases.convolution import one_of_each_kernel
from qfft_test.configurations import wasm_targets
from qfft_test.runner import run
from qfft_test.samples import Samples

run((layer.case(Samples(33)) for layer in one_of_each_kernel()), wasm_targets())
