# RUN: %python %s %t
"""Every transform length from 129 to 160."""

from qfft_test.cases.fourier import length_sweep
from qfft_test.runner import run

run(length_sweep(129, 160))
