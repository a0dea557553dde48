"""A function of a whole signal, fed in chunks."""

import json
import operator
import os
import re
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from qfft._compile import Program, choose_entry, describe, read_source
from qfft._native import Module, SizeError


class Stream:
    """Holds the state of one signal; `qfft.stream` makes one. One thread may use it at a time."""

    latency: int
    """The most input steps by which an output trails the input at its own time."""

    def __init__(self, program: Program) -> None:
        name, description = program.notes
        self._start, self._step = program.load(f"{name}_start"), program.load(f"{name}_step")
        self._axes, self._result_axes = (
            json.loads("[" + re.findall(rf"{key} = array<i64:?(.*?)>", description)[0] + "]")
            for key in ("arguments", "results")
        )
        self._types = program.functions[f"{name}_step"]
        self.latency = int(re.findall(r"latency = (\d+)", description)[0])
        self.reset()

    def reset(self) -> None:
        """Forgets the signal so far."""
        self._position = 0
        self._arguments: Sequence[Any] = ()
        self._states: Sequence[Any] = ()

    def push(self, *arguments: Any) -> Any:
        """Takes the function's arguments, with any number of steps of each signal.

        Gives the output that is now final: a new array, or a tuple of them.
        """
        if len(arguments) != len(self._axes):
            raise TypeError(f"push takes {len(self._axes)} arguments, but got {len(arguments)}")
        try:
            if not self._position:
                states = self._start(*arguments)
                self._states = states if isinstance(states, tuple) else (states,)
            results = self._advance(arguments, ends=False)
        except SizeError:
            raise ValueError(
                f"the sizes {', '.join(str(np.shape(x)) for x in arguments)} do not suit the "
                "stream: its signals need chunks of one length, and other sizes must stay"
            ) from None
        except (TypeError, ValueError) as error:
            raise type(error)(re.sub(r"(@\w+)_(start|step)\b", r"\1", str(error))) from None
        self._position += np.shape(arguments[0])[self._axes[0]]
        self._arguments = arguments
        return results

    def flush(self) -> Any:
        """Ends the signal, gives the rest of the output, and starts the next signal.

        The arguments that have no time axis are those of the last push. Raises `ValueError` if the
        function takes no signal of this length.
        """
        try:
            if not self._arguments:
                return self._pack([self._make_empty(i) for i in range(len(self._result_axes))])
            arguments = [
                argument if axis < 0 else argument[(slice(None),) * axis + (slice(0),)]
                for argument, axis in zip(self._arguments, self._axes, strict=True)
            ]
            return self._advance(arguments, ends=True)
        except SizeError:
            raise ValueError(f"the function takes no signal of {self._position} steps") from None
        finally:
            self.reset()

    def _advance(self, arguments: Sequence[Any], *, ends: bool) -> Any:
        count = len(self._result_axes)
        outputs = self._step(*arguments, *self._states, self._position, ends)
        self._states = outputs[count:-count]
        return self._pack(outputs[:count])

    def _make_empty(self, result: int) -> Any:
        _, dtype, shape = describe(self._types[1][result])
        return np.empty(np.maximum(shape, 0), dtype)

    @staticmethod
    def _pack(results: Sequence[Any]) -> Any:
        return results[0] if len(results) == 1 else tuple(results)


def stream(
    source: Any,
    axis: int = -1,
    *,
    entry: str | None = None,
    cpu: str | None = None,
    threads: int | None = None,
    portable: bool = False,
    example: Sequence[Any] | None = None,
) -> Stream:
    """Derives the streaming form of a function whose first argument has a dynamic time `axis`.

    `source` and the keywords are as for `qfft.compile`. The source may also be an ONNX model or
    the path of one, a torch `ExportedProgram`, or a torch module with `example` inputs.

    Joined along time, the outputs of any chunking are the result for the whole signal. Raises
    `CompileError`, with the op's place, if one needs all of time.
    """
    axis = operator.index(axis)
    text, name = read_source(_import(source, axis, example))

    def prepare() -> tuple[Module, Any]:
        module = Module(text, name)
        chosen = choose_entry([function for function, *_ in module.public_functions()], entry)
        module.run(f'qfft-stream{{axis={axis} entry="{chosen}" portable={int(portable)}}}')
        return module, [chosen, module.attribute(f"{chosen}_step", "qfft.stream")]

    key = repr(("stream", axis, entry)).encode() + text
    return Stream(Program(key, prepare, cpu, threads, portable))


def _import(source: Any, axis: int, example: Sequence[Any] | None) -> Any:
    onnx, torch = sys.modules.get("onnx"), sys.modules.get("torch")
    is_path = isinstance(source, str | os.PathLike)
    if (is_path and os.fspath(source).endswith(".onnx")) or (
        onnx and isinstance(source, onnx.ModelProto)
    ):
        from qfft.onnx import import_model

        return import_model(source, whole=True).text
    if not (torch and isinstance(source, torch.nn.Module | torch.export.ExportedProgram)):
        return source
    from qfft.torch import export

    if isinstance(source, torch.export.ExportedProgram):
        return export(source)
    if example is None:
        raise TypeError("a torch module needs example=(x,), to tell its types and its other sizes")
    example = (example,) if isinstance(example, torch.Tensor) else tuple(example)
    time = {range(example[0].ndim)[axis]: torch.export.Dim.DYNAMIC}
    return export(source, example, dynamic_shapes=(time, *[None] * (len(example) - 1)))
