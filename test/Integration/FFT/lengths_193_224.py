# RUN: %python %s %t
"""Every transform length from 193 to 224."""

from qfft_test.cases.fourier import length_sweep
from qfft_test.runner import run

run(length_sweep(193, 224))
