# RUN: %unittest
"""What the backend leaves to torch, and what it must not disturb."""

import unittest

import qfft
import torch
from compiled import BackendTest
from torch.fft import irfft, rfft

X = torch.randn(5, 16)


class Backend(BackendTest):
    def test_by_name_and_with_options(self):
        compiled = torch.compile(lambda x: rfft(x), backend="qfft", options={"threads": 2})
        with self.assertLogs("qfft.torch", "INFO") as log:
            self.compare(rfft, compiled, X)
        self.assertIn("qfft runs fft_rfft", log.output[0])

    def test_the_modes_of_torch_compile(self):
        for mode in "default", "reduce-overhead", "max-autotune":
            torch._dynamo.reset()
            with self.assertLogs("qfft.torch", "INFO") as log:
                self.compare(rfft, torch.compile(lambda x: rfft(x), backend="qfft", mode=mode), X)
            self.assertIn("qfft runs fft_rfft", log.output[0])

    def test_function_transforms_stay_in_torch(self):
        def energy(x):
            return rfft(x).abs().square().sum()

        for transform in torch.func.grad, torch.func.vmap, torch.func.jacrev:

            def function(x, transform=transform):
                return transform(energy)(x)

            self.compare(function, self.compile(function), X)

    def test_another_op_splits_a_subgraph(self):
        self.check(lambda x: irfft(rfft(x * 2).cumsum(0)) + x, X, left=["cumsum"], calls=2)

    def test_a_branch_that_comes_first_does_not(self):
        def masked(x):
            z = rfft(x)
            return irfft(z * x[:, :9].cumsum(1))

        self.check(masked, X, left=["cumsum"])

    def test_gradients_stay_in_torch(self):
        def loss(x, weight):
            return rfft(rfft(x).abs() * weight).abs().sum()

        gradients = []
        for function in loss, self.compile(loss):
            weight = torch.ones(9, requires_grad=True)
            gradients += torch.autograd.grad(function(X, weight), weight)
        torch.testing.assert_close(*gradients)
        self.assertEqual((self.calls, self.left), (1, ["mul", "fft_rfft", "abs", "sum"]))

    def test_writes_in_place(self):
        def writes(x):
            early = rfft(x)
            row = x[0]
            x.mul_(2)
            late = rfft(x) + early + rfft(row)
            part = late.real
            late += 1
            buffer = torch.zeros(8)
            buffer[:4] = part[0, :4]
            return late * 3, part, rfft(buffer)

        self.compare(writes, self.compile(writes), X)
        self.assertNotIn("fft_rfft", self.left)
        with torch.inference_mode():
            self.compare(writes, self.compile(writes), X)

    def test_writes_that_keep_the_version(self):
        def writes(x, mean):
            y = irfft(rfft(x))
            y.data.clamp_(-0.1, 0.1)
            z = irfft(rfft(y * 2))
            torch._foreach_mul_([z], 2)
            before = rfft(mean)
            torch.nn.functional.batch_norm(x, mean, torch.ones(16), training=True)
            x.data[0] = 1
            return z + 1, rfft(mean) - before, rfft(x) * 2

        self.compare(writes, self.compile(writes), X, torch.zeros(16))

    def test_results_alias_and_lie_as_in_eager_mode(self):
        def views(x):
            z = torch.stft(x, 8, window=torch.ones(8), return_complex=True)
            return z, z.real, x[1], z.abs().mT.view(-1)

        z, real, row, _ = results = self.compile(views)(X)
        torch.testing.assert_close(results, views(X), check_stride=True)
        self.assertEqual((real.data_ptr(), row.data_ptr()), (z.data_ptr(), X[1].data_ptr()))

    def test_random_numbers_keep_their_order(self):
        def noisy(x):
            z = rfft(x).real
            return torch.rand_like(z), irfft(z * torch.rand(9))

        results = []
        for function in noisy, self.compile(noisy):
            torch.manual_seed(1)
            results.append(function(X))
        torch.testing.assert_close(*results)

    def test_odd_inputs(self):
        z = torch.randn(6, 8, dtype=torch.complex64)
        for x in z.T, z[::2, 1:], z.conj(), z.conj().imag, z[:1].expand(3, 8), torch.arange(6):
            torch.testing.assert_close(
                self.compile(lambda x: torch.fft.fft(x))(x), torch.fft.fft(x)
            )
            self.assertEqual(self.calls, 1)

    def test_dynamic_sizes(self):
        def denoise(x, gain):
            window = torch.hann_window(16)
            x = torch.nn.functional.pad(x, (0, -x.shape[-1] % 4))
            z = torch.stft(x, 16, 4, window=window, return_complex=True)
            y = torch.istft(z * gain[:, None], 16, 4, window=window)
            return (
                y.reshape(x.shape[0], 1, -1)[..., 1:-2] * 2,
                z.shape[-1],
                rfft(x, 8).real[:, :1].expand(-1, x.shape[1]) * x,
            )

        compiled = self.compile(denoise, dynamic=True)
        for shape in (2, 50), (3, 77), (5, 200):
            self.compare(denoise, compiled, torch.randn(shape), torch.rand(9))
        self.assertEqual((self.graphs, self.calls), (1, 1))

    def test_one_kernel_serves_all_lengths(self):
        def resample(x):
            return torch.fft.irfft(rfft(x, norm="ortho") * 2, x.shape[-1] + 3)

        compiled = self.compile(resample, dynamic=True)
        for shape in (2, 10), (3, 10), (3, 67), (20, 128):
            self.compare(resample, compiled, torch.randn(shape))
        self.assertEqual((self.graphs, self.calls, self.left), (1, 1, []))

    def test_a_length_may_be_marked_as_dynamic(self):
        x = X.clone()
        torch._dynamo.mark_dynamic(x, 1)
        torch.testing.assert_close(self.compile(lambda x: rfft(x))(x), rfft(x))
        self.assertEqual((self.calls, self.left), (1, []))

    @torch.no_grad()
    def test_parameters_may_change(self):
        layer = torch.nn.ConvTranspose1d(5, 3, 4, 2)
        compiled = self.compile(lambda x: layer(x))
        self.compare(layer, compiled, X)
        layer.weight.data.mul_(2)
        self.compare(layer, compiled, X)
        layer.bias = torch.nn.Parameter(torch.ones(3))
        self.compare(layer, compiled, X)
        self.assertEqual(self.left, [])

    def test_autocast(self):
        def layer(x, w):
            with torch.autocast("cpu"):
                return torch.conv_transpose1d(x, w), rfft(x.bfloat16())

        self.compare(layer, self.compile(layer), X.round(), torch.randn(5, 2, 3).round())


class Arrays(unittest.TestCase):
    def test_kernels_take_tensors(self):
        def identity(element):
            return qfft.compile(
                f"!t = tensor<?x{element}>\nfunc.func @f(%x: !t) -> !t {{ return %x : !t }}"
            )

        self.assertEqual(identity("bf16")(torch.ones(1, dtype=torch.bfloat16)).tolist(), [0x3F80])
        self.assertEqual(identity("f32")(torch.arange(4.0)[::2]).tolist(), [0, 2])


unittest.main()
