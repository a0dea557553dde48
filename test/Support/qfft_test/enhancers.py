"""The speech enhancers of the test data. Each takes a frame and its state, and gives both."""

import itertools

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


def _run(function, session, frames):
    """Each step's inputs and its output, with the state fed back. `session` tells the shapes."""
    feeds = {value.name: np.zeros(value.shape, np.float32) for value in session.get_inputs()}
    first, *states = feeds.values()
    for frame in frames:
        inputs = frame.astype(np.float32).reshape(first.shape), *states
        output, *states = function(*inputs)
        yield dict(zip(feeds, inputs, strict=True)), output


def stream(function, session, frames):
    """The output for each frame."""
    return np.array([output for _, output in _run(function, session, frames)])


def enhance(session, frames):
    return stream(as_function(session), session, frames)


def find_middle_feeds(session, frames):
    """The inputs of the step halfway through, whose state is a real one."""
    steps = _run(as_function(session), session, frames)
    return next(itertools.islice(steps, len(frames) // 2, None))[0]
