"""FFTW, built from source because Debian's binary stops at AVX, and planned with FFTW_PATIENT."""

import ctypes
import hashlib
import os
import sys
import tempfile
from pathlib import Path
from typing import Any

from bench.harness import buffers, install, isolation, machine, native
from bench.harness.contest import Unsupported
from bench.harness.settings import Settings
from bench.rivals.transform import Plan, Problem

_FORWARD = -1
_MEASURE, _DESTROY_INPUT, _PRESERVE_INPUT, _PATIENT, _WISDOM_ONLY = 0, 1, 1 << 4, 1 << 5, 1 << 21
_PLANNING_LIMIT_SECONDS = 1800


def _build(source: Path, extensions: list[str], prefix: Path) -> None:
    options = [f"--prefix={prefix}", "--with-pic", "--disable-fortran", "--disable-doc"]
    options += [f"--enable-{feature}" for feature in ["openmp", "sse2", "avx", *extensions]]
    for precision in (["--enable-float"], []):
        with tempfile.TemporaryDirectory() as directory:
            install.run(source / "configure", *options, *precision, cwd=Path(directory))
            install.run("make", f"-j{os.cpu_count()}", "install", cwd=Path(directory))
    # One self-contained library, so that two builds and MKL's FFTW wrappers can share a process.
    archives = ["-Wl,--whole-archive", *map(str, prefix.glob("lib/*.a")), "-Wl,--no-whole-archive"]
    flags = ["-shared", "-fopenmp", "-Wl,-Bsymbolic", "-lm"]
    install.run("gcc", *archives, *flags, "-o", prefix / "fftw.so")


def _dimensions(problem: Problem, axes: list[int]) -> Any:
    """An array of fftw_iodim64: a length and two strides for each axis."""
    sources, targets = map(buffers.element_strides, (problem.source, problem.target))
    triples = [(problem.signal.shape[axis], sources[axis], targets[axis]) for axis in axes]
    return native.int64s([value for triple in triples for value in triple])


class Fftw:
    def __init__(self, settings: Settings, avx512: bool) -> None:
        extensions = ["avx2", "avx512"] if avx512 else ["avx2"]
        source = install.debian_source("fftw3")
        prefix = install.cached(
            f"fftw-{extensions[-1]}",
            f"FFTW, compiled with {extensions[-1].upper()} (about 15 minutes on one core),",
            lambda prefix: _build(source, extensions, prefix),
        )
        self._settings = settings
        self._library = ctypes.CDLL(str(prefix / "fftw.so"))
        self._wisdom = install.CACHE / f"wisdom-{machine.cpu_key()}" / extensions[-1]
        self._wisdom.mkdir(parents=True, exist_ok=True)
        self.name = "FFTW-512" if avx512 else "FFTW"
        version = ctypes.string_at(native.address(self._library["fftwf_version"])).decode()
        self.description = f"{version}, FFTW_PATIENT"

    def plan(self, problem: Problem) -> Plan:
        contents = problem.source.copy()  # The planner times its candidates on the real arrays.
        handle, detail = self._plan_with_wisdom(problem)
        problem.source[...] = contents
        if not handle:
            raise Unsupported("has no plan")
        return Plan(self._function(problem, "execute_dft{}"), handle, detail)

    def _function(self, problem: Problem, name: str) -> Any:
        """The function for the problem's precision; `{}` in `name` stands for its kind."""
        suffix = "" if problem.kind == "c2c" else f"_{problem.kind}"
        return self._library[("fftw_" if problem.is_double else "fftwf_") + name.format(suffix)]

    def _plan_with_wisdom(self, problem: Problem) -> tuple[int | None, str]:
        path = self._wisdom_path(problem)
        if self._settings.threads > 1:
            self._function(problem, "init_threads")()
            self._function(problem, "plan_with_nthreads")(problem.threads)
        self._function(problem, "forget_wisdom")()
        self._function(problem, "set_timelimit")(ctypes.c_double(_PLANNING_LIMIT_SECONDS))
        if path.exists() and not self._settings.replan:
            self._function(problem, "import_wisdom_from_filename")(bytes(path))
            handle, detail = self._recall(problem, path)
            if handle:
                return handle, detail

        isolation.allow(_PLANNING_LIMIT_SECONDS)
        if self._settings.quick:
            return self._call_planner(problem, _MEASURE), "FFTW_MEASURE only"
        shape = "x".join(map(str, problem.signal.shape))
        print(f"    {self.name} is planning {problem.kind} {shape}", file=sys.stderr, flush=True)
        self._call_planner(problem, _PATIENT)
        unfinished = path.with_suffix(f".{os.getpid()}")
        self._function(problem, "export_wisdom_to_filename")(bytes(unfinished))
        unfinished.replace(path)
        return self._recall(problem, path)

    def _recall(self, problem: Problem, wisdom: Path) -> tuple[int | None, str]:
        handle = self._call_planner(problem, _PATIENT | _WISDOM_ONLY)
        if not handle and "(TIMEOUT" in wisdom.read_text():
            # This reuses what the patient pass had found by then.
            return self._call_planner(problem, _MEASURE), "FFTW_PATIENT ran out of time"
        return handle, ""

    def _wisdom_path(self, problem: Problem) -> Path:
        """A file for each problem, so that one row can be planned again without the others."""
        arrays = [(a.shape, a.strides, a.dtype.name) for a in (problem.source, problem.target)]
        # The threaded planner has more solvers, and refuses the serial one's wisdom.
        threading = (problem.threads, self._settings.threads > 1)
        key = repr((arrays, problem.axes, problem.may_destroy_source, threading))
        shape = "x".join(map(str, problem.signal.shape))
        digest = hashlib.sha256(key.encode()).hexdigest()[:10]
        return self._wisdom / f"{problem.kind}-{shape}-{digest}"

    def _call_planner(self, problem: Problem, flags: int) -> int | None:
        planner = self._function(problem, "plan_guru64_dft{}")
        planner.restype = ctypes.c_void_p
        handle: int | None = planner(
            len(problem.axes),
            _dimensions(problem, list(problem.axes)),
            len(problem.batch_axes),
            _dimensions(problem, problem.batch_axes),
            problem.source.ctypes,
            problem.target.ctypes,
            *([_FORWARD] if problem.kind == "c2c" else []),
            flags | (_DESTROY_INPUT if problem.may_destroy_source else _PRESERVE_INPUT),
        )
        return handle
