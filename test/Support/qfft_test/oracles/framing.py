"""Framing, overlap-add and the short-time transforms built on them."""

import numpy as np

from ..dtypes import cast, complex_type, real_type
from .transforms import extended, resize

_NUMPY_PAD_MODES = {
    "reflect": "reflect",
    "constant": "constant",
    "replicate": "edge",
    "circular": "wrap",
}
_SMALLEST_ENVELOPE = 1e-11


def frame(x, *, frame_length, hop):
    starts = np.arange(0, x.shape[-1] - frame_length + 1, hop)
    return x[..., starts[:, None] + np.arange(frame_length)]


def overlap_add(frames, *, hop):
    *batch, count, length = frames.shape
    signal = np.zeros((*batch, length + hop * (count - 1)), frames.dtype)
    for index in range(count):
        signal[..., index * hop : index * hop + length] += frames[..., index, :]
    return signal


def stft(
    x,
    window=None,
    *,
    n_fft,
    hop=None,
    center=True,
    pad_mode="reflect",
    onesided=True,
    normalized=False,
):
    signal = extended(x)
    if center:
        widths = [(0, 0)] * (x.ndim - 1) + [(n_fft // 2, n_fft // 2)]
        signal = np.pad(signal, widths, _NUMPY_PAD_MODES[pad_mode])
    frames = frame(signal, frame_length=n_fft, hop=hop or n_fft // 4) * _full(window, n_fft)
    spectra = np.fft.fft(frames, norm="ortho" if normalized else "backward")
    return cast(spectra[..., : n_fft // 2 + 1] if onesided else spectra, complex_type(x.dtype))


def istft(spectra, window=None, *, n_fft, hop=None, center=True, length=None, normalized=False):
    hop = hop or n_fft // 4
    frames = np.fft.irfft(extended(spectra), n_fft, norm="ortho" if normalized else "backward")
    window = cast(_full(window, n_fft), frames.dtype)
    envelope = overlap_add(np.broadcast_to(window**2, frames.shape[-2:]), hop=hop)
    summed = overlap_add(frames * window, hop=hop)
    signal = np.where(envelope < _SMALLEST_ENVELOPE, 0, summed / envelope)
    margin = n_fft // 2 if center else 0
    if length is None:
        length = signal.shape[-1] - 2 * margin
    return cast(resize(signal[..., margin:], -1, length), real_type(spectra.dtype))


def _full(window, n_fft):
    if window is None:
        return np.ones(n_fft)
    left = (n_fft - len(window)) // 2
    return np.pad(window, (left, n_fft - len(window) - left))
