"""Rules for the Fourier transforms and their helpers."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from qfft._ir import Builder, Dim, Tensor, Unsupported, layers, views
from qfft._ir.elementwise import convert
from qfft._types import DTYPES, complex_of, is_complex, part_of, precision_of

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


RULES: dict[str, Callable[..., Tensor]] = {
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
}
