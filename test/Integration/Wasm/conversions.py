# RUN: %python %s %t
"""Rounding and half-precision conversions in WebAssembly."""

from qfft_test.cases.elementwise import one_of_each_conversion
from qfft_test.configurations import wasm_targets
from qfft_test.runner import run
from qfft_test.samples import Samples

run(one_of_each_conversion(Samples(32)), wasm_targets())
