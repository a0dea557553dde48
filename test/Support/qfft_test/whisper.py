"""Whisper's log-mel front end, as one would write it in torch."""

import numpy as np
import torch

SAMPLES = 30 * 16000


def mel_filters(bands=80, bins=201, highest_hertz=8000):
    """Triangles of equal area on Slaney's scale: linear up to 1 kHz, and logarithmic above."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(highest_hertz / 1000) / step, bands + 2)
    edges = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp(step * (mels - 15)))
    hertz = np.linspace(0, highest_hertz, bins)
    triangles = [
        np.interp(hertz, edges[i : i + 3], [0, 2 / (edges[i + 2] - edges[i]), 0])
        for i in range(bands)
    ]
    return torch.tensor(np.array(triangles), dtype=torch.float32)


def log_mel(audio, filters):
    spectra = torch.stft(audio, 400, 160, window=torch.hann_window(400), return_complex=True)
    power = spectra[..., :-1].abs() ** 2
    levels = torch.clamp(filters @ power, min=1e-10).log10()
    return (torch.maximum(levels, levels.max() - 8.0) + 4.0) / 4.0
