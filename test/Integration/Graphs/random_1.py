# RUN: %python %s %t
"""Layout inference, fusion and threads keep the results of seeded random graphs."""

from qfft_test.cases.graphs import random_graph
from qfft_test.configurations import BOTH_PATHS, THREADS
from qfft_test.runner import run

run(map(random_graph, range(20, 40)), [*BOTH_PATHS, THREADS])
