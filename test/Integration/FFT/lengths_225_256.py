# RUN: %python %s %t
"""Every transform length from 225 to 256."""

from qfft_test.cases.fourier import length_sweep
from qfft_test.runner import run

run(length_sweep(225, 256))
