# RUN: %python %s %t
"""The transforms take complex<f16>, and compute in f32."""

import numpy as np
from qfft_test import checks, oracles
from qfft_test.case import Case
from qfft_test.configurations import BASELINE_X86, BOTH_PATHS, STOCK, runnable_targets
from qfft_test.dtypes import C32, F16, widen
from qfft_test.ir import attribute_dictionary, tensor_type
from qfft_test.runner import run
from qfft_test.samples import Samples

samples = Samples(16)


def transform(name, shape, from_pairs=False, **attributes):
    case = Case(f"{name} of complex<f16>")
    pairs = samples.noise((*shape, 2), F16)
    numbers = pairs.view(C32)[..., 0]
    x = case.input(pairs if from_pairs else numbers)
    if from_pairs:
        written = tensor_type(shape, C32)
        x = case.define(f"qfft.view_as_complex {x.name} : ({x.type}) -> {written}", [numbers])
    y = getattr(oracles, name)(widen(numbers), **attributes)
    text = f'"qfft.{name}"({x.name}){attribute_dictionary(attributes)}'
    result = case.define(f"{text} : ({x.type}) -> {tensor_type(y.shape, y.dtype)}", [np.asarray(y)])
    return case.returns(result, checks.relative_l2(1e-6))


cases = [
    transform("fft", (5, 64)),
    transform("fft", (37, 12), from_pairs=True, lengths=[16]),
    transform("ifft", (6, 10), dims=[0, 1]),
    transform("irfft", (3, 33)),
    transform("hfft", (9, 4), dims=[0]),
    transform("fft_c2c", (17,), forward=False),
    transform("fft_c2r", (4, 9), last_dim_size=17),
    transform("stft", (200,), n_fft=32, onesided=False),
    transform("istft", (7, 17), n_fft=32),
]
run(cases, [*BOTH_PATHS, STOCK, *{BASELINE_X86} & set(runnable_targets())])
