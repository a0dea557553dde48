# RUN: %python %s %t
"""The 22 functions of torch.fft, through the six families and four helpers, and the two views."""

from itertools import product

import numpy as np
from qfft_test import checks
from qfft_test.case import Case, Index, single_op
from qfft_test.cases.fourier import transform
from qfft_test.dtypes import BF16, C64, C128, F16, F32, F64, I8, I16, I32, U8, real_type
from qfft_test.runner import run
from qfft_test.samples import Samples

samples = Samples(13)
FAMILIES = ("fft", "ifft", "rfft", "irfft", "hfft", "ihfft")
NORMS = ("backward", "ortho", "forward")


def signal(family, shape, dtype=C64):
    return samples.noise(shape, real_type(dtype) if family in ("rfft", "ihfft") else dtype)


def every_form():
    """The 1-D, `2` and `n` forms; each family meets each norm."""
    for turn, family in enumerate(FAMILIES):
        norms = NORMS[turn % 3 :] + NORMS[: turn % 3]
        for dims, norm in zip((None, [-2, -1], [0, 1, 2]), norms, strict=True):
            x = signal(family, (3, 4, 7), samples.choice([C64, C64, C128]))
            yield transform(family, x, dims=dims, norm=norm)


def padding_and_trimming():
    for family in FAMILIES:
        yield transform(family, signal(family, (5, 6, 8)), lengths=[4, 21])
        yield transform(family, signal(family, (9, 3, 5)), dims=[2, 0], lengths=[8, 5])
    for family in ("rfft", "irfft"):
        yield transform(family, signal(family, (5, 6)), lengths=[7, -1])
    yield transform("irfft", signal("irfft", (9, 1)), lengths=[1])
    yield transform("fft", signal("fft", (3, 0)), lengths=[4])


def promotion():
    for dtype in (I8, U8, I16, I32, F16, BF16):
        yield transform("rfft", samples.noise((3, 12), dtype))
    for family, dtype in (("fft", I16), ("ifft", F64), ("irfft", F32), ("hfft", F32)):
        yield transform(family, samples.noise((3, 9), dtype))


def shifts():
    for name, (dims, dtype) in product(
        ("fftshift", "ifftshift"), ((None, F32), ([-1], C64), ([0, 1], U8), ([2, 0], C128))
    ):
        yield single_op(name, samples.noise((5, 4, 19), dtype), dims=dims)
    yield single_op("fftshift", np.arange(5, dtype=I32), expected=[3, 4, 0, 1, 2])
    yield single_op("ifftshift", np.arange(5, dtype=I32), expected=[2, 3, 4, 0, 1])


def frequencies():
    for name, dtype in product(("fftfreq", "rfftfreq"), (F32, F64)):
        options = {"dtype": dtype, "check": checks.within(relative=2 * np.finfo(dtype).eps)}
        for n, spacing in ((5, None), (38, 1 / 16000), (1, 0.3), (0, None)):
            yield single_op(name, n=n, d=spacing, **options)
        yield single_op(name, n=Index(8, 1, 0, 37), d=0.1, **options).rejects(-1)


def views():
    for dtype, shape in product((C64, C128), ((), (3, 19))):
        yield single_op("view_as_real", samples.noise(shape, dtype))
        yield single_op("view_as_complex", samples.noise((*shape, 2), real_type(dtype)))
    case = Case("views that cancel")
    pairs = case.input(samples.noise((7, 2)))
    yield case.returns(case.op("view_as_real", case.op("view_as_complex", pairs)))


run([*every_form(), *padding_and_trimming(), *promotion(), *shifts(), *frequencies(), *views()])
