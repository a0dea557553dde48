# RUN: %unittest
"""Every op that the backend takes gives what eager mode does."""

import unittest

import torch
import torch.ao.quantization.fx._decomposed
from compiled import BackendTest
from qfft_test import whisper
from torch.nn import functional

aten, quantized = torch.ops.aten, torch.ops.quantized_decomposed
X, Z = torch.randn(3, 4, 10), torch.randn(3, 4, 10, dtype=torch.complex64)


class Kernels(BackendTest):
    def test_the_22_functions(self):
        def everything(x, z):
            results = [torch.fft.fftshift(z), torch.fft.ifftshift(x.mT, dim=1)]
            for family in "fft", "ifft", "rfft", "irfft", "hfft", "ihfft":
                y = x if family in ("rfft", "ihfft") else z
                results.append(getattr(torch.fft, family)(y, 7, 1, "ortho"))
                results.append(getattr(torch.fft, family + "2")(y))
                results.append(getattr(torch.fft, family + "n")(y, (2, -1, 6), norm="forward"))
            return *results, torch.fft.fftfreq(5, 0.1), torch.fft.rfftfreq(6, dtype=torch.float64)

        self.check(everything, X.double(), Z.cdouble(), calls=22)

    def test_primitives(self):
        def primitives(x, z):
            return (
                aten._fft_c2c(z, [0, 2], 1, False),
                aten._fft_r2c(x, [2], 2, True),
                aten._fft_c2r(z, [1], 2, 7),
            )

        self.check(primitives, X, Z, calls=3)

    def test_stft(self):
        def spectra(x, window):
            options = {"window": window, "return_complex": True, "normalized": True}
            return [
                *(
                    torch.stft(x, 16, 5, 12, pad_mode=mode, **options)
                    for mode in ("reflect", "constant", "replicate", "circular")
                ),
                torch.stft(x[0], 12, center=False, onesided=False, **options),
                torch.stft(x * 1j, 12, **options),
                torch.stft(x, 16, win_length=9, normalized=True, return_complex=False),
            ]

        self.check(spectra, torch.randn(2, 50), torch.hamming_window(12), calls=None)

    def test_a_window_of_another_precision(self):
        def spectra(x, window):
            return torch.stft(x, 16, window=window, return_complex=True)

        self.check(spectra, torch.randn(2, 50), torch.hann_window(16, dtype=torch.float64))

    def test_istft(self):
        def signals(z, window):
            return [
                torch.istft(z, 6, 2, window=window),
                torch.istft(z[0], 7, 3, 6, window, center=False, length=20, normalized=True),
                torch.istft(z, 4, 2, onesided=False, return_complex=True),
            ]

        self.check(signals, Z, torch.hamming_window(6), calls=None)

    def test_transposed_convolutions(self):
        def layers(x, w, bias):
            image = x[None].contiguous(memory_format=torch.channels_last)
            return [
                functional.conv_transpose1d(x, w[:, :, 0], bias[:3], 2, 1, 1, dilation=2),
                functional.conv_transpose1d(x[0], w[:, :, 0], bias, groups=2),
                functional.conv_transpose2d(image, w[:3], None, (2, 3), (0, 1)).relu(),
                aten.convolution(x[None], w[:3], bias[:3], [2], [1], [1], True, [1], 1),
            ]

        self.check(layers, X, torch.randn(4, 3, 2, 4), torch.randn(6), calls=None)

    def test_quantizers(self):
        def round_trips(x, scale, zero_point, bounds, scales, zero_points):
            results = []
            for kind, parameters in [
                ("tensor.default", (0.1, 3, -100, 127)),
                ("tensor.tensor", (scale, zero_point, -128, 127)),
                ("tensor.tensor2", (scale.double(), zero_point, *bounds)),
                ("channel.default", (scales, zero_points, 1, -128, 127)),
                ("channel.default", (scales.double(), zero_points, 1, -128, 127)),
            ]:
                name, overload = kind.split(".")
                y = x
                for direction in "quantize", "dequantize":
                    op = getattr(getattr(quantized, f"{direction}_per_{name}"), overload)
                    y = op(y, *parameters, torch.int8)
                    results.append(y)
            return results

        x = torch.cat([X * 9, torch.arange(120.0).view(3, 4, 10) * 0.1 + 0.05])
        bounds = torch.tensor(-20), torch.tensor(90)
        parameters = (
            torch.tensor([0.1]),
            torch.tensor([-5]),
            bounds,
            torch.rand(4) + 0.1,
            torch.arange(4),
        )
        self.check(round_trips, x, *parameters, calls=5, exact=True)

    def test_elementwise_ops(self):
        def glue(x, z):
            z = torch.fft.fftshift(z)
            y, size = z.real, z.abs()
            return [
                y + x,
                torch.sub(y, x, alpha=3),
                2 - y,
                1 / y,
                y * x[0, 0],
                z / z.flip(0),
                z * 2j,
                -z.conj() * x,
                size**2,
                size**0.5,
                size**1.3,
                y.square(),
                size.sqrt(),
                size.log(),
                size.log2(),
                (size * 1e-40).log10(),
                y.exp(),
                z.exp(),
                y.sigmoid(),
                y.tanh(),
                size.rsqrt(),
                size.log1p(),
                y.atan2(x),
                functional.elu(y, 0.5),
                y.sin(),
                y.cos(),
                z.angle(),
                torch.polar(size, x),
                torch.complex(y, z.imag),
                y.relu(),
                functional.leaky_relu(y, 0.2),
                functional.silu(y),
                y.clamp(-1, 0.5),
                y.clamp(max=x),
                y.maximum(x),
                y.minimum(x),
                torch.where(y > 0, y, x),
                y != x,
                y.double() * 3,
                y.half() * 3,
                y.bfloat16() + 1,
                (y / 0).log(),
                (y * 200).exp(),
            ]

        self.check(glue, X, Z)

    def test_elementary_functions_keep_their_digits(self):
        for function, value, expected in [
            (torch.log2, 8192.0, 13),
            (torch.log10, 1e9, 9),
            (lambda x: 1 / x**0.5, -0.0, -torch.inf),
            (functional.elu, -1e-8, -1e-8),
            (torch.exp, 100 + 0j, complex(torch.inf, 0)),
        ]:
            x = torch.tensor([value])
            result = self.compile(lambda x, f=function: f(torch.fft.fftshift(x)))(x)
            self.assertEqual(result.tolist(), torch.tensor([expected], dtype=x.dtype).tolist())
            self.assertEqual(self.left, [])

    def test_views(self):
        def glue(z):
            y = torch.view_as_real(torch.fft.fftshift(z)).reshape(3, 4, 20)
            first, second = y.chunk(2, -1)
            moved = [
                y.permute(2, 0, 1).flatten(1),
                y[1:, None, -1, ::3],
                y.reshape(2, 6, -1),
                y.mT.unsqueeze(0).squeeze(),
                y[:, :1].expand(2, 3, 5, 20),
                y.unfold(-1, 5, 3),
                torch.cat([second, first], 1),
                torch.stack([first, second], -1),
                torch.stack(y.unbind(1)),
                functional.pad(y, (2, -3, 0, 1), value=0.5),
                torch.view_as_complex(y.unflatten(2, (10, 2))),
            ]
            return [view * 2 for view in moved]

        self.check(glue, Z, exact=True)

    def test_layers(self):
        nn = torch.nn
        for layers, shape in (
            ([nn.Conv1d(4, 6, 5, padding="same", dilation=2), nn.InstanceNorm1d(6)], (2, 4, 40)),
            ([nn.Conv2d(4, 8, 3, 2, 1, groups=2), nn.BatchNorm2d(8), nn.GELU()], (1, 4, 9, 9)),
            (
                [nn.Conv3d(2, 4, 2), nn.ConvTranspose3d(4, 4, 3, 2), nn.GroupNorm(2, 4)],
                (1, 2, 3, 4, 5),
            ),
            ([nn.Linear(10, 24), nn.LayerNorm(24), nn.RMSNorm(24), nn.LogSoftmax(1)], (3, 4, 10)),
        ):
            with torch.no_grad(), self.subTest(layers):
                self.check(nn.Sequential(*layers).eval(), torch.randn(shape))

    def test_products_and_reductions(self):
        def attend(x):
            y = (x @ x.mT).softmax(-1) @ x
            return y.sum(1), y.mean((0, 2), True), y.amax(-1), y.min()

        self.check(attend, X)

    def test_parameters_that_follow_from_the_data(self):
        def quantize(x):
            limits = -128, 127
            scale, zero_point = quantized.choose_qparams.tensor(x, *limits, 1e-5, torch.int8)
            return quantized.quantize_per_tensor.tensor(x, scale, zero_point, *limits, torch.int8)

        self.check(quantize, X, exact=True)

    def test_whisper(self):
        self.check(whisper.log_mel, torch.randn(4000), whisper.mel_filters())


unittest.main()
