"""Piper's decoders as one function of any length, against ONNX Runtime and OpenVINO."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

import onnx
import qfft.onnx
from onnx import TensorProto, helper
from onnxruntime import quantization
from qfft_test import onnx_models
from qfft_test.onnx_models import decibels, open_session

from bench.harness.buffers import Array
from bench.models.comparison import SETTINGS, Row, race_fastest
from bench.models.piper import SENTENCES, VOICES, Voice
from bench.models.runtimes import open_in_openvino

# The types of the activations, and the least agreement with ONNX Runtime. A sum on a rounding
# boundary moves by a whole step, which later layers spread.
_QUANTIZED = {
    "int8": (quantization.QuantType.QUInt8, 10),
    "i16": (quantization.QuantType.QInt16, 40),
}


def cut_out(voice: Voice) -> tuple[Any, list[dict[str, Array]]]:
    """From `conv_pre` to the last `Tanh`, with its input for each sentence."""
    model = onnx.load(voice.path)
    source = next(node for node in model.graph.node if "conv_pre" in node.name).input[0]
    target = [node for node in model.graph.node if node.op_type == "Tanh"][-1].output[0]
    arguments = [helper.make_tensor_value_info(source, TensorProto.FLOAT, [1, 192, "frames"])]
    results = [helper.make_tensor_value_info(target, TensorProto.FLOAT, [1, 1, "samples"])]
    decoder = onnx_models.cut_out(model, arguments, results)
    session = open_session(onnx_models.cut_out(model, model.graph.input, arguments))
    return decoder, [{source: session.run(None, voice.encode(s))[0]} for s in SENTENCES]


def _compare(name: str, model: Any, feeds: dict[str, Array], threads: int, least: int) -> Row:
    [x], text = feeds.values(), qfft.onnx.import_model(model, whole=True).text
    start = time.perf_counter()
    kernel = qfft.compile(text, threads=threads)
    compiling = time.perf_counter() - start
    session = open_session(model, threads=threads)
    rivals: dict[str, Callable[[], object]] = {"ONNX Runtime": lambda: session.run(None, feeds)}
    if not any(node.op_type == "QuantizeLinear" for node in model.graph.node):
        rivals["OpenVINO"] = open_in_openvino(model.SerializeToString(), feeds, threads)
    times = race_fastest(name, rivals, lambda: kernel(x), f"compiled in {compiling:.1f} s", threads)
    return Row(name, times, decibels(kernel(x), session.run(None, feeds)[0]), least)


def in_floats() -> Iterator[Row]:
    for quality in VOICES:
        model, [feeds, *_] = cut_out(Voice(quality))
        yield _compare(f"Piper's {quality} decoder", model, feeds, 1, 90)
        yield _compare(f"Piper's {quality} decoder, two threads", model, feeds, 2, 90)


def in_integers() -> Iterator[Row]:
    model, [feeds, *calibration] = cut_out(Voice("medium"))
    [exact] = open_session(model).run(None, feeds)
    SETTINGS.out.mkdir(parents=True, exist_ok=True)
    logging.disable(logging.WARNING)
    source = SETTINGS.out / "decoder.onnx"
    onnx.save(model, source)
    for name, (activations, least) in _QUANTIZED.items():
        path = source.with_stem(f"decoder-{name}")
        onnx_models.quantize(source, path, calibration, None, activation_type=activations)
        yield _compare(f"Piper's medium decoder, {name}", onnx.load(path), feeds, 1, least)
        kernel = qfft.compile(qfft.onnx.import_model(path, whole=True).text)
        theirs, ours = open_session(path).run(None, feeds)[0], kernel(*feeds.values())
        print(
            f"Against the float model, {name} has {decibels(theirs, exact):.1f} dB in ONNX Runtime "
            f"and {decibels(ours, exact):.1f} dB with qfft.",
            file=sys.stderr,
        )
