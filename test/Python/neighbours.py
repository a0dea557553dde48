# REQUIRES: iree, jax, torch
# RUN: %preload %python %s
"""qfft works in one process with frameworks that have an LLVM or an OpenMP of their own."""

import os
import subprocess
import sys

USES = [
    """
import numpy as np, qfft
x = np.random.default_rng(0).standard_normal((64, 4096))
y = qfft.compile('''func.func @f(%x: tensor<64x4096xf64>) -> tensor<64x2049xcomplex<f64>> {
  %y = qfft.rfft %x : (tensor<64x4096xf64>) -> tensor<64x2049xcomplex<f64>>
  return %y : tensor<64x2049xcomplex<f64>>
}''', threads=2)(x)
assert np.allclose(y, np.fft.rfft(x))
""",
    """
import torch
assert torch.ones(1 << 20).mul(2).sum() == 1 << 21
""",
    """
import jax
assert jax.jit(jax.numpy.sum)(jax.numpy.ones(5)) == 5
""",
    """
from iree.compiler import ir
assert "func.func" in str(ir.Module.parse("func.func private @f()", ir.Context()))
""",
]

for order in USES, USES[::-1]:
    script = "".join(order * 2)
    subprocess.run(
        [sys.executable, "-c", script], check=True, env=os.environ | {"QFFT_CACHE_DIR": ""}
    )
