"""Keeps a signal's length dynamic through the ops that `torch.export` would fix it at."""

import contextlib
import functools
from collections.abc import Callable, Iterator
from typing import Any
from unittest import mock

import torch
from torch._decomp import decomposition_table
from torch.nn import functional
from torch.overrides import TorchFunctionMode

_RECURRENT = "rnn_tanh", "rnn_relu", "gru", "lstm"
# Torch's own takes the length as a plain integer.
_LIBRARY = torch.library.Library("qfft", "FRAGMENT")
_LIBRARY.define(
    "istft(Tensor self, int n_fft, int? hop_length=None, int? win_length=None, Tensor? window=None,"
    " bool center=True, bool normalized=False, bool? onesided=None, SymInt? length=None,"
    " bool return_complex=False) -> Tensor"
)


def _find_signal_shape(x: Any, *arguments: Any) -> Any:
    is_complex = arguments[8:] == (True,)
    return x.new_empty([*x.shape[:-2], arguments[7]], dtype=x.dtype if is_complex else x.real.dtype)


torch.library.register_fake("qfft::istft", _find_signal_shape, lib=_LIBRARY)


@contextlib.contextmanager
def keep_lengths_dynamic() -> Iterator[None]:
    key = torch._C.DispatchKey.CompositeImplicitAutograd
    with contextlib.ExitStack() as stack:
        for op in (getattr(torch.ops.aten, name).input for name in _RECURRENT):
            rule = functools.partial(_find_layer_shapes, op.py_kernels[key])
            stack.enter_context(mock.patch.dict(op.py_kernels, {key: rule}))
            stack.enter_context(mock.patch.dict(decomposition_table, {op: rule}))
            stack.callback(op._dispatch_cache.clear)
            op._dispatch_cache.clear()
        yield


def _find_layer_shapes(unroll: Callable[..., Any], x: Any, *arguments: Any) -> tuple[Any, ...]:
    """Torch unrolls a recurrent layer to find them."""
    if isinstance(steps := x.shape[time := int(arguments[-1])], int):
        return tuple(unroll(x, *arguments))
    outputs, *states = unroll(x.narrow(time, 0, 1), *arguments)
    shape = [steps if axis == time else size for axis, size in enumerate(outputs.shape)]
    return outputs.new_empty(shape), *states


class Substitutes(TorchFunctionMode):  # type: ignore[misc]
    def __torch_function__(self, func: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if func is torch.istft and isinstance(kwargs.get("length"), torch.SymInt):
            return torch.ops.qfft.istft(*args, **kwargs)
        if func is functional.max_pool1d and isinstance(args[0].shape[-1], torch.SymInt):
            return _pool(*args, **kwargs)
        return func(*args, **kwargs)


def _pool(
    x: Any, kernel_size: Any, stride: Any = None, padding: Any = 0, dilation: Any = 1, **others: Any
) -> Any:
    sizes = (1, kernel_size), (1, stride or kernel_size), (0, padding), (1, dilation)
    pairs: Any = ([h, w if isinstance(w, int) else w[0]] for h, w in sizes)
    return functional.max_pool2d(x.unsqueeze(-2), *pairs, **others).squeeze(-2)
