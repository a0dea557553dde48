"""Models in ONNX Runtime, before and after `qfft-onnx accelerate`."""

import json
import logging
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import qfft.onnx
from huggingface_hub import hf_hub_download
from onnx import helper
from qfft.onnx._graph import Graph
from qfft.onnx._rewrite import cut_out
from qfft.onnx._translate import StaticLengths, find_refusals
from qfft_test import enhancers, onnx_models
from qfft_test.onnx_models import decibels, open_session

from bench.harness.buffers import Array
from bench.models.comparison import SETTINGS, SPEECH, Row, find_data, race
from bench.models.piper import SENTENCES, Voice
from bench.models.runtimes import Feeds, bind


def _join(parts: list[Any]) -> Any:
    """One model of several, each of which may read the results of the others."""
    graphs = [part.graph for part in parts]
    made = {value.name for graph in graphs for value in graph.output}
    joined = helper.make_graph(
        [node for graph in graphs for node in graph.node],
        "regions",
        list({v.name: v for graph in graphs for v in graph.input if v.name not in made}.values()),
        [value for graph in graphs for value in graph.output],
        list({t.name: t for graph in graphs for t in graph.initializer}.values()),
    )
    return helper.make_model(
        joined, opset_imports=parts[0].opset_import, ir_version=parts[0].ir_version
    )


def _compare(
    name: str, path: Path, feeds: Feeds, listen: Callable[[Any], Array], least: float
) -> Iterator[Row]:
    """Times the replaced nodes alone, on the values that they see in the model, and then all."""
    folder = SETTINGS.out / name.replace(", ", "-").lower()
    whole = qfft.onnx.accelerate(path, folder)
    model, regions = onnx.load(path), whole.report.regions
    names = list(dict.fromkeys(n for r in regions for n in r.inputs + r.outputs if n not in feeds))
    values = feeds | dict(
        zip(names, open_session(onnx_models.expose(model, names)).run(None, feeds), strict=True)
    )

    graph = Graph(model, {}, {})
    find_refusals(graph, StaticLengths)
    [domain] = (o.domain for o in onnx.load(whole.model).opset_import if "qfft" in o.domain)
    parts = [cut_out(graph, region, domain) for region in regions]
    sessions = (
        open_session(_join([original for original, _ in parts])),
        open_session(_join([replaced for _, replaced in parts]), whole.library),
    )
    inputs = {argument.name: values[argument.name] for argument in sessions[0].get_inputs()}
    before, after = (np.concatenate([y.ravel() for y in s.run(None, inputs)]) for s in sessions)
    count = sum(len(region.nodes) for region in regions)
    yield Row(
        f"{name}: {count} replaced nodes",
        race(*(bind(s, values) for s in sessions)),
        decibels(after, before),
        least,
    )

    sessions = open_session(path), open_session(whole.model, whole.library)
    before, after = map(listen, sessions)
    yield Row(
        f"{name}: whole model",
        race(*(bind(s, feeds) for s in sessions)),
        decibels(after, before),
        least,
    )


def fastenhancer() -> Iterator[Row]:
    if not (path := find_data("fastenhancer", "fastenhancer_t.onnx")):
        return
    frames = enhancers.cut_frames(onnx_models.read_speech(SPEECH))
    feeds = enhancers.find_middle_feeds(open_session(path), frames)
    yield from _compare("FastEnhancer", path, feeds, lambda s: enhancers.enhance(s, frames), 70)


def piper() -> Iterator[Row]:
    voice = Voice("medium")
    path, (feeds, *calibration) = voice.path, map(voice.encode, SENTENCES)

    def listen(session: Any) -> Array:
        return np.ravel(session.run(None, feeds)[0])

    yield from _compare("Piper, float", path, feeds, listen, 70)
    quantized = SETTINGS.out / "piper-int8.onnx"
    logging.disable(logging.WARNING)
    onnx_models.quantize(path, quantized, calibration)
    # A sum on a rounding boundary moves by a whole step, which later layers spread.
    yield from _compare("Piper, int8", quantized, feeds, listen, 20)
    folder = SETTINGS.out / "piper-int8"
    exact = listen(open_session(path))
    theirs, ours = (
        decibels(listen(s), exact)
        for s in (
            open_session(quantized),
            open_session(folder / "model.onnx", folder / "libqfft_ops.so"),
        )
    )
    print(
        f"Against the float model, int8 has {theirs:.1f} dB in ONNX Runtime "
        f"and {ours:.1f} dB with qfft, over {exact.size} samples.",
        file=sys.stderr,
    )


def kokoro() -> Iterator[Row]:
    repository = "onnx-community/Kokoro-82M-v1.0-ONNX"
    path, tokenizer = (
        Path(hf_hub_download(repository, name)) for name in ("onnx/model.onnx", "tokenizer.json")
    )
    vocabulary = json.loads(tokenizer.read_text(encoding="utf-8"))["model"]["vocab"]
    tokens = [vocabulary[phoneme] for phoneme in SENTENCES[0]]
    feeds: Feeds = {
        "input_ids": np.array([[0, *tokens, 0]]),
        "style": np.random.default_rng(0).standard_normal((1, 256), np.float32) / 10,
        "speed": np.ones(1, np.float32),
    }
    fast = qfft.onnx.accelerate(path, SETTINGS.out / "kokoro")
    sessions = open_session(path), open_session(fast.model, fast.library)
    before, after = (session.run(None, feeds)[0] for session in sessions)
    times = race(*(bind(session, feeds) for session in sessions))
    yield Row("Kokoro: whole model", times, decibels(after, before), 70)
