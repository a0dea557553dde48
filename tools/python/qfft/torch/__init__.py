"""Runs the FFTs, transposed convolutions and quantizers of a PyTorch program in qfft."""

import torch

from qfft._ir import Unsupported
from qfft.torch._backend import backend
from qfft.torch._export import export

__all__ = ["Unsupported", "backend", "export"]

# An installed package is known by its entry point already.
if "qfft" not in torch.compiler.list_backends(exclude_tags=()):
    torch._dynamo.register_backend(backend, name="qfft")
