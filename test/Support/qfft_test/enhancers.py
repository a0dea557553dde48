"""The speech enhancers of the test data. Each takes a frame and its state, and gives both."""

import numpy as np

WINDOW = np.sin(np.pi * np.arange(512) / 512)


def cut_frames(speech):
    return np.lib.stride_tricks.sliding_window_view(speech, 512)[::256]


def cut_spectra(speech):
    bins = np.fft.rfft(cut_frames(np.pad(speech, 256, "reflect")) * WINDOW)
    return np.stack([bins.real, bins.imag], -1)


MODELS = {
    "FastEnhancer": ("fastenhancer/fastenhancer_t.onnx", cut_frames),
    "FSPEN": ("fastenhancer/fspen.spec.onnx", cut_spectra),
    "GTCRN": ("gtcrn/gtcrn.onnx", cut_spectra),
    "DTLN 1": ("dtln/model_1.onnx", lambda speech: abs(np.fft.rfft(cut_frames(speech)))),
    "DTLN 2": ("dtln/model_2.onnx", cut_frames),
}
"""Each one's file, and what makes its frames."""


def as_function(session):
    names = [value.name for value in session.get_inputs()]
    return lambda *arrays: session.run(None, dict(zip(names, arrays, strict=True)))


def stream(function, session, frames):
    """The output for each frame, with the state fed back. `session` tells the shapes."""
    first, *states = (np.zeros(value.shape, np.float32) for value in session.get_inputs())
    outputs = []
    for frame in frames:
        output, *states = function(frame.astype(np.float32).reshape(first.shape), *states)
        outputs.append(output)
    return np.array(outputs)
