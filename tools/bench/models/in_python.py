"""A torch program under `torch.compile`, and the cost of a call."""

from collections.abc import Iterator

import numpy as np
import qfft.torch
import scipy.fft
import torch
from qfft_test import whisper as front_end
from qfft_test.onnx_models import decibels, read_speech

from bench.models.comparison import SPEECH, Row, race


def whisper() -> Iterator[Row]:
    torch.set_num_threads(1)
    inputs = (
        torch.from_numpy(np.resize(read_speech(SPEECH), front_end.SAMPLES)),
        front_end.mel_filters(),
    )
    eager = front_end.log_mel
    compiled = torch.compile(eager, backend=qfft.torch.backend)
    agreement = decibels(compiled(*inputs).numpy(), eager(*inputs).numpy())
    yield Row(
        "Whisper's log-mel, 30 s",
        race(lambda: eager(*inputs), lambda: compiled(*inputs)),
        agreement,
        70,
    )


def calls() -> Iterator[Row]:
    """On so little data, the time is that of the call."""
    kernel = qfft.compile(
        """func.func @f(%x: tensor<?x4xf32>) -> tensor<?x3xcomplex<f32>> {
          %y = qfft.rfft %x : (tensor<?x4xf32>) -> tensor<?x3xcomplex<f32>>
          return %y : tensor<?x3xcomplex<f32>>
        }"""
    )
    x = np.random.default_rng(0).standard_normal((1, 4), np.float32)
    for name, function in (("a `Kernel`", kernel), ("`qfft.fft.rfft`", qfft.fft.rfft)):
        times = race(lambda: scipy.fft.rfft(x), lambda f=function: f(x))  # type: ignore[misc]
        yield Row(
            f"Calling {name}, against SciPy", times, decibels(function(x), scipy.fft.rfft(x)), 70
        )
