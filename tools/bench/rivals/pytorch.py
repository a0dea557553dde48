"""PyTorch in eager mode."""

import warnings
from collections.abc import Callable
from functools import cache
from typing import Any

from bench.harness import install
from bench.harness.buffers import Array
from bench.harness.contest import Contestant

NAME = "PyTorch"


@cache
def load() -> Any:
    torch = install.import_from(install.wheels("torch==2.16.0"), "torch")
    torch.set_grad_enabled(False)
    warnings.filterwarnings("ignore", message=".*quantiz.*deprecated")
    return torch


def describe() -> str:
    torch = load()
    return f"PyTorch {torch.__version__}, eager, {torch.backends.cpu.get_cpu_capability()} kernels"


def allocating(function: Callable[[], Any], detail: str = "", mark: str = "") -> Contestant:
    """A contestant that returns a new tensor, and does not fill the row's buffer."""

    def result() -> Array:
        tensor = function()
        array: Array = (tensor.int_repr() if tensor.is_quantized else tensor).numpy()
        return array

    return Contestant(function, detail, result, mark)
