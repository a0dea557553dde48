# RUN: %python %s %t
"""Every transform length from 97 to 128."""

from qfft_test.cases.fourier import length_sweep
from qfft_test.runner import run

run(length_sweep(97, 128))
