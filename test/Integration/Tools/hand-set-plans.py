# RUN: %python %s %t
"""Plans that the cost model would not choose still give the right results."""

from qfft_test.cases.convolution import NHWC, Layer, geometry
from qfft_test.cases.fourier import primitive
from qfft_test.configurations import TUNED
from qfft_test.dtypes import F32, F64, U8
from qfft_test.runner import run
from qfft_test.samples import Samples

samples = Samples(5)


def transforms():
    for kind, shape, dims, plan in [
        ("c2c", (3, 30), [1], "rows16((2*3)*5)"),
        ("c2c", (5, 6), [1], "rows1(1*6*1)"),
        ("c2c", (21, 5), [0], "columns2(rader(2*3)*3)"),
        ("c2c", (2, 35), [1], "grid4(5, 7)"),
        ("c2c", (12, 3), [0], "grid2(bluestein(3, 5), 2*2)"),
        ("c2c", (2, 17), [1], "rader(grid4(4, 4))"),
        ("c2c", (1, 10), [1], "bluestein(10, grid1(3, 7))"),
        ("c2c", (6, 5), [0, 1], "columns8(3*2); rows2(rader(4))"),
        ("r2c", (3, 28), [1], "rows2(half(2*rader(6)))"),
        ("r2c", (2, 45), [1], "grid4(3*3, 5)"),
        ("r2c", (2, 22), [1], "half(rader(grid2(2, 5)))"),
        ("r2c", (11, 3), [0], "columns4(rader(half(5)))"),
        ("r2c", (2, 9), [1], "bluestein(9, rader(grid2(3, 4)))"),
        ("c2r", (3, 24), [1], "grid2(half(3), 4)"),
        ("c2r", (5, 15), [1], "rows4(bluestein(5, 7)*3)"),
        ("c2r", (2, 13), [1], "rader(grid2(4, 3))"),
        ("c2r", (10, 4), [1, 0], "rows8(2*2); half(bluestein(5, grid2(3, 3)))"),
        ("c2c", (2, 64), [1], "packed16(4*4*4)"),
        ("c2c", (2, 210), [1], "packed8((2*3)*7*5)"),
        ("c2c", (3, 5), [1], "packed1(5)"),
        ("c2c", (1, 23), [1], "bluestein(23, packed4(3*4*4))"),
        ("c2c", (9, 23), [1], "rows4(bluestein(23, (2*2)*3*rader(4)))"),
        ("r2c", (2, 23), [1], "bluestein(23, grid4(2*3, 7))"),
        ("c2r", (2, 90), [1], "half(packed4(3*5*3))"),
        ("c2c", (5, 600), [1], "rows2(runtime)"),
        ("r2c", (67, 3), [0], "columns8(runtime)"),
        ("c2r", (6, 4), [0, 1], "runtime; rows8(4)"),
    ]:
        yield primitive(samples, kind, shape, samples.choice([F32, F64]), dims).plan(plan)


def convolutions():
    layers = [
        Layer((1, 4, 9), 5, 19, (3, 3), geometry(2, 1, **NHWC), U8),
        Layer([(2, 3, 7), (1, 1, 1)], 6, 4, (2, 5), geometry([3, 2], groups=2), F32),
    ]
    for layer in layers:
        for plan in "tile 1x1, block 1x1", "tile 5x2, block 3x20", "tile 3x3, block 2x3, merged":
            yield layer.case(samples).plan(plan)
    depthwise = Layer((1, 2, 5), 35, 35, (2, 3), geometry(2, groups=35, **NHWC))
    yield depthwise.case(samples).plan("tile 3x2, block 7x3")


run([*transforms(), *convolutions()], [TUNED])
