# RUN: %python %s %t
"""Transforms in WebAssembly."""

from qfft_test.cases.fourier import one_of_each_strategy
from qfft_test.configurations import wasm_targets
from qfft_test.runner import run
from qfft_test.samples import Samples

run(one_of_each_strategy(Samples(31)), wasm_targets())
