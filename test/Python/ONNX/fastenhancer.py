# REQUIRES: ort-headers, recording, test-data
# RUN: %preload %python %s %t %recording
"""A real speech enhancer, streamed over real speech, agrees with ONNX Runtime to 70 dB."""

import os
import sys
from pathlib import Path

import numpy as np
import qfft.onnx
from qfft_test.enhancers import cut_frames, enhance
from qfft_test.onnx_models import decibels, open_session, read_speech

models = Path(os.environ["QFFT_TEST_DATA"], "fastenhancer")


def open_both(name, kernels):
    result = qfft.onnx.accelerate(models / name, Path(sys.argv[1], name))
    replaced = [node.op for region in result.report.regions for node in region.nodes]
    assert {op: replaced.count(op) for op in kernels} == kernels, replaced
    return open_session(result.model, result.library), open_session(models / name)


speech = read_speech(sys.argv[2])
sessions = open_both("fastenhancer_t.onnx", {"DFT": 2, "ConvTranspose": 1})
assert decibels(*(enhance(session, cut_frames(speech)) for session in sessions)) > 70

sessions = open_both("fspen.spec.onnx", {"ConvTranspose": 3})
spectrum = np.fft.rfft(speech[20000:20512] * np.hanning(512)).astype(np.complex64)
feeds = {value.name: np.zeros(value.shape, np.float32) for value in sessions[1].get_inputs()}
feeds["spec_in"] = spectrum.view(np.float32).reshape(1, 257, 1, 2)
assert decibels(*(session.run(None, feeds)[0] for session in sessions)) > 70
