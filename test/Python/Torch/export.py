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

    @torch.no_grad()
    def check_whole(self, module, *inputs):
        text = qfft.torch.export(module.eval(), inputs)
        results = qfft.compile(text)(*inputs)
        results = results if isinstance(results, tuple) else [results]
        expected = torch.utils._pytree.tree_leaves(module(*inputs))
        torch.testing.assert_close(list(map(torch.from_numpy, results)), expected)
        return text

    def test_recurrent_layers(self):
        nn, x = torch.nn, torch.randn(5, 2, 6)
        for layer in (
            nn.GRU(6, 9, 2, bidirectional=True),
            nn.LSTM(6, 8, batch_first=True, proj_size=3),
            nn.LSTM(6, 4, 2, bias=False),
            nn.RNN(6, 3, nonlinearity="relu"),
        ):
            with self.subTest(layer):
                self.assertIn("scf.for", self.check_whole(layer, x))
        for cell in nn.GRUCell(6, 4), nn.LSTMCell(6, 4), nn.RNNCell(6, 4, bias=False):
            with self.subTest(cell):
                self.check_whole(cell, x[0])

    def test_pooling_resizing_and_indexing(self):
        functional, slopes, order = torch.nn.functional, torch.randn(4), torch.tensor([3, 0, 0])

        def everything(x):
            return (
                functional.max_pool2d(x, 3, 2, 1, ceil_mode=True),
                functional.avg_pool2d(x, (2, 3), None, 1, True, False),
                functional.avg_pool1d(x[0], 5, 5),
                functional.adaptive_avg_pool2d(x, (3, 1)),
                *(
                    functional.interpolate(x, scale_factor=factor, mode=mode)
                    for mode in ("nearest", "nearest-exact", "bilinear", "bicubic")
                    for factor in (2.0, 0.7)
                ),
                functional.interpolate(x[0], 13, mode="linear", align_corners=True),
                functional.pixel_shuffle(functional.prelu(x, slopes), 2),
                functional.pixel_unshuffle(functional.glu(x, 1), 2),
                functional.softplus(x, 2, 1) + functional.mish(x) + functional.hardswish(x),
                x.index_select(2, order) + x[:, :, order],
                torch.where(torch.logical_and(x > 0, x < 1), x, -x),
                torch.einsum("...ij,...kj->...ik", x, x),
            )

        self.check_whole(Function(everything), torch.randn(2, 4, 6, 10))

    def test_batch_normalization_folds_into_weights(self):
        nn = torch.nn
        for layer, shape in (
            (nn.Conv1d(4, 6, 3, groups=2), (2, 4, 9)),
            (nn.ConvTranspose1d(4, 6, 3, groups=2, bias=False), (2, 4, 9)),
            (nn.Linear(4, 6), (3, 4)),
        ):
            norm = nn.BatchNorm1d(6)
            for values in norm.weight, norm.bias, norm.running_mean, norm.running_var:
                values.data.uniform_(0.5, 2)
            text = self.check_whole(nn.Sequential(layer, norm), torch.randn(shape))
            self.assertEqual(text.count("arith.mulf"), isinstance(layer, nn.Linear))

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
