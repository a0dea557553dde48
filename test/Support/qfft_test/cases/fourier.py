"""Cases of Fourier transforms, and their error bounds."""

from .. import checks
from ..case import Case, Index
from ..dtypes import F32, F64, complex_type, real_type
from ..ir import DYNAMIC
from ..oracles.transforms import resolve_extent
from ..samples import Samples

NORMALIZATIONS = ("none", "sqrt_n", "n")

_ERROR_BOUNDS = {F32: 5e-7, F64: 1e-15}
_DIRECT_RADICES = (2, 3, 5, 7, 11, 13)


def error_bound(dtype, lengths):
    """The relative L2 error allowed; twice as much where Rader or Bluestein may be used."""
    return _ERROR_BOUNDS[real_type(dtype)] * (1 if all(map(_is_smooth, lengths)) else 2)


def transform(name, x, **attributes):
    """One transform op, held to the error bound in each row of its batch."""
    case = Case(name)
    x = case.operand(x, runtime=True)
    y = case.op(name, x, **attributes)
    dims, lengths = resolve_extent(attributes.get("dims"), attributes.get("lengths"))
    signal = x if name in ("fft_r2c", "rfft", "ihfft") else y
    lengths = [
        DYNAMIC if isinstance(length, Index) else signal.shape[dim] if length == -1 else length
        for dim, length in zip(dims, lengths, strict=True)
    ]
    return case.returns(y, checks.relative_l2(error_bound(y.dtype, lengths), dims))


def primitive(samples, kind, shapes, precision=F32, dims=(-1,), **attributes):
    """`fft_<kind>` of noise. `shapes` is the signal's shape, or a list of one for each call."""
    shapes = shapes if isinstance(shapes, list) else [shapes]
    if kind == "c2r":
        sizes = [shape[dims[-1]] for shape in shapes]
        attributes["last_dim_size"] = sizes[0] if len(set(sizes)) == 1 else Index(*sizes)
        shapes = [_halved(shape, dims[-1]) for shape in shapes]
    dtype = precision if kind == "r2c" else complex_type(precision)
    inputs = [samples.noise(shape, dtype) for shape in shapes]
    return transform(f"fft_{kind}", inputs, dims=dims, **attributes)


def length_sweep(first, last):
    """For each length: c2c in both precisions and one real kind, alone and in batches."""
    for length in range(first, last + 1):
        samples = Samples(length)
        batches = [1, samples.choice([8, 19, 19, 33])]
        if samples.chance():
            batches.reverse()
        for precision, batch in zip((F32, F64), batches, strict=True):
            yield primitive(samples, "c2c", (batch, length), precision, forward=samples.chance())
        # Pairs of lengths alternate, so that both kinds meet both parities.
        yield primitive(
            samples,
            ("r2c", "c2r")[length // 2 % 2],
            (samples.choice(batches), length),
            samples.choice([F32, F32, F64]),
            normalization=samples.choice(NORMALIZATIONS),
        )


def one_of_each_strategy(samples):
    """A few transforms whose plans differ, for running on many targets."""
    yield primitive(samples, "c2c", (1, 1024))
    yield primitive(samples, "c2c", (19, 60), forward=False, normalization="n")
    yield primitive(samples, "c2c", (5, 139))
    yield primitive(samples, "c2c", (1, 1000), F64)
    yield primitive(samples, "c2c", (32, 21), dims=[0])
    yield primitive(samples, "r2c", [(35, 400), (2, 400)])
    yield primitive(samples, "c2r", (19, 20), F64)
    yield primitive(samples, "c2r", (1, 512))
    yield primitive(samples, "r2c", (2, 192))
    yield primitive(samples, "c2c", (1, 167))
    yield primitive(samples, "r2c", [(1, 1000), (19, 34), (9, 67), (2, 3)])


def _halved(shape, dim):
    sizes = list(shape)
    sizes[dim] = sizes[dim] // 2 + 1
    return sizes


def _is_smooth(length):
    if length == DYNAMIC:
        return False
    for radix in _DIRECT_RADICES:
        while length % radix == 0:
            length //= radix
    return length == 1
