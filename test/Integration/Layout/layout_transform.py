# RUN: %python %s %t
"""layout_transform between plain and blocked layouts."""

import numpy as np
from qfft_test.case import Case, single_op
from qfft_test.dtypes import BF16, C64, F32, F64, I8, I16, I32, U8
from qfft_test.runner import run
from qfft_test.samples import Samples

samples = Samples(8)


def transform(x, source, destination, **options):
    return single_op("layout_transform", x, src_layout=source, dst_layout=destination, **options)


def static_sizes():
    for source, destination, shape, dtype in [
        ("NCHW", "NCHW", (2, 3, 4, 5), F32),
        ("NCHW", "NHWC", (2, 19, 5, 7), F32),
        ("NCHW", "NHWC", (1, 33, 9, 17), U8),
        ("NHWC", "NCHW", (2, 5, 7, 19), I8),
        ("NHWC", "NCHW", (2, 5, 7, 3), C64),
        ("IOHW", "HWOI", (3, 2, 4, 5), BF16),
        ("NCW", "NWC", (2, 9, 17), F64),
        ("NCHW", "NCHW4c", (2, 12, 3, 5), I8),
        ("NCHW16c", "NHWC", (2, 2, 3, 5, 16), F32),
        ("NCHW4c", "NCHW6c", (1, 3, 2, 5, 4), I16),
        ("OIHW", "OIHW4i16o4i", (32, 32, 2, 3), I8),
        ("OIHW2i4o2i", "HWIO2o", (2, 3, 2, 3, 2, 4, 2), I32),
    ]:
        yield transform(samples.noise(shape, dtype), source, destination)
    # Later blocks vary fastest.
    blocked = [[[[0, 1], [8, 9]], [[2, 3], [10, 11]]], [[[4, 5], [12, 13]], [[6, 7], [14, 15]]]]
    yield transform(np.arange(16, dtype=I8).reshape(2, 8), "OI", "OI2i2o2i", expected=[blocked])


def dynamic_sizes():
    images = [samples.noise(shape) for shape in ((2, 8, 3, 5), (0, 8, 1, 1), (1, 8, 7, 19))]
    yield transform(images, "NCHW", "NHWC")
    yield transform(images, "NCHW", "NCHW4c")
    channels = [samples.noise((2, count, 3, 5)) for count in (8, 20)]
    yield transform(channels, "NCHW", "NCHW4c").rejects(6)


def chains():
    for runtime in (False, True):
        for middle, last in (("NCHW4c", "NCHW"), ("NHWC", "NCHW2c")):
            case = Case(f"NCHW to {middle} to {last}")
            x = case.operand(samples.noise((2, 8, 3, 5), I8), runtime)
            y = case.op("layout_transform", x, src_layout="NCHW", dst_layout=middle)
            yield case.returns(case.op("layout_transform", y, src_layout=middle, dst_layout=last))


run([*static_sizes(), *dynamic_sizes(), *chains()])
