# RUN: %python %s %t
"""Every transform length from 161 to 192."""

from qfft_test.cases.fourier import length_sweep
from qfft_test.runner import run

run(length_sweep(161, 192))
