"""A Fourier transform, as the FFT libraries receive it."""

from dataclasses import dataclass, replace
from typing import Any, Literal, Protocol

from bench.harness.buffers import Array

Kind = Literal["c2c", "r2c", "c2r"]


@dataclass(frozen=True)
class Problem:
    """An unnormalized transform over `axes`, out of place: forward, except for c2r.

    The arrays give the shapes and strides. A plan also runs on other arrays that are like them.
    """

    kind: Kind
    axes: tuple[int, ...]
    source: Array
    target: Array
    threads: int = 1
    may_destroy_source: bool = False

    @property
    def signal(self) -> Array:
        """The side that has the transform's full lengths."""
        return self.target if self.kind == "c2r" else self.source

    @property
    def batch_axes(self) -> list[int]:
        return [a for a, size in enumerate(self.source.shape) if a not in self.axes and size > 1]

    @property
    def is_double(self) -> bool:
        return self.source.real.itemsize == 8

    def first(self, items: int) -> "Problem":
        """The same transform of the start of the batch."""
        return replace(self, source=self.source[:items], target=self.target[:items])


@dataclass(frozen=True)
class Plan:
    """`execute(handle, source, target)` is a C call that runs the transform."""

    execute: Any
    handle: Any
    detail: str = ""


class FftLibrary(Protocol):
    name: str
    description: str

    def plan(self, problem: Problem) -> Plan: ...
