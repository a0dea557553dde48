"""One program of a signal for each seed, whose first argument's only `?` is time."""

import numpy as np

from .. import checks, upstream
from ..case import Case
from ..dtypes import F32, I8
from ..samples import Samples, hamming
from .stacks import random_stack


def random_signal_program(seed):
    samples = Samples([seed, 2])
    case = random_stack(samples, is_dynamic=True) if samples.chance(0.4) else _filter(samples)
    case.title = f"seed {seed}, {case.title}"
    return case


def _filter(samples):
    case, rows = Case("filter"), samples.integer(1, 3)
    lengths = samples.integer(300, 600), samples.integer(150, 200)
    x = case.input(*(samples.noise((rows, n)) for n in lengths))
    for _ in range(samples.integer(1, 3)):
        x = samples.choice([_pad, _frames, _spectra, _spectra, _branches])(case, samples, x)
    peak = max(abs(sample).max() for sample in x.samples)
    if samples.chance(0.2):
        q = case.op("quantize", x, np.float32(peak / 100), np.int32(1), dtype=I8)
        case.returns(q, checks.within(absolute=1))
    return case.returns(x, checks.within(absolute=1e-5 * peak))


def _pad(case, samples, x):
    low, high = ([0, samples.integer(0, 40)] for _ in range(2))
    return upstream.pad(case, x, low, high, samples.integer(-2, 2))


def _branches(case, _, x):
    return upstream.elementwise(case, "add", x, upstream.elementwise(case, "absolute", x))


def _frames(case, samples, x):
    length = samples.integer(1, 30)
    hop = samples.integer(1, length + 3)
    frames = case.op("frame", x, frame_length=length, hop=hop)
    if samples.chance():
        frames = case.op("scale", frames, case.operand(samples.noise(length), samples.chance()))
    if samples.chance():
        frames = case.op("irfft", case.op("rfft", frames), lengths=[length])
    return case.op("overlap_add", frames, hop=hop + samples.integer(0, 2))


def _spectra(case, samples, x):
    n = samples.integer(4, 32)
    window = case.operand(hamming(n, F32), samples.chance(0.3))
    options = {"n_fft": n, "hop": samples.integer(1, n // 2), "center": samples.chance(0.7)}
    mode = samples.choice(["reflect", "constant", "replicate"])
    spectra = case.op("stft", x, window, pad_mode=mode, **options)
    if samples.chance():
        spectra = case.op("scale", spectra, samples.noise(n // 2 + 1))
    return case.op("istft", spectra, window, **options)
