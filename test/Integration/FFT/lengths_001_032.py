# RUN: %python %s %t
"""Every transform length from 1 to 32."""

from qfft_test.cases.fourier import length_sweep
from qfft_test.runner import run

run(length_sweep(1, 32))
