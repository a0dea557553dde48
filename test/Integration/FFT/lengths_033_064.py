# RUN: %python %s %t
"""Every transform length from 33 to 64."""

from qfft_test.cases.fourier import length_sweep
from qfft_test.runner import run

run(length_sweep(33, 64))
