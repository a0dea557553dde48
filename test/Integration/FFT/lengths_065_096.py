# RUN: %python %s %t
"""Every transform length from 65 to 96."""

from qfft_test.cases.fourier import length_sweep
from qfft_test.runner import run

run(length_sweep(65, 96))
