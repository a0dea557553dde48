# REQUIRES: python-package, onnx, onnxruntime, scipy, test-data
# RUN: rm -rf %t && %cmake --install %build --prefix %t/qfft > /dev/null
# RUN: %configure -S %S/Inputs/denoiser -B %t/app -DCMAKE_PREFIX_PATH=%t/qfft \
# RUN:   -DEXAMPLES=%examples -DMODELS=%data/gtcrn
# RUN: %cmake --build %t/app
# RUN: FileCheck %s < %t/app/gtcrn.qfft/gtcrn.h
# RUN: %t/app/denoise %data/gtcrn/mix.wav %t/clean.wav
# RUN: %preload %python %s %data/gtcrn %t/clean.wav
# CHECK: int gtcrn(const float *mix, {{.*}} float *enh, float *conv_cache_out,
"""The C example comes as close to its author's recording as ONNX Runtime does."""

import sys
from pathlib import Path

import numpy as np
import scipy.io.wavfile
from qfft_test import enhancers
from qfft_test.onnx_models import decibels, open_session, read_speech

folder = Path(sys.argv[1])
session = open_session(folder / "gtcrn.onnx")
frames = enhancers.cut_spectra(read_speech(folder / "mix.wav"))
spectra = enhancers.stream(enhancers.as_function(session), session, frames)
pieces = np.fft.irfft(spectra.reshape(-1, 257, 2) @ [1, 1j]) * enhancers.WINDOW
theirs = (pieces[:-1, 256:] + pieces[1:, :256]).ravel()

ours, author = scipy.io.wavfile.read(sys.argv[2])[1], read_speech(folder / "enh_stream.wav")
print(decibels(ours, theirs), decibels(ours, author), decibels(theirs, author))
assert decibels(ours, theirs) > 80
assert decibels(ours, author) > decibels(theirs, author) - 0.1 > 40
