"""Rules for the ops that qfft has kernels for."""

import functools
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch

from qfft._ir import Builder, Dim, Tensor, Unsupported, layers, reductions, scalars, views
from qfft._ir.elementwise import compute, convert
from qfft._types import DTYPES, complex_of, is_complex, part_of, precision_of

_HALVES = ("f16", "bf16")
_NORMALIZATIONS = ("none", "sqrt_n", "n")


def _in_precision(x: Tensor, element: str) -> Tensor:
    """`x`, as a transform to `element` takes it. Torch may promote where qfft's ops do not."""
    if x.element != "i1" and precision_of(x.element) == precision_of(element):
        return x
    return convert(x, complex_of(element) if is_complex(x.element) else precision_of(element))


def _family(
    family: str, x: Tensor, element: str, dim: Any, norm: str | None, **others: Any
) -> Tensor:
    lengths = others.get("s") if others.get("n") is None else [others["n"]]
    if dim is None:
        dim = range(-len(x.shape if lengths is None else lengths), 0)
    dims = [dim] if isinstance(dim, int) else dim
    return layers.transform(family, _in_precision(x, element), element, dims, lengths, norm)


def _primitive(
    name: str,
    b: Builder,
    x: Tensor,
    element: str,
    dim: list[int],
    normalization: int,
    fake: Any,
    fakes: Any,
    **attributes: Any,
) -> Tensor:
    return b.op(
        name,
        x,
        element=element,
        dims=dim,
        normalization=_NORMALIZATIONS[normalization],
        **attributes,
    )


def _shift(name: str, b: Builder, x: Tensor, dim: list[int] | None, **_: Any) -> Tensor:
    def shift(stored: Tensor, order: Sequence[int]) -> Tensor:
        dims = None if dim is None else [order[axis] for axis in dim]
        return views.cast(b.op(name, stored, element=x.element, dims=dims), stored.shape)

    return views.in_stored_order(x, shift)


def _frequencies(name: str, b: Builder, element: str, n: Dim, d: float, **_: Any) -> Tensor:
    return b.op(name, element=element, rank=1, n=n, d=float(d))


def _framing(
    b: Builder,
    element: str,
    n_fft: Dim,
    hop_length: Dim | None,
    win_length: Dim | None,
    window: Tensor | None,
) -> tuple[Tensor | None, dict[str, Any]]:
    if window:
        window = _in_precision(views.make_static(window, [0]), element)
    elif win_length is not None:
        window = b.constant(
            np.ones(b.require_static(win_length, "win_length"), DTYPES[precision_of(element)])
        )
    hop = None if hop_length is None else b.require_static(hop_length, "hop_length")
    return window, {"n_fft": b.require_static(n_fft, "n_fft"), "hop": hop}


def _stft(
    b: Builder,
    x: Tensor,
    element: str,
    n_fft: Dim,
    hop_length: Dim | None,
    win_length: Dim | None,
    window: Tensor | None,
    normalized: bool,
    onesided: bool | None,
    center: bool = False,
    pad_mode: str | None = None,
    align_to_window: bool | None = None,
    **_: Any,
) -> Tensor:
    if align_to_window:
        raise Unsupported("align_to_window")
    window, framing = _framing(b, element, n_fft, hop_length, win_length, window)
    if onesided is None:
        onesided = not any(is_complex(t.element) for t in (x, window) if t)
    spectra = b.op(
        "stft",
        _in_precision(x, element),
        window,
        element=f"complex<{part_of(element)}>",
        rank=x.rank + 1,
        center=center,
        pad_mode=pad_mode,
        onesided=onesided,
        normalized=normalized,
        **framing,
    )
    spectra = views.swap_last_axes(spectra)
    return spectra if is_complex(element) else views.as_real(spectra)


def _istft(
    b: Builder,
    x: Tensor,
    element: str,
    n_fft: Dim,
    hop_length: Dim | None,
    win_length: Dim | None,
    window: Tensor | None,
    center: bool,
    normalized: bool,
    length: Dim | None,
    **_: Any,
) -> Tensor:
    if window and part_of(window.element) not in (part_of(element), "f64"):
        raise Unsupported(f"torch would round the window's envelope to {window.element}")
    window, framing = _framing(b, element, n_fft, hop_length, win_length, window)
    spectra = views.swap_last_axes(_in_precision(views.make_static(x, [-2]), element))
    return b.op(
        "istft",
        spectra,
        window,
        element=element,
        rank=x.rank - 1,
        center=center,
        normalized=normalized,
        length=length,
        **framing,
    )


def _scalar(b: Builder, value: Tensor | Dim | float, element: str) -> Tensor:
    """A parameter that torch holds as a Python number, even if it came in a tensor."""
    if isinstance(value, Tensor):
        return convert(views.reshape(value, []), element)
    number = value if isinstance(value, float) else b.require_static(value, "a parameter")
    return b.constant(np.array(number, DTYPES[element]))


def _parameters(b: Builder, arguments: dict[str, Any]) -> tuple[Tensor, Tensor]:
    """The scale and the zero point, per tensor or per channel."""
    if "axis" not in arguments:
        return _scalar(b, arguments["scale"], "f64"), _scalar(b, arguments["zero_point"], "i32")
    return arguments["scales"], arguments["zero_points"] or _scalar(b, 0, "i32")


def _quantize(
    b: Builder, x: Tensor, element: str, quant_min: Any, quant_max: Any, **others: Any
) -> Tensor:
    scale, zero_point = _parameters(b, others)
    axis = others.get("axis")
    if scale.element in _HALVES:
        raise Unsupported(f"torch would round the scales' reciprocals to {scale.element}")
    if axis is not None and scale.element == "f64":
        x = convert(x, "f64")
    bounds = (_scalar(b, bound, "i32") for bound in (quant_min, quant_max))
    return layers.affine(
        "quantize", x, scale, zero_point, *bounds, element=element, axis=axis, reciprocal=True
    )


def _dequantize(b: Builder, x: Tensor, element: str, fakes: Any, **others: Any) -> Tensor:
    scale, zero_point = _parameters(b, others)
    axis = others.get("axis")
    # Per channel, torch computes in its operands' own types.
    if axis is not None and scale.element in _HALVES and scale.element != element:
        raise Unsupported(f"torch would round the product to {scale.element}")
    may_shift = zero_point.value is None or zero_point.value.any()
    if axis is not None and may_shift and x.element != "i32":
        stored = fakes[0].dtype
        if torch.promote_types(stored, fakes[2].dtype) == stored:
            raise Unsupported(f"torch would let the difference wrap around in {x.element}")
    return layers.affine("dequantize", x, scale, zero_point, element=element, axis=axis)


def _as_parameters(scale: Tensor, zero_point: Tensor) -> list[Tensor]:
    return [views.reshape(convert(x, to), [1]) for x, to in ((scale, "f64"), (zero_point, "i64"))]


def _find_range(x: Tensor) -> tuple[Tensor, Tensor]:
    if x.element != "f32":
        raise Unsupported(f"torch would round the scale to {x.element}")
    return reductions.find_range(x)


def _choose_parameters(
    b: Builder, x: Tensor, quant_min: int, quant_max: int, eps: float, **_: Any
) -> list[Tensor]:
    low, high = _find_range(x)
    steps = quant_max - quant_min
    scale = compute(lambda a, z: scalars.maximum((z - a) / steps, eps), "f32", low, high)
    least, most = (_scalar(b, bound, "i32") for bound in (quant_min, quant_max))
    offset = compute(operator.neg, "f32", low)
    return _as_parameters(
        scale, layers.affine("quantize", offset, scale, least, least, most, element="i32")
    )


def _choose_symmetric_parameters(
    b: Builder, x: Tensor, quant_min: int, quant_max: int, eps: float, dtype: Any, **_: Any
) -> list[Tensor]:
    steps = (quant_max - quant_min) / 2
    scale = compute(
        lambda a, z: scalars.maximum(scalars.maximum(-a, z) / steps, eps), "f32", *_find_range(x)
    )
    return _as_parameters(scale, _scalar(b, 128 * (dtype == torch.uint8), "i32"))


RULES: dict[str, Callable[..., Tensor | list[Tensor]]] = {
    **{
        f"fft_{family}{suffix}": functools.partial(_family, family)
        for family in ("fft", "ifft", "rfft", "irfft", "hfft", "ihfft")
        for suffix in ("", "2", "n")
    },
    **{
        f"_{name}": functools.partial(_primitive, name)
        for name in ("fft_c2c", "fft_r2c", "fft_c2r")
    },
    **{f"fft_{name}": functools.partial(_shift, name) for name in ("fftshift", "ifftshift")},
    **{f"fft_{name}": functools.partial(_frequencies, name) for name in ("fftfreq", "rfftfreq")},
    "stft": _stft,
    "istft": _istft,
    "quantized_decomposed::choose_qparams": _choose_parameters,
    "quantized_decomposed::choose_qparams_symmetric": _choose_symmetric_parameters,
    **{f"quantized_decomposed::quantize_per_{kind}": _quantize for kind in ("tensor", "channel")},
    **{
        f"quantized_decomposed::dequantize_per_{kind}": _dequantize
        for kind in ("tensor", "channel")
    },
}
