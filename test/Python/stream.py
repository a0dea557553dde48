# RUN: %unittest
"""Any chunking of a stream gives the whole function's result, as early as it can."""

import random
import unittest

import numpy as np
import qfft
from qfft._ir import Builder, indexing, layers, pooling, products, recurrent, reductions, views
from qfft._ir.elementwise import compute

generator = np.random.default_rng(0)


def noise(*shape):
    return generator.standard_normal(shape, np.float32)


def write(function, *shapes):
    b = Builder()
    results = function(*(b.argument("f32", shape) for shape in shapes))
    return b.function("f", results if isinstance(results, list) else [results])


def convolve(x, taps, stride=1, padding=(0, 0), dilation=1, extra=None):
    weight, bias = (
        x.builder.constant(noise(*s) / 3) for s in ((x.shape[1],) * 2 + (taps,), x.shape[1:2])
    )
    geometry = {"strides": [stride], "before": padding[:1], "after": padding[1:]}
    return layers.convolve(
        x, weight, bias, dilation=[dilation], groups=1, output_padding=extra, **geometry
    )


def add(x, y):
    return compute(lambda u, v: u + v, "f32", x, y)


FILTER = """
func.func @f(%x: tensor<?xf32>, %w: tensor<64xf32>, %gains: tensor<33xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %s = qfft.stft %x window %w n_fft 64 hop 16 pad_mode<MODE>
      : (tensor<?xf32>, tensor<64xf32>) -> tensor<?x33xcomplex<f32>>
  %t = qfft.scale %s, %gains
      : (tensor<?x33xcomplex<f32>>, tensor<33xf32>) -> tensor<?x33xcomplex<f32>>
  %y = qfft.istft %t window %w length %n n_fft 64 hop 16
      : (tensor<?x33xcomplex<f32>>, tensor<64xf32>, index) -> tensor<?xf32>
  return %y : tensor<?xf32>
}"""
SMOOTH = """
func.func @f(%x: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %half = arith.constant 0.5 : f32
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %last = arith.subi %n, %c1 : index
  %empty = tensor.empty(%n) : tensor<?xf32>
  %r:2 = scf.for %t = %c0 to %n step %c1 iter_args(%y = %empty, %h = %half)
      -> (tensor<?xf32>, f32) {
    %back = arith.subi %last, %t : index
    %v = tensor.extract %x[%READ] : tensor<?xf32>
    %kept = arith.mulf %h, %half : f32
    %next = arith.addf %kept, %v : f32
    %written = tensor.insert %next into %y[%WRITE] : tensor<?xf32>
    scf.yield %written, %next : tensor<?xf32>, f32
  }
  return %r#0 : tensor<?xf32>
}"""


def as_tuple(results):
    return results if isinstance(results, tuple) else (results,)


class Streams(unittest.TestCase):
    def check(self, text, signals, *others, axis=-1, out=(-1,), latency=None):
        whole, stream, rng = qfft.compile(text), qfft.stream(text, axis), random.Random(0)
        self.assertEqual(stream.latency, stream.latency if latency is None else latency)
        for x in signals:
            for sizes in [1], [0, 1, 2, 7, 40], [10_000]:
                pieces, done = [], 0
                while done < x.shape[axis]:
                    chunk = x.swapaxes(0, axis)[done : (done := done + rng.choice(sizes))]
                    pieces.append(as_tuple(stream.push(chunk.swapaxes(0, axis), *others)))
                pieces.append(as_tuple(stream.flush()))
                for i, expected in enumerate(as_tuple(whole(x, *others))):
                    joined = np.concatenate([piece[i] for piece in pieces], out[i])
                    tolerance = 1e-5 * abs(expected).max(initial=0)
                    np.testing.assert_allclose(joined, expected, 0, tolerance, strict=True)
        return stream

    def test_a_filter_with_each_padding(self):
        others = np.hanning(66)[1:-1].astype("f"), noise(33)
        for mode in "reflect", "constant", "replicate":
            text = FILTER.replace("MODE", mode)
            stream = self.check(text, map(noise, (33, 48, 333)), *others, latency=63)
        self.assertEqual(stream.flush().shape, (0,))
        stream = qfft.stream(FILTER.replace("MODE", "reflect"))
        self.assertEqual(
            [stream.push(noise(n), *others).size for n in (63, 1, 15, 1)], [0, 16, 0, 16]
        )
        stream.reset()
        stream.push(noise(32), *others)
        self.assertRaisesRegex(ValueError, "no signal of 32 steps", stream.flush)

    def test_layers_and_paths_that_join(self):
        def network(x):
            y = add(x, convolve(x, 3, padding=(4, 4), dilation=4))
            y = convolve(convolve(y, 4, 2, (1, 1)), 8, 4, (2, 2), extra=[0])
            return [add(y, convolve(y, 5, padding=(4, 0))), convolve(x, 1, 3, extra=[1])]

        signals = [noise(2, 4, n) for n in (2, 3, 97)]
        self.check(write(network, [None, 4, None]), signals, out=(-1, -1))

    def test_latency(self):
        for padding, latency in ((4, 0), 0), ((2, 2), 2), ((0, 0), 4):
            text = write(lambda x, padding=padding: convolve(x, 5, padding=padding), [1, 2, None])
            stream = self.check(text, [noise(1, 2, 30)], latency=latency)
            self.assertEqual(stream.push(noise(1, 2, 9)).shape, (1, 2, 9 - latency))

    def test_views_and_windows(self):
        def constant(x, *shape):
            return x.builder.constant(noise(*shape))

        for number, function in enumerate(
            [
                lambda x: views.slice_axis(x, 0, 2, -3, 2),
                lambda x: views.pad(x, 0, 5, 2, value=1.5),
                lambda x: views.pad(x, 0, 3, 6, "reflect"),
                lambda x: views.concatenate([constant(x, 2, 4), x, constant(x, 3, 4)], 0),
                lambda x: views.concatenate([x, views.slice_axis(x, 1, 1, 3)], 1),
                lambda x: views.slice_axis(views.reshape(x, [x.shape[0] * 4]), 0, 3, -2),
                lambda x: views.reshape(x, [x.shape[0] // 2, 8]),
                lambda x: views.concatenate([views.narrow(x, 0, 1, 2), x], 0),
                lambda x: add(x, reductions.mean(views.narrow(x, 0, 0, 6), [0])),
                lambda x: recurrent.accumulate(x, 0, is_exclusive=True, is_reversed=False),
                lambda x: recurrent.accumulate(x, 1, is_exclusive=False, is_reversed=True),
                lambda x: views.repeat(x, 0, 3, each=True),
                lambda x: indexing.gather(x, 1, np.array([3, 0, 0])),
                lambda x: reductions.softmax(products.linear(x, constant(x, 4, 9)), [1]),
                lambda x: pooling.find_means(
                    x, [pooling.Window(3, 2, 1, 1, 1), pooling.Window(2, 2)], False
                ),
            ]
        ):
            with self.subTest(number):
                self.check(write(function, [None, 4]), [noise(8, 4), noise(50, 4)], axis=0, out=[0])

    def test_a_loop_over_time(self):
        self.check(
            SMOOTH.replace("READ", "t").replace("WRITE", "t"), [noise(1), noise(70)], latency=0
        )

    def test_a_second_signal(self):
        b = Builder()
        x, y = (b.argument("f32", [1, 2, "time"]) for _ in "xy")
        text = b.function("f", [add(convolve(x, 3, padding=(1, 1)), y)])
        stream, signals = qfft.stream(text), noise(2, 1, 2, 40)
        pieces = [stream.push(*part) for part in np.split(signals, [1, 1, 17], -1)]
        joined = np.concatenate([*pieces, stream.flush()], -1)
        np.testing.assert_allclose(joined, qfft.compile(text)(*signals), atol=1e-5)
        with self.assertRaisesRegex(ValueError, "chunks of one length"):
            stream.push(noise(1, 2, 3), noise(1, 2, 4))

    def test_what_needs_all_of_time(self):
        def attend(x):
            return products.linear(x, views.swap_last_axes(x))

        def transform(x):
            return layers.transform("fft", x, "complex<f32>", [0], None)

        functions = [
            (lambda x: add(x, reductions.mean(x, [0])), "no time axis, so it needs all"),
            (lambda x: views.flip(x, 0), "reads far from the time"),
            (lambda x: views.slice_axis(x, 0, 0, 5), "no time axis"),
            (lambda x: views.slice_axis(x, 0, -5, None), "does not grow"),
            (lambda x: views.concatenate([x, x], 0), "one signal after another"),
            (lambda x: compute(lambda v, n: v / n, "f32", x, x.shape[0]), "depend on the length"),
            (attend, "two axes"),
            (transform, "works along time"),
        ]
        for text, reason in [
            *((write(function, [None, 4]), reason) for function, reason in functions),
            (FILTER.replace("MODE", "circular"), "reads far from the time"),
            (SMOOTH.replace("READ", "back").replace("WRITE", "t"), "reads far from the time"),
            (SMOOTH.replace("READ", "back").replace("WRITE", "back"), "runs backward"),
        ]:
            with self.subTest(reason), self.assertRaises(qfft.CompileError) as caught:
                qfft.stream(text, 0)
            self.assertRegex(
                str(caught.exception), rf"^<text>:\d+:\d+: .* cannot stream: .*{reason}"
            )
        with self.assertRaisesRegex(qfft.CompileError, "has none on axis -1"):
            qfft.stream(write(lambda x: x, [None, 4]))


unittest.main()
