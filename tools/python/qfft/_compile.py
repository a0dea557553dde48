"""From MLIR to a callable."""

import json
import operator
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from qfft import _cache
from qfft._narrow import HALF_COMPLEX, NARROW, dtype_of
from qfft._native import CompileError, Kernel, Module
from qfft._types import DTYPES, parse_type


def compile(
    source: str | bytes | os.PathLike[str],
    *,
    entry: str | None = None,
    cpu: str | None = None,
    threads: int | None = None,
    portable: bool = False,
) -> Kernel:
    """Compiles a function of an MLIR module.

    `source` is the module's text or bytecode, or its path. `entry` defaults to the only public
    function, or to `main`. `cpu` takes LLVM's names; it and `threads` default to the module's
    `qfft.target`, or else to this CPU and 1. `portable` lowers through linalg alone.

    The result takes NumPy arrays, DLPack arrays and scalars, and returns a NumPy array or a tuple
    of them. Raises `CompileError` with the compiler's diagnostics.
    """
    text, name = read_source(source)

    def prepare() -> tuple[Module, Any]:
        module = Module(text, name)
        module.run("qfft-import")
        return module, None

    program = Program(text, prepare, cpu, threads, portable)
    return program.load(choose_entry(list(program.functions), entry))


class Program:
    """The machine code of a module, from the cache if it has been compiled before."""

    def __init__(
        self,
        key: bytes,
        prepare: Callable[[], tuple[Module, Any]],
        cpu: str | None,
        threads: int | None,
        portable: bool,
    ) -> None:
        """`prepare` gives the module, and notes for JSON. Both follow from `key`."""
        if threads is not None and not 1 <= operator.index(threads) < 2**31:
            raise ValueError(f"threads must be at least 1 and within reason, but is {threads}")
        options = cpu or "", int(threads or 0), bool(portable)

        def build() -> bytes:
            module, notes = prepare()
            image = module.make_image(*options)
            return json.dumps([module.public_functions(), notes]).encode() + b"\n" + image

        header, self._image = _cache.fetch(repr(options).encode() + key, build).split(b"\n", 1)
        functions, self.notes = json.loads(header)
        self.functions = {function: types for function, *types in functions}

    def load(self, entry: str) -> Kernel:
        arguments, results = ([describe(text) for text in types] for types in self.functions[entry])
        # A function of that name is the program's own, and not the C ABI's.
        again = "" if f"{entry}_again" in self.functions else f"{entry}_again"
        return Kernel(self._image, entry, arguments, results, again)


def read_source(source: str | bytes | os.PathLike[str]) -> tuple[bytes, str]:
    # Every function has a body in braces.
    is_text = isinstance(source, str) and re.search(r"[{\n]|^$", source)
    if isinstance(source, bytes):
        return source, "<bytes>"
    if isinstance(source, str) and is_text and not os.path.isfile(source):
        return source.encode(), "<text>"
    return Path(source).read_bytes(), os.fsencode(source).decode(errors="replace")


def choose_entry(names: list[str], entry: str | None) -> str:
    wanted = entry or (names[0] if len(names) == 1 else "main")
    if wanted in names:
        return wanted
    problem = f"there is no public function '{entry}'" if entry else "choose a function with entry="
    raise CompileError(f"{problem}; the module has {', '.join(names)}")


def describe(text: str) -> tuple[str, np.dtype[Any], list[int]]:
    element, shape = parse_type(text)
    if element in NARROW or element in HALF_COMPLEX:
        return text, dtype_of(element), shape
    if element not in DTYPES:
        raise CompileError(f"Python cannot pass a value of type {text}")
    return text, DTYPES[element], shape
