# RUN: %python %s %t
"""One compiled function for every length: each radix, both uses of the lanes, and Bluestein's."""

from qfft_test.cases.fourier import primitive
from qfft_test.configurations import TUNED
from qfft_test.dtypes import F32, F64
from qfft_test.runner import run
from qfft_test.samples import Samples

samples = Samples(21)
# The longest passes, the most uneven grids, and the least prime that has no pass.
LONG = (256, 513, 1000, 1009, 61 * 61, 17**3, 2 * 59 * 64, 2 * 67, 3**9, 48000, 65537, 2**18)
rows = [(batch, n) for n in range(1, 140) for batch in (1, 19)]
rows += [(9, 512), (9, 514), *((2, n) for n in LONG)]
columns = [(2, n, inner) for n in (1, 2, 15, 64, 67, 134, 600) for inner in (0, 1, 2, 5, 16, 37)]

cases = [
    primitive(samples, "c2c", rows, F32),
    primitive(samples, "c2c", rows, F64, forward=False, normalization="n"),
    primitive(samples, "r2c", rows, F32),
    primitive(samples, "c2r", rows, F64, normalization="sqrt_n"),
    primitive(samples, "r2c", columns, F64, dims=[1]),
    primitive(samples, "c2r", columns, F32, dims=[1]),
    primitive(samples, "c2c", [(n, 2) for n in (1, 50, 71)], dims=[0]),
    primitive(samples, "c2c", [(n, 11) for n in (1, 50, 71)], dims=[0]),
    # Known lengths whose tables would take the compiler too long.
    primitive(samples, "c2c", (1, 2097169)),
    primitive(samples, "c2r", (2, 1048583), F64),
    primitive(samples, "r2c", (1, 2 * 1048583)),
    # Constant tables from a transform in doubles.
    primitive(samples, "c2c", (1, 262147), F64),
]
run(cases, [TUNED])
