"""Fourier transforms and their helpers, by NumPy in a higher precision than the op's."""

import math

import numpy as np

from ..dtypes import F64, cast, complex_type, real_type, widen

_FORWARD_SCALING = {"backward": "none", "ortho": "sqrt_n", "forward": "n"}
_INVERSE_SCALING = {"backward": "n", "ortho": "sqrt_n", "forward": "none"}


def extended(x):
    """`x` as complex numbers with more precision than the op has."""
    return cast(widen(x), np.clongdouble if real_type(x.dtype) == F64 else np.complex128)


def fft_c2c(x, *, dims=(-1,), normalization="none", forward=True):
    if forward:
        y = np.fft.fftn(extended(x), axes=dims)
    else:
        y = np.fft.ifftn(extended(x), axes=dims, norm="forward")
    return cast(_normalize(y, x.shape, dims, normalization), complex_type(x.dtype))


def fft_r2c(x, *, dims=(-1,), normalization="none", onesided=True):
    if not onesided:
        return fft_c2c(x, dims=dims, normalization=normalization)
    y = np.fft.rfftn(extended(x).real, axes=dims)
    return cast(_normalize(y, x.shape, dims, normalization), complex_type(x.dtype))


def fft_c2r(x, *, last_dim_size, dims=(-1,), normalization="none"):
    lengths = [*(x.shape[dim] for dim in dims[:-1]), last_dim_size]
    y = np.fft.irfftn(extended(x), lengths, dims, norm="forward")
    return cast(_normalize(y, y.shape, dims, normalization), real_type(x.dtype))


def fft(x, *, norm="backward", **extent):
    x, dims = _fit(x, **extent)
    return fft_c2c(x, dims=dims, normalization=_FORWARD_SCALING[norm])


def ifft(x, *, norm="backward", **extent):
    x, dims = _fit(x, **extent)
    return fft_c2c(x, dims=dims, normalization=_INVERSE_SCALING[norm], forward=False)


def rfft(x, *, norm="backward", **extent):
    x, dims = _fit(x, **extent)
    return fft_r2c(x, dims=dims, normalization=_FORWARD_SCALING[norm])


def ihfft(x, *, norm="backward", **extent):
    x, dims = _fit(x, **extent)
    return fft_r2c(x, dims=dims, normalization=_INVERSE_SCALING[norm]).conj()


def irfft(x, *, norm="backward", **extent):
    return _from_half_spectrum(x, _INVERSE_SCALING[norm], **extent)


def hfft(x, *, norm="backward", **extent):
    return _from_half_spectrum(widen(x).conj(), _FORWARD_SCALING[norm], **extent)


def fftshift(x, *, dims=None):
    return np.fft.fftshift(x, dims)


def ifftshift(x, *, dims=None):
    return np.fft.ifftshift(x, dims)


def fftfreq(*, n, dtype, d=1.0):
    bins = np.arange(n)
    return cast(np.where(bins < (n + 1) // 2, bins, bins - n) / (n * d), dtype)


def rfftfreq(*, n, dtype, d=1.0):
    return cast(np.arange(n // 2 + 1) / (n * d), dtype)


def view_as_complex(x):
    return np.ascontiguousarray(x).view(complex_type(x.dtype))[..., 0]


def view_as_real(x):
    return np.stack([x.real, x.imag], axis=-1)


def resize(x, dim, length):
    """Trims `dim` at its end, or pads it there with zeros."""
    x = np.moveaxis(x, dim, 0)
    zeros = np.zeros((max(length - len(x), 0), *x.shape[1:]), x.dtype)
    return np.moveaxis(np.concatenate([x[:length], zeros]), 0, dim)


def resolve_extent(dims=None, lengths=None):
    """Applies the defaults of both attributes. A length of -1 stands for the default length."""
    if dims is None:
        dims = range(-len(lengths or [-1]), 0)
    return list(dims), list(lengths or [-1] * len(dims))


def _fit(x, **extent):
    dims, lengths = resolve_extent(**extent)
    for dim, length in zip(dims, lengths, strict=True):
        x = x if length == -1 else resize(x, dim, length)
    return x, dims


def _from_half_spectrum(x, normalization, **extent):
    dims, lengths = resolve_extent(**extent)
    size = 2 * (x.shape[dims[-1]] - 1) if lengths[-1] == -1 else lengths[-1]
    x, _ = _fit(x, dims=dims, lengths=[*lengths[:-1], size // 2 + 1])
    return fft_c2r(x, dims=dims, normalization=normalization, last_dim_size=size)


def _normalize(y, signal_shape, dims, normalization):
    count = y.real.dtype.type(math.prod(signal_shape[dim] for dim in dims))
    return y / {"none": 1, "sqrt_n": np.sqrt(count), "n": count}[normalization]
