"""Speech enhancers as one function each, a frame a call, against ONNX Runtime and OpenVINO."""

import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import qfft.onnx
from qfft_test import enhancers
from qfft_test.onnx_models import decibels, open_session, read_speech

from bench.models.comparison import SPEECH, Row, find_data, race_fastest
from bench.models.runtimes import bind, open_in_openvino


def _compare(name: str, path: Path, frames: Any) -> Row:
    start = time.perf_counter()
    kernel = qfft.compile(qfft.onnx.import_model(path, whole=True).text)
    compiling, session = time.perf_counter() - start, open_session(path)
    agreement = decibels(
        enhancers.stream(kernel, session, frames), enhancers.enhance(session, frames)
    )

    feeds = enhancers.find_middle_feeds(session, frames)
    first, *states = feeds.values()
    rivals = {"ONNX Runtime": bind(session, feeds)}
    try:
        rivals["OpenVINO"] = open_in_openvino(path.read_bytes(), feeds)
    except RuntimeError as error:
        print(
            f"{name}: OpenVINO cannot load it {str(error).split('--')[-1].strip()!r}",
            file=sys.stderr,
        )
    note = f"imported and compiled in {compiling:.1f} s"
    times = race_fastest(name, rivals, lambda: kernel(first, *states), note)
    return Row(f"{name}, compiled whole", times, agreement, 80)


def whole() -> Iterator[Row]:
    for name, (file, cut) in enhancers.MODELS.items():
        if path := find_data(file):
            yield _compare(name, path, cut(read_speech(SPEECH)))
