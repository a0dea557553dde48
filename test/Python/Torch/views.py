# RUN: %unittest
"""A kernel reads the values of a torch tensor, which are not always its memory."""

import unittest

import qfft
import torch


def identity(element):
    return qfft.compile(f"!t = tensor<?x{element}> func.func @f(%x: !t) -> !t {{ return %x : !t }}")


class LazyViews(unittest.TestCase):
    def test_conjugates_and_negations(self):
        z = torch.tensor([1 + 2j, 3 - 4j])
        self.assertEqual(identity("complex<f32>")(z.conj()).tolist(), [1 - 2j, 3 + 4j])
        real = identity("f32")
        self.assertEqual(real(z.conj().imag).tolist(), [-2, 4])
        self.assertEqual(real(z[:1].conj().imag).tolist(), [-2])

    def test_a_tensor_without_memory_is_refused(self):
        real = identity("f32")
        for tensor in torch._efficientzerotensor(3), torch.empty(3, device="meta"):
            self.assertRaises((TypeError, BufferError, RuntimeError), real, tensor)


unittest.main()
