"""oneDNN's deconvolution primitive, through its C interface."""

import ctypes
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from bench.harness import buffers, install, machine, native
from bench.harness.buffers import Array
from bench.harness.contest import Contestant, Unsupported, any_of
from bench.harness.settings import Settings
from bench.rivals.convolution import Convolution

NAME = "oneDNN"
FLOAT_NAME = "oneDNN (float)"
"""In the int8 rows: without VNNI, going through f32 is its only way to a right result."""

# Values of dnnl_types.h.
_CPU, _IN_ORDER, _ANY_FORMAT, _FORWARD_INFERENCE, _DECONVOLUTION_DIRECT = 1, 1, 1, 96, 10
_DATA_TYPES = {"float32": 3, "int32": 4, "int8": 5, "uint8": 6}
_QUERY_IMPLEMENTATION, _QUERY_SOURCE, _QUERY_WEIGHTS, _QUERY_TARGET = 8, 129, 131, 133
_SOURCE, _TARGET, _WEIGHTS, _BIAS, _SCALES, _ZERO_POINTS = 1, 17, 33, 41, 4096, 8192

Handle = ctypes.c_void_p

# oneDNN keeps bare pointers to these.
_wrapped_arrays: list[Array] = []


def _install() -> Path:
    """Newer builds on PyPI run on SYCL, so the current one with plain threads is conda-forge's."""
    client = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
    if client is None:
        return install.wheels("onednn-cpu-gomp==2023.2.0", dependencies=False)
    create = [client, "create", "--yes", "--override-channels", "--channel=conda-forge"]
    directory = install.cached(
        "onednn-3.13",
        "oneDNN 3.13 from conda-forge",
        lambda directory: install.run(*create, f"--prefix={directory}/env", "onednn=3.13.*=omp*"),
    )
    # It needs a newer C++ library than the system's, which NumPy has already loaded.
    machine.restart_with(directory / "env/lib/libstdc++.so.6")
    return directory / "env"


@cache
def _library() -> ctypes.CDLL:
    prefix = _install()
    ctypes.CDLL("libgomp.so.1")  # The same OpenMP runtime as the other rivals.
    library = ctypes.CDLL(str(next(prefix.glob("lib/libdnnl.so.3*"))))
    library.dnnl_version.restype = ctypes.POINTER(ctypes.c_int)
    library.dnnl_primitive_desc_query_md.restype = Handle
    return library


def describe() -> str:
    return "oneDNN " + ".".join(map(str, _library().dnnl_version()[:3]))


def _call(name: str, *arguments: Any) -> None:
    if status := _library()[f"dnnl_{name}"](*arguments):
        raise Unsupported(f"dnnl_{name} gave status {status}")


def _create(name: str, *arguments: Any) -> Handle:
    handle = Handle()
    _call(name, ctypes.byref(handle), *arguments)
    return handle


def _dims(values: Any) -> Any:
    return (ctypes.c_int64 * 12)(*values)


def _layout_of(array: Array) -> Handle:
    shape, strides = _dims(array.shape), _dims(buffers.element_strides(array))
    data_type = _DATA_TYPES[array.dtype.name]
    return _create("memory_desc_create_with_strides", array.ndim, shape, data_type, strides)


def _any_layout(array: Array) -> Handle:
    shape, data_type = _dims(array.shape), _DATA_TYPES[array.dtype.name]
    return _create("memory_desc_create_with_tag", array.ndim, shape, data_type, _ANY_FORMAT)


class _Session:
    """Creates the objects of one contestant. They last as long as the row's process."""

    def __init__(self) -> None:
        self.engine = _create("engine_create", _CPU, ctypes.c_size_t(0))
        self.stream = _create("stream_create", self.engine, _IN_ORDER)

    def wrap(self, array: Array) -> Handle:
        _wrapped_arrays.append(array)
        return _create("memory_create", _layout_of(array), self.engine, array.ctypes)

    def allocate(self, layout: Handle) -> Handle:
        return _create("memory_create", layout, self.engine, Handle(-1))

    def execution(self, descriptor: Handle, memories: dict[int, Handle]) -> native.Call:
        primitive = _create("primitive_create", descriptor)
        arguments = native.pointers(*(word for pair in memories.items() for word in pair))
        execute = _library().dnnl_primitive_execute
        return native.Call(execute, primitive, self.stream, len(memories), arguments)

    def zero_point(self, attributes: Handle, value: int) -> dict[int, Handle]:
        """Declares the source's zero point, and returns the argument that carries it."""
        _call("primitive_attr_set_zero_points_mask", attributes, _SOURCE, 0)
        return {_ZERO_POINTS | _SOURCE: self.wrap(np.array([value], np.int32))}

    def reorder(self, source: Handle, target: Handle, zero_point: int = 0) -> native.Call:
        layouts = [Handle(), Handle()]
        for memory, layout in zip((source, target), layouts, strict=True):
            _call("memory_get_memory_desc", memory, ctypes.byref(layout))
        attributes = _create("primitive_attr_create")
        memories = self.zero_point(attributes, zero_point) if zero_point else {}
        ends = (layouts[0], self.engine, layouts[1], self.engine)
        descriptor = _create("reorder_primitive_desc_create", *ends, attributes)
        return self.execution(descriptor, {_SOURCE: source, _TARGET: target, **memories})


def _quantization_arguments(
    session: _Session, convolution: Convolution, attributes: Handle
) -> tuple[Array, dict[int, Handle]]:
    """Returns the bias too, which absorbs the output's zero point."""
    quantization = convolution.quantization
    if quantization is None:
        return convolution.bias, {}
    per_channel = 0b11 if convolution.layer.groups > 1 else 0b1
    _call("primitive_attr_set_scales_mask", attributes, _WEIGHTS, per_channel)
    zero_point = quantization.input_zero_point + (128 if convolution.source.dtype == "u1" else 0)
    bias = convolution.bias * quantization.multipliers + quantization.output_zero_point
    return bias.astype(np.float32), {
        _SCALES | _WEIGHTS: session.wrap(quantization.multipliers),
        **session.zero_point(attributes, zero_point),
    }


def _channels_first(array: Array) -> Array:
    """oneDNN lists sizes as NCHW, whatever the layout."""
    return array.transpose(0, 3, 1, 2)


@dataclass(frozen=True)
class _Deconvolution:
    """A primitive with prepacked weights, and the memories that it reads and writes."""

    call: native.Call
    source: Handle
    target: Handle
    implementation: str


def _deconvolution(
    session: _Session,
    convolution: Convolution,
    layout_of: Callable[[Array], Handle],
    on_row_buffers: bool,
) -> _Deconvolution:
    layer = convolution.layer
    source, target = map(_channels_first, (convolution.source, convolution.target))
    weights = np.ascontiguousarray(convolution.grouped_weights.swapaxes(1, 2))
    weights = weights if layer.groups > 1 else weights[0]
    attributes = _create("primitive_attr_create")
    bias, memories = _quantization_arguments(session, convolution, attributes)
    descriptor = _create(
        "deconvolution_forward_primitive_desc_create",
        *(session.engine, _FORWARD_INFERENCE, _DECONVOLUTION_DIRECT),
        *(layout_of(source), _any_layout(weights), _layout_of(bias), layout_of(target)),
        *(_dims(layer.strides), _dims(np.subtract(layer.dilation, 1))),
        *(_dims(layer.padding), _dims(np.subtract(layer.padding, layer.output_padding))),
        attributes,
    )
    name = ctypes.c_char_p()
    _call("primitive_desc_query", descriptor, _QUERY_IMPLEMENTATION, 0, ctypes.byref(name))
    implementation = (name.value or b"").decode()
    # "conv:" wraps a convolution, and corrects for a zero point in scalar reference loops.
    if "ref" in implementation or (convolution.quantization and implementation.startswith("conv:")):
        raise Unsupported("falls back to reference code")

    def allocate(query: int) -> Handle:
        layout = _library().dnnl_primitive_desc_query_md(descriptor, query, 0)
        return session.allocate(Handle(layout))

    memories |= {
        _WEIGHTS: allocate(_QUERY_WEIGHTS),
        _BIAS: session.wrap(bias),
        _SOURCE: session.wrap(source) if on_row_buffers else allocate(_QUERY_SOURCE),
        _TARGET: session.wrap(target) if on_row_buffers else allocate(_QUERY_TARGET),
    }
    session.reorder(session.wrap(weights), memories[_WEIGHTS])()
    call = session.execution(descriptor, memories)
    return _Deconvolution(call, memories[_SOURCE], memories[_TARGET], implementation)


def _direct(convolution: Convolution) -> Iterator[Contestant]:
    primitive = _deconvolution(_Session(), convolution, _layout_of, on_row_buffers=True)
    yield Contestant(primitive.call, f"{primitive.implementation}, {convolution.source.dtype}")


def _between_reorders(
    settings: Settings, convolution: Convolution, layout_of: Callable[[Array], Handle]
) -> Iterator[Contestant]:
    """Convolves in f32. Timed reorders convert the data's layout and type on the way in and out."""
    session, inner, zero_point = _Session(), convolution, 0
    if quantization := convolution.quantization:
        weights, bias = convolution.scaled_constants(quantization.multipliers)
        source, target = (array.astype("f4") for array in (inner.source, inner.target))
        bias += quantization.output_zero_point
        inner = Convolution(convolution.layer, source, weights, bias, target, None)
        zero_point = quantization.input_zero_point
    primitive = _deconvolution(session, inner, layout_of, on_row_buffers=False)
    steps = native.sequence(
        settings,
        session.reorder(
            session.wrap(_channels_first(convolution.source)), primitive.source, zero_point
        ),
        primitive.call,
        session.reorder(primitive.target, session.wrap(_channels_first(convolution.target))),
    )
    yield Contestant(steps, f"{primitive.implementation}, between reorders")


def variants(settings: Settings, convolution: Convolution) -> Iterator[Contestant]:
    if convolution.quantization is None:
        blocked = partial(_between_reorders, settings, convolution, _any_layout)
        return any_of(partial(_direct, convolution), blocked)
    # oneDNN prefers unsigned data, and a user could quantize the model that way.
    unsigned = replace(convolution, source=buffers.aligned(convolution.source.view("u1") ^ 0x80))
    return any_of(partial(_direct, convolution), partial(_direct, unsigned))


def float_variants(settings: Settings, convolution: Convolution) -> Iterator[Contestant]:
    through_float = partial(_between_reorders, settings, convolution)
    return any_of(partial(through_float, _layout_of), partial(through_float, _any_layout))
