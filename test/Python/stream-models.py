# REQUIRES: python-package, onnx, onnxruntime, torch
# RUN: %unittest
"""Streams of torch modules and of ONNX models give the framework's result."""

import io
import unittest

import numpy as np
import onnx
import qfft
import torch
from torch import nn

torch.manual_seed(0)


class Enhancer(nn.Module):
    def __init__(self, recurrent):
        super().__init__()
        self.encode, self.decode = nn.Conv1d(1, 8, 8, 4, 2), nn.ConvTranspose1d(8, 1, 8, 4, 2)
        self.recurrent, self.norm, self.gate = recurrent, nn.LayerNorm(8), nn.Linear(8, 8)

    def forward(self, x):
        y = torch.relu(self.encode(x))
        h = self.recurrent(y.transpose(1, 2))[0][..., :8]
        return self.decode(y * torch.sigmoid(self.gate(self.norm(h))).transpose(1, 2))


class Causal(nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.second = nn.Conv1d(1, 6, 3, dilation=2), nn.Conv1d(6, 6, 4, padding=3)

    def forward(self, x):
        y = self.first(nn.functional.pad(x, (4, 0)))
        y = y + torch.tanh(self.second(y + torch.ones_like(y))[..., :-3])
        return nn.functional.avg_pool1d(nn.functional.interpolate(y, scale_factor=2), 3)


class Mask(nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("window", torch.hann_window(32))
        self.layer = nn.Conv1d(17, 17, 3, padding=1)

    def forward(self, x):
        s = torch.stft(x[0], 32, 8, window=self.window, return_complex=True)
        s = s * torch.sigmoid(self.layer(s.abs()))
        return torch.istft(s, 32, 8, window=self.window, length=x.shape[-1])


class Bands(nn.Module):
    """Both ways along each frame, so time is the batch."""

    def __init__(self):
        super().__init__()
        self.encode = nn.Conv1d(1, 20, 8, 4)
        self.recurrent = nn.GRU(4, 3, batch_first=True, bidirectional=True)

    def forward(self, x):
        frames = self.encode(x)[0].T.reshape(-1, 5, 4)
        return self.recurrent(frames)[0].flatten(1).T


class Skip(nn.Module):
    def __init__(self):
        super().__init__()
        self.down, self.up = nn.Conv1d(1, 3, 8, 4), nn.ConvTranspose1d(3, 1, 8, 4)

    def forward(self, x):
        x = torch.cat([x[..., :1], x[..., 1:] - 0.97 * x[..., :-1]], -1)
        x = nn.functional.max_pool1d(x, 2)
        y = self.up(self.down(x))
        return y * x[..., : y.shape[-1]]


def to_onnx(module, x):
    file, axes = io.BytesIO(), {"x": {2: "time"}}
    torch.onnx.export(module, (x,), file, input_names=["x"], dynamic_axes=axes, dynamo=False)
    return onnx.load_from_string(file.getvalue())


class Models(unittest.TestCase):
    def check(self, stream, module):
        x = torch.randn(1, 1, 203)
        pieces = [stream.push(part) for part in np.split(x.numpy(), [0, 1, 2, 30, 31, 150], -1)]
        joined = np.concatenate([*pieces, stream.flush()], -1)
        np.testing.assert_allclose(joined, module(x).detach().numpy(), atol=1e-5, strict=True)

    def test_models(self):
        example = torch.randn(1, 1, 64)
        for module in (
            Enhancer(nn.GRU(8, 8, batch_first=True)),
            Enhancer(nn.LSTM(8, 8, 2, batch_first=True)),
            Enhancer(nn.RNN(8, 8, batch_first=True)),
            Causal(),
            Bands(),
            Skip(),
        ):
            with self.subTest(module, route="ONNX"):
                self.check(qfft.stream(to_onnx(module.eval(), example)), module)
            with self.subTest(module, route="torch"):
                self.check(qfft.stream(module, example=example), module)

    def test_a_spectrogram(self):
        module = Mask()
        self.check(qfft.stream(module, example=torch.randn(1, 1, 64)), module)

    def test_a_backward_layer_is_refused(self):
        module = Enhancer(nn.GRU(8, 8, batch_first=True, bidirectional=True))
        with self.assertRaisesRegex(qfft.CompileError, "cannot stream"):
            qfft.stream(to_onnx(module, torch.randn(1, 1, 64)))


unittest.main(warnings="ignore")
