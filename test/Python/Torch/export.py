# RUN: %unittest
"""qfft.torch.export."""

import subprocess
import unittest

import qfft.torch
import torch
import torch.ao.quantization.fx._decomposed

torch.manual_seed(0)
quantized = torch.ops.quantized_decomposed


class Vocoder(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.layer = torch.nn.ConvTranspose1d(3, 10, 4, 2)
        self.register_buffer("window", torch.hann_window(8), persistent=False)

    def forward(self, x):
        magnitude, phase = self.layer(x).relu_().chunk(2, 1)
        signal = torch.istft(torch.polar(magnitude, phase), 8, 2, window=self.window)
        return signal, torch.stft(signal, 8, window=self.window, return_complex=True).abs()


class Function(torch.nn.Module):
    def __init__(self, forward):
        super().__init__()
        self.forward = forward


class Export(unittest.TestCase):
    @torch.no_grad()
    def test_dynamic_program(self):
        model = Vocoder()
        dynamic = {"x": {0: torch.export.Dim.DYNAMIC, 2: torch.export.Dim.DYNAMIC}}
        text = qfft.torch.export(
            torch.export.export(model, (torch.randn(2, 3, 9),), dynamic_shapes=dynamic)
        )
        self.assertIn("func.func @main(%arg0: tensor<?x3x?xf32>)", text)
        self.assertIn("qfft.istft", text)
        kernel = qfft.compile(text)
        for x in torch.randn(2, 3, 9), torch.randn(4, 3, 30):
            torch.testing.assert_close(tuple(map(torch.from_numpy, kernel(x))), model(x))

    def test_a_quantized_layer_runs_in_integers(self):
        weight = torch.randint(-127, 128, (3, 4, 4), dtype=torch.int8)
        limits = -128, 127, torch.int8

        def layer(q):
            x = quantized.dequantize_per_tensor(q, 0.1, 3, *limits)
            w = quantized.dequantize_per_channel(weight, torch.full((4,), 0.01), None, 1, *limits)
            return quantized.quantize_per_tensor(
                torch.conv_transpose1d(x, w, stride=2).relu(), 0.3, -9, *limits
            )

        q = torch.randint(-128, 128, (1, 3, 20), dtype=torch.int8)
        text = qfft.torch.export(Function(layer), (q,), name="layer")
        fused = subprocess.check_output(
            ["qfft-opt", "--canonicalize", "--qfft-fuse"], input=text, text=True
        )
        self.assertIn("qfft.qnn_conv2d_transpose", fused)
        torch.testing.assert_close(
            torch.from_numpy(qfft.compile(text)(q)), layer(q), atol=1, rtol=0
        )

    def test_a_refusal_names_the_node(self):
        with self.assertRaisesRegex(
            qfft.torch.Unsupported, "cannot take cumsum .*qfft has no aten.cumsum"
        ):
            qfft.torch.export(Function(lambda x: torch.fft.fft(x).cumsum(0)), (torch.ones(4),))


unittest.main()
