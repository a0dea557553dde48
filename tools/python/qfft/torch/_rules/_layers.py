"""Rules for convolutions, matrix products, reductions and normalizations."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import torch

from qfft._ir import Dim, Tensor, Unsupported, layers, products, reductions, views
from qfft._ir.elementwise import convert
from qfft.torch._builder import TorchBuilder


def _convolution(
    b: TorchBuilder,
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    stride: list[Dim],
    padding: list[Dim] | str,
    dilation: list[Dim],
    groups: Dim,
    output_padding: list[Dim] | None = None,
    transposed: bool = True,
    **_: Any,
) -> Tensor:
    def spatial(values: Sequence[Dim]) -> list[int]:
        return b.spatial(values, weight.rank - 2, "a stride or a padding")

    if isinstance(padding, str):
        taps = zip(spatial(weight.shape[2:]), spatial(dilation), strict=True)
        totals = [(size - 1) * step * (padding == "same") for size, step in taps]
    else:
        totals = [2 * margin for margin in spatial(padding)]
    is_batched = x.rank == weight.rank
    y = layers.convolve(
        x if is_batched else views.unsqueeze(x, 0),
        weight,
        bias,
        strides=spatial(stride),
        before=[total // 2 for total in totals],
        after=[total - total // 2 for total in totals],
        output_padding=spatial(output_padding) if output_padding and transposed else None,
        dilation=spatial(dilation),
        groups=b.require_static(groups, "groups"),
    )
    return y if is_batched else views.select(y, 0, 0)


def _multiply(left: Tensor, right: Tensor, addend: Tensor | None, element: str) -> Tensor:
    return convert(products.linear(left, right, addend), element)


def _linear(x: Tensor, weight: Tensor, bias: Tensor | None, element: str, **_: Any) -> Tensor:
    return _multiply(x, views.transpose(weight, range(weight.rank)[::-1]), bias, element)


def _add_product(
    x: Tensor, mat1: Tensor, mat2: Tensor, alpha: float, beta: float, element: str, **_: Any
) -> Tensor:
    if alpha != 1 or beta != 1:
        raise Unsupported("a product or an addend with a factor")
    return _multiply(mat1, mat2, x, element)


def _find_axes(x: Tensor, dim: Sequence[int] | int | None) -> Sequence[int]:
    axes = [dim] if isinstance(dim, int) else dim
    return axes if axes and x.rank else range(x.rank)


def _reduce(function: Callable[..., Tensor]) -> Callable[..., Tensor]:
    def rule(x: Tensor, element: str, dim: Any = None, keepdim: bool = False, **_: Any) -> Tensor:
        return convert(function(convert(x, element), _find_axes(x, dim), keepdim), element)

    return rule


def _extreme(op: str, x: Tensor, element: str, **others: Any) -> Tensor:
    if "dim" in others or "other" in others:
        raise Unsupported("it gives indices too, or takes two tensors")
    return convert(reductions.reduce(op, x, range(x.rank), False), element)


def _softmax(logarithm: bool, x: Tensor, dim: int, element: str, **_: Any) -> Tensor:
    y = reductions.softmax(convert(x, element), _find_axes(x, dim), logarithm=logarithm)
    return convert(y, element)


def _normalize_layer(
    centers: bool, x: Tensor, normalized_shape: list[Dim], eps: float | None, element: str, **a: Any
) -> Tensor:
    if eps is None:
        eps = torch.finfo(torch.float64 if element == "f64" else torch.float32).eps
    y, *_ = reductions.normalize(x, range(-len(normalized_shape), 0), eps, centers=centers)
    return reductions.scale_and_shift(y, a["weight"], a.get("bias"), element)


def _scale_channels(y: Tensor, element: str, **a: Any) -> Tensor:
    weight, bias = (a[name] and reductions.on_channels(a[name], y) for name in ("weight", "bias"))
    return reductions.scale_and_shift(y, weight, bias, element)


def _normalize_groups(x: Tensor, num_groups: Dim, eps: float, **others: Any) -> Tensor:
    return _scale_channels(reductions.normalize_groups(x, num_groups, eps), **others)


def _normalize_channels(
    x: Tensor, running_mean: Tensor | None, running_var: Tensor | None, eps: float, **others: Any
) -> Tensor:
    measures = others.get("training") or others.get("use_input_stats")
    if running_mean and running_var and not measures:
        affine = others["weight"], others["bias"]
        return reductions.normalize_batch(x, running_mean, running_var, eps, *affine)
    if running_mean or running_var or "training" in others:
        raise Unsupported("it trains")
    return _normalize_groups(x, x.shape[1], eps, **others)


LAYERS: dict[str, Callable[..., Tensor]] = {
    **{f"conv{kind}{rank}d": _convolution for kind in ("", "_transpose") for rank in (1, 2, 3)},
    "convolution": _convolution,
    "matmul": lambda x, other, element, **_: _multiply(x, other, None, element),
    **dict.fromkeys(("mm", "bmm"), lambda x, mat2, element, **_: _multiply(x, mat2, None, element)),
    "linear": _linear,
    "addmm": _add_product,
    "einsum": lambda equation, tensors, element, **_: convert(
        products.einsum(equation, tensors), element
    ),
    **dict.fromkeys(("softmax", "_softmax"), functools.partial(_softmax, False)),
    **dict.fromkeys(("log_softmax", "_log_softmax"), functools.partial(_softmax, True)),
    "layer_norm": functools.partial(_normalize_layer, True),
    "rms_norm": functools.partial(_normalize_layer, False),
    "group_norm": _normalize_groups,
    "instance_norm": _normalize_channels,
}
REDUCTIONS: dict[str, Callable[..., Tensor]] = {
    "sum": _reduce(functools.partial(reductions.reduce, "addf")),
    "amax": _reduce(functools.partial(reductions.reduce, "maximumf")),
    "amin": _reduce(functools.partial(reductions.reduce, "minimumf")),
    "mean": _reduce(reductions.mean),
    "max": functools.partial(_extreme, "maximumf"),
    "min": functools.partial(_extreme, "minimumf"),
    "batch_norm": _normalize_channels,
    # Its other two results are empty.
    "_native_batch_norm_legit_no_training": _normalize_channels,
}
