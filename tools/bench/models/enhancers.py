"""Speech enhancers as one function each, a frame a call, against ONNX Runtime and OpenVINO."""

import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import qfft.onnx
from qfft_test import enhancers
from qfft_test.onnx_models import decibels, open_session, read_speech

from bench.harness.report import format_duration
from bench.models.comparison import SPEECH, Row, find_data, race
from bench.models.runtimes import bind, open_in_openvino


def _compare(name: str, path: Path, frames: Any) -> Row:
    start = time.perf_counter()
    kernel = qfft.compile(qfft.onnx.import_model(path, whole=True).text)
    compiling, session = time.perf_counter() - start, open_session(path)
    functions = kernel, enhancers.as_function(session)
    agreement = decibels(*(enhancers.stream(f, session, frames) for f in functions))

    feeds = {value.name: np.zeros(value.shape, np.float32) for value in session.get_inputs()}
    first, *states = feeds.values()
    for frame in frames[: len(frames) // 2]:
        first = frame.astype(np.float32).reshape(first.shape)
        _, *states = kernel(first, *states)
    feeds = dict(zip(feeds, [first, *states], strict=True))
    rivals = {"ONNX Runtime": bind(session, feeds)}
    try:
        rivals["OpenVINO"] = open_in_openvino(path.read_bytes(), feeds)
    except RuntimeError as error:
        print(
            f"{name}: OpenVINO cannot load it {str(error).split('--')[-1].strip()!r}",
            file=sys.stderr,
        )
    *theirs, ours = race(*rivals.values(), lambda: kernel(first, *states))
    times = ", ".join(map("{} {}".format, rivals, map(format_duration, theirs)))
    print(f"{name}: {times}; imported and compiled in {compiling:.1f} s", file=sys.stderr)
    return Row(f"{name}, compiled whole", [min(theirs), ours], agreement, 80)


def whole() -> Iterator[Row]:
    for name, (file, cut) in enhancers.MODELS.items():
        if path := find_data(file):
            yield _compare(name, path, cut(read_speech(SPEECH)))
