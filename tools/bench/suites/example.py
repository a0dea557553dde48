"""What the pipeline rows share."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from bench.harness.contest import Contestant, Variants
from bench.harness.settings import Settings
from bench.rivals import fft_libraries, pytorch
from bench.rivals.transform import FftLibrary

_EXAMPLES = Path(__file__).resolve().parents[3] / "docs" / "examples"

I16_SCALE = 2.0**-15
TOLERANCE = 2e-6


def read(name: str) -> str:
    return (_EXAMPLES / f"{name}.mlir").read_text()


def rivals(
    settings: Settings,
    joined: Callable[[FftLibrary], Iterable[Contestant]],
    in_pytorch: Callable[[], object],
) -> dict[str, Variants]:
    """Each FFT library with the C++ glue, and PyTorch beside them."""
    libraries = {library.name: partial(joined, library) for library in fft_libraries.load(settings)}
    return {**libraries, pytorch.NAME: lambda: [pytorch.allocating(in_pytorch)]}
