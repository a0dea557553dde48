"""The 22 Fourier functions of `scipy.fft`.

The module is also a backend: `scipy.fft.set_global_backend(qfft.fft)`.
"""

import operator
import os
import sys
from collections.abc import Sequence
from typing import Any, Protocol, SupportsIndex

import numpy as np
from numpy.lib.array_utils import normalize_axis_index
from numpy.typing import ArrayLike

from qfft._fft_kernels import Norm, prepare
from qfft._types import Array

Integers = SupportsIndex | Sequence[SupportsIndex] | None


class _OneAxis(Protocol):
    def __call__(
        self,
        x: ArrayLike,
        n: SupportsIndex | None = None,
        axis: SupportsIndex = -1,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        *,
        plan: None = None,
    ) -> Array: ...


class _ManyAxes(Protocol):
    def __call__(
        self,
        x: ArrayLike,
        s: Integers = None,
        axes: Integers = ...,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        *,
        plan: None = None,
    ) -> Array: ...


def _one_axis(family: str) -> _OneAxis:
    def function(
        x: ArrayLike,
        n: SupportsIndex | None = None,
        axis: SupportsIndex = -1,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        *,
        plan: None = None,
    ) -> Array:
        if n is not None and operator.index(n) < 1:
            raise ValueError(f"n must be at least 1, but is {n}")
        lengths = None if n is None else (operator.index(n),)
        return _transform(family, x, lengths, (operator.index(axis),), norm, workers, plan)

    _name(function, family)
    return function


def _many_axes(family: str, suffix: str) -> _ManyAxes:
    default = (-2, -1) if suffix == "2" else None

    def function(
        x: ArrayLike,
        s: Integers = None,
        axes: Integers = default,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        *,
        plan: None = None,
    ) -> Array:
        x, lengths, dims = np.asarray(x), _to_tuple(s, "s"), _to_tuple(axes, "axes")
        if dims is None:
            dims = tuple(range(-(x.ndim if lengths is None else len(lengths)), 0))
        # Where the 1-D forms refuse one bin, SciPy gives one sample here.
        if family in ("irfft", "hfft") and lengths is None and dims:
            sizes = [x.shape[normalize_axis_index(axis, x.ndim)] for axis in dims]
            lengths = tuple(sizes) if sizes[-1] == 1 else None
        return _transform(family, x, lengths, dims, norm, workers, plan)

    _name(function, family + suffix)
    return function


def _name(function: Any, name: str) -> None:
    function.__name__ = function.__qualname__ = name
    function.__doc__ = f"As `scipy.fft.{name}`. The input is never overwritten."


fft, fft2, fftn = _one_axis("fft"), _many_axes("fft", "2"), _many_axes("fft", "n")
ifft, ifft2, ifftn = _one_axis("ifft"), _many_axes("ifft", "2"), _many_axes("ifft", "n")
rfft, rfft2, rfftn = _one_axis("rfft"), _many_axes("rfft", "2"), _many_axes("rfft", "n")
irfft, irfft2, irfftn = _one_axis("irfft"), _many_axes("irfft", "2"), _many_axes("irfft", "n")
hfft, hfft2, hfftn = _one_axis("hfft"), _many_axes("hfft", "2"), _many_axes("hfft", "n")
ihfft, ihfft2, ihfftn = _one_axis("ihfft"), _many_axes("ihfft", "2"), _many_axes("ihfft", "n")

# The four helpers gain nothing from compiling, so they are NumPy's, as SciPy's are.
fftshift, ifftshift = np.fft.fftshift, np.fft.ifftshift


def fftfreq(n: int, d: float = 1.0, *, xp: Any = None, device: Any = None) -> Any:
    """As `scipy.fft.fftfreq`."""
    return (xp or np).fft.fftfreq(n, d=d, device=device)


def rfftfreq(n: int, d: float = 1.0, *, xp: Any = None, device: Any = None) -> Any:
    """As `scipy.fft.rfftfreq`."""
    return (xp or np).fft.rfftfreq(n, d=d, device=device)


_TRANSFORMS = {
    family + suffix
    for family in ("fft", "ifft", "rfft", "irfft", "hfft", "ihfft")
    for suffix in ("", "2", "n")
}

__ua_domain__ = "numpy.scipy.fft"


def __ua_function__(method: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """Has SciPy answer what only it can, such as `dct` and long doubles, and word the errors."""
    x = args[0] if args else kwargs.get("x")
    # SciPy may be set to return another library's array as one of that library.
    is_foreign = not isinstance(x, np.ndarray) and hasattr(x, "__dlpack__")
    if method.__name__ in _TRANSFORMS and not is_foreign:
        try:
            return globals()[method.__name__](*args, **kwargs)
        except (NotImplementedError, ValueError, TypeError, IndexError):
            pass
    # To decline would not do: a global backend takes the place of SciPy's own.
    with sys.modules["scipy.fft"].set_backend("scipy", only=True):
        return method(*args, **kwargs)


def _transform(
    family: str,
    x: ArrayLike,
    lengths: tuple[int, ...] | None,
    axes: tuple[int, ...],
    norm: Norm,
    workers: int | None,
    plan: None,
) -> Array:
    if plan is not None:
        raise NotImplementedError("qfft takes no precomputed plan")
    x, threads = np.asarray(x), _count_threads(workers)
    if not axes and family in ("fft", "ifft"):
        return x
    return prepare(family, x.dtype, x.shape, lengths, axes, norm, threads).run(x)


def _to_tuple(integers: Any, name: str) -> tuple[int, ...] | None:
    if integers is None:
        return None
    is_many = not isinstance(integers, int) and np.iterable(integers)
    try:
        return tuple(map(operator.index, integers if is_many else [integers]))
    except TypeError:
        raise ValueError(f"{name} must be one or more integers, but is {integers!r}") from None


def _count_threads(workers: int | None) -> int:
    if workers is None:
        scipy = sys.modules.get("scipy.fft")
        return int(scipy.get_workers()) if scipy else 1
    cores = os.cpu_count() or 1
    if workers == 0 or workers < -cores:
        raise ValueError(f"workers must be positive, or in [-{cores}, -1], but is {workers}")
    return min(workers, cores) if workers > 0 else cores + 1 + workers
