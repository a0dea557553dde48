# REQUIRES: recording, test-data
# RUN: rm -rf %t && mkdir %t && %preload %python %s %data %recording %t
"""Real speech enhancers compile whole into small objects, and agree with ONNX Runtime."""

import subprocess
import sys
from pathlib import Path

import qfft.onnx
from qfft_test import enhancers
from qfft_test.onnx_models import decibels, open_session, read_speech

speech = read_speech(sys.argv[2])
for name, (file, cut) in enhancers.MODELS.items():
    path, code = Path(sys.argv[1], file), Path(sys.argv[3], "model.o")
    session = open_session(path)
    kernel = qfft.compile(qfft.onnx.import_model(path, whole=True).text)
    functions = kernel, enhancers.as_function(session)
    agreement = decibels(*(enhancers.stream(f, session, cut(speech)) for f in functions))
    assert agreement > 80, (name, agreement)

    command = ["qfft-compile", path, "-o", code, "--remarks"]
    remarks = subprocess.run(command, check=True, capture_output=True, text=True).stderr
    assert "calls the C library" not in remarks and "no tuned kernel" not in remarks, name
    assert code.stat().st_size < path.stat().st_size + 500_000, name
    needed = subprocess.check_output(["llvm-nm", "-uj", code], text=True).split()
    assert set(needed) <= {"memcpy", "memmove", "memset"}, (name, needed)
