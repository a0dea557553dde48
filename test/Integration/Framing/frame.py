# RUN: %python %s %t
"""frame and overlap_add."""

from qfft_test import checks
from qfft_test.case import single_op
from qfft_test.dtypes import C64, F32, F64, I16, U8
from qfft_test.runner import run
from qfft_test.samples import Samples

samples = Samples(17)
# Frames that overlap, that touch, and that leave gaps.
LENGTHS_AND_HOPS = ((20, 5), (19, 7), (8, 1), (16, 16), (5, 9), (1, 1))


def overlap_add(frames, hop):
    # The order of the additions is not specified.
    return single_op("overlap_add", frames, hop=hop, check=checks.relative_l2(2e-7, [-1]))


def static_sizes():
    for (length, hop), dtype in zip(LENGTHS_AND_HOPS, (F32, I16, F64, U8, C64, F32), strict=True):
        batch = samples.choice([(), (3,), (2, 3)])
        yield single_op("frame", samples.noise((*batch, 101), dtype), frame_length=length, hop=hop)
        yield overlap_add(samples.noise((*batch, 11, length), samples.choice([F32, C64])), hop)
    yield single_op("frame", samples.noise(20), frame_length=20, hop=3)
    yield overlap_add(samples.noise((1, 20)), 3)
    exact = samples.integers((2, 9, 20), F64, 2**40, 2**41)
    yield single_op("overlap_add", exact, hop=6)


def dynamic_sizes():
    signals = [samples.noise(shape) for shape in ((2, 101), (0, 50), (1, 20), (3, 26), (1, 27))]
    yield single_op("frame", signals, frame_length=20, hop=7).rejects(2, 19).rejects(-1, 101)
    frames = [samples.noise(shape) for shape in ((2, 11, 20), (0, 3, 20), (3, 1, 20))]
    yield overlap_add(frames, 7).rejects(2, -1)
    yield overlap_add([samples.noise((6, length)) for length in (20, 3, 9)], 4)


run([*static_sizes(), *dynamic_sizes()])
