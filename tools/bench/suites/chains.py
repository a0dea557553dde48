"""Chains along rows, against the same IPP calls made one row at a time."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from bench.harness import buffers
from bench.harness.contest import Contestant, Row, Task
from bench.harness.settings import Settings
from bench.rivals import ipp
from bench.rivals.transform import Kind
from bench.suites import programs
from bench.suites.glue import Tiling, in_scratch
from bench.suites.programs import (
    Program,
    as_complex,
    as_real,
    dequantize,
    power,
    quantize,
    scale,
    transform,
)

ROWS = [
    "radio 200x512",
    "radio 28x4096",
    "power 400x256",
    "power 32x4096",
    "filter 400x256",
    "filter 16x8192",
]

EXTRA_ROWS = [
    "radio 1600x64",
    "radio 80x1200",
    "power 1000x400",
    "power 8x16384",
    "filter 1600x64",
    "filter 100x960",
]

# Each races, and is scored if it is as accurate as qfft must be.
_PRODUCTS = ("ippsMul_32fc", "ippsMul_32fc_A21", "ippsMul_32fc_A11")


def _radio(rows: int, length: int) -> Program:
    # With this gain the samples fill most of their range.
    equalize = scale(length, gain=length**-0.5, at_run_time=True)
    decode = (dequantize(0.25, zero_point=0), as_complex())
    encode = (as_real(), quantize(0.25, "i2", zero_point=0))
    return (f"{rows}x{length}x2 i2", *decode, transform("fft"), equalize, *encode)


def _power(rows: int, length: int) -> Program:
    return (f"{rows}x{length}", scale(length, at_run_time=True), transform("rfft"), power())


def _filter(rows: int, length: int) -> Program:
    respond = scale(length // 2 + 1, at_run_time=True)
    return (f"{rows}x{length}", transform("rfft"), respond, transform("irfft"))


_PROGRAMS = {"radio": _radio, "power": _power, "filter": _filter}
_TRANSFORMS: dict[str, list[Kind]] = {"radio": ["c2c"], "power": ["r2c"], "filter": ["r2c", "c2r"]}


def _in_ipp(settings: Settings, chain: str, task: Task) -> Iterator[Contestant]:
    rival, (source, factors) = ipp.load(settings), task.inputs
    rows, length = source.shape[:2]
    problems = [in_scratch(kind, 1, length) for kind in _TRANSFORMS[chain]]
    tiling = Tiling(settings, rival, rows, 1, *problems)
    # Constant factors cost the rival nothing: the radio's two scales cancel.
    factors = buffers.aligned(factors / length) if chain == "filter" else factors
    arguments = (rival.library[f"{chain}Chain"], length, source, factors, task.output)
    if chain == "power":
        yield tiling.contestant(*arguments, label="row by row")
        return
    for product in _PRODUCTS:
        yield tiling.contestant(*arguments, rival.library[product], label=f"row by row, {product}")


def _prepare(name: str, settings: Settings) -> Task:
    chain, shape = name.split()
    task = programs.task(_PROGRAMS[chain](*map(int, shape.split("x"))))
    return replace(task, rivals={ipp.load(settings).name: partial(_in_ipp, settings, chain, task)})


def _install(settings: Settings) -> dict[str, str]:
    rival = ipp.load(settings)
    return {rival.name: rival.description}


def rows(suite: str, names: list[str]) -> list[Row]:
    return [Row(suite, name, _install, partial(_prepare, name)) for name in names]
